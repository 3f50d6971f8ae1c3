//! Puts the tool call that a hook reports into the terms that the policy judges.

use std::path::{Path, PathBuf};

use super::definition::{Definition, Moment, Tool, ToolKind};
use super::policy::{Stage, ToolCall};
use super::signals::Hook;

/// `None` where there is nothing to judge, as at a prompt that only a person may answer.
pub fn to_judge(definition: &Definition, hook: &Hook) -> Option<(ToolCall, Stage)> {
    let (name, tool) = (&hook.payload.tool_name, definition.tool(&hook.payload.tool_name));
    let stage = match (hook.moment, tool.map(|tool| tool.kind)) {
        (Moment::BeforeTool, _) => Stage::BeforeUse,
        (_, Some(ToolKind::Question | ToolKind::Personal)) => return None,
        (Moment::Permission, _) => Stage::AtPrompt,
        _ => return None,
    };
    let mcp = || {
        let found = definition.mcp_tools.as_ref()?.captures(name)?;
        Some(ToolCall::Mcp { server: found.name("server")?.as_str().into(), tool: found.name("tool")?.as_str().into() })
    };
    let call = tool.map_or_else(mcp, |tool| known(tool, hook, stage));
    Some((call.unwrap_or_else(|| ToolCall::Other(name.clone())), stage))
}

/// `None` for input that is not as the definition says.
fn known(tool: &Tool, hook: &Hook, stage: Stage) -> Option<ToolCall> {
    let start = hook.payload.cwd.as_deref().unwrap_or(Path::new(""));
    // A CLI takes this for the home folder, and so does the policy.
    let place = |path: &str| if Path::new(path).starts_with("~") { path.into() } else { start.join(path) };
    let subject = hook.field(&tool.subject);
    Some(match tool.kind {
        ToolKind::Shell => {
            let run_in = |directory| Some(ToolCall::Shell { line: subject?.into(), directory: Some(directory) });
            let call = run_in(place(hook.field(&tool.folder).unwrap_or_default()))?;
            if tool.hides_folder && stage == Stage::AtPrompt {
                // It is approved only if it would be in a folder that is none of the agent's.
                ToolCall::Several(vec![call, run_in("/".into())?])
            } else {
                call
            }
        }
        ToolKind::Read => ToolCall::Read(vec![place(subject?)]),
        ToolKind::Search => ToolCall::Search {
            folders: vec![place(subject.unwrap_or_default())],
            glob: hook.field(&tool.pattern).map(String::from),
        },
        ToolKind::Edit => ToolCall::Edit(vec![place(subject?)]),
        ToolKind::Patch => patch(subject?, place)?,
        ToolKind::Fetch => ToolCall::Fetch(subject?.into()),
        ToolKind::Question | ToolKind::Subagent | ToolKind::Personal => return None,
    })
}

/// In the format of OpenAI's `apply_patch`, whose readers allow blanks around a header.
fn patch(text: &str, place: impl Fn(&str) -> PathBuf) -> Option<ToolCall> {
    let (mut edited, mut deleted) = (Vec::new(), Vec::new());
    for header in text.lines().filter_map(|line| line.trim().strip_prefix("***")).map(str::trim) {
        match header.split_once(':').map(|(verb, path)| (verb, place(path.trim()))) {
            Some(("Add File" | "Update File", path)) => edited.push(path),
            Some(("Delete File", path)) => deleted.push(path),
            Some(("Move to", path)) => deleted.extend(edited.last().cloned().into_iter().chain([path])),
            Some(_) => return None,
            None => {}
        }
    }
    let parts = [
        (!edited.is_empty()).then_some(ToolCall::Edit(edited)),
        (!deleted.is_empty()).then_some(ToolCall::Delete(deleted)),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>()).filter(|parts| !parts.is_empty()).map(ToolCall::Several)
}
