"""Trials of Muster's sessions, with a shell script for an agent. No peer has their like."""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from stage import GREEN, MAGENTA, Figures, Pane, Terminal, first_output, patch, spread, staged, until

AGENT = '#!/bin/sh\ntty >>"$HOME/ttys"\nprintf "\\033]7501;state=idle\\007"\nexec sleep 3600\n'
DEFINITION = 'program = "pretend"\n'
# Each holds a PTY until the daemon stops.
BATCH = 250


def prepare(terminal: Terminal, files: int = 20) -> Path:
    """Gives a repository with this many files."""
    home, repository = terminal.home, terminal.home / "shop"
    terminal.configure()
    for path, text in [(home / "bin/pretend", AGENT), (home / "muster/agents/pretend.toml", DEFINITION)]:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    (home / "bin/pretend").chmod(0o755)
    terminal.env["PATH"] = f"{home}/bin:{terminal.env['PATH']}"
    for number in range(files):
        path = repository / f"part{number // 100}/file{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"line {number}\n" * 100)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Start"]):
        terminal.run("git", "-C", str(repository), *command)
    return repository


def new(terminal: Terminal, *options: str) -> str:
    return terminal.run("muster", "session", "new", "--repo", "shop", "--agent", "pretend", "--force", *options).strip()


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1e3


def in_window(terminal: Terminal, count: int) -> list[Pane]:
    """Opens the window on the last of these new sessions."""
    prepare(terminal)
    for number in range(count):
        new(terminal, "--title", f"Task {number}")
    ttys = terminal.home / "ttys"
    until(lambda: ttys.exists() and len(ttys.read_text().split()) == count, "agents")
    terminal.panes = [Pane(path) for path in ttys.read_text().split()]
    terminal.start(["muster"])
    terminal.screen.maximize()
    terminal.screen.last_change(1)
    return terminal.panes


def state(name: str, args: argparse.Namespace) -> Figures:
    """From a hidden agent's OSC 7501 report to the changed pixel in the window, among 30 sessions."""
    with staged(name) as terminal:
        pane, screen, rng = in_window(terminal, 30)[0], terminal.screen, random.Random(args.seed)
        reports = [b"\x1b]7501;state=blocked:kind=permission\x07", b"\x1b]7501;state=working\x07"]
        looks = []
        for report in reports:
            pane.write(report)
            screen.last_change(0.3)
            looks.append(screen.pixels[:])
        # The lowest pixel that changes, since a frame reaches the screen from the top down.
        at = next(at for at in range(len(looks[0]) - 4, screen.first, -4) if looks[0][at:at + 3] != looks[1][at:at + 3])
        times = []
        for number in range(60):
            time.sleep(rng.uniform(0.08, 0.15))
            wanted = looks[number % 2][at:at + 3]
            started = time.perf_counter()
            pane.write(reports[number % 2])
            until(lambda: screen.pixels[at:at + 3] == wanted, "state on screen", 10, 0.0002)
            times.append((time.perf_counter() - started) * 1e3)
        return spread(times)


def switch(name: str, args: argparse.Namespace) -> Figures:
    """From the key for the next session to its screen, among 30 that are full of text."""
    with staged(name) as terminal:
        panes, screen, times = in_window(terminal, 30), terminal.screen, []
        for number, pane in enumerate(panes):
            columns, rows = pane.size()
            pane.write((b"%d " % number * columns)[:columns] * rows + patch((GREEN, MAGENTA)[number % 2]))
        screen.last_change(0.3)
        at = until(lambda: screen.find(MAGENTA), "marker on screen")
        for number in range(60):
            time.sleep(0.1)
            started = time.perf_counter()
            screen.press("Control_L", "Shift_L", "Next")
            until(lambda: screen.pixels[at:at + 3] == (GREEN, MAGENTA)[number % 2], "next session", 10, 0.0002)
            times.append((time.perf_counter() - started) * 1e3)
        return spread(times)


def session(name: str, args: argparse.Namespace) -> Figures:
    """The whole time of `session new --worktree`, which returns with the agent running, and of git alone."""
    figures: Figures = {}
    for files in (20, 2000, 20_000):
        with staged(name) as terminal:
            repository, ours, theirs = prepare(terminal, files), [], []
            new(terminal)
            for run in range(args.runs * 3):
                add = ["worktree", "add", "-b", f"git{run}", str(terminal.home / f"git{run}")]
                theirs.append(timed(lambda: terminal.run("git", "-C", str(repository), *add)))
                ours.append(timed(lambda: new(terminal, "--worktree", f"muster{run}", "--prompt", "Fix it")))
            figures |= {f"{files} files ms": statistics.median(ours), f"git, {files} ms": statistics.median(theirs)}
    return figures


def stored(name: str, args: argparse.Namespace) -> Figures:
    """The `start` trial and `session list`, with more and more sessions in the database."""
    figures, count = Figures(), 0
    with staged(name) as terminal:
        prepare(terminal)
        for wanted in (0, 500, args.sessions):
            while count < wanted:
                count += 1
                new(terminal, "--title", f"Task {count}")
                if count % BATCH == 0 or count == wanted:
                    terminal.run("muster", "daemon", "stop", "--force")
            starts = []
            for _ in range(args.runs * 5):
                starts.append(first_output(terminal))
                listing = timed(lambda: terminal.run("muster", "session", "list", "--json"))
                terminal.run("muster", "daemon", "stop", "--force")
                terminal.root.wait()
                until(lambda: not terminal.screen.find(MAGENTA), "the window to close")
            figures |= {f"{wanted}: start ms": statistics.median(starts), f"{wanted}: list ms": listing}
    return figures
