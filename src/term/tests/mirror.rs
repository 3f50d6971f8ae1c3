//! Properties that hold for any output: diffs, cuts, reflow and snapshots.

use fastrand::Rng;

use super::{Terminal, Viewer, generate, palette, seeds, terminal};
use crate::model::query::{Position, Query, Span};
use crate::model::screen::{GridSize, Screen};
use crate::term::RestoreError;

/// Compares all that a client or the program can see.
fn assert_alike(terminals: [&mut Terminal; 2], seed: u64) {
    let [(our_rows, ours), (other_rows, other)] = terminals.map(|terminal| {
        let prompt = Query::Prompt { epoch: terminal.header().epoch, from: u64::MAX, backward: true };
        let modes = (terminal.input_modes(), terminal.input_modes_are_default(), terminal.is_synchronizing());
        (terminal.rows(), (terminal.header(), terminal.answer(&prompt), modes, terminal.take_replies()))
    });
    assert_eq!(ours, other, "seed {seed}");
    assert_eq!(our_rows.iter().zip(&other_rows).find(|(ours, other)| ours != other), None, "seed {seed}");
}

#[test]
fn diffs_keep_mirrors_true_and_send_no_row_twice() {
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let mut terminal = Terminal::new(generate::size(rng), 20, palette(0));
        let mut clients = [1, 4].map(|slowness| (slowness, Viewer::default(), Screen::default()));
        for _ in 0..30 {
            match rng.u8(..20) {
                0 | 1 => terminal.resize(generate::size(rng)),
                2 => terminal.program_ended(),
                3 => terminal.rest(),
                _ => terminal.write(generate::anything(rng, terminal.size())),
            }
            for (_, viewer, mirror) in clients.iter_mut().filter(|(slowness, ..)| rng.u8(..*slowness) == 0) {
                if let Some(diff) = terminal.diff(viewer) {
                    for (index, row) in diff.rows.iter().filter(|_| diff.header.epoch == mirror.header.epoch) {
                        let known = mirror.line(diff.header.top + u64::from(*index));
                        assert_ne!(known.map(|known| &**known), Some(row), "seed {seed}");
                    }
                    mirror.apply(diff);
                }
                assert_eq!(terminal.diff(viewer), None, "seed {seed}");
                let (header, rows) = (terminal.header(), terminal.rows());
                assert_eq!(mirror.header, header, "seed {seed}");
                let screen = &rows[(header.top - header.oldest) as usize..];
                assert_eq!(
                    mirror.rows.iter().map(|row| &**row).collect::<Vec<_>>(),
                    Vec::from_iter(screen),
                    "seed {seed}"
                );
                for row in &rows {
                    let width: u16 = row.cells().map(|cell| cell.width).sum();
                    assert!(
                        width == header.size.columns || (width < header.size.columns && !row.wrapped),
                        "seed {seed}"
                    );
                    assert!(!row.text.contains(|letter: char| letter.is_control() && letter != '\t'), "seed {seed}");
                }
                assert!(header.cursor.row < header.size.rows && header.cursor.column < header.size.columns);
            }
        }
    }
}

#[test]
fn scrolling_and_rewriting_send_only_what_is_new() {
    let (mut terminal, mut viewer) = (terminal(20, 4, "one\r\ntwo\r\nWorking 1\r\n> "), Viewer::default());
    let mut sent = |output| {
        terminal.write(output);
        let rows = terminal.diff(&mut viewer).map(|diff| diff.rows).unwrap_or_default();
        rows.into_iter().map(|(index, row)| format!("{index}:{}", row.text)).collect::<Vec<_>>()
    };
    assert_eq!(sent("").len(), 4);
    assert_eq!(sent("\x1b[A\r\x1b[JWorking 2\r\n> "), ["2:Working 2"]);
    assert_eq!(sent("\r\nnew"), ["3:new"]);
    assert_eq!(sent("\x1b[?1049h\x1b[Ha\r\nb\r\nc\r\nd").len(), 4);
    assert_eq!(sent("\r\ne"), ["3:e"]);
}

#[test]
fn neither_cuts_nor_snapshots_nor_looking_change_the_result() {
    for seed in seeds(100) {
        let rng = &mut Rng::with_seed(seed);
        let size = generate::size(rng);
        let output: Vec<u8> = (0..20).flat_map(|_| generate::anything(rng, size)).collect();
        let [mut whole, mut cut] = [(); 2].map(|()| Terminal::new(size, 50, palette(0)));
        whole.write(&output);
        let mut events = Vec::new();
        for stretch in output.chunks(rng.usize(20..400)) {
            cut.write_in_pieces(stretch, rng);
            events.extend(cut.take_events());
            cut = Terminal::restore(&cut.snapshot(), 50, palette(0)).unwrap();
        }
        let mut whole_events = whole.take_events();
        [&mut events, &mut whole_events].into_iter().for_each(Vec::dedup);
        assert_eq!(events, whole_events, "seed {seed}");
        assert_alike([&mut cut, &mut whole], seed);
        [&mut cut, &mut whole].into_iter().for_each(Terminal::program_ended);
        assert_alike([&mut cut, &mut whole], seed);
    }
}

/// A change that fails this makes older snapshots unreadable: raise the version, then the checksum here.
#[test]
fn the_snapshot_format_changes_only_with_its_version() {
    let text = "\x1b]133;A\x07\x1b[1;31;48;2;1;2;3mone\x1b]8;;x\x07漢\r\ne\u{301}\r\n\n";
    let state = "\x1b[?1049;1003h\x1b[>5u\x1b]4;1;#123\x07\x1b]7501;state=blocked:kind=auth\x07\x1b]2;a";
    let snapshot = terminal(6, 2, &format!("{text}{state}")).snapshot();
    let (version, checksum) = (snapshot[16], u64::from_le_bytes(*snapshot[20..].first_chunk().unwrap()));
    assert_eq!((version, checksum), (1, 5_460_297_526_202_407_264));
}

#[test]
fn a_bad_snapshot_is_refused_with_its_cause() {
    let snapshot = terminal(20, 4, "text").snapshot();
    let error = |bytes: &[u8]| Terminal::restore(bytes, 10, palette(0)).err();
    assert_eq!(error(b"something else"), Some(RestoreError::Foreign));
    let mut newer = snapshot.clone();
    newer[16] += 1;
    assert!(matches!(error(&newer), Some(RestoreError::Version(_))));
    for at in 20..snapshot.len() {
        let mut changed = snapshot.clone();
        changed[at] ^= 4;
        assert_eq!([error(&changed), error(&snapshot[..at])], [(); 2].map(|()| Some(RestoreError::Damaged)));
    }
}

#[test]
fn no_resize_changes_the_text_or_parts_the_cursor_from_it() {
    for seed in seeds(100) {
        let rng = &mut Rng::with_seed(seed);
        let GridSize { columns, rows } = generate::size(rng);
        let (mut terminal, mut written) = (terminal(columns, rows, ""), String::new());
        for _ in 0..12 {
            let output = (0..rng.usize(..5)).map(|_| generate::word(rng) + generate::pick(rng, &["", "👩‍🚀", ".\n"]));
            let output: String = output.collect();
            terminal.write(output.replace('\n', "\r\n"));
            written += &output;
            terminal.resize(generate::size(rng));
        }
        let span = Span { start: Position::default(), end: Position { line: u64::MAX, column: u16::MAX } };
        let epoch = terminal.header().epoch;
        assert_eq!(
            terminal.text_of(Query::Copy { epoch, span, block: false }).trim_end(),
            written.trim_end(),
            "seed {seed}"
        );
    }
}
