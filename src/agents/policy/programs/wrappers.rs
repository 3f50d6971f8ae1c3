//! Programs that run other commands, and where in their arguments those are.

use super::options::{self, Arguments};
use super::{git, is_harmless_setting, lists};
use crate::agents::policy::deed::Word;

pub enum Inner {
    Command(Vec<Word>),
    /// A shell line.
    Script(String),
    /// Text with commands somewhere in it.
    Text(String),
    /// Commands that come from a pipe, or from a value that is not known.
    Hidden,
}

#[derive(Default)]
pub struct Wrapped {
    pub inner: Vec<Inner>,
    /// It adds nothing that needs approval to the command within.
    pub is_transparent: bool,
    /// The command within runs in another folder.
    pub moves: bool,
}

/// Names, whether they are transparent, their options, and how many operands come before the command.
type Wrapper = (&'static str, bool, &'static str, usize);

const WRAPPERS: &[Wrapper] = &[
    ("timeout", true, "-k= -s= -v --foreground --kill-after= --preserve-status --signal= --verbose", 1),
    ("nice", true, "-# -n# --adjustment#", 0),
    ("time command", true, "-p", 0),
    ("stdbuf", true, "-e= -i= -o=", 0),
    ("env", true, "", 0),
    ("env", false, "-0 -i -v -C= -u= --chdir= --ignore-environment --unset=", 0),
    ("builtin nohup busybox noglob nocorrect chronic unbuffer - --", false, "", 0),
    ("exec", false, "-c -l -a=", 0),
    ("setsid", false, "-c -f -w", 0),
    ("ionice", false, "-t -c= -n=", 0),
    ("sudo doas", false, "-A -E -H -S -b -k -n -D= -g= -u= --chdir= --preserve-env? --user=", 0),
    (
        "xargs",
        false,
        "-0 -p -r -t -x -E= -I= -L# -P# -a= -d= -i? -n# -s# --max-args# --max-procs# --no-run-if-empty --null",
        0,
    ),
    ("npx bunx", false, "-y --yes", 0),
];
const SHELLS: &str = "sh bash zsh dash ksh ash fish";
/// Their arguments hold commands in ways that are not followed exactly.
const CARRIERS: &str = "ssh su runuser script watch trap alias parallel flock chroot taskset chrt strace ltrace unshare nsenter \
    pkexec caffeinate systemd-run tmux screen repeat awk gawk";
const CARRYING_SUBCOMMANDS: [(&str, &str); 2] = [
    ("git", "submodule rebase bisect filter-branch difftool"),
    ("uv poetry pipenv bundle pnpm yarn npm docker podman kubectl direnv mise rustup", "run exec dlx"),
];
const INTERPRETERS: &str = "python python3 node perl ruby php";

pub fn unwrap(program: &str, arguments: &[Word]) -> Wrapped {
    let only = |inner| Wrapped { inner, ..Wrapped::default() };
    let wrappers = || WRAPPERS.iter().filter(|(names, ..)| lists(names, program));
    if let Some(wrapped) = wrappers().find_map(|wrapper| command_within(program, wrapper, arguments)) {
        return wrapped;
    }
    let rest = if program == "git" { git::split_globals(arguments).1 } else { arguments };
    let is_first = |names| rest.first().is_some_and(|word| lists(names, &word.text));
    let carries = wrappers().next().is_some()
        || lists(CARRIERS, program)
        || CARRYING_SUBCOMMANDS.iter().any(|(names, subcommands)| lists(names, program) && is_first(subcommands))
        || (lists(INTERPRETERS, program) && arguments.iter().any(|word| lists("-c -e -p -r --eval", &word.text)));
    match program {
        "eval" => {
            let script = joined(arguments.strip_prefix(&[Word::written("--")]).unwrap_or(arguments));
            only(vec![script.map_or(Inner::Hidden, Inner::Script)])
        }
        "source" | "." => only(script_within(arguments)),
        "find" => {
            let runs = |word: &Word| lists("-exec -execdir -ok -okdir", &word.text);
            let commands = arguments.split(runs).skip(1).map(|words| {
                let words = words.iter().take_while(|word| !lists("; +", &word.text));
                Inner::Command(words.map(|word| filled_in(word, "{}")).collect())
            });
            Wrapped {
                moves: arguments.iter().any(|word| lists("-execdir -okdir", &word.text)),
                ..only(commands.collect())
            }
        }
        _ if lists(SHELLS, program) => only(script_within(arguments)),
        _ if carries => {
            let text = arguments.iter().map(|word| word.text.replace(['=', '!'], " ")).collect::<Vec<_>>().join(" ");
            let hidden = joined(arguments).is_none().then_some(Inner::Hidden);
            only([Inner::Text(text)].into_iter().chain(hidden).collect())
        }
        _ => Wrapped::default(),
    }
}

fn command_within(program: &str, &(_, transparent, known, skipped): &Wrapper, mut rest: &[Word]) -> Option<Wrapped> {
    let mut arguments = Arguments::default();
    options::take_options(&[known], &mut rest, &mut arguments).ok()?;
    let (before, rest) = rest.split_at_checked(skipped)?;
    let takes_settings = lists("env sudo", program);
    let settings: Vec<_> =
        rest.iter().take_while(|word| takes_settings && (word.text.contains('=') || word.text == "-")).collect();
    let is_harmless = |word: &&Word| {
        word.literal()
            .and_then(|text| text.split_once('='))
            .is_some_and(|(name, value)| is_harmless_setting(name, value))
    };
    let mut command = rest[settings.len()..].to_vec();
    joined(before)?;
    arguments.files.is_empty().then_some(())?;
    if program == "xargs" && !command.is_empty() {
        let marker = arguments.values("-I -i").last().copied().unwrap_or("{}");
        command = command.iter().map(|word| filled_in(word, marker)).chain([Word::unknown("...")]).collect();
    }
    Some(Wrapped {
        is_transparent: transparent && !command.is_empty() && settings.iter().all(is_harmless),
        moves: arguments.has("-C -D --chdir"),
        inner: vec![Inner::Command(command)],
    })
}

fn script_within(arguments: &[Word]) -> Vec<Inner> {
    let has_letter = |letter| arguments.iter().any(|word| word.has_short_option(letter));
    let mut is_value = false;
    let first = arguments.iter().find(|word| {
        let is_option = word.text.starts_with(['-', '+']);
        let takes_value = is_option && (word.text.ends_with(['o', 'O']) || lists("--rcfile --init-file", &word.text));
        !std::mem::replace(&mut is_value, takes_value) && !is_option
    });
    match first.map(Word::literal) {
        Some(Some(script)) if has_letter('c') => vec![Inner::Script(script.to_owned())],
        Some(Some(file)) if !has_letter('s') && !file.starts_with("/dev/") => Vec::new(),
        _ => vec![Inner::Hidden],
    }
}

fn filled_in(word: &Word, marker: &str) -> Word {
    if word.text.contains(marker) { Word::unknown(&word.text) } else { word.clone() }
}

fn joined(words: &[Word]) -> Option<String> {
    Some(words.iter().map(Word::literal).collect::<Option<Vec<_>>>()?.join(" "))
}
