//! The uses of git that only read.

use std::path::{Path, PathBuf};

use super::manual::Operands::{Files, GitGrep, Listing, Names, Nothing};
use super::manual::{Manual, manual};
use super::options::{self, Arguments};
use super::table::GREP_COMMON;
use crate::agents::policy::deed::{Access, Touch, Word, quote};
use crate::agents::policy::paths::resolve;

const GLOBALS: &str = "-C: -P --no-pager --no-optional-locks --literal-pathspecs";
const GLOBALS_WITH_VALUE: &str = "-C -c --git-dir --work-tree --namespace --config-env --attr-source --super-prefix";

const DIFF: &str = "-B? -C? -M? -U? -G= -S= -R -W -a -b -p -s -u -w -z --abbrev? --binary --check --color? --color-moved? \
    --color-words? --compact-summary --diff-algorithm= --diff-filter= --dirstat? --exit-code --find-copies? --find-renames? \
    --full-index --function-context --histogram --ignore-all-space --ignore-blank-lines --ignore-cr-at-eol \
    --ignore-space-at-eol --ignore-space-change --ignore-submodules? --minimal --name-only --name-status --no-color \
    --no-ext-diff --no-patch --no-prefix --no-renames --no-textconv --numstat --patch --patience --quiet --raw --relative? \
    --shortstat --stat? --submodule? --summary --text --unified? --word-diff?";
const HISTORY: &str = "-# -E -F -i -m -n# --abbrev-commit --after= --all --all-match --ancestry-path? --author= --before= \
    --boundary --branches? --cherry --cherry-mark --cherry-pick --committer= --count --date= --date-order --first-parent \
    --format? --full-history --graph --grep= --invert-grep --left-right --max-count# --merges --no-abbrev-commit --no-merges \
    --no-walk? --not --oneline --parents --pretty? --regexp-ignore-case --relative-date --remotes? --reverse \
    --simplify-by-decoration --since= --skip# --tags? --topo-order --until=";
const LOG: &str = "-g -L= --cc --decorate? --follow --no-decorate --no-notes --source --walk-reflogs";
const REFS: &str =
    "--color? --contains= --format= --ignore-case --merged? --no-contains= --no-merged? --points-at= --sort=";

pub const SUBCOMMANDS: &[Manual] = &[
    manual(
        "status",
        Names,
        &["-b -s -u? -v -z --ahead-behind --branch --ignored? --long --no-renames --porcelain? --short \
        --show-stash --untracked-files? --verbose"],
    ),
    manual("diff", Files, &[DIFF, "--cached --merge-base --no-index --staged"]),
    manual("log show stash+list reflog+show", Files, &[DIFF, HISTORY, LOG]),
    manual("reflog", Nothing, &[HISTORY]),
    manual("stash+show", Files, &[DIFF, "--include-untracked"]),
    manual("diff-tree", Files, &[DIFF, "-r --no-commit-id --root"]),
    manual("rev-list", Names, &[HISTORY]),
    manual("shortlog", Names, &["-e -n -s --all --email --no-merges --numbered --since= --summary --until="]),
    manual("blame", Files, &["-C? -M? -L= -e -f -l -n -p -s -t -w --date= --line-porcelain --porcelain --show-email"]),
    manual(
        "grep",
        GitGrep,
        &[
            GREP_COMMON,
            "-# -E -G -L -W -h -p -z --break --cached --color? --column --extended-regexp \
        --full-name --heading --name-only --no-color --perl-regexp --show-function --untracked",
        ],
    ),
    manual("branch", Listing, &[REFS, "-a -l -r -v --all --list --no-color --remotes --show-current --verbose"]),
    manual("tag", Listing, &[REFS, "-l -n? --list"]),
    manual("for-each-ref", Names, &[REFS, "--count#"]),
    manual("show-ref", Names, &["-d -q -s --hash? --head --heads --quiet --tags --verify"]),
    manual("remote", Nothing, &["-v --verbose"]),
    manual("remote+get-url", Names, &["--all --push"]),
    manual("worktree+list", Nothing, &["-v -z --porcelain"]),
    manual(
        "rev-parse",
        Names,
        &["-q --abbrev-ref? --absolute-git-dir --git-common-dir --git-dir --is-bare-repository \
        --is-inside-work-tree --is-shallow-repository --quiet --short? --show-cdup --show-prefix --show-toplevel \
        --symbolic-full-name --verify"],
    ),
    manual(
        "ls-files",
        Names,
        &["-c -d -i -m -o -s -t -u -z --cached --deleted --directory --eol --error-unmatch \
        --exclude-standard --full-name --ignored --modified --others --stage --unmerged"],
    ),
    manual("ls-tree", Names, &["-d -l -r -t -z --full-name --full-tree --long --name-only"]),
    manual("cat-file", Files, &["-e -p -s -t"]),
    manual("merge-base", Names, &["-a --all --fork-point --is-ancestor"]),
    manual("describe", Names, &["--abbrev? --all --always --contains --dirty? --exact-match --long --match= --tags"]),
    manual("check-ignore", Names, &["-n -q -v --no-index --verbose"]),
    manual("count-objects", Nothing, &["-H -v"]),
    manual("version", Nothing, &[]),
];

/// The options before the subcommand, and the rest.
pub fn split_globals(arguments: &[Word]) -> (&[Word], &[Word]) {
    let mut index = 0;
    while let Some(option) = arguments.get(index).and_then(Word::value).filter(|word| word.starts_with('-')) {
        index += 1 + usize::from(super::lists(GLOBALS_WITH_VALUE, option));
    }
    arguments.split_at(index.min(arguments.len()))
}

pub fn touches(mut rest: &[Word], directory: Option<&Path>) -> Result<Vec<Touch>, String> {
    if matches!(rest, [only] if only.value() == Some("--version")) {
        return Ok(Vec::new());
    }
    let mut globals = Arguments::default();
    options::take_options(&[GLOBALS], &mut rest, &mut globals)?;
    let step =
        |directory: Option<PathBuf>, next: &&str| Touch::new(Access::Look, directory.as_deref(), Some(next)).path;
    let directory = globals.values("-C").iter().fold(directory.map(Path::to_owned), step);
    let directory = directory.as_deref().and_then(resolve).ok_or("the folder that git runs in is not known")?;
    // A bare repository is made of ordinary files, and its configuration names programs for git to run.
    if directory
        .ancestors()
        .take_while(|folder| !folder.join(".git").exists())
        .any(|folder| folder.join("HEAD").symlink_metadata().is_ok())
    {
        return Err(format!("git may take {} for a repository of its own", quote(directory.display())));
    }
    let find = |length: usize| {
        let name = rest.get(..length)?.iter().map(Word::literal).collect::<Option<Vec<_>>>()?;
        let manual = SUBCOMMANDS.iter().find(|manual| super::lists(manual.names, &name.join("+")))?;
        (!name[0].contains('+')).then_some((manual, &rest[length..]))
    };
    let name = rest.first().map_or("", |word| &word.text);
    let (manual, arguments) =
        find(2).or_else(|| find(1)).ok_or_else(|| super::not_read_only(&format!("git {name}")))?;
    let mut touches = manual.touches(arguments, Some(&directory))?;
    // As in `HEAD:.env` and `-L1,5:.env`.
    let named =
        arguments.iter().filter(|word| !word.text.starts_with("--")).filter_map(|word| word.text.rsplit_once(':'));
    let named = named.filter(|(_, path)| !path.starts_with('/'));
    touches.extend(named.map(|(_, path)| Touch::new(Access::Read, Some(&directory), Some(path))));
    touches.push(Touch { path: Some(directory), access: Access::Look });
    Ok(touches)
}
