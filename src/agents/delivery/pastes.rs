//! What is pasted for a message.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Letter {
    pub text: String,
    pub images: Vec<PathBuf>,
}

impl Letter {
    /// Each image is a paste of its own, since CLIs attach a file only when its path is all that is pasted.
    pub fn pastes(&self, bracketed: bool, after_draft: bool) -> Vec<String> {
        let mut pastes: Vec<_> = after_draft.then(|| "\n".to_owned()).into_iter().collect();
        pastes.extend(self.images.iter().map(|path| format!("\"{}\"", path.display())));
        if !self.text.is_empty() {
            // Else Enter would pick from a list of completions, or make a new line.
            let last_word = self.text.rsplit(char::is_whitespace).next().unwrap_or_default();
            let is_open = last_word.starts_with(['@', '/', '$', '#', ':']) || last_word.ends_with('\\');
            pastes.push(if is_open { format!("{} ", self.text) } else { self.text.clone() });
        }
        // Outside brackets a line's end would press Enter, and a tab its key.
        if bracketed { pastes } else { vec![pastes.join(" ").replace(['\n', '\t'], " ")] }
    }
}

/// `None` for what is no image that models take.
pub fn image_extension(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("png"),
        [0xff, 0xd8, 0xff, ..] => Some("jpg"),
        [b'G', b'I', b'F', b'8', ..] => Some("gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("webp"),
        _ => None,
    }
}
