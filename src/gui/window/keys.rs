//! winit's keys and buttons in the model's terms.

use winit::event::ElementState;
use winit::keyboard::{self, KeyCode, KeyLocation, ModifiersState, NamedKey, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use crate::model::input::{Chord, Key, KeyEvent, KeyPhase, Modifiers, MouseButton};

pub fn modifiers(state: ModifiersState) -> Modifiers {
    let held = [
        (state.shift_key(), Modifiers::SHIFT),
        (state.alt_key(), Modifiers::ALT),
        (state.control_key(), Modifiers::CONTROL),
        (state.super_key(), Modifiers::SUPER),
    ];
    held.into_iter().filter_map(|(down, modifier)| down.then_some(modifier)).collect()
}

pub fn button(button: winit::event::MouseButton) -> Option<MouseButton> {
    match button {
        winit::event::MouseButton::Left => Some(MouseButton::Left),
        winit::event::MouseButton::Middle => Some(MouseButton::Middle),
        winit::event::MouseButton::Right => Some(MouseButton::Right),
        _ => None,
    }
}

/// `None` for a dead key, whose result comes with the next key, and for keys that a terminal has no code for.
pub fn key_event(event: &winit::event::KeyEvent, modifiers: Modifiers) -> Option<KeyEvent> {
    let keypad = event.location == KeyLocation::Numpad;
    let text = event.text.as_deref().filter(|text| !text.contains(char::is_control));
    let first = |text: &str| text.chars().next().and_then(|character| character.to_lowercase().next());
    let key = match (&event.logical_key, event.key_without_modifiers()) {
        (keyboard::Key::Dead(_), _) if text.is_none() => return None,
        (keyboard::Key::Named(name), _) => named(*name, event.location == KeyLocation::Right)?,
        // On the keypad, NumLock counts as a modifier, so the unmodified key would be an arrow.
        (_, keyboard::Key::Character(unmodified)) if !keypad => Key::Character(first(&unmodified)?),
        (keyboard::Key::Character(typed), _) => Key::Character(first(typed)?),
        _ => Key::Character(first(text?)?),
    };
    let phase = match (event.state, event.repeat) {
        (ElementState::Released, _) => KeyPhase::Release,
        (ElementState::Pressed, true) => KeyPhase::Repeat,
        (ElementState::Pressed, false) => KeyPhase::Press,
    };
    let base = if let PhysicalKey::Code(code) = event.physical_key { us_character(code) } else { None };
    Some(KeyEvent { chord: Chord { modifiers, key }, phase, text: text.map(str::to_owned), base, keypad })
}

fn named(name: NamedKey, right: bool) -> Option<Key> {
    Some(match name {
        NamedKey::Space => Key::Character(' '),
        NamedKey::Enter => Key::Enter,
        NamedKey::Tab => Key::Tab,
        NamedKey::Backspace => Key::Backspace,
        NamedKey::Escape => Key::Escape,
        NamedKey::Insert => Key::Insert,
        NamedKey::Delete => Key::Delete,
        NamedKey::Home => Key::Home,
        NamedKey::End => Key::End,
        NamedKey::PageUp => Key::PageUp,
        NamedKey::PageDown => Key::PageDown,
        NamedKey::ArrowLeft => Key::Left,
        NamedKey::ArrowRight => Key::Right,
        NamedKey::ArrowUp => Key::Up,
        NamedKey::ArrowDown => Key::Down,
        NamedKey::ContextMenu => Key::Menu,
        NamedKey::Shift => Key::Modifier { modifier: Modifiers::SHIFT, right },
        NamedKey::Alt => Key::Modifier { modifier: Modifiers::ALT, right },
        NamedKey::Control => Key::Modifier { modifier: Modifiers::CONTROL, right },
        NamedKey::Super => Key::Modifier { modifier: Modifiers::SUPER, right },
        // winit's names are those of the W3C's list of keys, which has F1 to F35.
        other => Key::Function(format!("{other:?}").strip_prefix('F')?.parse().ok()?),
    })
}

fn us_character(code: KeyCode) -> Option<char> {
    Some(match code {
        KeyCode::Backquote => '`',
        KeyCode::Minus => '-',
        KeyCode::Equal => '=',
        KeyCode::BracketLeft => '[',
        KeyCode::BracketRight => ']',
        KeyCode::Backslash => '\\',
        KeyCode::Semicolon => ';',
        KeyCode::Quote => '\'',
        KeyCode::Comma => ',',
        KeyCode::Period => '.',
        KeyCode::Slash => '/',
        other => {
            let name = format!("{other:?}");
            name.strip_prefix("Key").or(name.strip_prefix("Digit"))?.to_lowercase().parse().ok()?
        }
    })
}
