//! Starts the real agent CLIs that `tests/run` installs, cut off from the network and from any real login.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use muster::base::PaneId;
use serde_json::{Value, json};

use super::model_server::{ModelServer, Reply};
use super::muster::{Muster, PROGRAM};

const INSIDE: &str = "MUSTER_TEST_IS_ISOLATED";

/// The command that runs this program again in namespaces of its own; `None` inside them.
///
/// The network has only loopback, and every process ends with the program. X's socket folder is private too: a server
/// in a new network cannot see which display numbers are taken, and would replace another's socket.
pub fn own_sandbox() -> Option<Command> {
    if env::var_os(INSIDE).is_some() {
        return None;
    }
    // The shell stays as process 1, to collect the daemon once it ends.
    let script = r#"ip link set lo up && mkdir -p -m 1777 /tmp/.X11-unix &&
        mount -t tmpfs -o mode=1777 none /tmp/.X11-unix && "$@"; exit"#;
    let mut command = Command::new("unshare");
    command
        .args(["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child", "sh", "-c", script, "sh"])
        .arg(env::current_exe().expect("this program"))
        .env_clear()
        .envs(env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"MUSTER_TEST_")))
        .envs([(INSIDE, "1"), ("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")]);
    Some(command)
}

/// Runs the calling test again in that sandbox, and there calls `test`.
pub fn isolated(test: fn()) {
    let Some(mut again) = own_sandbox() else { return test() };
    let name = thread::current().name().expect("the test's name").to_owned();
    let output = again.args([&name, "--exact", "--include-ignored", "--color=never"]).output();
    let output = output.expect("unshare, which tests/run installs");
    let (report, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(report.contains("running 1 test"), "this test needs unprivileged user namespaces, or root: {errors}");
    assert!(output.status.success(), "{report}{errors}");
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cli {
    Claude,
    Codex,
    Opencode,
    Gemini,
}

impl Cli {
    /// Of its program, and of its definition.
    pub fn name(self) -> &'static str {
        ["claude", "codex", "opencode", "gemini"][self as usize]
    }

    /// The user's own configuration, under the home folder.
    pub fn config_file(self) -> &'static str {
        [".claude/settings.json", ".codex/config.toml", ".config/opencode/opencode.json", ".gemini/settings.json"]
            [self as usize]
    }

    /// Codex asks to run it outside its sandbox.
    pub fn shell(self, command: &str) -> Reply {
        let (tool, input) = match self {
            Self::Claude => ("Bash", json!({"command": command})),
            Self::Codex => (
                "exec_command",
                json!({"cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?"}),
            ),
            Self::Opencode => ("bash", json!({"command": command})),
            Self::Gemini => ("run_shell_command", json!({"command": command})),
        };
        Reply::say("One moment.").then_call(tool, input)
    }

    /// Makes a file of one line.
    pub fn write(self, path: &str, line: &str) -> Reply {
        let content = format!("{line}\n");
        let (tool, input) = match self {
            Self::Claude => ("Write", json!({"file_path": path, "content": content})),
            Self::Codex => {
                let patch = format!("*** Begin Patch\n*** Add File: {path}\n+{content}*** End Patch");
                ("exec_command", json!({"cmd": format!("apply_patch <<'END'\n{patch}\nEND")}))
            }
            Self::Opencode => ("write", json!({"filePath": path, "content": content})),
            Self::Gemini => ("write_file", json!({"file_path": path, "content": content})),
        };
        Reply::say("Writing.").then_call(tool, input)
    }

    /// Calls one of TeamBus's tools.
    pub fn bus(self, tool: &str, arguments: Value) -> Reply {
        let server = match self {
            Self::Claude | Self::Codex => "mcp__teambus__",
            Self::Opencode => "teambus_",
            Self::Gemini => return self.shell(&format!("muster bus call {tool} '{arguments}'")),
        };
        Reply::say("To the team.").then_call(&format!("{server}{tool}"), arguments)
    }

    /// Lets `muster session new --agent NAME` start this CLI. It trusts the project, and asks before it runs a
    /// command; Claude Code does so with `--mode manual`. Codex first asks about Muster's hooks: see `Muster::trust_hooks`.
    pub fn install(self, muster: &mut Muster, model: &ModelServer, project: &Path) {
        let variables = AgentClis { muster, model, project }.configure(self);
        variables.into_iter().for_each(|(name, value)| muster.set_variable(name, value));
    }
}

impl Muster {
    /// Answers the dialog with which Codex greets hooks that it has not seen in this home.
    pub fn trust_hooks(&self, pane: PaneId) {
        self.wait_for_text(pane, "Trust all and continue");
        // It drops a key that comes just after the dialog, and one that is late is undone.
        let mut looks = 0;
        self.wait_for("the choice to trust all hooks", || {
            let (screen, is_time) = (self.read(pane), looks % 25 == 0);
            looks += 1;
            let is_chosen = screen.contains("› 2. Trust all");
            if !is_chosen && is_time {
                self.send(pane, &["--key", if screen.contains("› 3.") { "up" } else { "down" }]);
            }
            is_chosen
        });
        self.send(pane, &["--key", "enter"]);
    }
}

/// Each agent has Muster's temporary folder as its home, a dummy key and the scripted model.
pub struct AgentClis<'a> {
    pub muster: &'a Muster,
    pub model: &'a ModelServer,
    pub project: &'a Path,
}

impl AgentClis<'_> {
    pub fn claude(&self) -> PaneId {
        self.start(Cli::Claude, &["--permission-mode", "manual"])
    }

    pub fn codex(&self) -> PaneId {
        // Otherwise Codex copies itself into its home and leaves a daemon running.
        self.start(Cli::Codex, &["--no-daemon"])
    }

    pub fn opencode(&self) -> PaneId {
        self.start(Cli::Opencode, &[])
    }

    /// In a plain pane, as if typed by hand.
    pub fn start(&self, cli: Cli, arguments: &[&str]) -> PaneId {
        let mut command = self.muster.command();
        command.args(["pane", "new", "--cwd"]).arg(self.project).args(["--", cli.name()]).args(arguments);
        let output = command.envs(self.configure(cli)).output().expect("muster");
        assert!(output.status.success(), "{cli:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().parse().expect("a pane's id")
    }

    /// Writes the CLI's configuration, and gives its variables.
    fn configure(&self, cli: Cli) -> Vec<(&'static str, OsString)> {
        assert!(env::var_os(INSIDE).is_some(), "agents run only inside `isolated`");
        let (url, project) = (self.model.url(), self.project.to_string_lossy());
        let (config, variables) = match cli {
            Cli::Claude => {
                let projects = json!({project: {"hasTrustDialogAccepted": true}});
                self.muster
                    .write(".claude.json", json!({"hasCompletedOnboarding": true, "projects": projects}).to_string());
                let variables = vec![
                    ("ANTHROPIC_BASE_URL", &*url),
                    ("ANTHROPIC_AUTH_TOKEN", "dummy"),
                    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                    ("DISABLE_AUTOUPDATER", "1"),
                ];
                (json!({"permissions": {"deny": ["WebSearch"]}}).to_string(), variables)
            }
            Cli::Codex => {
                let provider = json!({"name": "scripted", "base_url": format!("{url}/v1"), "wire_api": "responses",
                    "env_key": "SCRIPTED_KEY"});
                let config = json!({
                    "model_provider": "scripted",
                    "check_for_update_on_startup": false,
                    "analytics": {"enabled": false},
                    "tui": {"animations": false, "screen_reader_detection_done": true},
                    "model_providers": {"scripted": provider},
                    "projects": {project: {"trust_level": "trusted"}},
                });
                (toml::to_string(&config).expect("plain tables"), vec![("SCRIPTED_KEY", "dummy")])
            }
            Cli::Opencode => {
                let provider = json!({
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": format!("{url}/v1"), "apiKey": "dummy"},
                    "models": {"demo": {"modalities": {"input": ["text", "image"], "output": ["text"]}}},
                });
                let config = json!({
                    "$schema": "https://opencode.ai/config.json",
                    "model": "scripted/demo",
                    "provider": {"scripted": provider},
                    "permission": {"bash": "ask", "edit": "ask"},
                });
                let variables = vec![
                    ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
                    ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                    ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
                    ("npm_config_offline", "true"),
                ];
                (config.to_string(), variables)
            }
            Cli::Gemini => {
                self.muster.write(".gemini/trustedFolders.json", json!({project: "TRUST_FOLDER"}).to_string());
                let config = json!({
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                    "model": {"name": "gemini-2.5-pro"},
                    "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
                    "privacy": {"usageStatisticsEnabled": false},
                });
                (config.to_string(), vec![("GEMINI_API_KEY", "dummy"), ("GOOGLE_GEMINI_BASE_URL", &*url)])
            }
        };
        self.muster.write(cli.config_file(), config);

        let programs = PathBuf::from(env::var_os("MUSTER_TEST_AGENTS").expect("run this test through tests/run"));
        let own = Path::new(PROGRAM).parent().expect("a folder").display();
        let path = format!("{}:{own}:/usr/bin:/bin", programs.display());
        // A network namespace does not hide the Unix sockets that agents leave in these folders.
        let scratch = self.muster.root().join("tmp");
        fs::create_dir_all(&scratch).expect("a scratch folder");
        let scratch = ["TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, scratch.clone().into()));
        let variables = variables.into_iter().chain([("PATH", &*path), ("SHELL", "/bin/bash")]);
        variables.map(|(name, value)| (name, value.into())).chain(scratch).collect()
    }
}
