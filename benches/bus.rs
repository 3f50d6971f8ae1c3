//! TeamBus with 64 members, through the real daemon, its database and HTTP.
//!
//! `cargo bench --bench bus --no-default-features`
//!
//! The database is in `TMPDIR`, and each sender waits for that disk.

// What cannot go on fails the run, as in a test.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../tests/suite/support"]
mod support {
    pub mod muster;
    pub mod sessions;
    pub mod teams;
}

use std::io::Write;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use muster::client::bus::Bus;
use muster::model::team::MUSTER;
use serde_json::json;
use support::muster::{Muster, PATIENCE};
use support::teams::Team;

const MEMBERS: usize = 64;
const TIMED_SENDS: usize = 3000;
const SENDS_EACH: usize = 500;
const MESSAGE_BYTES: usize = 200;
const LAST: &str = "that is all";

fn name(index: usize) -> String {
    if index == 0 { "lead".into() } else { format!("worker-{index}") }
}

fn send(from: &Bus, to: usize, content: &str) {
    from.call("bus_send", json!({"to": name(to), "content": content})).unwrap();
}

fn numbered(number: usize) -> String {
    format!("{number:MESSAGE_BYTES$}.").replace(' ', "0")
}

/// Waits again and again, until the last message.
fn receive(bus: &Bus, mut take: impl FnMut(&str)) {
    loop {
        let mail = bus.call("bus_wait", json!({})).unwrap();
        let messages = mail["messages"].as_array().unwrap();
        assert!(!messages.is_empty(), "a whole wait brought nothing");
        // The lead also hears from the bus itself when a worker goes back to waiting.
        for message in messages.iter().filter(|message| message["from"] != MUSTER) {
            match message["content"].as_str().unwrap() {
                LAST => return,
                content => take(content),
            }
        }
    }
}

/// One message at a time, each to the member that has waited longest.
fn latencies(team: &Team, buses: &[Bus]) -> Vec<Duration> {
    let (arrived, arrivals) = mpsc::channel();
    thread::scope(|scope| {
        for bus in buses {
            scope.spawn(|| receive(bus, |content| arrived.send((Instant::now(), content.to_owned())).unwrap()));
        }
        // A client apart, so that the sender is not woken through a thread that waits.
        let senders = [0, 1].map(|index| team.bus(&name(index)));
        (2..MEMBERS).for_each(|index| team.wait_for_presence(&senders[0], &name(index), "waiting"));
        let timed = |number: usize| {
            let (to, content, start) = (number % MEMBERS, numbered(number), Instant::now());
            send(&senders[usize::from(to == 0)], to, &content);
            let (end, received) = arrivals.recv_timeout(PATIENCE).unwrap();
            assert_eq!(received, content);
            end - start
        };
        let all = (0..TIMED_SENDS).map(timed).collect();
        (0..MEMBERS).for_each(|to| send(&senders[usize::from(to == 0)], to, LAST));
        all
    })
}

/// All members send at once, each to the next, which waits. The time ends when all has arrived, once and in order.
fn messages_a_second(team: &Team, buses: &[Bus]) -> f64 {
    let senders: Vec<_> = (0..MEMBERS).map(|index| team.bus(&name(index))).collect();
    let start = Instant::now();
    thread::scope(|scope| {
        for (index, (bus, sender)) in buses.iter().zip(&senders).enumerate() {
            scope.spawn(move || {
                let mut due = (0..SENDS_EACH).map(numbered);
                receive(bus, |content| assert_eq!(Some(content), due.next().as_deref()));
                assert_eq!(due.next(), None);
            });
            scope.spawn(move || {
                let all = (0..SENDS_EACH).map(numbered).chain([LAST.into()]);
                all.for_each(|content| send(sender, (index + 1) % MEMBERS, &content));
            });
        }
    });
    (MEMBERS * (SENDS_EACH + 1)) as f64 / start.elapsed().as_secs_f64()
}

/// What no sender's answer can beat.
fn disk_latencies(team: &Team) -> Vec<Duration> {
    let mut file = tempfile::tempfile_in(team.muster.root()).unwrap();
    let timed = |_| {
        let start = Instant::now();
        file.write_all(&[1; 4096]).and_then(|()| file.sync_all()).unwrap();
        start.elapsed()
    };
    (0..TIMED_SENDS / 3).map(timed).collect()
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |percent: usize| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0;
    println!("{what:<48}p50 {:.2} ms   p99 {:.2} ms   longest {:.2} ms", at(50), at(99), at(100));
}

fn main() {
    let profile = format!(
        "lead = 'lead'\nlongest_exchange = 0\n[[member]]\nname = 'lead'\nagent = 'busy'\n\
         [[member]]\nname = 'worker'\nagent = 'busy'\nreplicas = {}\n",
        MEMBERS - 1
    );
    let team = Team::start(Muster::for_teams(), &profile);
    let buses: Vec<_> = (0..MEMBERS).map(|index| team.bus(&name(index))).collect();
    report("one write to this disk, synced", disk_latencies(&team));
    report("send until the waiting recipient has it, stored", latencies(&team, &buses));
    println!("{:<48}{:.0}", "messages a second, stored and received", messages_a_second(&team, &buses));
}
