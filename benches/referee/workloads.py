"""Seeded terminal output, sized to the pane that will show it."""

import random
from collections.abc import Iterator

LETTERS = "eeeettaaooiinnsshrdlcumwfgypb_"
WIDE = "漢字仮名交じり文한국어中文测试"


def words(rng: random.Random, width: int) -> str:
    line = ""
    while len(line) < width:
        line += "".join(rng.choices(LETTERS, k=rng.randint(2, 9))) + " "
    return line[:width]


def coloured(rng: random.Random, width: int) -> str:
    """A highlighted line of code: about one word in two has a true colour."""
    def paint(word: str) -> str:
        if rng.random() < 0.5:
            return word
        red, green, blue = rng.choice([(198, 120, 221), (97, 175, 239), (152, 195, 121), (229, 192, 123)])
        return f"\x1b[38;2;{red};{green};{blue}m{word}\x1b[0m"
    return " ".join(map(paint, words(rng, width).split()))


def log(rng: random.Random, columns: int, rows: int) -> str:
    return "".join(words(rng, rng.randint(30, 130)) + "\n" for _ in range(5000))


def code(rng: random.Random, columns: int, rows: int) -> str:
    return "".join(coloured(rng, rng.randint(20, 110)) + "\n" for _ in range(5000))


def unicode(rng: random.Random, columns: int, rows: int) -> str:
    def line() -> str:
        return f"│ {''.join(rng.choices(WIDE, k=rng.randint(5, 30)))} café ✓ {words(rng, 20)} ──┤\n"
    return "".join(line() for _ in range(5000))


def repaint(rng: random.Random, columns: int, rows: int) -> str:
    """A full-screen program that draws every row of every frame."""
    def frame() -> str:
        body = "".join(f"\x1b[{row};1H{coloured(rng, columns - 2)}\x1b[K" for row in range(1, rows + 1))
        return f"\x1b[?2026h{body}\x1b[?2026l"
    return "\x1b[?1049h" + "".join(frame() for _ in range(40)) + "\x1b[?1049l"


FLOODS = {f.__name__: f for f in (log, code, unicode, repaint)}


def agent(rng: random.Random, columns: int) -> Iterator[bytes]:
    """An agent at work, one update an item: a spinner and a prompt box, and at times a new line above."""
    rule = "─" * (columns - 1)
    yield b"\n\n\n"
    for tick in range(10**9):
        new = coloured(rng, rng.randint(columns // 3, columns - 2)) + "\n" if rng.random() < 0.3 else ""
        yield (f"\x1b[?2026h\x1b[3A\r\x1b[J{new}\x1b[33m{'·✢✳✶✻✽'[tick % 6]}\x1b[0m Working ({tick})\n"
               f"\x1b[2m{rule}\x1b[0m\n> \n\x1b[?2026l").encode()


def rust_source(rng: random.Random, lines: int) -> str:
    def function(n: int) -> str:
        return (f"/// {words(rng, rng.randint(30, 90))}\n"
                f"pub fn step_{n}(items: &[u64], limit: usize) -> Option<String> {{\n"
                f"    let total: u64 = items.iter().take(limit).map(|item| item * {n}).sum();\n"
                f"    (total > {rng.randint(0, 9999)}).then(|| format!(\"{words(rng, 40)} {{total}}\"))\n}}\n")
    return "".join(map(function, range(lines // 5)))
