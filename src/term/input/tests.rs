use super::*;
use crate::base::geometry::{Direction, Point};
use crate::model::input::{Chord, Key, KeyPhase, MouseAction, MouseButton, MouseEvent};

fn press(chord: &str) -> KeyEvent {
    KeyEvent::press(chord.parse().unwrap())
}

fn keypad(chord: &str) -> KeyEvent {
    KeyEvent { keypad: true, ..press(chord) }
}

fn phase(chord: &str, phase: KeyPhase) -> KeyEvent {
    KeyEvent { phase, ..press(chord) }
}

/// The key that is C on a US keyboard, in a Russian layout.
fn russian(modifiers: &str) -> KeyEvent {
    KeyEvent { base: Some('c'), ..press(&format!("{modifiers}\u{441}")) }
}

fn kitty(kitty_flags: u8) -> InputModes {
    InputModes { kitty_flags, ..InputModes::default() }
}

fn sent(input: Input, modes: InputModes) -> String {
    String::from_utf8(encode(&input, &modes)).unwrap()
}

#[track_caller]
fn check_events<const COUNT: usize>(modes: InputModes, cases: [(KeyEvent, &str); COUNT]) {
    for (event, expected) in cases {
        assert_eq!(sent(Input::Key(event.clone()), modes), expected, "{event:?}");
    }
}

#[track_caller]
fn check<const COUNT: usize>(modes: InputModes, cases: [(&str, &str); COUNT]) {
    check_events(modes, cases.map(|(chord, expected)| (press(chord), expected)));
}

#[test]
fn with_no_mode_keys_are_xterms() {
    let modes = InputModes::default();
    check(modes, [("a", "a"), ("shift+3", "#"), ("alt+shift+a", "\x1bA"), ("ctrl+alt+i", "\x1b\t"), ("super+k", "")]);
    check(modes, [("ctrl+c", "\x03"), ("ctrl+space", "\0"), ("ctrl+[", "\x1b"), ("ctrl+4", "\x1c"), ("ctrl+1", "1")]);
    check(modes, [("ctrl+shift+minus", "\x1f"), ("ctrl+/", "\x1f"), ("ctrl+shift+6", "\x1e"), ("ctrl+8", "\x7f")]);
    check(modes, [("enter", "\r"), ("alt+enter", "\x1b\r"), ("esc", "\x1b"), ("tab", "\t"), ("shift+tab", "\x1b[Z")]);
    check(modes, [("backspace", "\x7f"), ("ctrl+backspace", "\x08"), ("alt+backspace", "\x1b\x7f")]);
    check(modes, [("up", "\x1b[A"), ("ctrl+left", "\x1b[1;5D"), ("end", "\x1b[F"), ("shift+delete", "\x1b[3;2~")]);
    check(modes, [("f1", "\x1bOP"), ("ctrl+f3", "\x1b[1;5R"), ("f5", "\x1b[15~"), ("f12", "\x1b[24~")]);
    check(modes, [("f13", "\x1b[1;2P"), ("f24", "\x1b[24;2~"), ("f35", "\x1b[23;5~"), ("pagedown", "\x1b[6~")]);
    check_events(modes, [(phase("a", KeyPhase::Repeat), "a"), (phase("a", KeyPhase::Release), "")]);
}

#[test]
fn shift_enter_is_never_a_plain_enter() {
    for (kitty_flags, modify_other_keys, expected) in
        [(0, 0, "\n"), (0, 1, "\x1b[27;2;13~"), (0, 2, "\x1b[27;2;13~"), (1, 0, "\x1b[13;2u"), (5, 2, "\x1b[13;2u")]
    {
        check(InputModes { modify_other_keys, ..kitty(kitty_flags) }, [("shift+enter", expected), ("enter", "\r")]);
    }
}

#[test]
fn cursor_keypad_and_newline_modes_apply() {
    let shell = InputModes { application_cursor: true, application_keypad: true, ..InputModes::default() };
    check(shell, [("up", "\x1bOA"), ("home", "\x1bOH"), ("shift+up", "\x1b[1;2A"), ("insert", "\x1b[2~")]);
    check_events(shell, [(keypad("enter"), "\r"), (keypad("5"), "5")]);
    check_events(InputModes { alternate_screen: true, ..shell }, [(keypad("enter"), "\x1bOM"), (press("enter"), "\r")]);
    check(InputModes { newline_mode: true, ..shell }, [("enter", "\r\n")]);
}

#[test]
fn layouts_other_than_us_work() {
    let typing = |chord, text: Option<&str>| KeyEvent { text: text.map(Into::into), ..press(chord) };
    let modes = InputModes::default();
    check_events(modes, [(russian(""), "\u{441}"), (russian("ctrl+"), "\x03"), (russian("alt+"), "\x1b\u{441}")]);
    // AltGr, a dead key, Caps Lock, and Dvorak's J on the C key.
    check_events(
        modes,
        [(typing("q", Some("@")), "@"), (typing("^", None), ""), (typing("alt+b", Some("B")), "\x1bb")],
    );
    check_events(
        modes,
        [(KeyEvent { base: Some('c'), ..press("ctrl+j") }, "\n"), (typing("ctrl+c", Some("\x03")), "\x03")],
    );
    check_events(InputModes { modify_other_keys: 2, ..modes }, [(russian("ctrl+"), "\x1b[27;5;99~")]);
    check_events(kitty(5), [(russian("ctrl+"), "\x1b[1089::99;5u"), (russian("ctrl+shift+"), "\x1b[1089:1057:99;6u")]);
}

#[test]
fn modify_other_keys_spells_out_more_at_each_level() {
    let [first, second] = [1, 2].map(|modify_other_keys| InputModes { modify_other_keys, ..InputModes::default() });
    check(first, [("ctrl+a", "\x01"), ("alt+a", "\x1ba"), ("ctrl+,", "\x1b[27;5;44~"), ("ctrl+tab", "\x1b[27;5;9~")]);
    check(
        second,
        [("ctrl+a", "\x1b[27;5;97~"), ("ctrl+shift+a", "\x1b[27;6;65~"), ("alt+backspace", "\x1b[27;3;127~")],
    );
    check(second, [("shift+a", "A"), ("shift+space", "\x1b[27;2;32~"), ("shift+tab", "\x1b[Z"), ("esc", "\x1b")]);
}

#[test]
fn kitty_disambiguates() {
    let modes = InputModes { application_cursor: true, ..kitty(1) };
    check(modes, [("shift+a", "A"), ("enter", "\r"), ("tab", "\t"), ("backspace", "\x7f"), ("esc", "\x1b[27u")]);
    check(modes, [("ctrl+shift+a", "\x1b[97;6u"), ("alt+[", "\x1b[91;3u"), ("shift+tab", "\x1b[9;2u")]);
    check(
        modes,
        [("up", "\x1b[A"), ("super+up", "\x1b[1;9A"), ("f1", "\x1b[P"), ("f3", "\x1b[13~"), ("f35", "\x1b[57398u")],
    );
    check_events(modes, [(keypad("1"), "1"), (keypad("enter"), "\x1b[57414u"), (keypad("delete"), "\x1b[57426u")]);
    check_events(modes, [(phase("up", KeyPhase::Repeat), "\x1b[A"), (phase("up", KeyPhase::Release), "")]);
}

#[test]
fn kitty_reports_event_types_and_alternate_keys() {
    let (repeat, release) = (|chord| phase(chord, KeyPhase::Repeat), |chord| phase(chord, KeyPhase::Release));
    check_events(kitty(3), [(repeat("a"), "a"), (release("a"), "\x1b[97;1:3u"), (repeat("up"), "\x1b[1;1:2A")]);
    check_events(kitty(3), [(repeat("enter"), "\r"), (release("enter"), ""), (release("ctrl+c"), "\x1b[99;5:3u")]);
    check_events(kitty(2), [(press("ctrl+c"), "\x03"), (press("esc"), "\x1b"), (release("esc"), "\x1b[27;1:3u")]);
    check(kitty(5), [("ctrl+shift+=", "\x1b[61:43;6u"), ("ctrl+=", "\x1b[61;5u")]);
}

#[test]
fn kitty_reports_all_keys_with_their_text() {
    let control = |right, phase| {
        let key = Key::Modifier { modifier: Modifiers::CONTROL, right };
        KeyEvent { phase, ..KeyEvent::press(Chord { modifiers: Modifiers::empty(), key }) }
    };
    check(kitty(8), [("a", "\x1b[97u"), ("shift+a", "\x1b[97;2u"), ("enter", "\x1b[13u")]);
    check(kitty(24), [("a", "\x1b[97;;97u"), ("shift+a", "\x1b[97;2;65u"), ("ctrl+a", "\x1b[97;5u")]);
    check_events(kitty(31), [(keypad("0"), "\x1b[57399;;48u"), (phase("tab", KeyPhase::Release), "\x1b[9;1:3u")]);
    check_events(kitty(31), [(control(false, KeyPhase::Press), "\x1b[57442;5u")]);
    check_events(kitty(31), [(control(true, KeyPhase::Release), "\x1b[57448;1:3u")]);
    check_events(kitty(7), [(control(false, KeyPhase::Press), "")]);
}

#[test]
fn under_kitty_no_two_chords_send_the_same() {
    let named = "enter tab backspace esc insert delete home end pageup pagedown left right up down menu space";
    let names = named.split(' ').map(String::from).chain((1..=35).map(|number| format!("f{number}")));
    let keys: Vec<_> = names.chain(('a'..='z').map(String::from)).map(|name| press(&name).chord.key).collect();
    for flags in (0..32).filter(|flags| flags & 9 != 0) {
        let mut seen = std::collections::HashMap::new();
        for (key, bits) in keys.iter().flat_map(|key| (0..16).map(|bits| (*key, bits))) {
            let chord = Chord { modifiers: Modifiers::from_bits_truncate(bits), key };
            let bytes = sent(Input::Key(KeyEvent::press(chord)), kitty(flags));
            // Shift+Space types a space.
            assert!(bytes == " " || (!bytes.is_empty() && seen.insert(bytes, chord).is_none()), "{chord} with {flags}");
        }
    }
}

fn mouse(action: MouseAction, column: u16, modifiers: Modifiers, modes: InputModes) -> Vec<u8> {
    encode(&Input::Mouse(MouseEvent { action, modifiers, column, row: 4, pixel: Point { x: 75, y: -3 } }), &modes)
}

#[test]
fn the_mouse_reports_what_was_asked_for() {
    use MouseAction::{Move, Press, Release, Wheel};
    let actions = [
        Press(MouseButton::Right),
        Release(MouseButton::Right),
        Wheel(Direction::Down),
        Move(Some(MouseButton::Left)),
        Move(None),
    ];
    let reports = ["\x1b[<2;10;5M", "\x1b[<2;10;5m", "\x1b[<65;10;5M", "\x1b[<32;10;5M", "\x1b[<35;10;5M"];
    for (tracking, count) in
        [(MouseTracking::Off, 0), (MouseTracking::Clicks, 3), (MouseTracking::Drags, 4), (MouseTracking::Motion, 5)]
    {
        let modes = InputModes { mouse: tracking, mouse_encoding: MouseEncoding::Sgr, ..InputModes::default() };
        let sent = actions.map(|action| mouse(action, 9, Modifiers::empty(), modes)).concat();
        assert_eq!(sent, reports[..count].concat().as_bytes());
    }
}

#[test]
fn each_mouse_encoding_has_its_form_and_reach() {
    let release = |mouse_encoding, column| {
        let modes = InputModes { mouse: MouseTracking::Clicks, mouse_encoding, ..InputModes::default() };
        mouse(MouseAction::Release(MouseButton::Left), column, Modifiers::CONTROL, modes)
    };
    assert_eq!(release(MouseEncoding::Default, 222), b"\x1b[M3\xff%");
    assert_eq!(release(MouseEncoding::Default, 223), b"");
    assert_eq!(release(MouseEncoding::Utf8, 223), "\x1b[M3\u{100}%".as_bytes());
    assert_eq!(release(MouseEncoding::Utf8, 2015), b"");
    assert_eq!(release(MouseEncoding::SgrPixels, 0), b"\x1b[<16;76;1m");
}

#[test]
fn the_wheel_becomes_arrows_only_on_the_alternate_screen() {
    let wheel = |modes| mouse(MouseAction::Wheel(Direction::Up), 0, Modifiers::empty(), modes);
    let shell = InputModes { alternate_scroll: true, application_cursor: true, ..InputModes::default() };
    assert_eq!(wheel(shell), b"");
    assert_eq!(wheel(InputModes { alternate_screen: true, ..shell }), b"\x1bOA");
    assert_eq!(wheel(InputModes { alternate_screen: true, alternate_scroll: false, ..shell }), b"");
}

#[test]
fn focus_is_reported_only_on_request() {
    let modes = InputModes { focus_events: true, ..InputModes::default() };
    assert_eq!([encode_focus(true, &modes), encode_focus(false, &modes)], [b"\x1b[I", b"\x1b[O"]);
    assert_eq!(encode_focus(true, &InputModes::default()), b"");
}

fn pasted(text: &str, bracketed_paste: bool) -> String {
    sent(Input::Paste(text.into()), InputModes { bracketed_paste, ..InputModes::default() })
}

#[test]
fn a_paste_keeps_its_text_and_lines() {
    assert_eq!(pasted("é\t👩‍💻\r\nb\n\nc\r", true), "\x1b[200~é\t👩‍💻\nb\n\nc\n\x1b[201~");
    assert_eq!(pasted("a\r\nb\n\nc", false), "a\rb\r\rc");
    assert_eq!(pasted("\x03", true), "");
}

#[test]
fn no_paste_breaks_out_or_presses_a_key() {
    let pieces = ["\x1b[201~", "\x1b", "[20", "1~", "\u{9b}", "\x03", "\x04", "\x7f", "\0", "\x1a", "\r", "\n", "x"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let text: String = (0..12).map(|_| random.choice(pieces).unwrap()).chain(["x"]).collect();
        let bracketed = pasted(&text, true);
        let inside = bracketed.strip_prefix("\x1b[200~").unwrap().strip_suffix("\x1b[201~").unwrap();
        assert!(!inside.replace('\n', "").contains(char::is_control), "{text:?}");
        assert_eq!(inside.matches('x').count(), text.matches('x').count());
        assert_eq!(pasted(&text, false), inside.replace('\n', "\r"));
    }
}
