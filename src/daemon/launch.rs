//! Turns a client's wish for a program into its exact command, folder and variables.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::PaneId;
use crate::base::paths::{HOME_VARIABLE, Paths};
use crate::config::Settings;
use crate::host::process::{MARK_VARIABLE, Mark};
use crate::host::pty::{self, PtySize, Started};
use crate::model::pane::Launch;
use crate::protocol::hello::VERSION;

/// These describe the terminal that the client ran in. A program that believed them would use that terminal's
/// features, or send commands to it.
const OUTER_VARIABLES: &[&str] = &[
    "ALACRITTY_LOG",
    "ALACRITTY_SOCKET",
    "ALACRITTY_WINDOW_ID",
    "COLORFGBG",
    "COLUMNS",
    "GHOSTTY_BIN_DIR",
    "GHOSTTY_RESOURCES_DIR",
    "GHOSTTY_SHELL_FEATURES",
    "GNOME_TERMINAL_SCREEN",
    "GNOME_TERMINAL_SERVICE",
    "ITERM_PROFILE",
    "ITERM_SESSION_ID",
    "KITTY_INSTALLATION_DIR",
    "KITTY_LISTEN_ON",
    "KITTY_PID",
    "KITTY_PUBLIC_KEY",
    "KITTY_WINDOW_ID",
    "KONSOLE_DBUS_SERVICE",
    "KONSOLE_DBUS_SESSION",
    "KONSOLE_DBUS_WINDOW",
    "KONSOLE_VERSION",
    "LC_TERMINAL",
    "LC_TERMINAL_VERSION",
    "LINES",
    "STY",
    "TERMCAP",
    "TERMINAL_EMULATOR",
    "TERMINATOR_UUID",
    "TERM_SESSION_ID",
    "TILIX_ID",
    "TMUX",
    "TMUX_PANE",
    "VTE_VERSION",
    "WEZTERM_EXECUTABLE",
    "WEZTERM_PANE",
    "WEZTERM_UNIX_SOCKET",
    "WINDOWID",
    "WT_PROFILE_ID",
    "WT_SESSION",
    "XTERM_VERSION",
    "ZELLIJ",
    "ZELLIJ_PANE_ID",
    "ZELLIJ_SESSION_NAME",
    // A launcher's tokens for raising one window, which are spent.
    "DESKTOP_STARTUP_ID",
    "XDG_ACTIVATION_TOKEN",
];

const SHELLS: &[&str] =
    &["ash", "bash", "csh", "dash", "elvish", "fish", "ksh", "mksh", "nu", "pwsh", "sh", "tcsh", "xonsh", "zsh"];

pub fn is_shell(name: &str) -> bool {
    SHELLS.contains(&name)
}

/// Whether a shell with these arguments prompts for commands, as `bash --norc` does and `bash -c make` does not.
pub fn is_interactive(arguments: &[OsString]) -> bool {
    const TAKE_A_VALUE: &[&str] = &["--rcfile", "--init-file", "--init-command", "-C", "-o", "+o", "-O", "+O"];
    let mut words = arguments.iter().map(|word| word.to_string_lossy());
    while let Some(word) = words.next() {
        if TAKE_A_VALUE.contains(&&*word) {
            words.next();
        } else if !word.starts_with(['-', '+']) {
            return false;
        }
    }
    true
}

pub struct Plan {
    program: OsString,
    arguments: Vec<OsString>,
    variables: BTreeMap<OsString, OsString>,
    pub directory: PathBuf,
    /// The client named no command.
    pub default_shell: bool,
    pub mark: Option<Mark>,
}

impl Plan {
    /// `followed` is the focused pane's folder.
    pub fn new(launch: Launch, id: PaneId, followed: Option<PathBuf>, settings: &Settings, paths: &Paths) -> Self {
        let mut variables: BTreeMap<_, _> = launch.environment.0.into_iter().collect();
        let variable = |name: &str| variables.get(OsStr::new(name)).filter(|value| !value.is_empty()).cloned();

        let default_shell = launch.command.is_empty();
        let shell = settings.terminal.shell.iter().map(OsString::from);
        let mut words = if default_shell { shell.collect() } else { launch.command }.into_iter();
        let program = words.next().or_else(|| variable("SHELL")).unwrap_or_else(pty::login_shell);

        let mut usual = [followed, variable("HOME").map(PathBuf::from), std::env::home_dir()].into_iter().flatten();
        // Looking up "." takes the same permission as entering the folder.
        let directory = launch.directory.map(PathBuf::from).or_else(|| usual.find(|folder| folder.join(".").is_dir()));
        let directory = directory.unwrap_or_else(|| "/".into());

        variables.retain(|name, _| name != MARK_VARIABLE && !OUTER_VARIABLES.iter().any(|outer| name == outer));
        let own = [
            ("TERM", "xterm-256color"),
            ("COLORTERM", "truecolor"),
            ("TERM_PROGRAM", "muster"),
            ("TERM_PROGRAM_VERSION", VERSION),
            ("MUSTER_PANE", &id.to_string()),
        ];
        variables.extend(own.map(|(name, value)| (name.into(), value.into())));
        // These two held only in the client's own folder.
        for (name, path) in [("PWD", Some(&directory)), (HOME_VARIABLE, paths.muster_home.as_ref())] {
            if let (Some(value), Some(path)) = (variables.get_mut(OsStr::new(name)), path) {
                *value = path.into();
            }
        }
        Self { program, arguments: words.collect(), variables, directory, default_shell, mark: None }
    }

    pub fn program_name(&self) -> String {
        let name = Path::new(&self.program).file_name().unwrap_or(&self.program);
        name.to_string_lossy().replace(char::is_control, "\u{fffd}")
    }

    pub fn is_interactive_shell(&self) -> bool {
        self.default_shell || (is_shell(&self.program_name()) && is_interactive(&self.arguments))
    }

    pub fn start(self, size: PtySize) -> Result<Started> {
        // The system gives one error for a missing program and a missing folder.
        let folder = self.directory.metadata().with_context(|| format!("cannot start in {:?}", self.directory))?;
        ensure!(folder.is_dir(), "cannot start in {:?}: it is not a folder", self.directory);
        pty::start(&self.program, &self.arguments, &self.directory, self.variables, size, self.mark)
    }
}
