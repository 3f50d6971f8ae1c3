//! Makes the text of a record fit to show.

use std::borrow::Cow;

use serde_json::Value;

use crate::agents::signals::one_line;
use crate::model::mail::plain_text;

pub const LONGEST_TEXT: usize = 1 << 20;
pub const LONGEST_TOOL_TEXT: usize = 32 << 10;
/// The arguments that say most of a call, best first.
const TELLING: [&str; 11] =
    ["command", "cmd", "pattern", "query", "url", "file_path", "filePath", "path", "dir_path", "description", "prompt"];

/// Past the limit, the middle goes.
pub fn clean(text: &str, limit: usize) -> String {
    let text = text.trim_start_matches(['\n', '\r']).trim_end();
    if text.len() <= limit {
        return plain_text(text);
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{}\n[{} bytes left out]\n{}", plain_text(&text[..head]), tail - head, plain_text(&text[tail..]))
}

/// A line, and the whole of it with each argument under its name.
pub fn describe_input(input: &Value) -> (String, String) {
    let whole = match input {
        Value::Object(arguments) => {
            let argument = |(name, value): (&String, &Value)| match shown(value) {
                text if text.contains('\n') => format!("{name}:\n{text}\n"),
                text => format!("{name}: {text}\n"),
            };
            arguments.iter().map(argument).collect()
        }
        other => shown(other),
    };
    let telling = TELLING.iter().find_map(|name| input.get(name)).or(input.pointer("/questions/0/question")).map(shown);
    (one_line(&clean(telling.as_deref().unwrap_or(&whole), LONGEST_TOOL_TEXT)), clean(&whole, LONGEST_TOOL_TEXT))
}

fn shown(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        other => other.to_string().into(),
    }
}

/// Empty for what is no string.
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for what is no array.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or the `text` of each block of a list.
pub fn pieces(content: &Value) -> impl Iterator<Item = &str> {
    content.as_str().into_iter().chain(list(content).iter().filter_map(|block| block["text"].as_str()))
}

pub fn joined(content: &Value) -> String {
    pieces(content).map(|piece| piece.trim_end_matches('\n')).collect::<Vec<_>>().join("\n")
}

/// What is between the first `<tag>` and the last `</tag>`.
pub fn inside<'text>(text: &'text str, tag: &str) -> Option<&'text str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0)
}
