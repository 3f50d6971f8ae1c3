//! Pasted text, which stays text: it can neither end its bracket nor press a key.

const START: &str = "\x1b[200~";
const END: &str = "\x1b[201~";

/// Drops every control character but tabs and line ends. Outside brackets a line ends as Enter does.
pub(super) fn encode(text: &str, bracketed: bool) -> String {
    let (start, line_end, end) = if bracketed { (START, '\n', END) } else { ("", '\r', "") };
    let mut pasted = String::with_capacity(start.len() + text.len() + end.len());
    pasted.push_str(start);
    let mut previous = '\0';
    for character in text.chars() {
        match character {
            '\n' if previous == '\r' => {}
            '\n' | '\r' => pasted.push(line_end),
            _ if character.is_control() && character != '\t' => {}
            _ => pasted.push(character),
        }
        previous = character;
    }
    if pasted.len() == start.len() { String::new() } else { pasted + end }
}
