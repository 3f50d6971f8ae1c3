//! Where configuration, state and the socket live. Touches no file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

pub const DEMO_FOLDER: &str = "muster.demo";

pub const HOME_VARIABLE: &str = "MUSTER_HOME";
/// Set for an agent: the program that its hooks run, and the socket that they call.
pub const HOOK_VARIABLE: &str = "MUSTER_HOOK";
pub const HOOK_SOCKET_VARIABLE: &str = "MUSTER_HOOK_SOCKET";

/// Every path is absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paths {
    pub config_directory: PathBuf,
    pub state_directory: PathBuf,
    /// In the state directory: the runtime directory goes away at logout, and differs between logins.
    pub socket: PathBuf,
    /// Set where one folder holds everything.
    pub muster_home: Option<PathBuf>,
}

/// The first call settles it, since an update gives the running file another name.
pub fn own_program() -> Result<&'static Path> {
    static PATH: std::sync::LazyLock<std::io::Result<PathBuf>> = std::sync::LazyLock::new(std::env::current_exe);
    PATH.as_deref().context("cannot find this program's file")
}

impl Paths {
    pub fn discover() -> Result<Self> {
        if let Some(home) = std::env::var_os(HOME_VARIABLE).filter(|home| !home.is_empty()) {
            return Self::under(Path::new(&home));
        }
        let platform = etcetera::choose_base_strategy().context("cannot find your home folder; set MUSTER_HOME")?;
        let state = platform.state_dir().unwrap_or_else(|| platform.data_dir());
        Self::new(&platform.config_dir().join("muster"), &state.join("muster"))
    }

    /// The paths that `MUSTER_HOME=home` gives.
    pub fn under(home: &Path) -> Result<Self> {
        // State has a folder of its own, so that writing the log does not look like a change of configuration.
        let paths = Self::new(home, &home.join("state"))?;
        Ok(Self { muster_home: Some(paths.config_directory.clone()), ..paths })
    }

    fn new(config: &Path, state: &Path) -> Result<Self> {
        let absolute = |path| std::path::absolute(path).with_context(|| format!("cannot resolve {path:?}"));
        let (config_directory, state_directory) = (absolute(config)?, absolute(state)?);
        Ok(Self { config_directory, socket: state_directory.join("socket"), state_directory, muster_home: None })
    }

    pub fn log(&self) -> PathBuf {
        self.state_directory.join("daemon.log")
    }

    pub fn database(&self) -> PathBuf {
        self.state_directory.join("muster.db")
    }

    /// Holds a private folder for each agent that runs.
    pub fn launches(&self) -> PathBuf {
        self.state_directory.join("launches")
    }

    /// Holds the scratch repository of `muster demo`. Agents may work nowhere else in the state folder, and no
    /// repository's worktrees have a folder with a dot in its name.
    pub fn demo(&self) -> PathBuf {
        self.worktrees().join(DEMO_FOLDER)
    }

    pub fn worktrees(&self) -> PathBuf {
        self.state_directory.join("worktrees")
    }

    /// Holds a folder for each pane, with the images of its messages.
    pub fn images(&self) -> PathBuf {
        self.state_directory.join("images")
    }

    /// Holds the files that a session's team has published.
    pub fn artifacts(&self, session: super::SessionId) -> PathBuf {
        self.state_directory.join("artifacts").join(session.to_string())
    }

    /// Holds the worktrees of a removed session.
    pub fn kept(&self, session: super::SessionId) -> PathBuf {
        self.state_directory.join("kept").join(session.to_string())
    }

    /// Held by a client while it starts the daemon.
    pub fn start_lock(&self) -> PathBuf {
        self.state_directory.join("start.lock")
    }

    /// The variables with which another process discovers these same paths, whatever its working directory.
    pub fn variables(&self) -> Vec<(&'static str, OsString)> {
        if let Some(home) = &self.muster_home {
            return vec![(HOME_VARIABLE, home.into())];
        }
        let folders = [("XDG_CONFIG_HOME", &self.config_directory), ("XDG_STATE_HOME", &self.state_directory)];
        folders.into_iter().filter_map(|(name, folder)| Some((name, folder.parent()?.into()))).collect()
    }
}
