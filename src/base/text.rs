//! Text from programs, made safe to show.

/// The marks that change the direction of the text after them, so that it reads as another.
pub fn reorders(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Controls, and the marks that break a line or reorder the text around them.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') || reorders(character)
}

/// What is left of a text for a title of one line.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || is_unprintable(character)).filter(|word| !word.is_empty())
}
