//! A private X screen with no window manager: real windows, real key presses and the real pixels.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use muster::base::geometry::{Point, Rect, Size};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::muster::Muster;

pub const SCREEN: Size = Size { width: 1920, height: 1080 };

pub struct Display<'a> {
    muster: &'a Muster,
    server: Child,
    name: String,
    folder: TempDir,
}

#[derive(Clone, Copy)]
pub enum Button {
    Left = 1,
    Middle,
    Right,
    WheelUp,
    WheelDown,
}

impl<'a> Display<'a> {
    pub fn start(muster: &'a Muster) -> Self {
        let folder = TempDir::new().expect("a folder for the screen");
        let screen = format!("{}x{}x24", SCREEN.width, SCREEN.height);
        // Without -noreset the server starts over, and refuses clients meanwhile, whenever its last client leaves.
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", &screen, "-dpi", "96", "-nolisten", "tcp"])
            .args(["-noreset", "-nocursor", "-fbdir"])
            .arg(folder.path())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(folder.path().join("log")).expect("a log"))
            .spawn()
            .expect("Xvfb, which tests/run installs");
        let mut number = String::new();
        BufReader::new(server.stdout.take().expect("a pipe")).read_line(&mut number).expect("a display number");
        assert!(!number.is_empty(), "Xvfb did not start: {:?}", fs::read_to_string(folder.path().join("log")));
        Self { muster, server, name: format!(":{}", number.trim()), folder }
    }

    /// The value for `DISPLAY`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs `muster` with these arguments, and gives its window this size, the top left corner and the keyboard.
    pub fn open(&self, arguments: &[&str], size: Size) -> Window<'_> {
        self.open_command(self.muster.command().args(arguments), size)
    }

    /// As `open`, for a command with variables of its own.
    pub fn open_command(&self, command: &mut Command, size: Size) -> Window<'_> {
        // Mesa complains of a missing runtime folder, even on X.
        let process =
            command.env("DISPLAY", &self.name).env("XDG_RUNTIME_DIR", self.folder.path()).spawn().expect("muster");
        let mut window = Window { display: self, process, id: String::new() };
        let pid = window.process.id().to_string();
        window.id = self.muster.wait_for("the window", || {
            assert_eq!(window.exit_status(), None, "muster ended before it showed a window");
            let found = self.command("xdotool").args(["search", "--onlyvisible", "--pid", &pid]).output();
            String::from_utf8_lossy(&found.expect("xdotool").stdout).lines().next().map(String::from)
        });
        self.xdotool(&["windowmove", &window.id, "0", "0"]);
        window.resize(size);
        window.focus();
        window
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.name).env("LC_ALL", "C.UTF-8");
        command
    }

    pub fn xdotool(&self, arguments: &[&str]) -> String {
        let output = self.command("xdotool").args(arguments).output().expect("xdotool, which tests/run installs");
        assert!(output.status.success(), "xdotool {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    /// A line feed is the Enter key. Keep to ASCII: for other text xdotool changes the keymap, too briefly to rely on.
    pub fn type_text(&self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.press("Return");
            }
            self.xdotool(&["type", "--", line]);
        }
    }

    /// Keys by their X names, with spaces between: `ctrl+shift+p Down Return`.
    pub fn press(&self, keys: &str) {
        self.xdotool(&std::iter::once("key").chain(keys.split(' ')).collect::<Vec<_>>());
    }

    pub fn move_pointer(&self, to: Point) {
        self.xdotool(&["mousemove", &to.x.to_string(), &to.y.to_string()]);
    }

    /// Two or three times make a double or triple click, or turn the wheel that far.
    pub fn click(&self, at: Point, button: Button, times: u32) {
        self.move_pointer(at);
        self.xdotool(&["click", "--repeat", &times.to_string(), "--delay", "10", &(button as u8).to_string()]);
    }

    pub fn drag(&self, from: Point, to: Point) {
        self.move_pointer(from);
        self.xdotool(&["mousedown", "1"]);
        self.move_pointer(Point { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 });
        self.move_pointer(to);
        self.xdotool(&["mouseup", "1"]);
    }

    /// The text of `clipboard` or `primary`, if any program owns it.
    pub fn selection(&self, which: &str) -> Option<String> {
        let output = self.command("xclip").args(["-selection", which, "-out"]).output().expect("xclip");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Xclip stays behind to serve the text, until another program takes the selection or the screen closes.
    pub fn set_selection(&self, which: &str, text: &str) {
        let mut xclip = self.command("xclip");
        xclip.args(["-selection", which, "-in"]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut xclip = xclip.spawn().expect("xclip");
        xclip.stdin.take().expect("a pipe").write_all(text.as_bytes()).expect("xclip reads its input");
        assert!(xclip.wait().expect("xclip ends").success());
        self.muster.wait_for("xclip to own the selection", || self.selection(which).filter(|owned| owned == text));
    }

    /// What the X server shows in this part of the screen.
    pub fn picture(&self, area: Rect) -> Picture {
        // The file is an XWD header and colour table, then the rows of the screen in BGRX.
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).expect("the screen's memory");
        let screen = file[file.len() - (SCREEN.width * SCREEN.height * 4) as usize..].as_chunks::<4>().0;
        let rows = screen.chunks(SCREEN.width as usize).skip(area.y as usize).take(area.height as usize);
        let pixels = rows.flat_map(|row| &row[area.x as usize..area.right() as usize]);
        let size = Size { width: area.width, height: area.height };
        Picture { size, pixels: pixels.map(|&[blue, green, red, _]| [red, green, blue]).collect() }
    }
}

impl Drop for Display<'_> {
    fn drop(&mut self) {
        end(&mut self.server, Signal::TERM);
    }
}

/// A window's process. Dropping it is a `kill -9`.
pub struct Window<'a> {
    display: &'a Display<'a>,
    process: Child,
    id: String,
}

impl Window<'_> {
    /// The X window's id, for xdotool.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().expect("the window's status")
    }

    pub fn resize(&self, size: Size) {
        self.display.xdotool(&["windowsize", &self.id, &size.width.to_string(), &size.height.to_string()]);
    }

    pub fn focus(&self) {
        self.display.xdotool(&["windowraise", &self.id, "windowfocus", "--sync", &self.id]);
    }

    pub fn title(&self) -> String {
        self.display.xdotool(&["getwindowname", &self.id])
    }

    pub fn picture(&self) -> Picture {
        let geometry = self.display.xdotool(&["getwindowgeometry", "--shell", &self.id]);
        let field = |name: &str| geometry.lines().find_map(|line| line.strip_prefix(name)?.parse().ok()).expect(name);
        self.display.picture(Rect::new(field("X="), field("Y="), field("WIDTH="), field("HEIGHT=")))
    }

    /// Waits until this colour is on the screen, and gives the bounds of its pixels.
    pub fn wait_for_color(&self, color: [u8; 3]) -> Rect {
        self.display.muster.wait_for(&format!("the colour {color:?} on the screen"), || self.picture().bounds_of(color))
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        end(&mut self.process, Signal::KILL);
    }
}

fn end(process: &mut Child, signal: Signal) {
    if process.try_wait().expect("a child's status").is_none() {
        kill_process(Pid::from_child(process), signal).expect("a signal to our own child");
        process.wait().expect("the child ends");
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub size: Size,
    /// RGB, row after row.
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub fn at(&self, point: Point) -> [u8; 3] {
        self.pixels[(point.y * self.size.width + point.x) as usize]
    }

    /// The smallest rectangle around every pixel of this colour.
    pub fn bounds_of(&self, color: [u8; 3]) -> Option<Rect> {
        let places = (0..).zip(&self.pixels).filter(|(_, pixel)| **pixel == color);
        places.map(|(index, _)| Rect::new(index % self.size.width, index / self.size.width, 1, 1)).reduce(Rect::union)
    }

    pub fn save(&self, path: &Path) {
        let file = fs::File::create(path).expect("a new picture file");
        let mut encoder = png::Encoder::new(file, self.size.width as u32, self.size.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::High);
        let mut writer = encoder.write_header().expect("a PNG header");
        writer.write_image_data(self.pixels.as_flattened()).expect("a written picture");
    }
}
