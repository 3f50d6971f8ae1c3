//! Follows lists, pipes, branches and loops, and keeps track of the folder and the variables on every way through.

use brush_parser::ast::{self, BinaryPredicate, CompoundCommand, ExtendedTestExpr, UnaryPredicate};

use super::Walker;
use super::parse::parse;
use super::world::{Ends, World, merge};
use crate::agents::policy::budget::STEP;
use crate::agents::policy::deed::{Access, Deed, Touch, Word};

/// Of substitutions, wrappers and `sh -c` within each other.
const DEEPEST: usize = 16;

impl Walker {
    pub(super) fn script(&mut self, text: &str, world: &World) -> Vec<World> {
        match parse(text) {
            Ok(program) if self.budget.spend(text.len()).is_some() => return self.program(&program, world),
            Ok(_) => {}
            Err(cause) => self.unreadable(cause),
        }
        vec![World::default()]
    }

    pub(super) fn program(&mut self, program: &ast::Program, world: &World) -> Vec<World> {
        let lists = program.complete_commands.iter();
        let walk = |walker: &mut Self| lists.fold(vec![world.clone()], |worlds, list| walker.list(list, &worlds).all());
        self.deeper(walk).unwrap_or_else(|| vec![World::default()])
    }

    pub(super) fn deeper<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == DEEPEST {
            self.unreadable("the line is nested too deeply");
            return None;
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        Some(result)
    }

    pub(super) fn list(&mut self, list: &ast::CompoundList, worlds: &[World]) -> Ends {
        let mut ends = Ends::either(worlds.to_vec());
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let before = ends.all();
            ends = self.chain(chain, &before);
            if matches!(separator, ast::SeparatorOperator::Async) {
                // zsh sends only the chain's last pipeline to the background.
                let kept = if chain.additional.is_empty() { Vec::new() } else { ends.all() };
                ends = Ends::either(merge(before.into_iter().chain(kept)));
            }
        }
        ends
    }

    fn chain(&mut self, chain: &ast::AndOrList, worlds: &[World]) -> Ends {
        let first = self.pipeline(&chain.first, worlds);
        chain.additional.iter().fold(first, |ends, next| match next {
            ast::AndOr::And(pipeline) => self.pipeline(pipeline, ends.onward()).or(Ends { passed: Vec::new(), ..ends }),
            ast::AndOr::Or(pipeline) => {
                let ends = ends.negated();
                self.pipeline(pipeline, ends.onward()).or(Ends { passed: ends.failed, failed: Vec::new() })
            }
        })
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, worlds: &[World]) -> Ends {
        let mut ends = Ends::default();
        for command in &pipeline.seq {
            ends = worlds.iter().fold(Ends::default(), |ends, world| ends.or(self.command(command, world)));
        }
        // The last command of a pipe changes the shell itself in zsh, and not in bash.
        if pipeline.seq.len() != 1 || pipeline.timed.is_some() {
            ends = Ends::either(merge(ends.all().into_iter().chain(worlds.to_vec())));
        }
        if pipeline.bang { ends.negated() } else { ends }
    }

    fn command(&mut self, command: &ast::Command, world: &World) -> Ends {
        let unchanged = Ends::either(vec![world.clone()]);
        if self.budget.spend(STEP).is_none() {
            return unchanged;
        }
        let (ends, redirects) = match command {
            ast::Command::Simple(simple) => return self.simple(simple, world),
            ast::Command::Compound(compound, redirects) => (self.compound(compound, world), redirects),
            ast::Command::ExtendedTest(test, redirects) => {
                self.test(&test.expr, world);
                (unchanged.clone(), redirects)
            }
            ast::Command::Function(function) => {
                self.unclear("the line defines a function");
                let start = world.without_variables();
                let moves =
                    self.compound(&function.body.0, &start).all().iter().any(|end| end.directory != start.directory);
                (Ends::either(vec![if moves { start.moved(None) } else { start }]), &function.body.1)
            }
        };
        let Some(redirects) = redirects else { return ends };
        redirects.0.iter().for_each(|redirect| self.redirect(redirect, world));
        // A redirection that fails keeps the command from running.
        ends.or(unchanged)
    }

    fn compound(&mut self, compound: &CompoundCommand, world: &World) -> Ends {
        let here = std::slice::from_ref(world);
        let worlds = match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, here),
            CompoundCommand::Subshell(subshell) => {
                self.list(&subshell.list, here);
                here.to_vec()
            }
            CompoundCommand::IfClause(clause) => {
                let others = clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
                let (mut untaken, mut taken) = (here.to_vec(), Vec::new());
                for (condition, body) in std::iter::once((Some(&clause.condition), &clause.then)).chain(others) {
                    let ends = match condition {
                        Some(condition) => self.list(condition, &untaken),
                        None => Ends::either(untaken),
                    };
                    taken.extend(self.list(body, ends.onward()).all());
                    untaken = ends.negated().onward().to_vec();
                }
                merge(taken.into_iter().chain(untaken))
            }
            CompoundCommand::CaseClause(clause) => {
                self.text(&clause.value.value, world);
                clause.cases.iter().fold(here.to_vec(), |worlds, case| {
                    case.patterns.iter().for_each(|pattern| drop(self.text(&pattern.value, world)));
                    let after = case.cmd.as_ref().map(|list| self.list(list, &worlds).all());
                    merge(worlds.into_iter().chain(after.unwrap_or_default()))
                })
            }
            CompoundCommand::ForClause(clause) => self.for_each(clause, world),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.repeat(world.clone(), |walker, world| {
                    let tested = walker.list(&clause.0, std::slice::from_ref(world)).all();
                    [walker.list(&clause.1.list, &tested).all(), tested].concat()
                })
            }
            CompoundCommand::Arithmetic(command) => {
                self.arithmetic(&command.expr.value, world);
                // The parser takes `( (command) )` for arithmetic too.
                self.scan(&command.expr.value, world);
                vec![world.without_variables()]
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                self.unclear("the line does arithmetic");
                for part in [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten() {
                    self.arithmetic(&part.value, world);
                }
                self.repeat(world.without_variables(), |walker, world| {
                    walker.list(&clause.body.list, std::slice::from_ref(world)).all()
                })
            }
            CompoundCommand::Coprocess(coprocess) => {
                self.unclear("the line starts a coprocess");
                self.command(&coprocess.body, world);
                here.to_vec()
            }
        };
        Ends::either(worlds)
    }

    fn for_each(&mut self, clause: &ast::ForClauseCommand, world: &World) -> Vec<World> {
        let name = &clause.variable_name;
        self.check_variable(name);
        let mut values: Vec<_> =
            clause.values.iter().flatten().flat_map(|word| self.words(&word.value, world)).collect();
        if values.is_empty() {
            values.push(Word::unknown("$@"));
        }
        self.repeat(world.with(name, None), |walker, world| {
            let rounds = values
                .iter()
                .flat_map(|value| walker.list(&clause.body.list, &[world.with(name, value.value())]).all());
            merge(rounds.map(|end| end.with(name, None)))
        })
    }

    /// Forgets what a round changes, until what is left holds for any number of rounds.
    fn repeat(&mut self, mut world: World, mut round: impl FnMut(&mut Self, &World) -> Vec<World>) -> Vec<World> {
        loop {
            let next = round(self, &world).iter().fold(world.clone(), World::in_common);
            if next == world {
                return vec![world];
            }
            world = next;
        }
    }

    fn test(&mut self, test: &ExtendedTestExpr, world: &World) {
        use {BinaryPredicate as Binary, UnaryPredicate as Unary};
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left, world);
                self.test(right, world);
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => self.test(inner, world),
            ExtendedTestExpr::UnaryTest(predicate, word) => {
                let value = self.text(&word.value, world);
                match predicate {
                    Unary::StringHasZeroLength | Unary::StringHasNonZeroLength => {}
                    Unary::ShellVariableIsSetAndAssigned
                    | Unary::ShellVariableIsSetAndNameRef
                    | Unary::FdIsOpenTerminal => {
                        self.unclear("a test evaluates its argument");
                    }
                    _ => self.deeds.push(Deed::Pass(Touch::new(Access::Look, world.directory.as_deref(), value))),
                }
            }
            ExtendedTestExpr::BinaryTest(predicate, left, right) => {
                self.text(&left.value, world);
                if matches!(predicate, Binary::StringMatchesRegex) {
                    self.substitutions(&right.value, world);
                } else {
                    self.text(&right.value, world);
                }
                if !matches!(predicate, Binary::StringExactlyMatchesPattern | Binary::StringDoesNotExactlyMatchPattern)
                {
                    self.unclear("a test evaluates its arguments");
                }
            }
        }
    }
}
