use std::ffi::OsString;

use super::*;
use crate::model::pane::Environment;

fn load(text: &str) -> anyhow::Result<Arc<Definition>> {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "agents/Mine.toml", text);
    Catalog::load(folder.path())?.get(" MINE ")
}

#[test]
fn every_built_in_definition_loads_and_can_run_headless() {
    let offers = Catalog::built_in().offers(&Environment::default());
    let names: Vec<_> = offers.iter().map(|offer| offer.name.as_str()).collect();
    assert_eq!(names, ["claude", "codex", "opencode", "gemini", "cursor", "flashskyai"]);
    for definition in names.into_iter().map(built_in) {
        assert!(definition.headless.is_some() && !definition.install_hint.is_empty(), "{}", definition.name);
        assert!(definition.modes.iter().any(|mode| mode.bypasses), "{}", definition.name);
    }
    assert_eq!(built_in("cursor-agent").name, "cursor");
}

#[test]
fn a_users_file_reads_in_any_case_and_may_build_on_another() {
    let mine = load("\u{feff}Like = 'FlashSkyAI'\r\n\r\nPROGRAM = 'my-claude'\r\nMemory-Megabytes = 7\r\n").unwrap();
    assert_eq!((&*mine.name, &*mine.program, mine.memory_megabytes), ("mine", "my-claude", 7));
    assert!(mine.efforts.is_empty() && mine.tool("Bash").is_some(), "each file in the chain gives its part");
}

#[test]
fn a_fault_names_its_file_line_and_cause() {
    let rule = "program = 'x'\n\n[[screen]]\nname = 'a'\n";
    for (text, fault) in [
        ("program = 'x'\nlable = 'y'".into(), "Mine.toml:2: unknown key \"lable\"; did you mean \"label\"?"),
        ("label = 'y'".into(), "Mine.toml:1: missing field `program`"),
        ("program = 'x'\n\nlike = 'cloude'".into(), "Mine.toml:3: unknown agent \"cloude\"; did you mean \"claude\"?"),
        ("program = 'x'\nmodels = 'one'".into(), "Mine.toml:2: models: invalid type: string"),
        ("program = 'x'\n[keys]\napprove = ['ctlr+y']".into(), "Mine.toml:3: approve: "),
        (format!("{rule}state = 'idle'\npattern = '('"), "Mine.toml:6: pattern: error: unclosed group"),
        (format!("{rule}pattern = 'a'\nstate = 'idel'"), "Mine.toml:6: unknown state \"idel\"; did you mean \"idle\"?"),
    ] {
        let error = load(&text).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn a_broken_file_spoils_no_other_and_does_not_fall_back() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "agents/claude.toml", "program = ");
    let catalog = Catalog::load(folder.path()).unwrap();
    assert!(catalog.get("claude").is_err() && catalog.get("codex").is_ok());
    assert!(catalog.offers(&Environment::default())[0].fault.as_ref().unwrap().contains("claude.toml:1"));
}

#[test]
fn a_process_is_known_by_its_program_or_its_script() {
    let known = |process: &str, arguments: &[&str]| {
        let arguments: Vec<_> = arguments.iter().map(OsString::from).collect();
        Catalog::built_in().recognise(process, &arguments).map(|definition| definition.name.clone())
    };
    assert_eq!(known("claude", &["--resume"]).unwrap(), "claude");
    assert_eq!(known("node", &["--no-warnings", "/usr/bin/gemini", "-y"]).unwrap(), "gemini");
    assert_eq!(known("bash", &["/home/me/bin/cursor-agent"]).unwrap(), "cursor");
    assert_eq!(
        [known("vim", &["claude"]), known("sh", &["-c", "codex"]), known("node", &["a.js", "codex"])],
        [None, None, None]
    );
}
