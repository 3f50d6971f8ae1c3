//! `muster policy`, and the `[approvals]` table.

use crate::support::muster::Muster;

fn check(muster: &Muster, level: &[&str], line: &str) -> String {
    let project = muster.write("project/README.md", "").with_file_name("");
    muster.run(&[&["policy", "check", "--cwd", project.to_str().unwrap()], level, &["--", line]].concat())
}

#[test]
fn check_prints_the_decision_and_then_the_reason() {
    let muster = Muster::new();
    let safe = ["--level", "safe"];
    assert_eq!(check(&muster, &safe, "cat README.md"), "allow\n`cat README.md` is read-only\n");
    assert_eq!(check(&muster, &safe, "ls; rm x"), "ask\n`rm` is not known to be read-only\n");
    assert_eq!(check(&muster, &safe, "'\x1b[2J'"), "ask\n`\\u{1b}[2J` is not known to be read-only\n");
    assert!(check(&muster, &[], "ls").starts_with("ask\napprovals are off"));
    assert!(check(&muster, &["--level", "full"], "echo >> ../muster/config.toml").starts_with("ask\n"));
    muster.fails(&["policy", "check", "--cwd", "missing", "ls"], "missing is not a folder");
    assert_eq!(muster.run(&["policy", "log", "--json"]), "[]\n");
}

#[test]
fn check_goes_by_the_settings_as_they_are_saved() {
    let muster = Muster::new();
    muster.write_config("\u{feff}[Approvals]\r\nlevel = \"Safe\"\r\nallow = [\"make\"]\r\ndeny = [\"git push\"]\r\n");
    assert!(check(&muster, &[], "make | tail").starts_with("allow\n`make` matches the allow rule `make`"));
    let denied = check(&muster, &["--level", "full", "--json"], "env git push");
    assert_eq!(denied, "{\"decision\":\"deny\",\"reason\":\"`git push` matches the deny rule `git push`\"}\n");

    muster.write_config("[approvals]\ndeny = [\n  \"git push\",\n  \"raed(.env)\",\n]\n");
    muster.fails(&["policy", "check", "ls"], "config.toml:4: unknown kind \"raed\"; did you mean \"read\"?");
}
