//! What a command does, as far as its words tell.

pub mod git;
mod languages;
pub mod options;
pub mod table;
mod wrappers;

use std::path::Path;

use self::options::Arguments;
use self::table::{COPIERS, Manual, PROGRAMS, REMOVERS, WRITERS};
pub use self::wrappers::Inner;
use super::deed::{Access, Deed, Origin, Touch, Word, quote};
use super::paths::LONGEST_PATH;

pub const NOWHERE: &str = "/dev/null";

/// What a read-only program makes of the arguments that are not options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    Nothing,
    Text,
    /// Names to look up in `PATH`.
    Programs,
    /// Any other operand sets the clock.
    DateFormat,
    /// Patterns after `--list`. Without that, one would be created.
    Listing,
    Names,
    Files,
    /// A second would be written.
    OneFile,
    /// Files or folders, with links followed.
    Compared,
    Grep,
    Ripgrep,
    GitGrep,
    Sed,
    Awk,
    Jq,
}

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
    let is_installed =
        ["", "/bin/", "/usr/bin/"].iter().any(|folder| words[0].text.strip_prefix(folder) == Some(&program));
    let known = match read_only(&program, arguments, directory) {
        Ok(touches) if is_installed => {
            let deed = Deed::Run { words: words.to_vec(), doubt: None, touches };
            return Reading { deed, inner: Vec::new(), moves: false };
        }
        Err(doubt) if is_installed => doubt,
        _ => not_read_only(&words[0].text),
    };
    let mut wrapped = wrappers::unwrap(&program, arguments);
    if words[0].value().is_none() {
        wrapped.inner.push(Inner::Hidden);
    }
    let deed = if wrapped.is_transparent && is_installed {
        Deed::Suspect(words.to_vec())
    } else {
        let mut touches = changes(&program, arguments, directory);
        let named = words.iter().skip(usize::from(!words[0].text.contains('/')));
        touches.extend(named.flat_map(|word| mentions(word, directory)));
        touches.push(Touch::new(Access::Mention, directory, Some("")));
        Deed::Run { words: words.to_vec(), doubt: Some(known), touches }
    };
    Reading { deed, inner: wrapped.inner, moves: wrapped.moves }
}

fn not_read_only(name: &str) -> String {
    format!("{} is not known to be read-only", quote(name))
}

fn read_only(program: &str, arguments: &[Word], directory: Option<&Path>) -> Result<Vec<Touch>, String> {
    let by_name = |name, arguments| {
        let manual = PROGRAMS.iter().find(|manual| lists(manual.names, name)).ok_or_else(|| not_read_only(name))?;
        by_manual(manual, arguments, directory)
    };
    match (program, arguments) {
        ("echo", _) => Ok(arguments
            .iter()
            .filter(|word| word.origin == Origin::Matched)
            .filter_map(|word| touch(Access::Look, word, directory))
            .collect()),
        ("exit", []) => Ok(Vec::new()),
        ("exit", [status]) if status.value().is_some_and(options::is_number) => Ok(Vec::new()),
        ("command", [option, names @ ..]) if option.value() == Some("-v") => by_name("which", names),
        ("printf", _) => languages::printf(arguments),
        ("test" | "[", _) => languages::test(arguments, directory),
        ("find", _) => languages::find(arguments, directory),
        ("git", _) => git::touches(arguments, directory),
        _ => by_name(program, arguments),
    }
}

fn by_manual(manual: &Manual, words: &[Word], directory: Option<&Path>) -> Result<Vec<Touch>, String> {
    use Operands::*;
    let arguments = options::sort(manual.options, words)?;
    let mut operands = &arguments.operands[..];
    let refused = operands.iter().enumerate().find(|(index, word)| match manual.operands {
        Nothing => true,
        Programs => word.text.contains('/'),
        DateFormat => !word.text.starts_with('+'),
        Listing => !arguments.has("-l --list"),
        OneFile => *index > 0,
        _ => false,
    });
    if let Some((_, word)) = refused {
        return Err(format!("the argument {} is not known to be read-only", quote(&word.text)));
    }
    // A version that stops at the first operand takes a later option for the file to write.
    if manual.operands == OneFile
        && operands.first().is_some_and(|first| words.last().is_some_and(|last| !std::ptr::eq(*first, last)))
    {
        return Err("an option after the file is not known to be read-only".into());
    }
    if matches!(manual.operands, Grep | Ripgrep | GitGrep | Sed | Awk | Jq) {
        let mut scripts = arguments.values("-e --regexp --expression");
        let is_given = manual.operands != Jq && arguments.has("-e --regexp --expression -f --file --files --type-list");
        if let Some((first, rest)) = operands.split_first() {
            // A version that stops at the first operand takes it for the script even so.
            let comes_first =
                words.iter().take_while(|word| !std::ptr::eq(*word, *first)).all(|word| !word.text.contains('e'));
            if !is_given || (manual.operands == Sed && comes_first) {
                scripts.push(&first.text);
            }
            if !is_given && first.origin != Origin::Matched {
                operands = rest;
            }
        }
        check_scripts(manual.operands, &scripts, words)?;
    }
    let access = match manual.operands {
        Nothing | Text | Programs | DateFormat | Listing | Names => Access::Look,
        Files | OneFile | Sed | Awk | Jq => Access::Read,
        Compared => Access::SearchLinks,
        Grep | Ripgrep | GitGrep => search(manual.operands, &arguments),
    };
    let names_files = |word: &&&Word| {
        !matches!(manual.operands, Text | Programs | DateFormat | Listing) || word.origin == Origin::Matched
    };
    let mut touches: Vec<_> =
        operands.iter().filter(names_files).filter_map(|word| touch(access, word, directory)).collect();
    let searches = matches!(access, Access::Search | Access::SearchLinks);
    if (operands.is_empty() && manual.operands == Names)
        || (searches
            && operands.iter().all(|word| word.origin == Origin::Matched)
            && manual.operands != Compared
            && operands.len() == arguments.operands.len())
        || (searches && operands.is_empty())
    {
        touches.push(Touch::new(access, directory, Some("")));
    }
    touches.extend(arguments.files.iter().filter_map(|word| touch(Access::Read, word, directory)));
    Ok(touches)
}

fn check_scripts(language: Operands, scripts: &[&str], words: &[Word]) -> Result<(), String> {
    let is_plain = match language {
        Operands::Sed => languages::is_plain_sed,
        Operands::Awk => languages::is_plain_awk,
        Operands::Jq => languages::is_plain_jq,
        _ => return Ok(()),
    };
    // Which of a glob's matches comes first depends on the locale.
    let is_matched = |script: &str| words.iter().any(|word| word.origin == Origin::Matched && word.text == script);
    match scripts.iter().find(|script| !is_plain(script) || is_matched(script)) {
        Some(script) => Err(format!("the script {} is not known to be read-only", quote(script))),
        None => Ok(()),
    }
}

fn search(program: Operands, arguments: &Arguments) -> Access {
    match program {
        Operands::Grep if arguments.has("-R --dereference-recursive") => Access::SearchLinks,
        Operands::Grep if !arguments.has("-r --recursive") => Access::Read,
        Operands::Ripgrep if arguments.has("-L --follow") => Access::SearchLinks,
        _ => Access::Search,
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
    let in_place = |word: &Word| {
        word.text.starts_with("--in-place")
            || (word.text.starts_with('-') && !word.text.starts_with("--") && word.text.contains('i'))
    };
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
