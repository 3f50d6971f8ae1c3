//! The bus as its clients use it: `muster bus`, the official SDK, and MCP's conformance suite.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::muster::PROGRAM;
use crate::support::teams::{Team, contents};

fn as_member(team: &mut Team, name: &str) {
    let access = team.access(name);
    team.muster.set_variable("MUSTER_BUS_URL", access.address);
    team.muster.set_variable("MUSTER_BUS_SECRET", access.secret);
}

#[test]
fn a_shell_calls_the_bus() {
    let mut team = Team::busy(&["lead", "ann"]);
    team.muster.fails(&["bus", "call", "bus_read"], "MUSTER_BUS_URL is not set");
    as_member(&mut team, "ann");
    let printed = |arguments: &[&str]| serde_json::from_str::<Value>(&team.muster.run(arguments)).unwrap();
    assert_eq!(printed(&["bus", "tools"]).as_array().unwrap().len(), 11);
    assert_eq!(printed(&["bus", "call", "bus_teammates"])["you"], "ann");
    printed(&["bus", "call", "bus_send", r#"{"to": "lead", "content": "from a shell"}"#]);
    let file = team.muster.write("mail.json", "\u{feff}{\"to\": \"lead\",\r\n\"content\": \"from a file\"}\r\n");
    let mut command = team.muster.command();
    let sent = command.args(["bus", "call", "bus_send", "-"]).stdin(std::fs::File::open(file).unwrap()).output();
    assert!(sent.unwrap().status.success());
    assert_eq!(contents(&team.bus("lead").call("bus_read", json!({})).unwrap()), ["from a shell", "from a file"]);
    team.muster.fails(&["bus", "call", "bus_send", "[]"], "not a JSON object");
    team.muster.fails(&["bus", "call", "bus_send", r#"{"to": "nobody", "content": "x"}"#], "lead");
}

#[test]
fn over_stdio_a_wait_holds_up_nothing_and_ends_when_cancelled_or_with_the_input() {
    let mut team = Team::busy(&["lead", "ann"]);
    as_member(&mut team, "ann");
    let lead = team.bus("lead");
    let mut server = team.muster.command().arg("bus").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut answers = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut say = |line: String| write!(input, "{line}\r\n\n").unwrap();
    let call = |id: u32, name: &str, arguments: Value| {
        let params = json!({"name": name, "arguments": arguments});
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string()
    };

    say("{not JSON".into());
    assert_eq!(answers.next().unwrap()["error"]["code"], -32700);
    say(call(1, "bus_send", json!({"to": "lead", "content": "x".repeat(5 << 20)})));
    let refused = answers.next().unwrap();
    assert!(refused["id"] == 1 && refused["error"].to_string().contains("at most 4 MiB"), "{refused}");
    say(call(2, "bus_wait", json!({})));
    team.wait_for_presence(&lead, "ann", "waiting");
    say(call(3, "board_list", json!({})));
    assert_eq!(answers.next().unwrap()["id"], 3);
    say(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}).to_string());
    team.wait_for_presence(&lead, "ann", "working");

    say(call(4, "bus_wait", json!({})));
    team.wait_for_presence(&lead, "ann", "waiting");
    say(call(5, "bus_send", json!({"to": "lead", "content": "last words"})));
    drop(input);
    assert_eq!(answers.map(|answer| answer["id"].clone()).collect::<Vec<_>>(), [5]);
    assert!(server.wait().unwrap().success());
    lead.call("bus_send", json!({"to": "ann", "content": "kept"})).unwrap();
    assert_eq!(contents(&team.bus("ann").call("bus_wait", json!({})).unwrap()), ["kept"]);
}

/// Checks the types of a script in `tests/mcp`, and runs it with each member's access as JSON.
fn run_script(team: &Team, name: &str, members: &[&str]) {
    let packages = PathBuf::from(std::env::var_os("MUSTER_TEST_MCP").expect("tests/run sets MUSTER_TEST_MCP"));
    let (source, root) = (format!("{name}.mts"), team.muster.root());
    std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mcp").join(&source), root.join(&source)).unwrap();
    std::os::unix::fs::symlink(packages.join("node_modules"), root.join("node_modules")).unwrap();
    let members = members.iter().map(|name| {
        let access = team.access(name);
        (*name, json!({"name": name, "address": access.address, "secret": access.secret, "folder": access.folder}))
    });
    let members = members.collect::<Value>().to_string();
    let tsc = "node_modules/.bin/tsc --strict --module nodenext --target es2023 --types node --skipLibCheck";
    for arguments in [format!("{tsc} {source}"), format!("{name}.mjs")] {
        let mut node = Command::new("node");
        node.args(arguments.split(' ')).current_dir(root).env_clear().envs(&team.muster.environment);
        let output = node.env("MEMBERS", &members).env("PROGRAM", PROGRAM).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "node {arguments}:\n{text}\n{}", team.muster.log());
        print!("{text}");
    }
}

#[test]
#[ignore = "needs node and the MCP SDK"]
fn the_official_sdk_uses_every_tool_over_http_and_stdio() {
    run_script(&Team::busy(&["lead", "ann"]), "sdk", &["lead", "ann"]);
}

#[test]
#[ignore = "needs node and MCP's conformance suite"]
fn the_conformance_suite_passes_for_what_the_bus_offers() {
    run_script(&Team::busy(&["lead"]), "conformance", &["lead"]);
}
