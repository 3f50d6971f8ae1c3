//! All that differs between agent CLIs, as the files in `agents/` say it. `docs/agents.md` describes the format.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::native::NativeTeam;
use super::pattern::{Parsed, Pattern};
use super::template::Json;
use crate::model::agent::PermissionMode;
use crate::model::input::Chord;
use crate::model::pane::{Need, State};

#[derive(Debug, Deserialize)]
pub struct Definition {
    /// That of its file.
    #[serde(skip)]
    pub name: String,
    pub label: Option<String>,
    pub program: String,
    /// It is started only by its name: never offered, taken as the default, or recognised in a shell.
    #[serde(default)]
    pub hidden: bool,
    #[serde(default)]
    pub install_hint: String,
    /// What one such agent usually takes.
    #[serde(default)]
    pub memory_megabytes: u64,
    #[serde(default)]
    pub gaps: Vec<String>,
    #[serde(default)]
    pub models: Vec<String>,
    #[serde(default)]
    pub efforts: Vec<String>,
    /// Goes into every launch in a pane.
    #[serde(default)]
    pub launch: Addition,
    /// Holds the JSON into which each addition's `config` is merged.
    pub config_variable: Option<String>,
    pub model: Option<Addition>,
    pub effort: Option<Addition>,
    pub instructions: Option<Addition>,
    /// For each folder but the first.
    pub extra_folder: Option<Addition>,
    /// For each server.
    pub mcp: Option<Addition>,
    #[serde(default)]
    pub modes: Vec<Mode>,
    pub headless: Option<Headless>,
    #[serde(default)]
    pub conversation: Conversations,
    pub trust: Option<Trust>,
    pub team: Option<Teamwork>,
    pub hooks: Option<Hooks>,
    #[serde(default)]
    pub native_team: NativeTeam,
    #[serde(default)]
    pub tools: Vec<Tool>,
    /// Matches the name of an MCP server's tool, with the groups `server` and `tool`.
    pub mcp_tools: Option<Parsed<Pattern>>,
    #[serde(default)]
    pub keys: Keys,
    #[serde(default)]
    pub input: InputRules,
    #[serde(default)]
    pub ready: Ready,
    /// In each list, the first rule that matches counts.
    #[serde(default)]
    pub title: Vec<Rule>,
    #[serde(default)]
    pub screen: Vec<Rule>,
}

/// What one wish adds to a launch. All of its text but that of `files` may hold placeholders.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Addition {
    pub arguments: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub config: Option<Json>,
    /// By their paths in the launch's private folder.
    pub files: BTreeMap<String, FileText>,
    /// It is left out where the user's own arguments hold one of these, so that theirs are not replaced.
    pub yields_to: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct FileText {
    pub text: String,
    /// Names a file that comes with Muster, in place of `text`.
    pub built_in: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Mode {
    pub name: String,
    #[serde(default)]
    pub bypasses: bool,
    /// A mode with none is only shown, and cannot be chosen.
    #[serde(default)]
    pub arguments: Vec<String>,
    /// Other arguments by which the user chooses it.
    #[serde(default)]
    pub spellings: Vec<Vec<String>>,
    /// What hooks call it.
    pub reported: Option<String>,
    pub screen: Option<Parsed<Pattern>>,
}

/// One prompt with no terminal.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Headless {
    pub first: Vec<String>,
    pub last: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Conversations {
    /// Starts one with an id of Muster's choice.
    pub new: Option<Addition>,
    pub resume: Option<Addition>,
    /// For one that `folder_file` ties to another folder. The CLI gives it a new id.
    pub resume_elsewhere: Option<Addition>,
    /// The flags by which the user chooses a conversation: those that take a value, and those that do not.
    pub flags: Vec<String>,
    pub switches: Vec<String>,
    /// How its transcripts are read.
    pub format: Option<String>,
    /// The CLI's files are under the folder in this variable, or else under `home` in the user's home.
    pub home_variable: Option<String>,
    pub home: String,
    /// Where the transcript is under that folder. It may hold `*`.
    pub transcript: Option<String>,
    /// From a transcript's folder, the file that names the folder in which the conversation was held.
    pub folder_file: Option<String>,
    /// Points to the id in a transcript's first line.
    pub id_field: Option<String>,
    /// The file under that folder in which a running CLI, `{pid}`, names its conversation, and a pointer to the id.
    pub process_file: Option<(String, String)>,
}

/// For a CLI that does not let a worktree inherit the consent given for its repository.
#[derive(Debug, Deserialize)]
pub struct Trust {
    /// Under the CLI's home: a JSON object from folders to words.
    pub file: String,
    /// The words that trust a folder, and the folder above it.
    pub folder: String,
    pub parent: Option<String>,
    pub arguments: Vec<String>,
}

/// How it joins a team's bus.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Teamwork {
    pub join: Addition,
    /// It takes no MCP server, and runs `muster bus call`.
    pub by_shell: bool,
    /// Opens a new conversation with the team's instructions, where nothing else can add them.
    pub first_prompt: Option<Addition>,
    /// Variables that it must not have.
    pub unset: Vec<String>,
    pub longest_wait_seconds: Option<u64>,
}

#[derive(Debug, Deserialize)]
pub struct Hooks {
    pub install: Addition,
    /// By the CLI's names for them.
    pub events: BTreeMap<String, Moment>,
    /// A permission hook waits until the user answers, while the CLI shows its dialog.
    #[serde(default)]
    pub waits: bool,
    #[serde(default)]
    pub answers: Answers,
    /// Matches a prompt that the CLI has written itself.
    pub own_prompts: Option<Parsed<Pattern>>,
}

/// When a hook is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Moment {
    Started,
    Prompted,
    /// A turn begins that nobody has typed.
    Woken,
    /// The call waits for a notice to start a turn with.
    Listening,
    Busy,
    BeforeTool,
    AfterTool,
    Permission,
    /// A permission or question has had its answer.
    Answered,
    Retrying,
    Finished,
    Interrupted,
    Failed,
}

/// What a hook prints.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Answers {
    /// Before a tool call.
    pub refuse: Option<String>,
    /// Before a tool call, to make the CLI prompt in any mode.
    pub ask: Option<String>,
    /// At a permission prompt.
    pub allow: Option<String>,
    pub deny: Option<String>,
    /// At the end of a turn, to make it go on.
    pub go_on: Option<String>,
    /// At the start, where no argument can add the instructions.
    pub instructions: Option<String>,
}

/// Each field but the first two points into the call's input.
#[derive(Debug, Deserialize)]
pub struct Tool {
    pub names: Vec<String>,
    pub kind: ToolKind,
    /// The command, path, address or patch.
    pub subject: Option<String>,
    /// Where a command runs.
    pub folder: Option<String>,
    /// A glob that may lead out of the path that is read.
    pub pattern: Option<String>,
    /// The model chooses where a command runs, and the hook does not say.
    #[serde(default)]
    pub hides_folder: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    Shell,
    Read,
    Search,
    Edit,
    Patch,
    Fetch,
    Question,
    Subagent,
    /// Only a person can answer it, as with a plan.
    Personal,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Keys {
    pub approve: Vec<Parsed<Chord>>,
    pub deny: Vec<Parsed<Chord>>,
    pub interrupt: Vec<Parsed<Chord>>,
    /// How long a dialog has to stand before it takes a key.
    pub wait_milliseconds: u64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct InputRules {
    /// Between a paste and its Enter.
    pub paste_gap_milliseconds: u64,
    /// These see the screen with `‸` before the cursor, and with dim text left out.
    pub focused: Option<Parsed<Pattern>>,
    pub empty: Option<Parsed<Pattern>>,
}

/// What the screen shows once a CLI that looks idle too early is so.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Ready {
    pub started: Option<Parsed<Pattern>>,
    pub resumed: Option<Parsed<Pattern>>,
}

/// What a title or a screen means.
#[derive(Debug, Deserialize)]
pub struct Rule {
    pub name: String,
    /// Its group `text`, or else all that it matches, is what the agent says.
    pub pattern: Parsed<Pattern>,
    pub state: State,
    pub need: Option<Need>,
    /// The approve and deny keys work here, or each option's digit does.
    #[serde(default)]
    pub answerable: bool,
    /// Options whose digit is no whole answer.
    pub other_options: Option<Parsed<Pattern>>,
    /// The turn was cut short, so the agent is idle and not done.
    #[serde(default)]
    pub interrupted: bool,
    /// It waits because of a rate limit.
    #[serde(default)]
    pub limited: bool,
}

impl Definition {
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.names.iter().any(|each| each == name))
    }

    pub fn has_hook(&self, moment: Moment) -> bool {
        self.hooks.as_ref().is_some_and(|hooks| hooks.events.values().any(|each| *each == moment))
    }

    pub fn has_screen_rule(&self, state: State) -> bool {
        self.screen.iter().any(|rule| rule.state == state)
    }
}

impl From<&Mode> for PermissionMode {
    fn from(mode: &Mode) -> Self {
        Self { name: mode.name.clone(), bypasses: mode.bypasses }
    }
}
