//! Files that members share over the bus.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::support::muster::Muster;
use crate::support::teams::{Team, refusal, roster};

/// Of `abc`, from FIPS 180.
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

#[test]
fn an_artifact_outlives_its_file_and_the_daemon_and_goes_with_its_session() {
    let team = Team::busy(&["lead", "ann"]);
    let (ann, lead) = (team.access("ann"), team.access("lead"));
    team.muster.write_program(ann.folder.join("out/check.sh"), "abc");
    let described = json!({"name": "check.sh", "publisher": "ann", "bytes": 3, "sha256": SHA256});
    for _ in 0..2 {
        assert_eq!(ann.bus().call("artifact_publish", json!({"path": "out/check.sh"})).unwrap()["artifact"], described);
    }
    fs::write(ann.folder.join("out/check.sh"), "edited").unwrap();
    assert!(refusal(&ann.bus(), "artifact_publish", json!({"path": "out/check.sh"})).contains("set overwrite"));

    team.muster.run(&["daemon", "stop", "--force"]);
    team.muster.change_session("resume", team.id, &[]);
    let (ann, bus) = (team.access_after("ann", &ann).bus(), team.access_after("lead", &lead).bus());
    assert_eq!(bus.call("artifact_list", json!({})).unwrap()["artifacts"], json!([described]));
    let (fetch, target) = (json!({"name": "check.sh", "path": "in/box/a.sh"}), lead.folder.join("in/box/a.sh"));
    assert_eq!(bus.call("artifact_fetch", fetch.clone()).unwrap()["path"], json!(target));
    assert_eq!(fs::read_to_string(&target).unwrap(), "abc");
    assert_ne!(target.metadata().unwrap().permissions().mode() & 0o100, 0);

    ann.call("artifact_publish", json!({"path": "out/check.sh", "overwrite": true})).unwrap();
    assert!(refusal(&bus, "artifact_fetch", fetch).contains("it exists"));
    assert_eq!(fs::read_to_string(&target).unwrap(), "abc");
    bus.call("artifact_fetch", json!({"name": "check.sh", "path": target, "overwrite": true})).unwrap();
    assert_eq!(fs::read_to_string(&target).unwrap(), "edited");
    let storage = team.muster.paths.artifacts(team.id);
    assert_eq!([&storage, &lead.folder.join("in/box")].map(|folder| folder.read_dir().unwrap().count()), [1, 1]);
    assert_eq!(storage.metadata().unwrap().permissions().mode() & 0o077, 0);

    team.muster.change_session("remove", team.id, &[]);
    team.muster.run(&["session", "purge", &team.id.to_string()]);
    assert!(!storage.exists());
}

#[test]
fn only_an_ordinary_file_of_the_members_own_is_published() {
    let muster = Muster::for_teams();
    muster.write_config("[approvals]\ndeny = ['read(.env)']\n");
    let team = Team::start(muster, &roster("busy", &["lead", "ann"]));
    let (ann, lead) = (team.access("ann"), team.access("lead"));
    let (outside, inside) = (team.muster.write("private.txt", "private"), |name| ann.folder.join(name));
    symlink(&outside, inside("link")).unwrap();
    symlink(team.muster.root(), inside("home")).unwrap();
    symlink(team.muster.write(inside(".env"), "KEY=1"), inside("harmless")).unwrap();
    symlink("src/cart.txt", inside("cart")).unwrap();
    fs::File::create(inside("huge")).unwrap().set_len((64 << 20) + 1).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(inside("pipe")).status().unwrap().success());
    let bus = ann.bus();
    for (path, cause) in [
        (outside.to_str().unwrap(), "outside your folders"),
        (lead.folder.join("src/cart.txt").to_str().unwrap(), "outside your folders"),
        ("src/../../private.txt", "outside your folders"),
        ("link", "outside your folders"),
        ("home/private.txt", "outside your folders"),
        (".git", "configuration"),
        (".env", "rules refuse"),
        ("harmless", "rules refuse"),
        ("pipe", "not a regular file"),
        ("src", "not a regular file"),
        (".", "your folder itself"),
        ("huge", "at most 64 MiB"),
        ("absent", "No such file"),
    ] {
        let refused = refusal(&bus, "artifact_publish", json!({"path": path, "name": "taken"}));
        assert!(refused.contains(cause), "{path}: {refused}");
    }
    assert!(refusal(&bus, "artifact_publish", json!({"path": "cart", "name": "a\x1b[2Jb"})).contains("one line"));
    assert_eq!(bus.call("artifact_list", json!({})).unwrap()["artifacts"], json!([]));
    assert_eq!(bus.call("artifact_publish", json!({"path": "cart"})).unwrap()["artifact"]["bytes"], 6);
}

#[test]
fn a_fetch_writes_only_sound_content_and_only_where_the_member_may() {
    let muster = Muster::for_teams();
    muster.write_config("[approvals]\ndeny = ['edit(vendor)']\n");
    // Only a CLI whose hook can refuse a call may be such a lead.
    let hooks = "[hooks]\ninstall.arguments = ['--hooks']\nevents.Before = 'before_tool'\nanswers.refuse = 'no'\n";
    muster.write(muster.paths.config_directory.join("agents/busy.toml"), format!("program = 'busy'\n{hooks}"));
    let team = Team::start(muster, &format!("delegate_only = true\n{}", roster("busy", &["lead", "ann"])));
    let ann = team.access("ann");
    let (bus, outside) = (ann.bus(), team.muster.write("outside/kept.txt", "kept"));
    team.muster.write(ann.folder.join("a"), "abc");
    bus.call("artifact_publish", json!({"path": "a"})).unwrap();
    symlink(&outside, ann.folder.join("link")).unwrap();
    symlink(outside.with_file_name("new.txt"), ann.folder.join("dangling")).unwrap();
    let to = |path: &str| json!({"name": "a", "path": path, "overwrite": true});
    for (path, cause) in [
        ("../a", "outside your folders"),
        ("link", "outside your folders"),
        ("dangling", "outside your folders"),
        (".git", "configuration"),
        ("sub/.GIT/hooks/pre-commit", "configuration"),
        (".claude/settings.json", "configuration"),
        ("vendor/a", "rules refuse"),
        ("src", "directory"),
    ] {
        let refused = refusal(&bus, "artifact_fetch", to(path));
        assert!(refused.contains(cause), "{path}: {refused}");
    }
    assert_eq!(fs::read_to_string(&outside).unwrap(), "kept");
    assert!(refusal(&team.bus("lead"), "artifact_fetch", to("a")).contains("only delegate"));
    assert!(refusal(&bus, "artifact_fetch", json!({"name": "b", "path": "b"})).contains(r#"the newest are ["a"]"#));

    fs::write(team.muster.paths.artifacts(team.id).join(SHA256), "abd").unwrap();
    assert!(refusal(&bus, "artifact_fetch", to("src/cart.txt")).contains("SHA-256"));
    assert_eq!(fs::read_to_string(ann.folder.join("src/cart.txt")).unwrap(), "empty\n");
    assert_eq!(ann.folder.join("src").read_dir().unwrap().count(), 1);
}
