//! The loop of a pane's thread. A small update costs it one poll and one read, and at rest it does not wake.

mod typing;

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec};
use tokio::sync::oneshot;

use super::glance::Glance;
use super::input::InputQueue;
use super::keeper::Keeper;
use super::leftovers::Leftovers;
use super::lookout::{Lookout, divide};
use super::mailbox::{Command, Mailbox, Origin, Press};
use super::owners::{Owners, Reset, farewell_length};
use super::program::Program;
use super::reports::{Report, Reporter};
use super::viewers::Viewers;
use crate::config::Settings;
use crate::daemon::outbox::Responder;
use crate::host::pty::{ProgramEnd, Pty, PtySize};
use crate::host::{memory, process};
use crate::model::input::Input;
use crate::model::pane::Exit;
use crate::model::query::Query;
use crate::protocol::Reply;
use crate::term::input::encode_focus;
use crate::term::{Terminal, TerminalEvent};

/// Linux hands over about 4 KiB a read, however much is asked for.
const READ_SIZE: usize = 8 << 10;
/// A read that fills the kernel's buffer is likely the start of a longer write.
const FULL_READ: usize = 4000;
/// How long the rest of such a write is waited for before the screen is shown.
const GATHER: Duration = Duration::from_millis(2);
/// A program that leaves a synchronized frame open for longer is shown as it is.
const LONGEST_FRAME: Duration = Duration::from_secs(1);
/// By this time after a key, a shell has started the command, which may never be quiet.
const COMMAND_STARTED: Duration = Duration::from_millis(250);
/// Output that is slow to parse is put aside after this long, for input, questions and the screen.
const LONGEST_STRETCH: Duration = Duration::from_millis(10);
/// A shell that has been quiet this long has drawn its prompt.
const PROMPT_DRAWN: Duration = Duration::from_millis(20);
const QUIET: Duration = Duration::from_secs(1);
/// Less output than this frees too little to be worth a walk over the heap.
const WORTH_RELEASING: usize = 2 << 10;
/// More than the kernel holds for a PTY, so anything beyond it was written after the program ended.
const MOST_LEFT_BEHIND: usize = 256 << 10;
const MOST_WAITING_READS: usize = 256;
const FRAME_END: &[u8] = b"\x1b[?2026l";
/// Cancels any unfinished sequence, and hands the mouse back for selecting text.
const MOUSE_OFF: &[u8] = b"\x18\x1b[?1000l\x1b[?1002l\x1b[?1003l";

pub struct Worker {
    /// The latest.
    program: Option<Arc<Program>>,
    /// `None` once the program has ended.
    program_end: Option<ProgramEnd>,
    /// Every process has let go of the PTY.
    hung_up: bool,
    /// How the program has ended, until its last output is read.
    ending: Option<Exit>,
    closed: bool,
    mailbox: Arc<Mailbox>,
    terminal: Terminal,
    size: PtySize,
    settings: Arc<Settings>,
    input: InputQueue,
    owners: Owners,
    leftovers: Leftovers,
    keeper: Option<Keeper>,
    lookout: Lookout,
    /// They wait until the output is read and no frame is open.
    presses: Vec<Press>,
    glances: Vec<oneshot::Sender<Glance>>,
    /// A broadcast waits in the same way, and later input behind it.
    inputs: VecDeque<(Input, Origin, Responder)>,
    viewers: Viewers,
    reporter: Reporter,
    /// Reads of the screen that wait for a frame to end.
    waiting_reads: Vec<(Query, Responder)>,
    gather_until: Option<Instant>,
    frame_deadline: Option<Instant>,
    rest_at: Option<Instant>,
    look_at: Option<Instant>,
    tidy_at: Option<Instant>,
    /// Bytes of output since the last rest, or more than `WORTH_RELEASING` after other work that takes memory.
    churn: usize,
}

impl Worker {
    pub fn new(mailbox: Arc<Mailbox>, reporter: Reporter, size: PtySize, settings: Arc<Settings>) -> Self {
        let mut terminal = Terminal::new(size.grid, settings.terminal.scrollback, settings.theme.palette.clone());
        terminal.set_cell_size(size.cell);
        let owners = Owners::new(&terminal);
        Self {
            program: None,
            program_end: None,
            hung_up: true,
            ending: None,
            closed: false,
            mailbox,
            terminal,
            size,
            settings,
            input: InputQueue::default(),
            owners,
            leftovers: Leftovers::default(),
            keeper: None,
            lookout: Lookout::default(),
            presses: Vec::new(),
            glances: Vec::new(),
            inputs: VecDeque::new(),
            viewers: Viewers::default(),
            reporter,
            waiting_reads: Vec::new(),
            gather_until: None,
            frame_deadline: None,
            rest_at: None,
            look_at: None,
            tidy_at: None,
            churn: 0,
        }
    }

    /// Returns when the pane is closed.
    pub fn run(mut self) -> Result<()> {
        let mut buffer = [0; READ_SIZE];
        while !self.closed {
            let (has_mail, has_output) = self.wait().context("cannot wait for the program")?;
            if has_output {
                let count = self.read(&mut buffer)?;
                self.take_output(&buffer[..count])?;
                let gathering = || self.gather_until.unwrap_or_else(|| Instant::now() + GATHER);
                self.gather_until = (count >= FULL_READ).then(gathering);
            }
            // Mail may hold a key, which must not be encoded for a dead program.
            if self.tidy_at.take_if(|at| !has_output && (has_mail || *at <= Instant::now())).is_some() {
                self.tidy();
            }
            self.attend()?;
            if !self.presses.is_empty() || !self.glances.is_empty() || !self.inputs.is_empty() {
                self.press()?;
            }
            if let Some(exit) = self.ending.take() {
                self.end(exit)?;
            }
        }
        Ok(())
    }

    /// Does all but take output.
    fn attend(&mut self) -> Result<()> {
        self.take_mail()?;
        self.meet_deadlines();
        self.flush_input();
        if self.gather_until.is_none() {
            self.show();
        }
        Ok(())
    }

    fn tidy(&mut self) {
        if let Some(reset) = self.program.as_ref().and_then(|program| self.leftovers.due_reset(&self.terminal, program))
        {
            self.terminal.rescue_prompt();
            self.reset(reset);
        }
    }

    fn wait(&self) -> io::Result<(bool, bool)> {
        let deadlines = [
            self.gather_until,
            self.frame_deadline,
            self.rest_at,
            self.look_at,
            self.tidy_at,
            // Otherwise the end of the gathering or of the frame shows the screen.
            self.viewers.deadline().filter(|_| self.gather_until.is_none() && !self.terminal.is_synchronizing()),
            self.reporter.deadline(),
            self.lookout.deadline(),
            self.keeper.as_ref().and_then(Keeper::deadline),
        ];
        let patience = deadlines.into_iter().flatten().min().map(|at| at.saturating_duration_since(Instant::now()));
        let timeout = patience.map(Timespec::try_from).transpose().map_err(io::Error::other)?;
        let interest = if self.input.is_empty() { PollFlags::IN } else { PollFlags::IN | PollFlags::OUT };
        let (mail, pty) = (self.mailbox.as_fd(), self.pty().map(Pty::as_fd));
        let mut sources =
            [PollFd::from_borrowed_fd(mail, PollFlags::IN), PollFd::from_borrowed_fd(pty.unwrap_or(mail), interest)];
        let count = if pty.is_some() { 2 } else { 1 };
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut sources[..count], timeout.as_ref()))?;
        Ok(sources.map(|source| !source.revents().difference(PollFlags::OUT).is_empty()).into())
    }

    /// While any process has it open.
    fn pty(&self) -> Option<&Pty> {
        self.program.as_ref().filter(|_| !self.hung_up).map(|program| &program.pty)
    }

    /// Zero where there is nothing to read now.
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        match self.pty().map_or(Ok(0), |pty| pty.read(buffer)) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => Ok(0),
            result => result.inspect(|count| self.hung_up |= *count == 0).context("cannot read the program's output"),
        }
    }

    /// Adds all that the kernel holds.
    fn drain(&mut self, mut output: Vec<u8>) -> Result<Vec<u8>> {
        let mut buffer = vec![0; READ_SIZE];
        while output.len() < MOST_LEFT_BEHIND
            && let count @ 1.. = self.read(&mut buffer)?
        {
            output.extend(&buffer[..count]);
        }
        Ok(output)
    }

    fn take_output(&mut self, output: &[u8]) -> Result<()> {
        let Some(reset) = self.program.as_ref().and_then(|program| self.owners.due_reset(program)) else {
            return self.parse(output);
        };
        // The reset comes before the shell's output, so that the modes which the shell sets itself survive.
        let output = self.drain(output.to_vec())?;
        let (farewell, rest) = output.split_at(farewell_length(&output));
        self.parse(farewell)?;
        self.reset(reset);
        self.parse(rest)
    }

    fn parse(&mut self, mut output: &[u8]) -> Result<()> {
        let (mut now, length) = (Instant::now(), output.len());
        self.stir(length, now);
        while !output.is_empty() && !self.closed {
            if output.len() < length && now.elapsed() >= LONGEST_STRETCH {
                self.attend()?;
                now = Instant::now();
                self.stir(0, now);
            }
            output = &output[self.terminal.feed(output, true)..];
            self.viewers.screen_changed();
            self.take_effects(now, true);
            if self.terminal.is_synchronizing() {
                self.frame_deadline.get_or_insert(now + LONGEST_FRAME);
                continue;
            }
            self.frame_deadline = None;
            // Of frames that come back to back, the last whole one is shown before the next spoils it.
            if !output.is_empty() && memchr::memmem::find(output, FRAME_END).is_none() {
                self.show();
            }
        }
        if let Some(program) = &self.program {
            self.owners.note_modes(&self.terminal, program);
            let suspect =
                self.leftovers.suspect(&self.terminal).filter(|shell| !self.owners.has_job_beside(*shell, program));
            self.tidy_at = suspect.map(|_| now + PROMPT_DRAWN);
        }
        self.lookout.screen_changed(now);
        self.keeper.iter_mut().for_each(|keeper| keeper.output_came(now));
        Ok(())
    }

    /// Passes on what the terminal has to say to the program and to the daemon.
    fn take_effects(&mut self, now: Instant, from_output: bool) {
        for event in self.terminal.take_events() {
            if from_output && let (TerminalEvent::Status(status), Some(program)) = (&event, &self.program) {
                self.owners.note_status(status.summary.state, program);
            }
            self.lookout.take(&event, &mut self.reporter, now);
            self.reporter.take(event, now);
        }
        self.input.push_reply(self.terminal.take_replies());
    }

    /// For a change to the terminal that does not come from the program.
    fn change(&mut self, change: impl FnOnce(&mut Terminal)) {
        let now = Instant::now();
        change(&mut self.terminal);
        self.viewers.screen_changed();
        self.lookout.screen_changed(now);
        self.take_effects(now, false);
        self.stir(WORTH_RELEASING, now);
    }

    fn reset(&mut self, reset: Reset) {
        self.change(reset);
        self.owners = Owners::new(&self.terminal);
    }

    fn stir(&mut self, bytes: usize, now: Instant) {
        self.churn = self.churn.saturating_add(bytes);
        self.rest_at = Some(now + QUIET);
    }

    fn flush_input(&mut self) {
        match self.program.as_ref().filter(|_| !self.hung_up).map(|program| self.input.flush(&program.pty)) {
            None => self.input = InputQueue::default(),
            Some(Err(error)) => tracing::warn!("cannot write to the program: {error}"),
            Some(Ok(())) => {}
        }
    }

    /// Does nothing in the middle of a synchronized frame.
    fn show(&mut self) {
        if !self.terminal.is_synchronizing() {
            self.viewers.publish(&mut self.terminal);
            for (query, responder) in std::mem::take(&mut self.waiting_reads) {
                self.answer(&query, responder);
            }
        }
    }

    fn answer(&mut self, query: &Query, responder: Responder) {
        responder.send(Ok(Reply::Answer(self.terminal.answer(query))));
        if matches!(query, Query::Read { history: true } | Query::Copy { .. } | Query::Search { .. }) {
            self.stir(WORTH_RELEASING, Instant::now());
        }
    }

    fn meet_deadlines(&mut self) {
        let now = Instant::now();
        if self.lookout.deadline().is_some_and(|deadline| deadline <= now) {
            self.lookout.look(&mut self.terminal, &mut self.reporter);
        }
        self.reporter.send_due(now);
        self.gather_until.take_if(|until| *until <= now);
        if self.frame_deadline.take_if(|deadline| *deadline <= now).is_some() {
            self.change(Terminal::end_synchronizing);
        }
        if self.keeper.as_ref().and_then(Keeper::deadline).is_some_and(|deadline| deadline <= now) {
            self.save();
        }
        if self.look_at.take_if(|at| *at <= now).is_some() {
            self.reporter.send(Report::Look);
        }
        if self.rest_at.take_if(|at| *at <= now).is_some() {
            self.terminal.rest();
            self.reporter.send(Report::Look);
            if self.churn >= WORTH_RELEASING {
                self.churn = 0;
                memory::release();
            }
        }
    }

    fn take_mail(&mut self) -> Result<()> {
        for command in self.mailbox.take()? {
            match command {
                Command::Input { input, origin, responder }
                    if matches!(origin, Origin::Broadcast { .. }) || !self.inputs.is_empty() =>
                {
                    self.inputs.push_back((input, origin, responder));
                }
                Command::Input { input, origin, responder } => responder.send(self.take_input(&input, origin)),
                Command::Query(query @ Query::Read { .. }, responder)
                    if self.terminal.is_synchronizing() && self.waiting_reads.len() < MOST_WAITING_READS =>
                {
                    self.waiting_reads.push((query, responder));
                }
                Command::Query(query, responder) => self.answer(&query, responder),
                Command::Glance(answer) => self.glances.push(answer),
                Command::Follow(definition) => self.lookout.follow(definition, &mut self.terminal, &mut self.reporter),
                Command::Divide => self.reset(divide),
                Command::Press(press) => self.presses.push(*press),
                Command::ResetModes(responder) => {
                    self.reset(Terminal::reset_modes);
                    responder.send(Ok(Reply::Done));
                }
                Command::Focus(focused) => self.input.push_reply(encode_focus(focused, &self.terminal.input_modes())),
                Command::Resize(size) => self.resize(size),
                Command::Configure(settings) => self.configure(settings),
                Command::Watch(client, subscription) => self.viewers.add(client, subscription),
                Command::Unwatch(client) => self.viewers.remove(client),
                Command::Credit(client) => self.viewers.credit(client),
                Command::Run(program, program_end) => {
                    self.reset(Terminal::start_afresh);
                    (self.program, self.program_end, self.hung_up) = (Some(program), Some(program_end), false);
                    (self.input, self.inputs, self.leftovers) = Default::default();
                }
                Command::Keep(text, keeper) => {
                    self.change(|terminal| terminal.feed_all(text.as_bytes()));
                    self.keeper = Some(keeper);
                }
                Command::Save(_saved) => self.save(),
                Command::Ended(exit) => self.ending = Some(exit),
                Command::Close => {
                    self.change(Terminal::end_synchronizing);
                    self.show();
                    self.closed = true;
                }
            }
        }
        Ok(())
    }

    fn save(&mut self) {
        if let Some(keeper) = self.keeper.as_mut().filter(|keeper| keeper.deadline().is_some()) {
            let running = self.program.as_ref().filter(|_| self.program_end.is_some());
            keeper.save(self.terminal.export(), running.and_then(|program| program.directory()));
            self.stir(WORTH_RELEASING, Instant::now());
        }
    }

    fn resize(&mut self, size: PtySize) {
        let regrid = std::mem::replace(&mut self.size, size).grid != size.grid;
        self.change(|terminal| {
            terminal.set_cell_size(size.cell);
            if regrid {
                terminal.resize(size.grid);
            }
        });
        if let Some(Err(error)) = self.pty().map(|pty| pty.resize(size)) {
            tracing::warn!("cannot resize the terminal device: {error}");
        }
    }

    fn configure(&mut self, settings: Arc<Settings>) {
        let before = std::mem::replace(&mut self.settings, settings.clone());
        if settings.theme.palette != before.theme.palette {
            self.change(|terminal| terminal.set_palette(settings.theme.palette.clone()));
        }
        if settings.terminal.scrollback != before.terminal.scrollback {
            self.change(|terminal| terminal.set_scrollback(settings.terminal.scrollback));
        }
    }

    /// The screen stays as the program left it, the alternate one too, so that it can still be read.
    fn end(&mut self, exit: Exit) -> Result<()> {
        let survivors = self.program.as_ref().map(|program| process::in_session(program.pid)).unwrap_or_default();
        let output = self.drain(Vec::new())?;
        self.take_output(&output)?;
        self.parse(MOUSE_OFF)?;
        self.change(Terminal::end_synchronizing);
        (self.program_end, self.input) = (None, InputQueue::default());
        self.show();
        self.reporter.flush();
        self.reporter.send(Report::Ended { exit, survivors });
        Ok(())
    }
}
