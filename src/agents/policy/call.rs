//! A tool call, in the same terms for every CLI.

use std::fmt;
use std::path::PathBuf;

/// A relative path starts in the agent's first folder, so join it to the folder that the CLI reports, if it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolCall {
    Shell {
        line: String,
        directory: Option<PathBuf>,
    },
    /// Reads files, or lists folders.
    Read(Vec<PathBuf>),
    /// Looks through whole folders; with none, the agent's first. `glob` narrows the files, and is not the text sought.
    Search {
        folders: Vec<PathBuf>,
        glob: Option<String>,
    },
    /// Changes or creates files.
    Edit(Vec<PathBuf>),
    /// Deletes files, or moves them: then it holds both ends.
    Delete(Vec<PathBuf>),
    /// A URL, or the words of a web search.
    Fetch(String),
    Mcp {
        server: String,
        tool: String,
    },
    /// Any other tool, by the CLI's name for it. Only a rule approves it.
    Other(String),
    /// One call that does several things, such as a patch that edits and deletes.
    Several(Vec<ToolCall>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Before every call, prompted or not. The verdict is `Deny`, or else `Ask`, which leaves the call to the CLI.
    BeforeUse,
    /// The CLI asks for permission.
    AtPrompt,
}

impl fmt::Display for ToolCall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut files = |verb: &str, paths: &[PathBuf]| {
            formatter.write_str(verb)?;
            paths.iter().try_for_each(|path| write!(formatter, " {}", path.display()))
        };
        match self {
            Self::Read(paths) => files("read", paths),
            Self::Search { folders, .. } => files("search", folders),
            Self::Edit(paths) => files("edit", paths),
            Self::Delete(paths) => files("delete", paths),
            Self::Shell { line, .. } => write!(formatter, "shell {line}"),
            Self::Fetch(address) => write!(formatter, "fetch {address}"),
            Self::Mcp { server, tool } => write!(formatter, "mcp {server}/{tool}"),
            Self::Other(name) => write!(formatter, "tool {name}"),
            Self::Several(calls) => {
                formatter.write_str(&calls.iter().map(Self::to_string).collect::<Vec<_>>().join("; "))
            }
        }
    }
}
