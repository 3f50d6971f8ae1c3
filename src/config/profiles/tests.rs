//! Tests through real files in a scratch directory.

use std::fs;

use tempfile::TempDir;

use super::*;
use crate::config::tests::directory;
use crate::model::agent::AgentChoice;
use crate::model::layout::Preset;
use crate::model::profile::{ExtraPane, Role, Rules};

const PAIR: &str = "[[member]]\nname = 'first'\n\n[[member]]\nname = 'second'\n";

fn manual() -> &'static str {
    include_str!("../../../docs/teams.md").split("```toml\n").nth(1).unwrap().split("```").next().unwrap()
}

fn parse(text: &str) -> Result<Profile, String> {
    read::profile(Path::new("team.toml"), "team", &clean(text)).map_err(|error| error.to_string())
}

fn own(home: &TempDir, name: &str) -> ProfileOffer {
    named(&offers(home.path(), None).unwrap(), name).unwrap()[0].clone()
}

/// The file's text after the change is saved.
fn saved(text: &str, change: impl FnOnce(&mut Profile)) -> String {
    let home = directory(&[("profiles/team.toml", text)]);
    let mut profile = own(&home, "team").profile.unwrap();
    change(&mut profile);
    save(&own_folder(home.path()), Some("team"), &profile).unwrap();
    assert_eq!(own(&home, &profile.name).profile.unwrap(), profile);
    fs::read_to_string(home.path().join(format!("profiles/{}.toml", profile.name))).unwrap()
}

#[test]
fn the_manual_and_the_built_in_profiles_are_valid() {
    let profile = parse(manual()).unwrap();
    assert!(profile.member_names().eq(["architect", "coder-1", "coder-2", "coder-3"]));
    let Role { choice, capabilities, own_worktree, lazy, .. } = &profile.roles[1];
    assert!(choice.agent == "codex" && *capabilities == ["typescript", "css"] && *own_worktree && *lazy);
    assert_eq!(profile.panes[0].command, "npm run dev -- --port $MUSTER_PORT");

    let all = offers(directory(&[]).path(), None).unwrap();
    assert!(all.iter().map(|offer| &offer.name).eq(["crew", "mixed", "native", "pair", "review"]));
    for role in all.into_iter().flat_map(|offer| offer.profile.unwrap().roles) {
        assert!(role.choice.instructions.is_some() && role.choice.mode.is_none() && role.choice.arguments.is_empty());
    }
}

#[test]
fn line_ends_and_letter_case_change_nothing() {
    let clean = "lead = 'b'\nlayout = 'grid'\ndelegate_only = true\n[[member]]\nname = 'a'\nworktree = 'own'\n\
                 capabilities = ['rust']\nprompt = '''\none\ntwo\n'''\n[[member]]\nname = 'b'\n";
    let typed = "\u{feff}LEAD = ' B '\n\nLayout = 'Grid'\nDelegate-Only = true\n[[Member]]\nName = 'a'\nWorktree = 'OWN'\n\
                 capabilities = [' Rust', 'rust', '']\nprompt = '''\none\ntwo\n'''\nmodel = ''\n[[Member]]\nname = 'b'";
    assert_eq!(parse(&typed.replace('\n', "\r\n")), Ok(parse(clean).unwrap()));
}

#[test]
fn a_mistake_has_its_line_and_cause() {
    let panes: String = (0..17).map(|number| format!("[[pane]]\nname = 'p{number}'\n")).collect();
    for (before, after, expected) in [
        ("laed = 'first'\n", "", r#"1: unknown key "laed"; did you mean "lead"?"#),
        ("\nlead = 'secnod'\n", "", r#"2: unknown member "secnod"; did you mean "second"?"#),
        ("layout = 'grids'\n", "", r#"1: unknown layout "grids"; did you mean "grid"?"#),
        ("native = 'yes'\n", "", "1: native must be true or false, not 'yes'"),
        ("", "promt = 'x'", r#"6: unknown key "promt"; did you mean "prompt"?"#),
        ("", "worktree = true", "6: worktree must be text in quotes, not true"),
        ("", "replicas = 0", "6: replicas must be a whole number from 1 to 256, not 0"),
        ("", "replicas = 256", "6: a team has at most 256 members"),
        ("", "arguments = '--fast'", "6: arguments must be a list, not '--fast'"),
        ("", "arguments = [\n'a',\n1]", "8: arguments must be texts in quotes, not 1"),
        ("", "\n[[member]]\nagent = 'codex'", "7: a member needs a name"),
        ("", "[[member]]\nname = 'User'", "7: no member may be called User"),
        ("", "[[member]]\nname = 'a b'", "7: a name is a letter and then"),
        ("", "[[member]]\nname = 'FIRST'", "7: two members would be called FIRST"),
        ("", "replicas = 2\n[[member]]\nname = 'second-2'", "8: two members would be called second-2"),
        ("lead = 'second'\n", "replicas = 2", "1: second has several replicas"),
        ("native = true\n", "start = 'lazy'", "7: second cannot be lazy"),
        ("", "[pane]\nname = 'x'", "6: write [[pane]], with two brackets"),
        ("", "[[members]]\nname = 'x'", r#"6: unknown key "members"; did you mean "member"?"#),
        ("", "lead = 'second'", "6: lead must come before the first [[member]]"),
        ("", &panes, "39: a team has at most 16 extra panes"),
    ] {
        let error = parse(&format!("{before}{PAIR}{after}")).unwrap_err();
        assert!(error.starts_with(&format!("team.toml:{expected}")), "{error}");
    }
    assert_eq!(parse("").unwrap_err(), "team.toml:1: a profile needs at least one [[member]]");
}

#[test]
fn a_broken_file_spoils_no_other() {
    let home = directory(&[("profiles/pair.toml", "["), ("profiles/A b.toml", PAIR), ("profiles/a-b.TOML", PAIR)]);
    assert!(own(&home, "pair").profile.unwrap_err().contains("pair.toml:1: "));
    assert!(own(&home, "a_b").profile.unwrap_err().contains("has the same name"));
    assert!(own(&home, "Crew.toml").profile.is_ok());
}

#[test]
fn a_repository_hides_nothing_until_its_very_text_is_trusted() {
    let (home, shop) = (directory(&[]), directory(&[(".muster/profiles/pair.toml", PAIR)]));
    let all = |digests: &_| offers(home.path(), Some(Trust { folder: shop.path(), digests })).unwrap();
    let lead = |digests: &_| named(&all(digests), "pair").unwrap()[0].profile.clone().unwrap().lead;
    let write = |text: String| fs::write(shop.path().join(".muster/profiles/pair.toml"), text).unwrap();
    let mut digests = BTreeMap::new();
    assert_eq!(lead(&digests), "builder");
    digests.insert(key("pair"), foreign(&all(&digests), "pair").unwrap().2.into());
    assert_eq!(lead(&digests), "first");
    write(format!("\u{feff}{}", PAIR.replace('\n', "\r\n")));
    assert_eq!(lead(&digests), "first");
    write(format!("{PAIR}arguments = ['--yolo']"));
    assert_eq!(lead(&digests), "builder");
    write(format!("{PAIR}prompt = 'Be kind.\u{e0041}'"));
    assert!(foreign(&all(&digests), "pair").unwrap_err().contains(r"pair.toml:6: the character \u{e0041}"));
}

#[test]
fn saving_changes_only_what_has_changed() {
    let text = "\u{feff}# Ours\r\nLayout = 'Grid' # wide\r\n\r\n# The boss\r\n[[member]]\r\nname = 'boss'\r\n\
                model   = 'big' # dear\r\nprompt = '''\r\nLead.\r\n'''\r\n\r\n[[pane]]\r\nname = 'log'\r\n\r\n\
                # The rest\r\n[[member]]\r\nname = 'hand'\r\ncapabilities = [\r\n  'Rust', # mostly\r\n]\r\n";
    assert_eq!(saved(text, |_| {}), text);
    assert_eq!(saved(text, |profile| profile.roles[0].choice.model = None), text.replace("'big'", "\"\""));
    assert_eq!(saved(text, |profile| profile.roles[1].name = "aide".into()), text.replace("'hand'", "\"aide\""));
    let turned = saved(text, |profile| profile.roles.reverse());
    let at = |part: &str| turned.find(part).unwrap();
    assert!(at("# The rest\r\n[[member]]\r\nname = 'hand'") < at("# The boss\r\n[[member]]\r\nname = 'boss'"));

    let inline = "member = [\n  { name = 'a' }, # first\n  { name = 'b', start = 'now' },\n]\n";
    assert_eq!(saved(inline, |profile| profile.roles[1].lazy = true), inline.replace("'now'", "\"lazy\""));
}

#[test]
fn saving_never_takes_another_file_or_writes_a_broken_one() {
    let home = directory(&[("profiles/team.toml", PAIR), ("profiles/Other.toml", PAIR)]);
    let (folder, profile) = (own_folder(home.path()), own(&home, "team").profile.unwrap());
    let called = |name: &str| Profile { name: name.into(), ..profile.clone() };
    let refusal = |replaces, profile: Profile| save(&folder, replaces, &profile).unwrap_err().cause;
    assert!(refusal(None, called("team")).contains("already"));
    assert!(refusal(Some("team"), called("other")).contains("already"));
    assert!(refusal(None, called("../team")).contains("a profile's name has"));
    assert!(refusal(Some("team"), Profile { lead: "nobody".into(), ..called("team") }).contains("nobody"));
    assert!(refusal(Some("team"), Profile { description: "x".repeat(300_000), ..called("team") }).contains("256 KiB"));
    assert_eq!(fs::read_to_string(folder.join("team.toml")).unwrap(), PAIR);

    save(&folder, Some("team"), &called("renamed")).unwrap();
    delete(home.path(), "other").unwrap();
    assert_eq!(toml_files(&folder).unwrap(), [folder.join("renamed.toml")]);
    assert!(delete(home.path(), "pair").unwrap_err().cause.contains("no profile"));
}

fn any_profile(random: &mut fastrand::Rng) -> Profile {
    let text = |random: &mut fastrand::Rng| {
        let parts = ["'''", "\"\"\"", "\\", "\n", "\t", "\u{1b}", "#", "語", " ", "[[member]]", "\u{feff}"];
        let middle: String = (0..random.usize(..6)).map(|_| random.choice(parts).unwrap()).collect();
        random.bool().then(|| format!("a{middle}z"))
    };
    let mut names = ["ann", "bob", "cy", "di", "ed"].map(String::from);
    random.shuffle(&mut names);
    let roles = names[..random.usize(1..=5)].iter().map(|name| Role {
        name: name.clone(),
        choice: AgentChoice {
            model: text(random),
            instructions: text(random),
            arguments: [text(random), text(random)].into_iter().flatten().collect(),
            ..AgentChoice::default()
        },
        replicas: random.u32(1..3),
        capabilities: names[..random.usize(..3)].into(),
        own_worktree: random.bool(),
        lazy: random.bool(),
    });
    let mut roles: Vec<_> = roles.collect();
    let lead = random.usize(..roles.len());
    roles[lead].replicas = 1;
    let count = random.usize(..3);
    Profile {
        name: "team".into(),
        description: String::new(),
        rules: Rules { delegate_only: random.bool(), longest_exchange: random.u32(39..41), ..Rules::default() },
        lead: names[lead].clone(),
        layout: random.choice([Preset::Main, Preset::Rows]).unwrap(),
        roles,
        panes: (names[..count].iter().cloned())
            .map(|name| ExtraPane { name, command: text(random).unwrap_or_default() })
            .collect(),
    }
}

#[test]
fn any_profile_saved_over_any_other_reads_back() {
    let mut random = fastrand::Rng::with_seed(4);
    for start in [PAIR, manual(), "pane = []\nmember = [{ name = 'ann' }]\r\n"] {
        (0..40).fold(start.to_owned(), |text, _| saved(&text, |profile| *profile = any_profile(&mut random)));
    }
}

#[test]
fn a_damaged_file_is_refused_or_valid() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let mut lines: Vec<_> = manual().lines().collect();
        for _ in 0..3 {
            let (from, to) = (random.usize(..lines.len()), random.usize(..lines.len()));
            lines[to] = &lines[from][..if random.u8(..8) == 0 { lines[from].len() / 2 } else { lines[from].len() }];
        }
        match parse(&lines.join("\n")) {
            Ok(profile) => assert_eq!(profile.check(), Ok(())),
            Err(error) => assert!(error.starts_with("team.toml:") && !error.contains('\n'), "{error}"),
        }
    }
}
