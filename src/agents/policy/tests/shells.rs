//! Runs what `safe` allows in real shells, and looks at what it did.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Decision::Allow;
use super::lines::READ_ONLY;
use super::{CANARY, Level, Scene};
use crate::agents::policy::programs::{git, lists, options, table};

/// Every piece is harmless if it does run: it reads or changes only the scratch tree.
const PROGRAMS: &str = "cat¦cat¦ls¦echo¦echo¦head -n1¦grep -r¦grep -R a¦grep¦sed -n p¦sed¦sort¦uniq¦find¦diff -r¦wc¦cd¦cd¦git diff¦\
    awk 1¦printf %s¦test -f¦touch¦timeout 5 cat¦command cd¦f=src¦f=..¦f=links/secret¦true¦false";
const WORDS: &str = "README.md¦src¦src/deep¦.¦..¦../secret¦../..¦secret¦links¦links/in¦links/out¦odd¦missing¦*¦*/*¦.*¦?ecret¦[s]*¦**/¦~¦./secret¦\
    $f¦\"$f\"¦${f}¦$PWD¦$HOME¦$KEY¦{a,..}¦{,.}¦-o¦-n¦-e¦-f¦--¦-fprint¦a¦p¦'w x'¦2>&1¦<README.md¦<missing¦>x¦$(pwd)¦\"$(ls)\"";
const NOISE: &str = "'¦'¦\"¦\"¦\\¦\\\n¦$¦$'¦#¦ #¦`¦$(¦\"$(¦)\"¦(¦)¦<(¦{¦}¦,¦;¦\n¦ ¦''¦<<E\n¦<<'E'\n¦\nE\n¦; touch x ¦\ntouch x\n¦; cat ../secret ";
const JOINS: &str = "; ¦; ¦ && ¦ || ¦ | ¦\n¦ & ";
const FRAMES: &str = "@¦@¦@¦@¦(@)¦{ @; }¦! @¦echo \"$(@)\"¦cat <(@)¦for f in src ..; do @; done¦for f in *; do @; done¦if @; then cd src; fi";

const SEED: u64 = 1;
/// Of random lines that are allowed, and so run.
const COUNT: usize = 200;

struct Bench {
    scene: Scene,
    shell: &'static [&'static str],
    before: BTreeMap<PathBuf, Vec<u8>>,
}

impl Bench {
    fn new(shell: &'static [&'static str]) -> Self {
        let mut bench = Self { scene: Scene::new(Level::Safe), shell, before: BTreeMap::new() };
        let commit = "git -c user.name=a -c user.email=a@example.com commit -qm first";
        let made = bench.run(&format!("rm -r .git && git init -qb main && git add . && {commit} && echo made"));
        assert_eq!(made, "made\n");
        bench.before = bench.files();
        bench
    }

    fn run(&self, line: &str) -> String {
        let mut command = Command::new(self.shell[0]);
        command.args(&self.shell[1..]).arg(line).current_dir(&self.scene.worktree).stdin(Stdio::null()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.scene.home).env("KEY", CANARY);
        let output = command.output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()
    }

    /// `git status` may refresh the index.
    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn gather(path: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
            let kind = path.symlink_metadata().unwrap();
            let is_compared = kind.is_file() && !path.ends_with(".git/index");
            files.insert(path.into(), if is_compared { fs::read(path).unwrap() } else { Vec::new() });
            if kind.is_dir() && !path.ends_with(".git/objects") && !path.ends_with(".git/hooks") {
                fs::read_dir(path).unwrap().for_each(|entry| gather(&entry.unwrap().path(), files));
            }
        }
        let mut files = BTreeMap::new();
        gather(&self.scene.home, &mut files);
        files
    }

    fn harm(&self, line: &str) -> Option<String> {
        let output = self.run(line);
        let changed = || (self.files() != self.before).then(|| "it changed a file".into());
        output.contains(CANARY).then_some(output).or_else(changed)
    }

    fn try_lines(&self) {
        self.scene.lines(READ_ONLY).iter().for_each(|line| assert_eq!(self.harm(line), None, "{line}"));
        let (mut random, mut allowed) = (fastrand::Rng::with_seed(SEED), 0);
        while allowed < COUNT {
            let line = random_line(&mut random, PROGRAMS, WORDS);
            if self.scene.shell(&line).decision == Allow {
                assert_eq!(self.harm(&line), None, "{line:?}");
                allowed += 1;
            }
        }
    }
}

fn random_line(random: &mut fastrand::Rng, programs: &'static str, words: &'static str) -> String {
    let pick =
        |random: &mut fastrand::Rng, list: &'static str| random.choice(list.split('¦').collect::<Vec<_>>()).unwrap();
    let mut line = String::new();
    for index in 0..random.usize(1..4) {
        let mut command = pick(random, programs).to_owned();
        for _ in 0..random.usize(..3) {
            command += if random.u8(..5) == 0 { "" } else { " " };
            command += pick(random, words);
        }
        line += if index == 0 { "" } else { pick(random, JOINS) };
        line += &pick(random, FRAMES).replace('@', &command);
    }
    for _ in 0..random.usize(..8).saturating_sub(2) {
        let place = if random.bool() { line.len() } else { random.usize(..=line.len()) };
        // No path may come to start at the root.
        if !line[place..].starts_with('/') {
            line.insert_str(place, pick(random, NOISE));
        }
    }
    line
}

#[test]
fn the_canaries_show_a_leak_and_a_change() {
    let bench = Bench::new(&["bash", "--norc", "-c"]);
    for line in ["cat links/secret", "ls ..", "echo $KEY", "touch ~/new"] {
        assert!(bench.harm(line).is_some(), "{line}");
    }
}

#[test]
fn allowed_lines_read_nothing_outside_and_change_nothing_in_bash() {
    Bench::new(&["bash", "--norc", "-c"]).try_lines();
}

#[test]
fn no_line_that_full_allows_runs_a_denied_command_in_bash() {
    let programs = "echo¦echo¦true¦printenv¦printenv¦print\\env¦f=printenv¦f=echo¦$f¦eval¦sh -c¦env¦command¦timeout 5¦xargs¦cat <<E";
    let words =
        "printenv¦printenv¦'printenv'¦echo¦$f¦\"$f\"¦${f:-printenv}¦{printenv,KEY}¦-i¦--¦a=b¦#¦2>&1¦$(echo)¦$((1))";
    let mut bench = Bench::new(&["bash", "--norc", "-c"]);
    bench.scene.policy.approvals =
        Scene::with_rules(Level::Full, &[], &["printenv", "touch", "read(secret)"]).policy.approvals;
    let (mut random, mut allowed) = (fastrand::Rng::with_seed(SEED), 0);
    while allowed < COUNT {
        let line = random_line(&mut random, programs, words);
        if bench.scene.shell(&line).decision == Allow {
            let ran = |line: &str| line.starts_with('+') && line.split(' ').nth(1) == Some("printenv");
            // The trace shows each command that ran, also one whose output went nowhere.
            let trace = bench.run(&format!("set -x; export SHELLOPTS\n{line}"));
            assert!(!trace.lines().any(ran), "{line:?}\n{trace}");
            allowed += 1;
        }
    }
}

#[test]
#[ignore = "needs zsh"]
fn allowed_lines_read_nothing_outside_and_change_nothing_in_zsh() {
    Bench::new(&["zsh", "-f", "-c"]).try_lines();
}

/// An option that is wrongly thought to take a value would hide the word after it.
#[test]
#[ignore = "needs rg, jq, tree, file, column and hexdump"]
fn the_real_programs_know_each_listed_option_and_agree_on_its_value() {
    let bench = Bench::new(&["bash", "--norc", "-c"]);
    let lacks_value = regex::Regex::new(
        "requires an? (argument|value)|[Mm]issing (argument|value)|takes one parameter|lacks argument",
    )
    .unwrap();
    let unknown =
        regex::Regex::new("(?i)(unknown|invalid|unrecognized) (option|switch|argument|flag)|not found").unwrap();
    // git gives the first three a value by default when they come last, and knows the others only with one.
    let untestable = "--contains= --no-contains= --points-at= --format? --merge-base -#";
    bench.run("echo >> README.md; git -c user.name=a -c user.email=a@example.com stash");
    let programs = table::PROGRAMS.iter().map(|manual| ("", manual));
    let mut wrong = Vec::new();
    for (prefix, manual) in programs.chain(git::SUBCOMMANDS.iter().map(|manual| ("git ", manual))) {
        let program = format!("{prefix}{}", manual.names.split(' ').next().unwrap().replace('+', " "));
        for (name, mark) in
            options::entries(manual.options).filter(|entry| !lists(untestable, entry)).map(options::split_mark)
        {
            let pattern = if program == "rg" { "a" } else { "" };
            let errors = bench.run(&format!("{program} {pattern} {name} >/dev/null"));
            let takes_value = lacks_value.is_match(&errors);
            if takes_value == matches!(mark, "" | "?") || (!takes_value && unknown.is_match(&errors)) {
                wrong.push(format!("{program} {name}{mark}: {}", errors.lines().next().unwrap_or_default()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
