//! Random use of the workbench, with answers that come late.

use std::time::Duration;

use fastrand::Rng;
use strum::IntoEnumIterator;

use super::services::{self, session};
use super::{Rig, bus, numbered};
use crate::base::SessionId;
use crate::base::geometry::{Point, Size};
use crate::gui::views::pages::Page;
use crate::model::action::Action;
use crate::model::agent::Trouble;
use crate::model::input::{KeyEvent, KeyPhase, Modifiers, MouseButton};
use crate::model::pane::{State, Status};
use crate::model::session::{Phase, Session};
use crate::protocol::{
    AgentRequest, BusRequest, Event, MailRequest, Reply, Request, ServerMessage, SessionReply, SessionRequest,
    TeamReply, TeamRequest,
};

const KEYS: &str = "enter escape tab up down left right home end pageup backspace space e l v shift+v ctrl+v w b g \
                    shift+g shift+4 / y 1 ctrl+; shift+left alt+up ctrl+down shift+enter shift+tab \
                    shift+2 z minus = n m t r d c [ ] ctrl+a ctrl+k ctrl+o ctrl+r ctrl+c pagedown \
                    ctrl+n ctrl+t ctrl+d ctrl+b ctrl+y";
const OUTPUT: [&str; 8] = [
    "\x1b[?1049h",
    "\x1b[?1049l",
    "\x1b[H\x1b[2J\x1b[3J",
    "\x1bc",
    "\x1b[?1003;1006h",
    "\x1b[?1003l",
    "\x1b]133;A\x07$ 漢字 👩‍🚀 e\u{301} https://example.com/a/long/address/that/wraps/in/a/narrow/pane\r\n",
    "\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\",
];
const SHEETS: &[Action] = &[
    Action::NewTeam,
    Action::Profiles,
    Action::AddMember,
    Action::SwapMember,
    Action::Board,
    Action::Mailbox,
    Action::BroadcastTab,
    Action::NewSession,
    Action::Sessions,
    Action::NeedsYou,
    Action::Compose,
    Action::Transcript,
    Action::OpenWorkspace,
];
const BUTTONS: [MouseButton; 3] = [MouseButton::Left, MouseButton::Middle, MouseButton::Right];

fn step(rig: &mut Rig, random: &mut Rng, size: &mut Size) {
    let pane = random.choice(rig.desk.panes());
    let (workbench, scene) = (&mut rig.stage.workbench, &rig.stage.scene);
    match (random.u8(..33), pane) {
        (0..5, _) => {
            let chord = random.choice(KEYS.split(' ').collect::<Vec<_>>()).unwrap().parse().unwrap();
            let phase = [KeyPhase::Press, KeyPhase::Press, KeyPhase::Repeat, KeyPhase::Release][random.usize(..4)];
            workbench.key(KeyEvent { phase, ..KeyEvent::press(chord) });
        }
        (5..8, _) => workbench.run(random.choice(Action::iter()).unwrap()),
        (8, _) => workbench.run([Action::Find, Action::SelectMode, Action::ScrollPageUp][random.usize(..3)]),
        (9, _) => {
            let point = Point { x: random.i32(-50..size.width + 50), y: random.i32(-50..size.height + 50) };
            workbench.pointer_moved(scene, point);
        }
        (10 | 11, _) => {
            let region = random.choice(&scene.regions);
            workbench.pointer_moved(scene, region.map(|region| region.rect.centre()).unwrap_or_default());
        }
        (12 | 13, _) => workbench.press(scene, BUTTONS[random.usize(..5) % 3]),
        (14, _) => BUTTONS.into_iter().for_each(|button| workbench.release(button)),
        (15, _) => workbench.wheel(scene, [random.f32() - 0.5, 80.0 * random.f32() - 30.0]),
        (16, _) => workbench.set_modifiers(Modifiers::from_bits_truncate(random.u8(..) & random.u8(..))),
        (17, _) => {
            workbench.now += Duration::from_millis(random.u64(..500));
            workbench.tick();
        }
        (18, _) => {
            let most = [2, 100, 1400, 1400][random.usize(..4)];
            *size = Size { width: random.i32(1..most), height: random.i32(1..most) };
            rig.stage.measure(*size, [1.0, 1.25, 2.0][random.usize(..3)]);
            rig.publish_desk();
        }
        (19 | 20, Some(pane)) => rig.feed(pane, OUTPUT[random.usize(..OUTPUT.len())]),
        (21, Some(pane)) => rig.feed(pane, &numbered(0..random.u32(..700))),
        (22, Some(pane)) => rig.describe(pane, &"שלום 👩‍🚀 title ".repeat(random.usize(..4)), Status::default()),
        (23, Some(pane)) if random.u8(..4) == 0 => rig.close(pane),
        (24 | 25, _) => workbench.run(*random.choice(SHEETS).unwrap()),
        (26, _) => workbench.commit("漢 @é\n👩‍🚀 words ".repeat(random.usize(..40))),
        (27, Some(pane)) => {
            let prompt = random.bool().then(|| services::permission(random.u64(..4), &numbered(0..random.u32(..60))));
            rig.agent(pane, [State::Blocked, State::Error, State::Working][random.usize(..3)], |agent| {
                (agent.prompt, agent.queued) = (prompt, random.usize(..3));
                agent.trouble = random.bool().then_some(Trouble::RateLimited { resets: None, goes_on: false });
            });
        }
        (28, _) => {
            let phases =
                [Phase::Open, Phase::Archived, Phase::Removed { kept_bytes: 7, dropped: vec!["target".into()] }];
            let (phase, pinned) = (random.choice(phases).unwrap(), random.bool());
            let make = if random.bool() { session } else { bus::team };
            rig.event(Event::Sessions(vec![Session { phase, pinned, ..make(random.u32(1..6), "Task") }]));
        }
        (29, _) if random.bool() => rig.event(Event::Sessions(vec![super::teams::team(random.u32(1..5))])),
        (29, _) => rig.event(Event::SessionGone(SessionId(random.u32(1..9)))),
        (30.., _) if !rig.unanswered.is_empty() => answer(rig, random),
        _ => {}
    }
}

/// Answers any one request, in or out of its turn.
fn answer(rig: &mut Rig, random: &mut Rng) {
    let (ticket, request) = rig.unanswered.swap_remove(random.usize(..rig.unanswered.len()));
    let reply = match request {
        Request::Agent(AgentRequest::Offers) => services::offers(),
        Request::Session(SessionRequest::Survey(_)) => services::survey(random.bool().then_some("make")),
        Request::Session(SessionRequest::AddWorkspace(_)) => Reply::Session(SessionReply::Workspace(services::SHOP)),
        Request::Session(SessionRequest::Folders(_) | SessionRequest::Files(..)) => services::paths(&["a b", "é/"]),
        Request::Session(SessionRequest::New(_)) => Reply::Session(SessionReply::Created(SessionId(1), Vec::new())),
        Request::Session(SessionRequest::Usage) => Reply::Session(SessionReply::Usage(Vec::new())),
        Request::Mail(MailRequest::List(_)) => services::queue(&["held", "also held"][..random.usize(..3)]),
        Request::Mail(MailRequest::Transcript { .. }) => {
            services::tail(random.usize(..30), services::conversation(random.usize(..10)), random.u64(..))
        }
        Request::Bus(_, BusRequest::Look { .. }) => bus::any_view(random),
        Request::Team(TeamRequest::Profiles(_)) => Reply::Team(TeamReply::Profiles(super::teams::profiles())),
        _ => Reply::Done,
    };
    let result = if random.u8(..6) == 0 { Err("refused".into()) } else { Ok(reply) };
    rig.stage.workbench.receive(ServerMessage::Reply { ticket, result });
}

fn answer_all(rig: &mut Rig, random: &mut Rng) {
    rig.settle();
    while !rig.unanswered.is_empty() {
        answer(rig, random);
        rig.settle();
    }
}

#[test]
fn nothing_panics_loops_or_keeps_the_keyboard() {
    for seed in 0..12 {
        println!("seed {seed}");
        let (mut random, mut size) = (Rng::with_seed(seed), Size { width: 900, height: 600 });
        let mut rig = Rig::with_keymap(3, ["default", "macos", "prefix"][seed as usize % 3]);
        rig.clipboard = Some("line".into());
        rig.event(services::workspaces());
        if seed % 2 == 0 {
            rig.enter_session();
            rig.event(Event::Sessions(vec![bus::team(1, "Team")]));
        }
        for _ in 0..900 {
            step(&mut rig, &mut random, &mut size);
            match random.u8(..8) {
                0 => answer_all(&mut rig, &mut random),
                1 => rig.settle(),
                2 | 3 => rig.stage.prepare(),
                _ => continue,
            }
            assert!(rig.stage.workbench.grids().len() <= rig.terminals.len());
        }
        answer_all(&mut rig, &mut random);
        BUTTONS.into_iter().for_each(|button| rig.stage.workbench.release(button));
        if rig.desk.tabs.is_empty() {
            rig.stage.workbench.run(Action::NewPane);
        }
        if rig.stage.workbench.page() != Page::Workbench {
            rig.stage.workbench.run(Action::Workbench);
        }
        for _ in 0..12 {
            rig.press("escape");
            answer_all(&mut rig, &mut random);
        }
        rig.press("x");
        rig.desk.panes().into_iter().for_each(|pane| rig.describe(pane, "", Status::default()));
        assert_eq!(rig.typed.last(), Some(&b'x'), "Esc leads back to the program");
        // With nothing left to do, the window must come to rest.
        for _ in 0..3 {
            rig.stage.workbench.now += Duration::from_secs(60);
            rig.stage.workbench.tick();
            rig.settle();
        }
        assert_eq!((rig.stage.workbench.deadline(), rig.stage.workbench.needs_frame()), (None, false));
    }
}
