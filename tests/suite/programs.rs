//! Vim, htop, less and tmux in the real window: keys, mouse, resizing, and a clean screen afterwards.

use std::fs;

use muster::base::PaneId;
use muster::base::geometry::{Point, Rect, Size};

use crate::support::display::{Button, Display, Window};
use crate::support::muster::{Muster, Pane};

const MAGENTA: [u8; 3] = [255, 0, 255];
const PROMPT: &str = "ready>";

/// A window with a shell that has started one program.
struct Session<'a> {
    muster: &'a Muster,
    display: &'a Display<'a>,
    window: Window<'a>,
    pane: PaneId,
    first_cell: Rect,
}

impl Session<'_> {
    /// `steps` ends by quitting the program, which must leave the shell's screen and modes as they were.
    fn check(command: &str, steps: fn(&Session<'_>)) {
        let mut muster = Muster::new();
        let root = muster.root().to_owned();
        muster.set_variable("TMUX_TMPDIR", root);
        muster.write("numbers", (1..=300).map(|number| format!("line {number}.\n")).collect::<String>());
        let display = Display::start(&muster);
        // One coloured cell shows where the grid lies on the screen, once the window has its size.
        let script = format!(r"read -r _; printf '\33[H\33[48;2;255;0;255m \33[m\n'; PS1='{PROMPT} ' exec sh");
        let window = display.open(&["-e", "sh", "-c", &script], Size { width: 1000, height: 700 });
        let pane = muster.wait_for("the pane", || muster.panes().pop()).id;
        display.press("Return");
        muster.wait_for_text(pane, PROMPT);
        let first_cell = window.wait_for_color(MAGENTA);

        let session = Session { muster: &muster, display: &display, window, pane, first_cell };
        display.type_text(&format!("{command}\n"));
        steps(&session);

        let screen =
            session.wait_for("the shell", |lines| lines.iter().rfind(|line| !line.is_empty()) == Some(&PROMPT));
        let lines: Vec<_> = screen.lines().filter(|line| !line.is_empty() && *line != "[exited]").collect();
        assert_eq!(lines, [&format!("{PROMPT} {command}"), PROMPT]);
        // A mouse mode or application cursor keys, if still on, would show in the echo.
        session.click(5, 10, Button::Left);
        display.press("Up x");
        muster.wait_for_text(pane, &format!("{PROMPT} ^[[Ax\n"));
        assert_eq!(session.window.wait_for_color(MAGENTA), first_cell);
    }

    /// Waits until the screen's lines pass the check, and gives the screen.
    #[track_caller]
    fn wait_for(&self, what: &str, check: impl Fn(&[&str]) -> bool) -> String {
        let passes = |screen: &String| {
            let rows = self.muster.pane(self.pane).rows.into();
            check(&screen.lines().chain(std::iter::repeat("")).take(rows).collect::<Vec<_>>())
        };
        self.muster.wait_for(what, || Some(self.muster.read(self.pane)).filter(passes))
    }

    /// A negative row counts from the bottom.
    #[track_caller]
    fn wait_for_row(&self, row: isize, text: &str) {
        self.wait_for(&format!("{text:?} in row {row}"), |lines| {
            lines[row.rem_euclid(lines.len() as isize) as usize].contains(text)
        });
    }

    fn cell(&self, column: i32, row: i32) -> Point {
        let Point { x, y } = self.first_cell.centre();
        Point { x: x + column * self.first_cell.width, y: y + row * self.first_cell.height }
    }

    fn click(&self, column: i32, row: i32, button: Button) {
        self.display.click(self.cell(column, row), button, 1);
    }

    /// Gives the pane once it has grown both ways.
    fn enlarge(&self) -> Pane {
        let before = self.muster.pane(self.pane);
        self.window.resize(Size { width: 1600, height: 1050 });
        // The window may still have been on its way from its first size.
        let has_grown = |pane: &Pane| {
            i32::from(pane.columns) * self.first_cell.width > 1500
                && i32::from(pane.rows) * self.first_cell.height > 900
        };
        assert!(!has_grown(&before));
        self.muster.wait_for("a larger pane", || Some(self.muster.pane(self.pane)).filter(has_grown))
    }
}

#[test]
#[ignore = "needs Xvfb, lavapipe and vim"]
fn vim_edits_by_key_mouse_and_paste() {
    Session::check("vim --clean -n -c 'set mouse=a tgc scrolloff=0 autoindent' numbers", |session| {
        let display = session.display;
        session.wait_for_row(0, "line 1.");
        display.press("Down Down End");
        display.type_text("a typed");
        display.press("Escape");
        session.wait_for_row(2, "line 3. typed");

        session.click(5, 9, Button::Left);
        session.wait_for_row(-1, "10,6");
        // Typed text would be indented twice over; a bracketed paste is not.
        display.set_selection("clipboard", "  é漢\n  two");
        display.press("o");
        session.wait_for_row(-1, "INSERT");
        display.press("ctrl+shift+v");
        session.wait_for_row(11, "two");
        display.press("Escape");
        display.type_text(":hi Search guibg=#123456\n/line 2\\.\n:set hlsearch\ngg");
        let Rect { x, y, width, height } = session.first_cell;
        let found = Some(Rect::new(x, y + height, 7 * width, height));
        session
            .muster
            .wait_for("the match in colour", || session.window.picture().bounds_of([0x12, 0x34, 0x56]) == found);

        session.click(5, 9, Button::WheelDown);
        session.wait_for("the text to scroll", |lines| lines[0].starts_with("line") && lines[0] != "line 1.");

        let Pane { columns, rows, .. } = session.enlarge();
        session.wait_for_row(-2, "line");
        display.type_text(":echo &columns &lines\n");
        session.wait_for_row(-1, &format!("{columns} {rows}"));

        display.type_text(":wq\n");
        session.wait_for_row(2, PROMPT);
        let saved = fs::read_to_string(session.muster.root().join("numbers")).unwrap();
        assert!(saved.contains("line 3. typed\n") && saved.contains("line 10.\n  é漢\n  two\nline 11."), "{saved}");
    });
}

#[test]
#[ignore = "needs Xvfb, lavapipe and htop"]
fn htop_takes_function_keys_and_clicks() {
    Session::check("htop --readonly --pid $$", |session| {
        session.wait_for_row(-1, "F10Quit");
        session.display.press("F6");
        session.wait_for("the sort menu", |lines| lines.iter().any(|line| line.starts_with("Sort by")));
        session.display.press("Return");
        session.wait_for_row(-1, "F10Quit");

        let rows = session.enlarge().rows;
        let screen = session.wait_for("the key bar to move down", |lines| lines[lines.len() - 1].contains("F10Quit"));
        assert_eq!(screen.matches("F10Quit").count(), 1, "{screen}");
        let (column, row) = (screen.lines().last().unwrap().find("Quit").unwrap() as i32, i32::from(rows) - 1);
        // A click goes to what the window shows, which follows the daemon by a frame.
        session.muster.wait_for("the key bar's colour on the screen", || {
            let picture = session.window.picture();
            picture.at(session.cell(column + 10, row)) != picture.at(session.cell(column + 10, row - 1))
        });
        session.click(column, row, Button::Left);
    });
}

#[test]
#[ignore = "needs Xvfb, lavapipe and less"]
fn less_scrolls_by_key_and_wheel() {
    Session::check("less numbers", |session| {
        session.wait_for_row(-1, "numbers");
        session.display.press("Down Down Down Up");
        session.wait_for_row(0, "line 3.");
        // Less asks for no mouse, so the wheel must come to it as arrow keys.
        session.click(5, 5, Button::WheelUp);
        session.wait_for_row(0, "line 1.");
        session.display.type_text("/line 150\n");
        session.wait_for_row(0, "line 150.");

        let rows = session.enlarge().rows;
        session.wait_for("an unbroken page", |lines| {
            let first = lines[0].trim_matches(|character: char| !character.is_ascii_digit()).parse().unwrap_or(0);
            (first..).zip(&lines[..usize::from(rows) - 1]).all(|(number, line)| *line == format!("line {number}."))
        });
        session.display.press("End");
        session.wait_for_row(-2, "line 300.");
        session.display.press("q");
    });
}

#[test]
#[ignore = "needs Xvfb, lavapipe and tmux"]
fn tmux_splits_and_follows_the_mouse() {
    // The server ends with its client, so a failed test leaves none behind.
    Session::check(r"tmux -f /dev/null new sh \; set mouse on \; set destroy-unattached on", |session| {
        let display = session.display;
        let border = |line: &str| line.chars().position(|character| character == '│');
        let has_border_at = |column: usize| {
            session.wait_for(&format!("a border in column {column}"), |lines| {
                lines[..lines.len() - 1].iter().all(|line| border(line) == Some(column))
            });
        };
        session.wait_for_row(-1, "[0]");
        let columns = session.enlarge().columns;
        session.wait_for_row(-1, "[0]");
        display.press("ctrl+b percent");
        let middle = i32::from(columns) / 2;
        has_border_at(middle as usize);

        session.click(3, 8, Button::Left);
        display.type_text("echo left $((6 * 7))\n");
        session.wait_for("output on the left", |lines| lines.iter().any(|line| line.starts_with("left 42")));
        display.drag(session.cell(middle, 8), session.cell(40, 8));
        has_border_at(40);

        display.press("ctrl+d");
        session.wait_for("one pane", |lines| lines.iter().all(|line| border(line).is_none()));
        display.press("ctrl+d");
    });
}
