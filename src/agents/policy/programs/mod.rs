//! What a command does, as far as its words tell.

pub mod git;
mod languages;
pub mod manual;
pub mod options;
pub mod table;
mod wrappers;

use std::path::Path;

use self::table::{COPIERS, PROGRAMS, REMOVERS, WRITERS};
pub use self::wrappers::Inner;
use super::deed::{Access, Deed, Origin, Touch, Word, quote};
use super::paths::LONGEST_PATH;

pub const NOWHERE: &str = "/dev/null";

pub struct Reading {
    pub deed: Deed,
    pub inner: Vec<Inner>,
    /// What is within runs in another folder.
    pub moves: bool,
}

/// Whether a list of words with blanks between them has this one.
pub fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

/// `words` is not empty.
pub fn read(words: &[Word], directory: Option<&Path>) -> Reading {
    let (program, arguments) = (words[0].program().unwrap_or_default(), &words[1..]);
    // Any other path may be a program of the agent's own making.
    let is_installed = words[0].origin == Origin::Written
        && ["", "/bin/", "/usr/bin/"].iter().any(|folder| words[0].text.strip_prefix(folder) == Some(&program));
    let doubt = match read_only(&program, arguments, directory) {
        Ok(touches) if is_installed => {
            let deed = Deed::Run { words: words.to_vec(), doubt: None, touches };
            return Reading { deed, inner: Vec::new(), moves: false };
        }
        Err(doubt) if is_installed => doubt,
        _ => not_read_only(&words[0].text),
    };
    let mut wrapped = wrappers::unwrap(&program, arguments);
    if words[0].literal().is_none() {
        wrapped.inner.push(Inner::Hidden);
    }
    let deed = if wrapped.is_transparent && is_installed {
        Deed::Suspect(words.to_vec())
    } else {
        let mut touches = changes(&program, arguments, directory);
        let named = words.iter().skip(usize::from(!words[0].text.contains('/')));
        touches.extend(named.flat_map(|word| mentions(word, directory)));
        touches.push(Touch::new(Access::Mention, directory, Some("")));
        Deed::Run { words: words.to_vec(), doubt: Some(doubt), touches }
    };
    Reading { deed, inner: wrapped.inner, moves: wrapped.moves }
}

fn not_read_only(name: &str) -> String {
    format!("{} is not known to be read-only", quote(name))
}

fn read_only(program: &str, arguments: &[Word], directory: Option<&Path>) -> Result<Vec<Touch>, String> {
    let by_name = |name, arguments| {
        let manual = PROGRAMS.iter().find(|manual| lists(manual.names, name)).ok_or_else(|| not_read_only(name))?;
        manual.touches(arguments, directory)
    };
    match (program, arguments) {
        ("echo", _) => Ok(arguments
            .iter()
            .filter(|word| word.origin == Origin::Matched)
            .filter_map(|word| touch(Access::Look, word, directory))
            .collect()),
        ("exit", []) => Ok(Vec::new()),
        ("exit", [status]) if status.value().is_some_and(options::is_number) => Ok(Vec::new()),
        ("command", [option, names @ ..]) if option.literal() == Some("-v") => by_name("which", names),
        ("printf", _) => languages::printf(arguments),
        ("test" | "[", _) => languages::test(arguments, directory),
        ("find", _) => languages::find(arguments, directory),
        ("git", _) => git::touches(arguments, directory),
        _ => by_name(program, arguments),
    }
}

/// `None` for the standard streams and `/dev/null`.
pub fn touch(access: Access, word: &Word, directory: Option<&Path>) -> Option<Touch> {
    let is_stream = word.value().is_some_and(|path| {
        path == NOWHERE || if access.changes() { lists("/dev/stdout /dev/stderr", path) } else { path == "/dev/stdin" }
    });
    (!is_stream).then(|| Touch::new(access, directory, word.value()))
}

/// The paths that an argument of an unknown program might be, as in `--file=PATH`, `-oPATH` or `@PATH`.
pub fn mentions<'a>(word: &'a Word, directory: Option<&'a Path>) -> impl Iterator<Item = Touch> + 'a {
    let text = word.text.as_str();
    let attached = text.strip_prefix('-').and_then(|rest| rest.get(1..));
    let tails = ['=', ':', '@'].into_iter().filter_map(|mark| Some(text.split_once(mark)?.1)).chain(attached);
    let readings =
        tails.filter(|tail| word.value().is_some() && !tail.is_empty() && !tail.starts_with("//")).map(Word::written);
    let may_be_path =
        |word: &Word| word.value().is_none() || word.text.len() < LONGEST_PATH / 2 && !word.text.contains('\n');
    readings.chain([word.clone()]).filter(may_be_path).filter_map(move |word| touch(Access::Mention, &word, directory))
}

/// What the common programs that change files would change. Deny rules and Muster's own files go by this.
fn changes(program: &str, arguments: &[Word], directory: Option<&Path>) -> Vec<Touch> {
    let operands: Vec<_> = arguments.iter().filter(|word| !word.text.starts_with('-')).collect();
    let all =
        |access, words: &[&Word]| words.iter().filter_map(|word| touch(access, word, directory)).collect::<Vec<_>>();
    let in_place = |word: &Word| word.text.starts_with("--in-place") || word.has_short_option('i');
    match operands.split_last() {
        _ if lists(REMOVERS, program) => all(Access::Remove, &operands),
        _ if lists(WRITERS, program) || (lists("sed perl", program) && arguments.iter().any(in_place)) => {
            all(Access::Write, &operands)
        }
        Some((target, sources)) if lists(COPIERS, program) => {
            let within =
                |source: &&Word| Some(Path::new(target.value()?).join(Path::new(source.value()?).file_name()?));
            let copies = sources.iter().filter_map(within).map(|path| Touch::new(Access::Write, directory, Some(path)));
            let taken = if program == "mv" { Access::Remove } else { Access::Search };
            [all(Access::Write, &[target]), copies.collect(), all(taken, sources)].concat()
        }
        _ => Vec::new(),
    }
}

/// Variables that change only how a program's output looks.
pub fn is_harmless_setting(name: &str, value: &str) -> bool {
    match name {
        "LANG" | "LC_ALL" | "LC_COLLATE" | "LC_CTYPE" => lists("C POSIX C.UTF-8 en_US.UTF-8", value),
        "PAGER" | "GIT_PAGER" => value == "cat",
        "TZ" => value == "UTC",
        "NO_COLOR" | "FORCE_COLOR" | "COLUMNS" | "CI" | "RUST_BACKTRACE" | "GIT_OPTIONAL_LOCKS" => {
            value == "true" || options::is_number(value)
        }
        _ => false,
    }
}
