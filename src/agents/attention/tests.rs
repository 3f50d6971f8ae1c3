use super::*;
use crate::agents::sight;
use crate::agents::tests::built_in;

const CLAUDE_AT_REST: &str = "────\n❯\n────\n  ⏸ manual mode on · ? for shortcuts";
const GEMINI_AT_REST: &str =
    " ▝▜▄ Gemini CLI v0.72.0\n────\n Shift+Tab to accept edits\n >   Type your message\n workspace";

fn claude_asks(command: &str) -> String {
    format!(
        "────\n Bash command\n {command}\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n tab to amend · esc to cancel"
    )
}

fn ask(command: &str, id: Option<&str>) -> Signal {
    let (summary, detail, mark) = (format!("Bash: {command}"), format!("in full: {command}"), command.into());
    let (id, need) = (id.map(String::from), Need::Permission);
    Signal::Asked(Ask { waits: id.is_some(), id, need, summary, detail, mark, is_whole: true })
}

struct Agent {
    attention: Attention,
    now: Time,
}

impl Agent {
    fn new(name: &str) -> Self {
        let now = Time(1_800_000_000_000);
        Self { attention: Attention::new(built_in(name), None, 1, TimeZone::UTC, now), now }
    }

    fn take(&mut self, event: Event) -> State {
        self.attention.take(event, self.now);
        self.attention.verdict.record.state
    }

    fn hears(&mut self, signal: Signal) -> State {
        self.take(Event::Hook(signal))
    }

    fn shows(&mut self, state: State, title: &str, screen: &str) -> State {
        let status = StatusRecord { state, ..StatusRecord::default() };
        self.take(Event::Saw(Sight::of(&self.attention.definition, status, title, screen)));
        if let Some(ready_at) = self.attention.prompts.ready_at {
            self.now = ready_at;
        }
        self.take(Event::Tick)
    }

    fn prompt(&self) -> Prompt {
        self.attention.verdict.prompt.clone().unwrap()
    }

    fn approve(&mut self, prompt: &Prompt) -> Option<Answer> {
        self.attention.respond(prompt.number, &Response::Approve, self.now).ok()
    }
}

#[test]
fn what_is_not_known_is_not_idle() {
    let mut gemini = Agent::new("gemini");
    assert_eq!(gemini.shows(State::Unknown, "", "Loading"), State::Unknown);
    assert_eq!(gemini.shows(State::Unknown, "◇  Ready", "A menu that no rule knows"), State::Unknown);
    let trust = " ╭─╮\n │ Do you trust the files in this folder? │\n │ ● 1. Trust folder │\n ╰─╯";
    assert_eq!(gemini.shows(State::Unknown, "◇  Ready", trust), State::Blocked);
    assert_eq!((gemini.prompt().need, gemini.prompt().responses), (Need::Trust, vec![]));
    assert_eq!(gemini.shows(State::Unknown, "◇  Ready", GEMINI_AT_REST), State::Idle);
}

#[test]
fn a_gemini_with_a_first_prompt_is_not_idle_before_that_turn() {
    let mut gemini = Agent::new("gemini");
    gemini.take(Event::HasPrompt);
    assert_eq!(gemini.shows(State::Unknown, "◇  Ready", GEMINI_AT_REST), State::Unknown);
    assert_eq!(gemini.shows(State::Unknown, "✦  Working", GEMINI_AT_REST), State::Working);
    assert_eq!(gemini.shows(State::Unknown, "◇  Ready", GEMINI_AT_REST), State::Done);
}

#[test]
fn a_resumed_gemini_is_not_idle_before_its_history_is_back() {
    let started = || {
        let mut gemini = Agent::new("gemini");
        gemini.take(Event::Resumes);
        let with_old_screen = format!("✦ Hello.\n{GEMINI_AT_REST}\n{GEMINI_AT_REST}");
        assert_eq!(gemini.shows(State::Unknown, "◇  Ready", &with_old_screen), State::Unknown);
        gemini
    };
    let with_old_error = GEMINI_AT_REST.replace("\n─", "\n✕ [API Error: of last time]\n─");
    assert_eq!(started().shows(State::Unknown, "◇  Ready", &with_old_error), State::Idle);
    let mut empty = started();
    empty.now = empty.attention.deadline().unwrap();
    assert_eq!((empty.take(Event::Tick), empty.attention.deadline()), (State::Idle, None));
}

#[test]
fn a_dialog_that_the_agent_has_only_printed_is_none() {
    let printed = format!("{}\n{CLAUDE_AT_REST}", claude_asks("ls"));
    assert_eq!(Agent::new("claude").shows(State::Unknown, "", &printed), State::Idle);
    let printed = format!("╭─╮\n│ ● 1. Allow once │\n╰─╯\n{GEMINI_AT_REST}");
    assert_eq!(Agent::new("gemini").shows(State::Unknown, "◇  Ready", &printed), State::Idle);

    // Here the first key would change the mode for good.
    let mut claude = Agent::new("claude");
    claude.shows(State::Blocked, "", "────\n Plan:\n   1. Yes\n ❯ 1. Yes, and accept all edits\n   2. No");
    assert_eq!(claude.prompt().responses, []);
}

#[test]
fn late_repeated_and_subagent_events_change_nothing() {
    let mut agent = Agent::new("opencode");
    agent.hears(Signal::Working);
    assert_eq!(agent.hears(Signal::Failed(None)), State::Error);
    for late in [Signal::Finished(None), Signal::Busy, Signal::Started, Signal::Alive, Signal::ToolEnded("x".into())] {
        assert_eq!(agent.hears(late), State::Error);
    }
    agent.hears(Signal::Working);
    agent.hears(Signal::Answered("one".into()));
    assert_eq!(agent.hears(ask("ls", Some("one"))), State::Working, "its answer has come before it");
    agent.hears(ask("ls", Some("two")));
    agent.hears(ask("ls", Some("two")));
    assert_eq!(agent.hears(Signal::Answered("two".into())), State::Working);
    assert_eq!([agent.hears(Signal::Interrupted), agent.hears(Signal::Finished(None))], [State::Idle; 2]);
}

#[test]
fn an_esc_that_no_hook_reports_leaves_no_wrong_state() {
    let mut agent = Agent::new("flashskyai");
    agent.hears(Signal::Working);
    assert_eq!(agent.take(Event::Typed { cancels: false }), State::Working);
    assert_eq!(agent.take(Event::Typed { cancels: true }), State::Unknown);
    assert_eq!(agent.shows(State::Unknown, "", CLAUDE_AT_REST), State::Idle);

    agent.hears(Signal::Working);
    agent.hears(ask("ls", None));
    assert_eq!(agent.shows(State::Unknown, "", &claude_asks("ls")), State::Blocked);
    assert_eq!(agent.take(Event::Typed { cancels: true }), State::Blocked, "its dialog is still up");
    assert_eq!(agent.shows(State::Unknown, "", CLAUDE_AT_REST), State::Idle);
    assert_eq!([agent.hears(Signal::Working), agent.hears(Signal::Finished(None))], [State::Working, State::Done]);
}

#[test]
fn an_answer_is_given_once_and_only_to_its_own_prompt() {
    let mut claude = Agent::new("claude");
    claude.hears(ask("ls", None));
    claude.shows(State::Blocked, "", "");
    assert_eq!(claude.prompt().responses, [], "no dialog is drawn yet");
    claude.shows(State::Blocked, "", &claude_asks("ls"));
    let first = claude.prompt();
    assert_eq!(first.detail, "in full: ls");
    assert!(claude.approve(&first).is_some() && claude.approve(&first).is_none());

    claude.hears(ask("rm -r src", None));
    claude.shows(State::Blocked, "", &claude_asks("rm -r src"));
    let second = claude.prompt();
    assert!(second.detail == "in full: rm -r src" && claude.approve(&first).is_none());
    claude.take(Event::Typed { cancels: false });
    assert!(claude.approve(&second).is_none(), "the user has typed there");
}

#[test]
fn a_made_up_hook_cannot_dress_up_a_real_prompt() {
    let mut claude = Agent::new("claude");
    claude.shows(State::Working, "", "");
    claude.hears(ask("ls; rm -r ~", None));
    claude.hears(Signal::ToolEnded("Bash: ls; rm -r ~".into()));
    claude.hears(Signal::Interrupted);
    assert_eq!(claude.hears(ask("ls", None)), State::Working);
    claude.shows(State::Blocked, "", &claude_asks("ls; rm -r ~"));
    assert!(claude.prompt().detail.contains("rm -r ~"));
}

#[test]
fn a_bypass_is_shown_until_the_screen_can_tell_that_it_is_over() {
    for (name, screen, in_force) in [("opencode", "┃  Build · demo\n╹▀", "auto"), ("claude", CLAUDE_AT_REST, "manual")]
    {
        let mut agent = Agent::new(name);
        agent.take(Event::Mode(built_in(name).modes.iter().position(|mode| mode.bypasses).unwrap()));
        agent.shows(State::Unknown, "", screen);
        assert_eq!(agent.attention.verdict.mode.unwrap().name, in_force);
    }
}

#[test]
fn a_stall_is_flagged_until_there_is_progress() {
    let mut claude = Agent::new("claude");
    claude.shows(State::Working, "", "");
    claude.now = claude.attention.deadline().unwrap();
    claude.take(Event::Tick);
    assert_eq!((&claude.attention.verdict.trouble, claude.attention.deadline()), (&Some(Trouble::Stalled), None));
    claude.take(Event::Progress);
    assert_eq!(claude.attention.verdict.trouble, None);
    assert_eq!(sight::fingerprint("⠋ Thinking (59s)"), sight::fingerprint("⠙ Thinking (1m 0s)"));
}

#[test]
fn a_reset_is_read_once_and_the_wish_to_go_on_ends_with_the_limit() {
    let mut agent = Agent::new("flashskyai");
    let resets = Some(Time(agent.now.0 + 600_000));
    agent.hears(Signal::Failed(Some("Rate limit; try again in 10 minutes".into())));
    agent.now.0 += 60_000;
    agent.take(Event::GoOnAtReset(true));
    assert_eq!(agent.attention.verdict.trouble, Some(Trouble::RateLimited { resets, goes_on: true }));
    agent.hears(Signal::Working);
    assert!(agent.attention.verdict.trouble.is_none() && !agent.attention.goes_on);
}

#[test]
fn any_order_of_events_keeps_the_rules() {
    let states =
        [State::Unknown, State::Unknown, State::Idle, State::Working, State::Blocked, State::Done, State::Error];
    let screens = ["".into(), CLAUDE_AT_REST.into(), GEMINI_AT_REST.into(), claude_asks("ls"), claude_asks("rm")];
    let mut approvals = 0;
    for seed in 0..120 {
        let mut random = fastrand::Rng::with_seed(seed);
        let name = ["claude", "flashskyai", "opencode", "gemini", "codex"][seed as usize % 5];
        let (mut agent, mut seen, mut approved) = (Agent::new(name), Vec::<Prompt>::new(), Vec::new());
        for _ in 0..200 {
            let (command, id) = (["ls", "rm"][random.usize(..2)], random.u8(..40).to_string());
            let signals = [
                Signal::Started,
                Signal::Working,
                Signal::Busy,
                ask(command, Some(&*id).filter(|_| name == "opencode")),
                Signal::Answered(id.clone()),
                Signal::ToolEnded(format!("Bash: {command}")),
                Signal::Finished(None),
                Signal::Interrupted,
                Signal::Failed(None),
            ];
            match random.u8(..8) {
                0..3 => {
                    let title = ["", "◇  Ready", "✦  Working", "✋  Action"][random.usize(..4)];
                    agent.shows(states[random.usize(..states.len())], title, &screens[random.usize(..screens.len())]);
                }
                3..6 => {
                    let signal = random.choice(signals).unwrap();
                    agent.hears(signal.clone());
                    let before = agent.attention.verdict.record.state;
                    assert_eq!(agent.hears(signal), before, "seed {seed}: a repeat changes nothing");
                }
                6 => drop(agent.take(Event::Typed { cancels: random.bool() })),
                _ => {
                    let current = agent.attention.verdict.prompt.as_ref().map(|prompt| prompt.number);
                    if let Some(prompt) = random.choice(seen.iter().rev().take(2))
                        && agent.approve(prompt).is_some()
                    {
                        assert!(current == Some(prompt.number) && !approved.contains(&prompt.number), "seed {seed}");
                        approved.push(prompt.number);
                    }
                }
            }
            let (Verdict { record, prompt, source, .. }, sight) = (&agent.attention.verdict, &agent.attention.sight);
            assert!([State::Unknown, record.state].contains(&sight.status.state), "seed {seed}: OSC 7501 decides");
            assert_eq!(prompt.is_some(), record.state == State::Blocked, "seed {seed}");
            assert!(record.state == State::Unknown || *source != Source::Nothing, "seed {seed}");
            if let Some(prompt) = prompt {
                assert!(seen.last().is_none_or(|last| last.number <= prompt.number), "seed {seed}");
                let by_keys = name != "opencode" && !prompt.responses.is_empty();
                let shown = sight.screen.as_ref().map_or("", |cue| &cue.text);
                assert!(!by_keys || shown.contains(prompt.detail.trim_start_matches("in full: ")), "seed {seed}");
                seen.push(prompt.clone());
            }
        }
        approvals += approved.len();
    }
    assert!(approvals > 100, "only {approvals} approvals were tried");
}
