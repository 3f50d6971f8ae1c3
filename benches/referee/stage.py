"""A private X screen, and a terminal on it whose panes we drive from outside."""

import contextlib
import fcntl
import mmap
import os
import select
import shutil
import signal
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import psutil
from Xlib import XK, X, display, error
from Xlib.ext import xtest
from Xlib.xobject.drawable import Window

WIDTH, HEIGHT = 1920, 1080
FONT, POINTS = "DejaVu Sans Mono", 10
MAGENTA, GREEN = b"\xff\x00\xff", b"\x00\xff\x00"

T = TypeVar("T")
Figures = dict[str, float]


def patch(colour: bytes) -> bytes:
    return b"\x1b[H\x1b[48;2;%d;%d;%dm      \x1b[0m\x1b[3;1H" % tuple(colour)


def patch_at_cursor(colour: bytes) -> bytes:
    return b"\r\x1b[K\x1b[48;2;%d;%d;%dm      \x1b[0m" % tuple(colour)


def spread(times: list[float]) -> Figures:
    return {"median ms": statistics.median(times), "p95 ms": statistics.quantiles(times, n=20)[-1]}


def until(condition: Callable[[], T | None], what: str, seconds: float = 30, pause: float = 0.002) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"no {what} in {seconds} s")
        time.sleep(pause)
    return value


class Screen:
    """An Xvfb of our own, with its pixels mapped into this process."""

    def __init__(self, folder: Path) -> None:
        read, write = os.pipe()
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", str(write), "-screen", "0", f"{WIDTH}x{HEIGHT}x24",
             "-dpi", "96", "-fbdir", str(folder), "-nolisten", "tcp", "-nocursor"],
            pass_fds=[write], stderr=subprocess.DEVNULL)
        os.close(write)
        with open(read) as announced:
            self.name = ":" + str(int(announced.readline()))
        self.x = display.Display(self.name)
        with open(folder / "Xvfb_screen0", "rb") as file:
            self.pixels = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        self.first = len(self.pixels) - WIDTH * HEIGHT * 4

    def window(self) -> Window | None:
        windows: list[Window] = self.x.screen().root.query_tree().children
        for window in windows:
            # A terminal may destroy a helper window between the listing and the question.
            with contextlib.suppress(error.BadWindow, error.BadDrawable):
                if window.get_attributes().map_state == X.IsViewable and window.get_geometry().width > 100:
                    return window
        return None

    def maximize(self) -> None:
        window = until(self.window, "window")
        window.configure(x=0, y=0, width=WIDTH, height=HEIGHT)
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self.x.sync()

    def press(self, *keys: str) -> None:
        codes = [self.x.keysym_to_keycode(XK.string_to_keysym(key)) for key in keys]
        for code in codes:
            xtest.fake_input(self.x, X.KeyPress, code)
        for code in reversed(codes):
            xtest.fake_input(self.x, X.KeyRelease, code)
        self.x.flush()

    def find(self, colour: bytes) -> int | None:
        """The offset of a pixel inside the first patch of this colour."""
        for alpha in (b"\xff", b"\x00"):
            at = self.pixels.find((colour + alpha) * 12, self.first)
            if at >= 0:
                return at + 6 * 4 + 4 * WIDTH * 4
        return None

    def sample(self) -> list[bytes]:
        """A few pixel rows: they differ whenever a busy screen is drawn anew."""
        rows = (self.first + y * WIDTH * 4 for y in range(100, HEIGHT, 29))
        return [self.pixels[at:at + WIDTH * 4] for at in rows]

    def snapshot(self) -> bytes:
        """Every fourth pixel row: enough to see one character change."""
        return b"".join(self.pixels[at:at + WIDTH * 4] for at in range(self.first, len(self.pixels), WIDTH * 16))

    def last_change(self, quiet: float) -> float:
        """Waits until nothing has been drawn for `quiet` seconds, and returns when it last was."""
        seen, changed = self.snapshot(), time.perf_counter()
        deadline = changed + 60
        while time.perf_counter() < min(changed + quiet, deadline):
            time.sleep(0.005)
            if (now := self.snapshot()) != seen:
                seen, changed = now, time.perf_counter()
        return changed

    def close(self) -> None:
        self.x.close()
        self.server.terminate()
        self.server.wait()


class Pane:
    """The program's side of one pane's PTY, with output processing left on as programs leave it."""

    def __init__(self, path: str) -> None:
        self.fd = os.open(path, os.O_RDWR | os.O_NOCTTY)
        modes = termios.tcgetattr(self.fd)
        modes[3] &= ~(termios.ECHO | termios.ICANON | termios.ISIG)
        termios.tcsetattr(self.fd, termios.TCSANOW, modes)

    def size(self) -> tuple[int, int]:
        rows, columns, _, _ = struct.unpack("4H", fcntl.ioctl(self.fd, termios.TIOCGWINSZ, bytes(8)))
        return columns, rows

    def write(self, data: bytes) -> None:
        view = memoryview(data)
        while view:
            view = view[os.write(self.fd, view[:1 << 17]):]

    def read(self, seconds: float) -> bytes:
        return os.read(self.fd, 4096) if select.select([self.fd], [], [], seconds)[0] else b""

    def settle(self) -> None:
        """Returns once the terminal has answered a cursor report, so has parsed all before it."""
        self.write(b"\x1b[6n")
        until(lambda: b"R" in self.read(1), "cursor report", 120, 0)


class Terminal:
    """One contender, started with a fresh home and a number of tiled panes."""

    def __init__(self, name: str, screen: Screen, home: Path) -> None:
        self.name, self.screen, self.home = name, screen, home
        self.env = {
            "PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", "SHELL": "/bin/sh",
            "DISPLAY": screen.name, "XDG_RUNTIME_DIR": str(home), "TMUX_TMPDIR": str(home),
            "XDG_CACHE_HOME": f"{tempfile.gettempdir()}/referee-cache", "WINIT_X11_SCALE_FACTOR": "1",
            "MUSTER_HOME": str(home / "muster"), "REFEREE_RUN": str(home)}
        self.panes: list[Pane] = []

    def launch(self, command: list[str], count: int = 1) -> None:
        self.start(getattr(self, "_" + self.name.replace("+", "_"))(command, count))

    def edit(self, file: Path) -> None:
        """Opens the file in the contender's editor."""
        if self.name == "muster":
            self.configure()
            self.start(["muster", str(file)])
        elif self.name == "alacritty+helix":
            (self.home / "helix.toml").write_text("[editor]\nauto-completion = false\nlsp.enable = false\n")
            self.start(self._alacritty(["hx", "-c", str(self.home / "helix.toml"), str(file)], 1))
        else:
            self.start(self._alacritty(["nvim", "--clean", "-n", str(file)], 1))

    def start(self, argv: list[str]) -> None:
        self.root = subprocess.Popen(argv, env=self.env, cwd=self.home, stdin=subprocess.DEVNULL,
                                     stdout=subprocess.DEVNULL, stderr=open(self.home / "stderr", "wb"))

    def open(self, count: int) -> None:
        ttys = self.home / "ttys"
        ttys.touch()
        holder = ["/bin/sh", "-c", f"tty >>{ttys}; exec sleep 3600"]
        self.launch(holder, count)
        self.screen.maximize()
        until(ttys.read_text, "first pane")
        time.sleep(1)
        for _ in range(count - 1):
            self._split(holder)
        until(lambda: len(ttys.read_text().split()) == count, f"{count} panes", 60)
        time.sleep(1.5)
        self.panes = [Pane(path) for path in ttys.read_text().split()]

    def run(self, *argv: str) -> str:
        return subprocess.run(argv, env=self.env, cwd=self.home, check=True, capture_output=True,
                              text=True, timeout=30).stdout

    def _split(self, command: list[str]) -> None:
        if self.name == "muster":
            self.run("muster", "pane", "new", "--", *command)
            self.run("muster", "layout", "grid")
        elif self.name == "alacritty+tmux":
            self.run("tmux", "split-window", *command, ";", "select-layout", "tiled")

    def configure(self) -> None:
        (self.home / "muster").mkdir(exist_ok=True)
        (self.home / "muster/config.toml").write_text(f'[font]\nfamily = "{FONT}"\nsize = {POINTS}\n')

    def _muster(self, command: list[str], count: int) -> list[str]:
        self.configure()
        return ["muster", "-e", *command]

    def _alacritty(self, command: list[str], count: int) -> list[str]:
        return ["alacritty", "-o", f'font.normal.family="{FONT}"', "-o", f"font.size={POINTS}", "-e", *command]

    def _alacritty_tmux(self, command: list[str], count: int) -> list[str]:
        config = self.home / "tmux.conf"
        config.write_text("set -g history-limit 10000\nset -g escape-time 0\n"
                          "set -as terminal-features ',*:RGB'\n")
        return self._alacritty(["tmux", "-f", str(config), "new-session", *command], 1)

    def _kitty(self, command: list[str], count: int) -> list[str]:
        layout = self.home / "kitty.session"
        layout.write_text("layout grid\n" + f"launch {command[0]} {command[1]} '{command[2]}'\n" * count)
        options = [f"font_family={FONT}", f"font_size={POINTS}", "scrollback_lines=10000",
                   "cursor_blink_interval=0", "update_check_interval=0"]
        return ["kitty", "--config", "NONE", *(w for o in options for w in ("-o", o)), "--session", str(layout)]

    def processes(self) -> list[psutil.Process]:
        """All that this run started, daemons included: each names the run's own folder."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                words = [process.environ().get(name, "") for name in ("REFEREE_RUN", "MUSTER_HOME")]
                if process.name().startswith("muster"):
                    words += process.cmdline()
                if any(str(self.home) in word for word in words):
                    found.append(process)
        return found

    def _own(self) -> list[psutil.Process]:
        return [p for p in self.processes() if p.name() != "sleep"]

    def cpu_seconds(self) -> float:
        counted = [*self._own(), psutil.Process(self.screen.server.pid)]
        return sum(sum(p.cpu_times()[:2]) for p in counted)

    def megabytes(self) -> float:
        return sum(p.memory_full_info().pss for p in self._own()) / 1e6

    def close(self) -> None:
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.send_signal(signal.SIGKILL)
        for pane in self.panes:
            os.close(pane.fd)
        if hasattr(self, "root"):
            self.root.wait()


@contextlib.contextmanager
def staged(name: str) -> Iterator[Terminal]:
    home = Path(tempfile.mkdtemp(prefix="referee-"))
    screen = Screen(home)
    terminal = Terminal(name, screen, home)
    try:
        yield terminal
    except TimeoutError as late:
        raise SystemExit(f"{name}: {late}\n{(home / 'stderr').read_text()[-2000:]}") from None
    finally:
        terminal.close()
        screen.close()
        shutil.rmtree(home, ignore_errors=True)


def first_output(terminal: Terminal) -> float:
    """Milliseconds from exec until a program's output is on screen."""
    started = time.perf_counter()
    terminal.launch(["/bin/sh", "-c", r'printf "\033[48;2;255;0;255m      \033[0m"; exec sleep 60'])
    until(lambda: terminal.screen.find(MAGENTA), "first output", pause=0.004)
    return (time.perf_counter() - started) * 1e3
