//! Seeded output of the kinds that programs write, and of kinds that they should not.

use fastrand::Rng;

use crate::model::screen::GridSize;

pub fn pick<'item>(rng: &mut Rng, items: &[&'item str]) -> &'item str {
    items[rng.usize(..items.len())]
}

pub fn size(rng: &mut Rng) -> GridSize {
    GridSize { columns: rng.u16(2..30), rows: rng.u16(1..9) }
}

/// Holds no cluster that stock alacritty_terminal would lay out differently.
pub fn word(rng: &mut Rng) -> String {
    let pieces = ["a", "q", "x", "Z", "_", "~", " ", "  ", "word", "0123456789", "é", "─", "✓", "漢", "한글", "🙂"];
    (0..rng.usize(1..6)).map(|_| pick(rng, &pieces)).collect()
}

pub fn style(rng: &mut Rng) -> String {
    let count = rng.usize(1..4);
    let mut part = |_| {
        let (target, [red, green, blue]) = (pick(rng, &["38", "48", "58"]), [rng.u8(..), rng.u8(..), rng.u8(..)]);
        match rng.u8(..14) {
            0 => format!("{target};2;{red};{green};{blue}"),
            1 => format!("{target}:2:{}{red}:{green}:{blue}", pick(rng, &["", ":", "0:"])),
            2 => format!("{target};5;{}", rng.u16(..300)),
            3 => format!("{target}:5:{red}"),
            4 => format!("4:{}", rng.u8(..7)),
            5 => rng.u8(..10).to_string(),
            6 => rng.u8(22..38).to_string(),
            7 => (pick(rng, &["4", "9", "10"]).to_owned()) + &rng.u8(..8).to_string(),
            _ => pick(rng, &["", "0", "0", "39", "49", "59", "65535"]).to_owned(),
        }
    };
    format!("\x1b[{}m", (0..count).map(&mut part).collect::<Vec<_>>().join(";"))
}

/// Lines that are only added at the bottom, as in a flood.
pub fn lines(rng: &mut Rng, count: usize) -> Vec<String> {
    let mut pieces = Vec::new();
    for _ in 0..count {
        for _ in 0..rng.usize(..4) {
            pieces.push(match rng.u8(..24) {
                0 => "\t".to_owned(),
                1 => "\x1b[K".to_owned(),
                2 => "\x1b[2C".to_owned(),
                3..=6 => format!("\x1b[{}m", pick(rng, &["", "1", "31", "38;2;1;2;3"])),
                7 => format!("\x1b[44m{}\x1b[49m", word(rng)),
                _ => word(rng),
            });
        }
        pieces.push(if rng.u8(..20) == 0 { "\n" } else { "\r\n" }.to_owned());
    }
    pieces
}

/// One word, control or sequence that stock alacritty_terminal knows too.
pub fn piece(rng: &mut Rng, size: GridSize) -> String {
    let mut number = |most: u16| if rng.u8(..5) == 0 { String::new() } else { rng.u16(..most + 3).to_string() };
    let (across, down, other) = (number(size.columns), number(size.rows), number(size.rows));
    match rng.u8(..40) {
        0..=11 => word(rng),
        12..=15 => style(rng),
        16..=19 => pick(rng, &["\r\n", "\r\n", "\r", "\n", "\t", "\x08", "\x0b", "\x0c", "\x00", "\x7f"]).to_owned(),
        20..=22 => format!("\x1b[{down};{across}{}", pick(rng, &["H", "f"])),
        23..=25 => format!("\x1b[{across}{}", pick(rng, &["C", "D", "G", "`", "a", "@", "P", "X"])),
        26..=28 => format!("\x1b[{down}{}", pick(rng, &["A", "B", "E", "F", "d", "e", "L", "M", "S", "T", "I", "Z"])),
        29..=30 => format!("\x1b[{}", pick(rng, &["K", "0K", "1K", "2K", "3K", "J", "1J", "2J", "3J", "g", "3g"])),
        31 => {
            if rng.bool() {
                format!("\x1b[{down};{other}r")
            } else {
                "\x1b[r".to_owned()
            }
        }
        32 => format!("\x1b{}", pick(rng, &["7", "8", "[s", "[u", "D", "E", "M", "M", "H"])),
        33 => format!("\x1b[{}{}", pick(rng, &["4", "?6", "?7", "?25", "?2026", "?1049"]), pick(rng, &["h", "l"])),
        34 => pick(rng, &["\x1b(0", "\x1b(B", "\x1b(B", "\x1b)0", "\x0e", "\x0f", "\x0f", "\x1b[4l", "\x1b[?7h"])
            .to_owned(),
        35 => {
            format!("\x1b]8;;{}{}", pick(rng, &["", "", "", "http://a", "file:///b;c"]), pick(rng, &["\x07", "\x1b\\"]))
        }
        36 => format!("{}\x1b[{across}b", pick(rng, &["r", "é", "漢"])),
        37 => pick(rng, &["e\u{301}", "漢\u{308}", "\u{200b}", "\u{85}"]).to_owned(),
        38 => {
            let strings = ["\x1b]0;té\x07", "\x1bP1;2qab\ncd\x1b\\", "\x1b_G\x07x\x1b\\", "\x1b[1\x18", "\x1b[1\x1b[m"];
            let oddities = ["\x1b[2\rC", "\x1b[1?2C", "\x1b[1 2C", "\x1b[99999999999C", "\x1b%G", "\x1b[=7;7z"];
            if rng.bool() { pick(rng, &strings) } else { pick(rng, &oddities) }.to_owned()
        }
        _ => pick(rng, &["\x1b[m", "\x1b[m", "\x1b[m", "\x1b[m", "\x1b[?6l", "\x1b#8", "\x1b[?3l", "\x1bc"]).to_owned(),
    }
}

/// Output with no limits: our additions, broken sequences and noise too.
pub fn anything(rng: &mut Rng, size: GridSize) -> Vec<u8> {
    let clusters =
        ["👨", "\u{200d}", "❤", "\u{fe0f}", "\u{fe0e}", "⌚", "🇩", "🇪", "🏽", "👍", "क", "\u{93f}", "\u{20e3}"];
    let additions = [
        "\x1b[?47h",
        "\x1b[?47l",
        "\x1b[?1047h",
        "\x1b[?1048h",
        "\x1b[?1048l",
        "\x1b]133;A\x07",
        "\x1b[!p",
        "\x1b[20h",
        "\x1b[>5u",
        "\x1b[<u",
        "\x1b[?1003;1016h",
        "\x1b]4;1;#123\x07",
        "\x1b[6n",
        "\x1bP$qm\x1b\\",
        "\x1b[5 q",
        "\x1b]7501;state=working\x07",
        "\x1b]99;d=0;a\x07",
        "\x1b]99;p=body;b\x07",
        "\x1b[22t",
        "\x1b[23t",
    ];
    let grammar = b"\x1b\x1b\x1b[[[]P;;:?>$ 0123456789mHJKLMPX@brhlu\x07\n\xe2\x94\x80\xf0\x9f";
    let mut output = Vec::new();
    for _ in 0..rng.usize(1..12) {
        match rng.u8(..20) {
            0 => output.extend((0..rng.usize(..30)).map(|_| rng.u8(..))),
            1 => output.extend((0..rng.usize(..30)).map(|_| grammar[rng.usize(..grammar.len())])),
            2 => output.extend(lines(rng, 3 * usize::from(size.rows)).concat().bytes()),
            3..=5 => (0..rng.usize(..5)).for_each(|_| output.extend(pick(rng, &clusters).bytes())),
            6..=7 => output.extend(pick(rng, &additions).bytes()),
            _ => output.extend(piece(rng, size).bytes()),
        }
    }
    output
}
