//! Starts the real agent CLIs that `tests/run` installs, cut off from the network and from any real login.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use muster::base::PaneId;
use serde_json::json;

use super::model_server::ModelServer;
use super::muster::Muster;

const INSIDE: &str = "MUSTER_TEST_IS_ISOLATED";

/// Runs the calling test again in namespaces of its own, and there calls `test`.
///
/// The network has only loopback, and every process ends with the test. X's socket folder is private too: a server
/// in a new network cannot see which display numbers are taken, and would replace another's socket.
pub fn isolated(test: fn()) {
    if env::var_os(INSIDE).is_some() {
        return test();
    }
    let name = thread::current().name().expect("the test's name").to_owned();
    // The shell stays as process 1, to collect the daemon once it ends.
    let script = r#"ip link set lo up && mkdir -p -m 1777 /tmp/.X11-unix &&
        mount -t tmpfs -o mode=1777 none /tmp/.X11-unix && "$@"; exit"#;
    let output = Command::new("unshare")
        .args(["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child", "sh", "-c", script, "sh"])
        .arg(env::current_exe().expect("the test program"))
        .args([&name, "--exact", "--include-ignored", "--color=never"])
        .env_clear()
        .envs(env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"MUSTER_TEST_")))
        .envs([(INSIDE, "1"), ("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")])
        .output()
        .expect("unshare, which tests/run installs");
    let (report, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(report.contains("running 1 test"), "this test needs unprivileged user namespaces, or root: {errors}");
    assert!(output.status.success(), "{report}{errors}");
}

/// Each agent has Muster's temporary folder as its home, a dummy key and the scripted model.
pub struct AgentClis<'a> {
    pub muster: &'a Muster,
    pub model: &'a ModelServer,
    pub project: &'a Path,
}

impl AgentClis<'_> {
    pub fn claude(&self) -> PaneId {
        let projects = json!({self.project.to_string_lossy(): {"hasTrustDialogAccepted": true}});
        self.muster.write(".claude.json", json!({"hasCompletedOnboarding": true, "projects": projects}).to_string());
        let variables = [
            ("ANTHROPIC_BASE_URL", &*self.model.url()),
            ("ANTHROPIC_AUTH_TOKEN", "dummy"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
        ];
        self.start("claude", &["--permission-mode", "manual"], &variables)
    }

    pub fn codex(&self) -> PaneId {
        let url = self.model.url() + "/v1";
        let config = json!({
            "model_provider": "scripted",
            "check_for_update_on_startup": false,
            "analytics": {"enabled": false},
            "model_providers": {
                "scripted": {"name": "scripted", "base_url": url, "wire_api": "responses", "env_key": "SCRIPTED_KEY"},
            },
            "projects": {self.project.to_string_lossy(): {"trust_level": "trusted"}},
        });
        self.muster.write(".codex/config.toml", toml::to_string(&config).expect("plain tables"));
        // Otherwise Codex copies itself into its home and leaves a daemon running.
        self.start("codex", &["--no-daemon"], &[("SCRIPTED_KEY", "dummy")])
    }

    pub fn opencode(&self) -> PaneId {
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.model.url() + "/v1", "apiKey": "dummy"},
            "models": {"demo": {}},
        });
        let config = json!({"model": "scripted/demo", "provider": {"scripted": provider}});
        self.muster.write(".config/opencode/opencode.json", config.to_string());
        let variables = [
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
            ("npm_config_offline", "true"),
        ];
        self.start("opencode", &[], &variables)
    }

    fn start(&self, program: &str, arguments: &[&str], variables: &[(&str, &str)]) -> PaneId {
        assert!(env::var_os(INSIDE).is_some(), "agents run only inside `isolated`");
        let programs = PathBuf::from(env::var_os("MUSTER_TEST_AGENTS").expect("run this test through tests/run"));
        // A network namespace does not hide the Unix sockets that agents leave in these folders.
        let scratch = self.muster.root().join("tmp");
        fs::create_dir_all(&scratch).expect("a scratch folder");
        let mut command = self.muster.command();
        command.args(["pane", "new", "--cwd"]).arg(self.project).arg("--").arg(programs.join(program)).args(arguments);
        command.envs(["TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, &scratch)));
        command.env("PATH", format!("{}:/usr/bin:/bin", programs.display())).env("SHELL", "/bin/bash");
        let output = command.envs(variables.iter().copied()).output().expect("muster");
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().parse().expect("a pane's id")
    }
}
