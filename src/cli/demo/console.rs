//! The scripted agent's terminal: takes keys at any time, draws, and reports the agent's state.

use std::collections::VecDeque;
use std::io::{Read, stdin};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustix::termios::{self, OptionalActions, Termios};
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::keys::{Key, Reader};
use super::view::{Dialog, Tone, View};
use crate::base::text::is_unprintable;
use crate::cli::output::print;

const SPEED_VARIABLE: &str = "MUSTER_DEMO_SPEED";
const TICK: Duration = Duration::from_millis(250);
const LONGEST_INPUT: usize = 4096;
const LONGEST_STATUS: usize = 200;

/// Why a turn ends early.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("Interrupted")]
    Interrupted,
    #[error("the terminal's input has ended")]
    Ended,
}

pub struct Console {
    view: View,
    runtime: Runtime,
    bytes: mpsc::Receiver<Vec<u8>>,
    resized: Signal,
    reader: Reader,
    keys: VecDeque<Key>,
    /// Lines that were entered, and wait for their turn.
    entered: VecDeque<String>,
    speed: f64,
    modes: Termios,
}

/// How many times faster than usual the agents work.
pub fn speed() -> Result<f64> {
    let Some(text) = std::env::var_os(SPEED_VARIABLE).filter(|text| !text.is_empty()) else { return Ok(1.0) };
    let speed = text.to_string_lossy().trim().parse().unwrap_or(f64::NAN);
    ensure!((0.1..=1000.0).contains(&speed), "{SPEED_VARIABLE} must be a number from 0.1 to 1000, and is {text:?}");
    Ok(speed)
}

impl Console {
    pub fn open() -> Result<Self> {
        let (speed, modes) = (speed()?, termios::tcgetattr(stdin()).context("the scripted agent needs a terminal")?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let resized = runtime.block_on(async { signal(SignalKind::window_change()) })?;
        let mut raw = modes.clone();
        raw.make_raw();
        termios::tcsetattr(stdin(), OptionalActions::Now, &raw)?;
        let (sender, bytes) = mpsc::channel(16);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = [0; 1024];
            while let Ok(length @ 1..) = stdin().read(&mut buffer)
                && sender.blocking_send(buffer[..length].to_vec()).is_ok()
            {}
        })?;
        print("\x1b[?2004h")?;
        let (view, reader, keys, entered) = Default::default();
        Ok(Self { view, runtime, bytes, resized, reader, keys, entered, speed, modes })
    }

    pub fn close(self) -> Result<()> {
        termios::tcsetattr(stdin(), OptionalActions::Now, &self.modes)?;
        print("\x1b[?2004l\x1b[?25h\n\n")
    }

    /// It is drawn at the next wait.
    pub fn show(&mut self, tone: Tone, text: &str) {
        self.view.add(tone, text);
    }

    /// Ends a turn, and waits for the line that starts the next.
    pub fn rest(&mut self, state: &str, message: &str) -> Result<String> {
        self.view.activity = None;
        self.draw(false)?;
        report(state, message)?;
        loop {
            if let Some(line) = self.entered.pop_front() {
                report("working", "Reading")?;
                return Ok(line);
            }
            match self.next_key(None)? {
                Some(Key::End) if self.view.input.is_empty() => return Err(Stop::Ended.into()),
                key => key.into_iter().for_each(|key| self.edit(key)),
            }
        }
    }

    /// Takes the time that a model would, and can be interrupted.
    pub fn think(&mut self, activity: &str, seconds: f64) -> Result<()> {
        self.view.activity = Some(activity.into());
        report("working", activity)?;
        let end = Instant::now() + Duration::from_secs_f64(seconds / self.speed);
        loop {
            match self.next_key(Some(end.min(Instant::now() + TICK)))? {
                Some(Key::Escape | Key::Interrupt) => return Err(Stop::Interrupted.into()),
                Some(key) => self.edit(key),
                None if Instant::now() >= end => return Ok(()),
                None => self.view.tick += 1,
            }
        }
    }

    /// Waits for the user's answer.
    pub fn may_run(&mut self, command: &str) -> Result<bool> {
        report("blocked:kind=permission", &format!("Run: {command}"))?;
        let mut is_on_yes = true;
        let answer = loop {
            self.view.dialog = Some(Dialog { command: command.into(), is_on_yes });
            match self.next_key(None)? {
                Some(Key::Arrow) => is_on_yes = !is_on_yes,
                Some(Key::Enter) => break Ok(is_on_yes),
                Some(Key::Character('1')) => break Ok(true),
                Some(Key::Character('2')) => break Ok(false),
                Some(Key::Escape | Key::Interrupt) => break Err(Stop::Interrupted.into()),
                _ => {}
            }
        };
        self.view.dialog = None;
        answer
    }

    fn edit(&mut self, key: Key) {
        let input = &mut self.view.input;
        match key {
            Key::Character(character) | Key::Pasted(character) => {
                input.extend((input.len() < LONGEST_INPUT && !is_unprintable(character)).then_some(character));
            }
            Key::Backspace => drop(input.pop()),
            Key::ClearLine | Key::Interrupt => input.clear(),
            Key::Enter => self.entered.extend(Some(std::mem::take(input)).filter(|line| !line.trim().is_empty())),
            Key::Arrow | Key::Escape | Key::End => {}
        }
    }

    /// `None` once the time has come. With no time, nothing but a key or a change of size wakes the process.
    fn next_key(&mut self, until: Option<Instant>) -> Result<Option<Key>> {
        let mut is_resized = false;
        while self.keys.is_empty() {
            self.draw(std::mem::take(&mut is_resized))?;
            let bytes = self.runtime.block_on(async {
                tokio::select! {
                    biased;
                    _ = self.resized.recv() => is_resized = true,
                    bytes = self.bytes.recv() => return bytes.map(Some).ok_or(Stop::Ended),
                    () = tokio::time::sleep_until(until.unwrap_or_else(Instant::now)), if until.is_some() => {}
                }
                Ok(None)
            })?;
            match bytes {
                Some(bytes) => self.keys.extend(self.reader.take(&bytes)),
                None if is_resized => {}
                None => break,
            }
        }
        Ok(self.keys.pop_front())
    }

    fn draw(&mut self, afresh: bool) -> Result<()> {
        let width = termios::tcgetwinsize(stdin())?.ws_col.into();
        let text = if afresh { self.view.draw_afresh(width) } else { self.view.draw(width) };
        print(&format!("\x1b[?2026h{text}\x1b[?2026l"))
    }
}

/// By OSC 7501.
fn report(state: &str, message: &str) -> Result<()> {
    let message: String = message.replace(is_unprintable, " ").chars().take(LONGEST_STATUS).collect();
    print(&format!("\x1b]7501;state={state}:msg={}\x07", STANDARD.encode(message)))
}
