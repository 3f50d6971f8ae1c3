//! Messages and transcripts with each real CLI.

use muster::model::pane::State;
use serde_json::{Value, json};

use crate::support::agent_clis::{Cli, isolated};
use crate::support::model_server::{ModelServer, Reply, Script};
use crate::support::muster::Muster;

/// Eight red pixels square.
const PICTURE: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x08\0\0\0\x08\x08\x02\0\0\0Km)\xdc\0\0\0\x12IDATx\x9cc\xf8\xcf\
    \xc0\x80\x15a\x17\x1d\xb4\x12\0(\xff?\xc1n\xec\xdfa\0\0\0\0IEND\xaeB`\x82";
const PICTURE_IN_BASE64: &str = "iVBORw0KGgo";

fn converse(cli: Cli) {
    // A space in the path of an image must not split it.
    let mut muster = Muster::with_home("my muster");
    let project = muster.repository("shop");
    let notes = muster.write("shop/notes.txt", "buy milk\n");
    let (tool, arguments) = match cli {
        Cli::Claude => ("Read", json!({"file_path": notes})),
        Cli::Codex => ("exec_command", json!({"cmd": "cat notes.txt"})),
        Cli::Opencode => ("read", json!({"filePath": notes})),
        Cli::Gemini => ("read_file", json!({"file_path": notes})),
    };
    let script = |cue, replies| Script { cue, title: "Shopping", replies };
    let model = ModelServer::start(vec![
        script("Read my notes", vec![Reply::say("Looking.").then_call(tool, arguments).held(), Reply::say("Milk.")]),
        script("And then", vec![Reply::say("Bread.")]),
        script("After my draft", vec![Reply::say("Eggs.")]),
        script("What colour", vec![Reply::say("Red.")]),
    ]);
    cli.install(&mut muster, &model, &project);
    let long: String = (1..=100).map(|number| format!("\n{number}. 牛乳 and \"more\" $HOME")).collect();
    let long = format!("Read my notes.\n{long}");
    let session =
        muster.run(&["session", "new", "--repo", "shop", "--agent", cli.name(), "--force", "--prompt", &long]);
    let (session, pane) = (session.trim(), muster.panes()[0].id);
    if cli == Cli::Codex {
        muster.trust_hooks(pane);
    }
    let json_of = |command| serde_json::from_str::<Vec<Value>>(&muster.run(&[command, session, "--json"])).unwrap();
    let last_is = |name: &str, value: &str| {
        muster.wait_for(&format!("the {name} {value}"), || json_of("mail").last().unwrap()[name] == value);
    };
    let answers = |text: &str| {
        last_is("status", "read");
        muster.wait_for(text, || json_of("transcript").last().is_some_and(|entry| entry["text"] == text));
        muster.wait_for_state(pane, State::Done);
    };

    assert!(muster.wait_for("the first prompt", || model.heard("Read my notes")).prompt.contains(&long));
    last_is("status", "read");
    muster.wait_for_state(pane, State::Working);
    muster.run(&["send", session, "And then?\n\nSay it."]);
    last_is("hold", "working");
    model.release("Read my notes");
    answers("Bread.");

    // Only the screen can tell that these keys leave nothing.
    muster.send(pane, &["ж"]);
    muster.wait_for_text(pane, "ж");
    muster.send(pane, &["--key", "shift+enter"]);
    muster.run(&["send", session, "After my draft."]);
    last_is("hold", "draft");
    muster.send(pane, &["--key", "backspace", "--key", "backspace"]);
    answers("Eggs.");

    muster.write("red.png", PICTURE);
    muster.run(&["send", session, "What colour?", "--image", "red.png"]);
    if cli == Cli::Gemini {
        muster.wait_for_text(pane, "Do you want to allow this read?");
        muster.wait_for_state(pane, State::Blocked);
        muster.send(pane, &["--key", "enter"]);
    }
    answers("Red.");
    let sign = if cli == Cli::Gemini { "my muster/state/images" } else { PICTURE_IN_BASE64 };
    assert!(model.heard("What colour").unwrap().request.contains(sign));

    muster.run(&["session", "archive", session]);
    let transcript = json_of("transcript");
    let texts: Vec<_> = transcript.iter().map(|entry| entry["text"].as_str().unwrap()).collect();
    let [first, "Looking.", call, "Milk.", "And then?\n\nSay it.", "Bread.", "After my draft.", "Eggs.", last, "Red."] =
        texts[..]
    else {
        panic!("{texts:#?}");
    };
    assert!(first == long && call.ends_with("notes.txt") && last.contains("What colour?"), "{texts:#?}");
    assert_eq!((&transcript[2]["name"], &transcript[2]["failed"]), (&json!(tool), &json!(false)));
    assert!(transcript[2]["output"].as_str().unwrap().contains("buy milk"), "{}", transcript[2]);
}

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn claude_takes_messages() {
    isolated(|| converse(Cli::Claude));
}

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn codex_takes_messages() {
    isolated(|| converse(Cli::Codex));
}

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn opencode_takes_messages() {
    isolated(|| converse(Cli::Opencode));
}

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn gemini_takes_messages() {
    isolated(|| converse(Cli::Gemini));
}
