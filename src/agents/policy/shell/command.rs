//! One simple command: its assignments, redirections and program, and the commands that this runs in turn.

use std::path::Path;

use brush_parser::ast::{
    self, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
};

use super::Walker;
use super::parse::ambiguous;
use super::word::is_name_character;
use super::world::{Ends, World, merge};
use crate::agents::policy::budget::STEP;
use crate::agents::policy::deed::{Access, Deed, Touch, Word, quote};
use crate::agents::policy::paths::{resolve, tidy};
use crate::agents::policy::programs::{self, Inner};

/// Names in lower case that mean something to zsh or bash.
const SPECIAL_VARIABLES: &str = "aliases argv builtins cdpath commands dirstack fignore fpath funcstack functions galiases \
    histchars history keymaps mailpath manpath modules nameddirs options parameters path pipestatus prompt psvar reswords \
    saliases signals status userdirs watch widgets";
const SET_VARIABLES: &str =
    ". source eval read readarray mapfile getopts let export declare typeset local readonly unset printf";

impl Walker {
    pub(super) fn simple(&mut self, command: &ast::SimpleCommand, world: &World) -> Ends {
        let (mut words, mut assigned, mut redirects) = (Vec::new(), world.clone(), false);
        let name = command.word_or_name.clone().map(Item::Word);
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        let rest = name.iter().chain(command.suffix.iter().flat_map(|suffix| &suffix.0)).map(|item| (item, false));
        for (item, is_prefix) in prefix.chain(rest) {
            match item {
                Item::AssignmentWord(assignment, word) if is_prefix => {
                    assigned = self.assign(assignment, word, &assigned, name.is_some());
                }
                Item::AssignmentWord(ast::Assignment { value: ast::AssignmentValue::Array(_), .. }, word) => {
                    self.arithmetic(&word.value, world);
                    words.push(Word::unknown(&word.value));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => words.extend(self.words(&word.value, world)),
                Item::IoRedirect(redirect) => {
                    redirects = true;
                    self.redirect(redirect, world);
                }
                Item::ProcessSubstitution(_, subshell) => {
                    self.list(&subshell.list, std::slice::from_ref(world));
                    words.push(Word::written(programs::NOWHERE));
                }
            }
        }
        let ends =
            if name.is_some() { self.run(&words, &assigned.in_common(world)) } else { Ends::either(vec![assigned]) };
        // A redirection that fails keeps the command from running.
        if redirects { ends.or(Ends { passed: Vec::new(), failed: vec![world.clone()] }) } else { ends }
    }

    fn assign(&mut self, assignment: &ast::Assignment, word: &ast::Word, world: &World, for_command: bool) -> World {
        let (ast::AssignmentName::VariableName(name), ast::AssignmentValue::Scalar(value)) =
            (&assignment.name, &assignment.value)
        else {
            self.arithmetic(&word.value, world);
            return world.without_variables();
        };
        // In zsh `:=name` is the path of a program.
        let value = self.text(&value.value, world).filter(|value| !assignment.append && !value.contains(":="));
        if !for_command {
            self.check_variable(name);
        } else if !value.as_deref().is_some_and(|value| programs::is_harmless_setting(name, value)) {
            self.unclear(format!("{} can change what a command does", quote(&word.value)));
        }
        world.with(name, value.as_deref())
    }

    /// Other names may be in the environment, where programs would see the new value.
    pub(super) fn check_variable(&mut self, name: &str) {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        if !is_plain || !name.starts_with(char::is_alphabetic) || programs::lists(SPECIAL_VARIABLES, name) {
            self.unclear(format!("setting {} can change what commands do", quote(name)));
        }
    }

    pub(super) fn redirect(&mut self, redirect: &IoRedirect, world: &World) {
        use IoFileRedirectKind as Kind;
        let (descriptor, reads, target) = match redirect {
            IoRedirect::HereString(descriptor, word) => {
                self.text(&word.value, world);
                (descriptor, true, None)
            }
            IoRedirect::HereDocument(descriptor, document) => {
                self.check_document(document);
                if document.requires_expansion {
                    self.substitutions(&document.doc.value, world);
                }
                (descriptor, true, None)
            }
            IoRedirect::OutputAndError(word, _) => (&None, false, Some(word)),
            IoRedirect::File(descriptor, kind, target) => {
                let target = match target {
                    IoFileRedirectTarget::Fd(_) => None,
                    IoFileRedirectTarget::Duplicate(word) if matches!(word.value.as_str(), "1" | "2" | "-") => None,
                    IoFileRedirectTarget::Duplicate(word) | IoFileRedirectTarget::Filename(word) => Some(word),
                    IoFileRedirectTarget::ProcessSubstitution(_, subshell) => {
                        self.list(&subshell.list, std::slice::from_ref(world));
                        None
                    }
                };
                if matches!(kind, Kind::DuplicateInput | Kind::ReadAndWrite) {
                    self.unclear("a redirection rearranges file descriptors");
                }
                (descriptor, matches!(kind, Kind::Read | Kind::DuplicateInput), target)
            }
        };
        // With a file to read on descriptor 1, writing to `/dev/stdout` would change that file.
        if !matches!((descriptor, reads), (None, _) | (Some(0), true) | (Some(1 | 2), false)) {
            self.unclear("a redirection rearranges file descriptors");
        }
        for word in target.map(|word| self.words(&word.value, world)).unwrap_or_default() {
            let access = if reads { Access::Read } else { Access::Write };
            if let Some(touch) = programs::touch(access, &word, world.directory.as_deref()) {
                self.has_written |= !reads;
                self.deeds.push(Deed::Touch(touch));
            }
        }
    }

    /// Refuses a here-document whose end a shell might see elsewhere than the parser does.
    pub(super) fn check_document(&mut self, document: &ast::IoHereDocument) {
        let (written, body) = (document.here_end.value.as_str(), &document.doc.value);
        let unquoted = |mark| written.strip_prefix(mark)?.strip_suffix(mark);
        let tag = unquoted('\'').or(unquoted('"')).or(written.strip_prefix('\\')).unwrap_or(written);
        let ends_early = |line: &str| line.trim_start().starts_with(tag) && line.contains(')');
        if tag.is_empty()
            || !tag.chars().all(|each| is_name_character(each) || each == '-')
            || body.lines().any(ends_early)
            || (document.requires_expansion && body.contains("\\\n"))
        {
            self.unreadable(ambiguous());
        }
    }

    fn run(&mut self, words: &[Word], world: &World) -> Ends {
        let unchanged = Ends::either(vec![world.clone()]);
        let Some((program, arguments)) = words.split_first() else { return unchanged };
        if self.budget.spend(STEP * words.len()).is_none() {
            return unchanged;
        }
        if program.literal() == Some("cd") {
            self.deeds.push(Deed::Suspect(words.to_vec()));
            return self.change_directory(arguments, world);
        }
        let reading = programs::read(words, world.directory.as_deref());
        self.deeds.push(reading.deed);
        let mut worlds = vec![world.clone()];
        for inner in reading.inner {
            let elsewhere = if reading.moves { world.moved(None) } else { world.clone() };
            let after = match inner {
                Inner::Command(words) => self.deeper(|walker| walker.run(&words, &elsewhere).all()).unwrap_or_default(),
                Inner::Script(text) if program.text == "eval" => self.script(&text, world),
                // Another shell has only the variables that were exported.
                Inner::Script(text) => self.script(&text, &world.without_variables()),
                Inner::Text(text) => {
                    self.scan(&text, world);
                    continue;
                }
                Inner::Hidden => {
                    self.needs_scan = true;
                    self.deeds.push(Deed::Suspect(vec![Word::unknown("a command that is read when the line runs")]));
                    continue;
                }
            };
            if matches!(program.value(), Some("eval" | "command" | "builtin")) {
                worlds.extend(after);
            }
        }
        match program.literal() {
            Some("pushd") => return self.change_directory(arguments, world).or(unchanged),
            Some("popd" | "chdir") | None => worlds.push(world.moved(None)),
            Some("printf") if arguments.first().is_none_or(|first| !first.text.starts_with("-v")) => {}
            Some(name) if programs::lists(SET_VARIABLES, name) => {
                worlds = worlds.iter().map(World::without_variables).collect()
            }
            Some(_) => {}
        }
        Ends::either(merge(worlds))
    }

    fn change_directory(&mut self, arguments: &[Word], world: &World) -> Ends {
        let target = match arguments {
            [] => world.variable("HOME"),
            [target] => target.value(),
            [end, target] if end.value() == Some("--") => target.value(),
            _ => None,
        };
        let target = target.filter(|target| !target.starts_with(['-', '+']));
        let written = Touch::new(Access::Look, world.directory.as_deref(), target).path;
        // `..` is taken out by the text, unless that leads nowhere or the shell is set to follow links.
        let (logical, physical) = (written.as_deref().map(tidy), written.as_deref().and_then(resolve));
        let is_certain = [&logical, &written].iter().all(|path| path.as_deref().is_some_and(can_enter));
        let agree = logical.as_deref().and_then(resolve) == physical;
        let targets = std::iter::once(logical).chain((!agree).then_some(physical));
        let passed: Vec<_> = targets.map(|target| world.moved(target)).collect();
        self.deeds.extend(
            passed.iter().map(|world| Deed::Pass(Touch { path: world.directory.clone(), access: Access::Look })),
        );
        Ends { passed, failed: if is_certain { Vec::new() } else { vec![world.clone()] } }
    }
}

fn can_enter(folder: &Path) -> bool {
    folder.is_dir() && rustix::fs::access(folder, rustix::fs::Access::EXEC_OK).is_ok()
}
