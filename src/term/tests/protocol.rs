//! Queries, modes and events.

use super::{casts, palette, terminal};
use crate::base::geometry::Size;
use crate::model::color::{PaletteSlot, Rgb};
use crate::model::pane::State;
use crate::model::screen::{CursorShape, MouseTracking};
use crate::term::input::{InputModes, MouseEncoding};
use crate::term::{TerminalEvent, status};

fn events(output: &str) -> Vec<TerminalEvent> {
    terminal(20, 4, output).take_events()
}

fn notification(title: &str, body: &str) -> TerminalEvent {
    TerminalEvent::Notification { title: title.into(), body: body.into() }
}

fn states(events: Vec<TerminalEvent>) -> Vec<State> {
    let state = |event| if let TerminalEvent::Status(status) = event { Some(status.summary.state) } else { None };
    events.into_iter().filter_map(state).collect()
}

#[test]
fn each_query_is_answered_once_and_in_order() {
    let version = format!("\x1bP>|Muster {}\x1b\\", env!("CARGO_PKG_VERSION"));
    let exchanges = [
        ("\x1b[c", "\x1b[?62;22;52c"),
        ("\x1b[>c", "\x1b[>1;10;0c"),
        ("\x1b[>0q", &version),
        ("\x1b[5n", "\x1b[0n"),
        ("\x1b[3;7H\x1b[6n\x1b[?6n", "\x1b[3;7R\x1b[?3;7;1R"),
        ("\x1b[2;4r\x1b[?6h\x1b[2;1H\x1b[6n\x1bP$qr\x1b\\", "\x1b[2;1R\x1bP1$r2;4r\x1b\\"),
        ("\x1b[?1007$p\x1b[?1007l\x1b[?1007$p", "\x1b[?1007;1$y\x1b[?1007;2$y"),
        ("\x1b[?1016$p\x1b[?1016h\x1b[?1016$p", "\x1b[?1016;2$y\x1b[?1016;1$y"),
        ("\x1b[?2026$p\x1b[?2026h\x1b[?2026$p\x1b[?2026l", "\x1b[?2026;2$y\x1b[?2026;1$y"),
        ("\x1b[?2027l\x1b[?2027$p", "\x1b[?2027;3$y"),
        ("\x1b[?2031$p\x1b[?1004$p\x1b[?2004$p", "\x1b[?2031;2$y\x1b[?1004;2$y\x1b[?2004;2$y"),
        ("\x1b[?9999$p\x1b[4$p\x1b[25$p", "\x1b[?9999;0$y\x1b[4;2$y\x1b[25;0$y"),
        ("\x1b[?u\x1b[>5u\x1b[?u", "\x1b[?0u\x1b[?5u"),
        ("\x1b[>4;2m\x1b[?4m\x1b[>4m\x1b[?4m", "\x1b[>4;2m\x1b[>4;0m"),
        ("\x1b[?996n", "\x1b[?997;1n"),
        ("\x1b[14t\x1b[16t\x1b[18t", "\x1b[4;72;180t\x1b[6;18;9t\x1b[8;4;20t"),
        ("\x1b]10;?\x07\x1b]11;?\x1b\\", "\x1b]10;rgb:dddd/eeee/ffff\x07\x1b]11;rgb:1010/1010/1010\x1b\\"),
        ("\x1b]12;#f80\x07\x1b]12;?\x07", "\x1b]12;rgb:f0f0/8080/0000\x07"),
        ("\x1b]4;1;rgb:f/80/1234;1;?;231;?\x07", "\x1b]4;1;rgb:ffff/8080/1212\x07\x1b]4;231;rgb:ffff/ffff/ffff\x07"),
        ("\x1b]104\x07\x1b]4;1;#é1;1;rgb://;1;?\x07", "\x1b]4;1;rgb:1212/3434/5656\x07"),
        ("\x1bP+q436f;5463;7878\x1b\\", "\x1bP1+r436f=323536\x1b\\\x1bP1+r5463\x1b\\\x1bP0+r7878\x1b\\"),
        ("\x1b[1;4:3;31;48;2;1;2;3m\x1bP$qm\x1b\\", "\x1bP1$r0;1;4:3;31;48:2::1:2:3m\x1b\\"),
        ("\x1b[5 q\x1bP$q q\x1b\\", "\x1bP1$r5 q\x1b\\"),
        ("\x1b]99;i=ask-1:p=?;\x1b\\", "\x1b]99;i=ask-1:p=?;o=always:p=title,body\x1b\\"),
        ("\x1b]7501;?\x07", str::from_utf8(status::QUERY_REPLY).unwrap()),
        // No answer repeats a program's own text, and the clipboard and the title cannot be read.
        ("\x1bP$qrm -rf\x1b\\\x1bP+qrm -rf\x1b\\", "\x1bP0$r\x1b\\\x1bP0+r\x1b\\"),
        ("\x1b]52;c;?\x07\x1b]2;rm -rf\x07\x1b[21t", ""),
        ("\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\\x1b]1337;Capabilities\x1b\\\x1b]66;w=1; \x1b\\", ""),
    ];
    let [mut single, mut bytewise] = [(); 2].map(|()| terminal(20, 4, ""));
    [&mut single, &mut bytewise].into_iter().for_each(|terminal| terminal.set_cell_size(Size { width: 9, height: 18 }));
    for (query, reply) in exchanges {
        assert_eq!(single.ask(query), reply, "{query:?}");
        query.bytes().for_each(|byte| bytewise.write([byte]));
    }
    assert_eq!(bytewise.ask(""), exchanges.map(|(_, reply)| reply).concat());
    assert_eq!(single.screen_text(), "");
}

#[test]
fn a_new_palette_is_reported_only_to_a_program_that_asked() {
    let mut terminal = terminal(20, 4, "");
    terminal.set_palette(palette(0));
    assert_eq!(terminal.ask("\x1b[?2031h"), "");
    terminal.set_palette(palette(0xffffff));
    terminal.set_palette(palette(0xffffff));
    assert_eq!(terminal.ask("\x1b]11;#010203\x07"), "\x1b[?997;2n");
    assert_eq!(terminal.header().colors, [(PaletteSlot::Background, Rgb::from_hex(0x010203))]);
    terminal.write("\x1b]111\x07");
    assert_eq!(terminal.header().colors, []);
}

#[test]
fn feeding_stops_where_a_frame_ends() {
    let (mut terminal, frame) = (terminal(20, 4, ""), "\x1b[?2026h\rone\x1b[?2026l");
    let output = format!("{frame}\x1b[?2026h\rtwo");
    assert_eq!(terminal.feed(output.as_bytes(), true), frame.len());
    assert_eq!((terminal.is_synchronizing(), terminal.screen_text().as_str()), (false, "one\n"));
    assert_eq!(terminal.feed(output.as_bytes(), false), output.len());
    assert!(terminal.is_synchronizing());
    terminal.end_synchronizing();
    assert_eq!((terminal.is_synchronizing(), terminal.screen_text().as_str()), (false, "two\n"));
}

#[test]
fn each_screen_has_its_own_keyboard_stack() {
    let mut terminal = terminal(20, 4, "");
    let steps = [
        (">1u", 1),
        (">7u", 7),
        ("=2;3u", 5),
        ("?1049h", 0),
        ("=8u", 8),
        ("=1;2u", 9),
        ("?1049l", 5),
        ("<u", 1),
        ("<9u", 0),
    ];
    for (sequence, flags) in steps {
        terminal.write(format!("\x1b[{sequence}"));
        assert_eq!(terminal.input_modes().kitty_flags, flags, "{sequence}");
    }
}

#[test]
fn a_dead_program_leaves_nothing_on() {
    let harmful = [
        "[?1049h",
        "[?1000h",
        "[?1004h",
        "[>1u",
        "[?47h\x1b[>1u\x1b[?47l",
        "[>4;2m",
        "[?2026h",
        "[?2031h",
        "[?25l",
        "[1;2r",
        "(0",
        "[4h",
        "[?7l",
        "]7501;state=working\x07",
        "]0;unfinished",
    ];
    for sequence in harmful {
        let mut terminal = terminal(20, 4, "\x1b[?2004;1h\x1b=");
        assert!(terminal.input_modes_are_default());
        terminal.write(format!("\x1b{sequence}"));
        assert!(!terminal.input_modes_are_default(), "{sequence}");
        terminal.program_ended();
        assert!(terminal.input_modes_are_default(), "{sequence}");
    }

    let plain = terminal(20, 4, "$ vim\r\nq").rows();
    let mut terminal =
        terminal(20, 4, "$ vim\r\n\x1b[?2004;1h\x1b[?1049;1003;1006h\x1b[5 q\x1b]11;#123\x07\x1b(0\x1b[31m\x1b[1");
    let modes = terminal.input_modes();
    assert_eq!((modes.mouse, modes.mouse_encoding), (MouseTracking::Motion, MouseEncoding::Sgr));
    assert_eq!(terminal.header().cursor.shape, CursorShape::Beam);
    terminal.program_ended();
    terminal.write("q");
    assert_eq!(terminal.rows(), plain);
    assert_eq!((terminal.header().colors, terminal.header().cursor.shape), (Vec::new(), CursorShape::Block));
    let fresh = InputModes { alternate_scroll: true, ..InputModes::default() };
    assert_eq!(terminal.input_modes(), InputModes { bracketed_paste: true, application_cursor: true, ..fresh });
    terminal.reset_modes();
    assert_eq!(terminal.input_modes(), fresh);
}

#[test]
fn commands_become_events() {
    use TerminalEvent::{Bell, Clipboard, Directory, Title};
    assert_eq!(events("\x07\x07\x1b]0;a;b\u{9b}\u{202e}\x01c\x07\x1b]2;a;bc\x07"), [Bell, Title("a;bc".into())]);
    let titles = events("\x1b]2;sh\x07\x1b[22;0t\x1b]2;vim\x07\x1b[23;0t\x1bc");
    assert_eq!(titles, ["sh", "vim", "sh", ""].map(|title| Title(title.into())));
    assert_eq!(
        events("\x1b]7;file://box/a%20b/é\x1b\\\x1b]7;file:///a%0Ab\x07\x1b]7;/c\x07"),
        [Directory { host: "box".into(), path: "/a b/é".into() }]
    );
    assert_eq!(events("\x1b]52;c;b2xk\x07\x1b]52;;YQpi\x07\x1b]52;c;!\x07\x1b]52;c;?\x07"), [Clipboard("a\nb".into())]);
    assert_eq!(
        events("\x1b]9;4;1;50\x07\x1b]9;9;/tmp\x07\x1b]9;4 tests; done\x07"),
        [notification("", "4 tests; done")]
    );
    assert_eq!(events("\x1b]777;notify;Claude;a;b\x07\x1b]777;precmd\x07"), [notification("Claude", "a;b")]);
    let parts =
        "\x1b]99;i=1:d=0;Build\x1b\\\x1b]99;i=1:p=body:e=1;YQob\x1b\\\x1b]99;;Alone\x1b\\\x1b]99;i=1:p=close;\x1b\\";
    assert_eq!(events(parts), [notification("Build", "a "), notification("Alone", "")]);
    assert_eq!(events("\x1b]0;cancelled\x18"), []);
}

#[test]
fn a_prompt_ends_live_status_and_typing_ends_a_result() {
    let mut terminal =
        terminal(20, 4, "\x1b]7501;state=working\x07\x1b]133;A\x07\x1b]7501;state=done\x07\x1b]133;A\x07");
    assert_eq!(states(terminal.take_events()), [State::Working, State::Unknown, State::Done]);
    terminal.dismiss_status();
    assert_eq!(states(terminal.take_events()), [State::Unknown]);
}

#[test]
fn recorded_agents_report_that_they_need_permission() {
    for name in ["claude-permission", "codex-permission"] {
        let mut terminal = terminal(casts::COLUMNS, casts::ROWS, "");
        terminal.write(casts::output(name).concat());
        let states = states(terminal.take_events());
        let first = |wanted| states.iter().position(|state| *state == wanted).unwrap();
        assert!(first(State::Working) < first(State::Blocked) && first(State::Blocked) < first(State::Done), "{name}");
    }
}
