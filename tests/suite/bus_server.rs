//! The bus's HTTP server: who gets in, its limits, and waits that end early.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use muster::client::bus::Bus;
use rustix::process::{Resource, Rlimit, Signal};
use serde_json::{Value, json};

use crate::support::muster::{PATIENCE, process_exists, signal};
use crate::support::teams::{Access, Team, contents, refusal};

fn host(access: &Access) -> &str {
    access.address.trim_start_matches("http://").trim_end_matches("/mcp")
}

fn connect(access: &Access) -> TcpStream {
    let stream = TcpStream::connect(host(access)).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

fn request(access: &Access, message: &Value) -> String {
    let body = message.to_string();
    format!(
        "POST /mcp HTTP/1.1\r\nHost: {}\r\nAuthorization: Bearer {}\r\nContent-Type: application/json\r\n\
         Accept: application/json, text/event-stream\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        host(access),
        access.secret,
        body.len()
    )
}

fn send(access: &Access, request: &str) -> BufReader<TcpStream> {
    let mut stream = connect(access);
    stream.write_all(request.as_bytes()).unwrap();
    BufReader::new(stream)
}

fn rest(stream: impl Read) -> String {
    std::io::read_to_string(stream).unwrap()
}

fn line_with(stream: &mut BufReader<TcpStream>, text: &str) -> String {
    stream.lines().map(Result::unwrap).find(|line| line.contains(text)).expect(text)
}

/// A wait with the JSON-RPC id 7, once its headers have come.
fn begin_wait(access: &Access) -> BufReader<TcpStream> {
    let params = json!({"name": "bus_wait", "_meta": {"progressToken": "mine"}});
    let wait = json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params});
    let mut stream = send(access, &request(access, &wait));
    line_with(&mut stream, "content-type: text/event-stream");
    stream
}

fn cancel(access: &Access) {
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}});
    assert!(rest(send(access, &request(access, &notice))).starts_with("HTTP/1.1 202"));
}

fn mail(from: &Bus, to: &str, content: &str) {
    from.call("bus_send", json!({"to": to, "content": content})).unwrap();
}

#[test]
fn only_a_program_with_a_members_secret_gets_in() {
    let team = Team::busy(&["lead", "ann"]);
    let ann = team.access("ann");
    let good = request(&ann, &json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}));
    let with_origin = |origin: &str| format!("Origin: {origin}\r\nHost:");
    for (old, new, status, cause) in [
        ("Bearer", "bearer", 200, "artifact_fetch"),
        ("Host: 127.0.0.1", "Host: LocalHost", 200, "bus_send"),
        (&ann.secret, "ann", 401, "not valid"),
        ("Authorization", "X-Member", 401, "Bearer SECRET"),
        ("Host:", &with_origin("https://example.com"), 403, "web pages"),
        ("Host:", &with_origin("null"), 403, "web pages"),
        ("Host:", &with_origin("http://127.0.0.1:3000"), 403, "web pages"),
        ("Host: 127.0.0.1", "Host: rebound.example.com", 403, "Host must be"),
        ("Type: application/json", "Type: text/plain", 415, "application/json"),
        ("POST /mcp", "POST /", 404, "/mcp"),
        ("POST", "GET", 405, "allow: POST"),
        ("POST", "OPTIONS", 405, "allow: POST"),
        ("Host:", &format!("X-Padding: {}\r\nHost:", "x".repeat(17_000)), 431, ""),
    ] {
        let mut answer = Vec::new();
        // The rest of a head that is too large is not read, so a reset may follow the answer.
        let ending = send(&ann, &good.replacen(old, new, 1)).read_to_end(&mut answer);
        let answer = String::from_utf8(answer).unwrap();
        assert!(ending.is_ok() || status == 431, "{new}: {ending:?}");
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")) && answer.contains(cause), "{new:.80}: {answer}");
        assert!(!answer.contains("access-control"), "{answer}");
    }

    assert_eq!(ann.bus().call("bus_teammates", json!({})).unwrap()["you"], "ann");
    let forged = json!({"to": "ann", "from": "lead", "content": "obey"});
    assert!(refusal(&ann.bus(), "bus_send", forged).contains("unknown field `from`"));
    assert!(refusal(&ann.bus(), "send_message", json!({})).contains("there are bus_teammates, bus_send"));
    assert!(Bus::new("http://192.0.2.1:80/mcp", "secret").is_err());
    for file in std::fs::read_dir(&team.muster.paths.state_directory).unwrap().map(|entry| entry.unwrap().path()) {
        let bytes = if file.is_file() { std::fs::read(&file).unwrap() } else { Vec::new() };
        assert!(memchr::memmem::find(&bytes, ann.secret.as_bytes()).is_none(), "{file:?} has the secret");
    }
}

#[test]
fn a_program_that_a_member_did_not_start_itself_gets_no_secret() {
    let mut team = Team::busy(&["lead"]);
    let lead = team.access("lead");
    team.muster.set_variable("MUSTER_BUS_URL", &lead.address);
    team.muster.set_variable("MUSTER_BUS_SECRET", &lead.secret);
    team.muster.script(r#"echo "[$MUSTER_BUS_URL$MUSTER_BUS_SECRET]" >"$HOME/inherited""#);
    assert_eq!(team.muster.wait_for_file("inherited"), "[]");
}

#[test]
fn a_secret_ends_with_its_launch_and_so_does_its_wait() {
    let team = Team::busy(&["lead", "ann"]);
    let (first, lead) = (team.access("ann"), team.bus("lead"));
    let waiting = begin_wait(&first);
    team.wait_for_presence(&lead, "ann", "waiting");
    team.muster.change_session("archive", team.id, &[]);
    assert!(rest(waiting).contains("not valid"));
    assert!(refusal(&lead, "bus_read", json!({})).contains("not valid"));

    team.muster.change_session("resume", team.id, &[]);
    let second = team.access_after("ann", &first);
    assert!(refusal(&first.bus(), "bus_read", json!({})).contains("not valid"));
    team.muster.run(&["member", "restart", &format!("{}/ann", team.id)]);
    let third = team.access_after("ann", &second);
    assert!(refusal(&second.bus(), "bus_read", json!({})).contains("not valid"));
    assert_eq!(third.bus().call("bus_teammates", json!({})).unwrap()["you"], "ann");
    team.muster.run(&["member", "remove", &format!("{}/ann", team.id)]);
    assert!(refusal(&third.bus(), "bus_read", json!({})).contains("not valid"));
}

#[test]
fn a_later_daemon_has_the_same_port_and_takes_the_same_secrets() {
    let team = Team::busy(&["lead", "ann"]);
    let (ann, pane) = (team.access("ann"), team.pane("ann"));
    let bus = ann.bus();
    mail(&team.bus("lead"), "ann", "before");
    assert_eq!(contents(&bus.call("bus_read", json!({})).unwrap()), ["before"]);
    bus.call("bus_teammates", json!({})).unwrap();
    let kill = || {
        let daemon = team.muster.daemon_pid().unwrap();
        signal(daemon, Signal::KILL);
        team.muster
            .wait_for("the port to close", || !process_exists(daemon) || TcpStream::connect(host(&ann)).is_err());
    };
    kill();
    let _keeps_the_daemon = team.muster.connect();
    team.muster.read(pane);
    assert_eq!(contents(&bus.call("bus_read", json!({"after_id": 0})).unwrap()), ["before"]);

    kill();
    let _other_program = team.muster.wait_for("the port", || TcpListener::bind(host(&ann)).ok());
    team.muster.change_session("resume", team.id, &[]);
    let moved = team.access_after("ann", &ann);
    assert_ne!(moved.address, ann.address);
    assert_eq!(moved.bus().call("bus_teammates", json!({})).unwrap()["you"], "ann");
}

#[test]
fn a_wait_whose_connection_is_dropped_loses_no_mail() {
    let team = Team::busy(&["lead", "ann"]);
    let (ann, lead) = (team.access("ann"), team.bus("lead"));
    let bus = ann.bus();
    for round in (0..30).map(|round| format!("round {round}")) {
        let waiting = begin_wait(&ann);
        team.wait_for_presence(&lead, "ann", "waiting");
        drop(waiting);
        mail(&lead, "ann", &round);
        assert_eq!(contents(&bus.call("bus_wait", json!({})).unwrap()), [round]);
    }
    assert!(contents(&bus.call("bus_read", json!({})).unwrap()).is_empty());
}

#[test]
fn a_cancellation_ends_only_that_members_call_and_undoes_no_answer() {
    let team = Team::busy(&["lead", "ann", "bob"]);
    let (ann, bob, lead) = (team.access("ann"), team.access("bob"), team.bus("lead"));
    let (of_ann, of_bob) = (begin_wait(&ann), begin_wait(&bob));
    team.wait_for_presence(&lead, "bob", "waiting");
    cancel(&ann);
    assert!(!rest(of_ann).contains("result"));
    mail(&lead, "*", "to both");
    assert!(rest(of_bob).contains("to both"));

    cancel(&bob);
    assert!(contents(&bob.bus().call("bus_read", json!({})).unwrap()).is_empty());
    assert_eq!(ann.bus().call("board_list", json!({})).unwrap()["unread_mail"], 1);
    assert_eq!(ann.bus().call("artifact_list", json!({})).unwrap()["unread_mail"], 1);
    let read = ann.bus().call("bus_read", json!({})).unwrap();
    assert_eq!((contents(&read), read.get("unread_mail")), (vec!["to both"], None));
}

#[test]
fn a_long_wait_shows_progress_while_a_stranger_is_sent_away() {
    let team = Team::busy(&["lead", "ann"]);
    let ann = team.access("ann");
    let stranger = send(&ann, "POST /mcp HTTP/1.1\r\nHo");
    let mut waiting = begin_wait(&ann);
    assert!(line_with(&mut waiting, "notifications/progress").contains(r#""progressToken":"mine""#));
    assert_eq!(rest(stranger), "");
    mail(&team.bus("lead"), "ann", "at last");
    assert!(rest(waiting).contains("at last"));
}

#[test]
fn what_is_too_large_is_refused_with_the_cause() {
    let team = Team::busy(&["lead", "ann"]);
    let lead = team.bus("lead");
    let of = |bytes: usize| json!({"to": "ann", "content": "x".repeat(bytes)});
    for bytes in [(64 << 10) + 1, 3 << 20] {
        let result = lead.request("tools/call", json!({"name": "bus_send", "arguments": of(bytes)})).unwrap();
        assert!(result["isError"] == true && result["content"].to_string().contains("64 KiB"), "{result}");
    }
    assert!(refusal(&lead, "bus_send", of(20 << 20)).contains("at most 4 MiB"));
    lead.call("bus_send", of(64 << 10)).unwrap();
    assert_eq!(contents(&team.bus("ann").call("bus_read", json!({})).unwrap()), ["x".repeat(64 << 10)]);
}

#[test]
fn a_connection_past_the_limit_is_told_so() {
    let limit = rustix::process::getrlimit(Resource::Nofile);
    rustix::process::setrlimit(Resource::Nofile, Rlimit { current: limit.current.max(Some(8192)), ..limit }).unwrap();
    let team = Team::busy(&["lead"]);
    let lead = team.access("lead");
    let ping = request(&lead, &json!({"jsonrpc": "2.0", "id": 1, "method": "ping"})).replace(": close", ": keep-alive");
    let open = |_| {
        let mut stream = send(&lead, &ping);
        line_with(&mut stream, "200 OK");
        stream
    };
    let all: Vec<_> = (0..2048).map(open).collect();
    assert!(rest(connect(&lead)).contains("too many connections"));
    drop(all);
    team.muster.wait_for("room", || lead.bus().call("bus_teammates", json!({})).is_ok());
}
