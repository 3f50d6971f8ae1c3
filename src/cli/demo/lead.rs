//! What the scripted lead does: plans a round, mends what fails, and merges the work.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::agent::{Agent, Card};
use super::project::{CHAPTER_LENGTH, CHAPTERS, Chapter, Conversion};
use super::view::Tone;
use super::worker::{MAKE_EXECUTABLE, REVIEW_KEY};
use crate::model::demo::{BRANCH, BUILD, REVIEW, TESTS, conversions_for};

const CHAPTERS_A_REVIEW: usize = 8;
/// Their tasks fit into one call.
const MOST_CHAPTERS: usize = 200;
/// Which conversion of each `TWIST_EVERY` has a slip in its test, and which needs permission.
const SLIP: usize = 1;
const PERMISSION: usize = 3;
const TWIST_EVERY: usize = 100;
const INDEX: &str = "docs/README.md";

#[derive(Deserialize)]
struct Listed {
    tasks: Vec<Card>,
}

fn task(key: String, title: String, brief: String, after: Vec<String>, needs: &str) -> Value {
    json!({"key": key, "title": title, "brief": brief, "depends_on": after, "required_capabilities": [needs]})
}

/// Each conversion, then each chapter after its conversions, then the reviews after their chapters.
fn tasks_for(chapters: &[&Chapter]) -> Vec<Value> {
    let conversions =
        chapters.iter().flat_map(|chapter| &chapter.conversions).enumerate().map(|(index, conversion)| {
            let more = if index % TWIST_EVERY == PERMISSION { MAKE_EXECUTABLE } else { "" };
            let brief = format!("Write {}, so that its line in {TESTS} passes.{more}", conversion.program_file());
            task(conversion.name(), format!("Convert {}", conversion.words()), brief, Vec::new(), BUILD)
        });
    let guides = chapters.iter().map(|chapter| {
        let brief = format!("Write {} with examples that you have run, and publish the patch.", chapter.file());
        let after = chapter.conversions.iter().map(Conversion::name).collect();
        task(chapter.name(), format!("Write the guide to {}", chapter.title()), brief, after, BUILD)
    });
    let reviews = chapters.chunks(CHAPTERS_A_REVIEW).map(|chapters| {
        let after: Vec<_> = chapters.iter().map(|chapter| chapter.name()).collect();
        let (title, brief) = (format!("Review {} patches", after.len()), "Read each patch, and run all tests.".into());
        task(format!("{REVIEW_KEY}{}", after[0]), title, brief, after, REVIEW)
    });
    conversions.chain(guides).chain(reviews).collect()
}

impl Agent<'_> {
    /// Gives the summary, once a round is over.
    pub fn lead(&mut self, mut words: Option<String>) -> Result<Option<String>> {
        self.checkout = self.checkout.main()?;
        loop {
            self.mend(words.is_some())?;
            // The bus gives the lead only what no worker can do.
            if self.do_one_task()? {
                words = None;
                self.read_mail()?;
                continue;
            }
            // A task goes from pending to claimed, so in this order none slips between the two looks.
            if !self.list("pending")?.is_empty() || !self.list("claimed")?.is_empty() {
                if words.is_some() {
                    self.say("This round is not over yet. If it stands still, someone waits for your permission.");
                }
                return Ok(None);
            }
            let summary = self.conclude()?;
            match words.take() {
                Some(words) if self.plan(&words)? => {}
                _ => return Ok(summary),
            }
        }
    }

    fn list(&mut self, status: &str) -> Result<Vec<Card>> {
        self.call("board_list", json!({"status": status})).map(|Listed { tasks }| tasks)
    }

    /// Says whether anything was left to do.
    fn plan(&mut self, words: &str) -> Result<bool> {
        let named = words.split_whitespace().find_map(|word| word.parse::<usize>().ok());
        let count = named.unwrap_or(conversions_for(self.team.members.len())).div_ceil(CHAPTER_LENGTH);
        let count = count.clamp(1, MOST_CHAPTERS);
        let mut tests = self.checkout.read(TESTS)?;
        let planned: BTreeSet<_> = tests.lines().filter_map(|line| line.split(' ').next()).collect();
        let is_new = |chapter: &&Chapter| !planned.contains(&*chapter.conversions[0].name());
        let chapters: Vec<_> = CHAPTERS.iter().filter(is_new).take(count).collect();
        if chapters.is_empty() {
            self.say("Every conversion that I know of is done. `muster demo` starts afresh.");
            return Ok(false);
        }
        self.think("Planning", 2.0)?;
        let about = chapters.len() * CHAPTER_LENGTH;
        self.say(&format!(
            "I will write tests for {about} conversions, and hand out the code, the guide and a review."
        ));
        self.think("Writing the tests", 1.5)?;
        for (index, conversion) in chapters.iter().flat_map(|chapter| &chapter.conversions).enumerate() {
            tests += &(conversion.test(index % TWIST_EVERY == SLIP) + "\n");
        }
        self.checkout.write(TESTS, &tests)?;
        self.commit(TESTS, "Say what the next conversions must give")?;
        let tasks = tasks_for(&chapters);
        self.tell("board_add", &format!("{} tasks", tasks.len()), json!({"tasks": tasks}))?;
        let tip = "The Board shows these tasks and what each waits for, and the Mailbox all that the team says. Someone \
                   will soon ask for your permission: answer in its pane, on the Wall, or under Needs you.";
        self.console.show(Tone::Tip, tip);
        Ok(true)
    }

    /// Opens a failed task again if its cause is found or the user asks, and cancels what a cancelled one holds up.
    fn mend(&mut self, is_asked: bool) -> Result<()> {
        for task in self.list("failed")? {
            let tests = self.checkout.read(TESTS)?;
            let is_wrong = |conversion: &Conversion| tests.lines().any(|line| line == conversion.test(true));
            if let Some(conversion) = Conversion::named(&task.key).filter(is_wrong) {
                self.think(&format!("Reading why #{} failed", task.id), 2.5)?;
                self.say(&format!("#{} failed by my mistake: a decimal point has slipped in my test.", task.id));
                self.console.show(Tone::Tool, &format!("Edit {TESTS}"));
                self.console.show(Tone::Removed, &conversion.test(true));
                self.console.show(Tone::Added, &conversion.test(false));
                let mended =
                    |line: &str| if line == conversion.test(true) { conversion.test(false) } else { line.into() };
                self.checkout.write(TESTS, &tests.lines().map(|line| mended(line) + "\n").collect::<String>())?;
                self.commit(TESTS, &format!("Correct the test of {}", conversion.words()))?;
                self.team = self.call("bus_teammates", json!({}))?;
                let is_teammate = |name: &String| self.team.members.iter().skip(1).any(|member| member.name == *name);
                if let Some(holder) = task.holder.filter(is_teammate) {
                    self.send(
                        &holder,
                        &format!("Your code for #{} was right. My test is corrected on main.", task.id),
                    )?;
                }
            } else if !is_asked {
                self.console.show(Tone::Failed, &format!("#{} has failed. Type anything to retry it.", task.id));
                continue;
            }
            self.set_status(task.id, "pending")?;
        }
        let mut cancelled: BTreeSet<_> = self.list("cancelled")?.iter().map(|task| task.id).collect();
        for task in if cancelled.is_empty() { Vec::new() } else { self.list("pending")? } {
            if task.depends_on.iter().any(|id| cancelled.contains(id)) {
                self.set_status(task.id, "cancelled")?;
                cancelled.insert(task.id);
            }
        }
        Ok(())
    }

    fn set_status(&mut self, task: u32, status: &str) -> Result<()> {
        self.tell("board_update", &format!("#{task} {status}"), json!({"task_id": task, "status": status}))
    }

    /// Merges what the team has done. Gives the summary, or `None` if nothing is new.
    fn conclude(&mut self) -> Result<Option<String>> {
        self.team = self.call("bus_teammates", json!({}))?;
        let ahead = self.checkout.git(&["branch", "--no-merged", "HEAD", "--format=%(refname:short)"])?;
        let branches = self.team.members.iter().filter_map(|member| member.branch.clone());
        let branches: Vec<_> = branches.filter(|branch| ahead.lines().any(|line| line == branch)).collect();
        if !branches.is_empty() {
            self.say(&format!("No task is open, so I merge the team's branches into {BRANCH}."));
        }
        for branch in &branches {
            self.think("Merging", 2.5 / branches.len() as f64)?;
            self.merge(branch)?;
        }
        let written = CHAPTERS.iter().filter(|chapter| self.checkout.has(&chapter.file()));
        let index: String =
            written.map(|chapter| format!("- [{}]({}.md)\n", chapter.title(), chapter.name())).collect();
        let is_new = !index.is_empty() && {
            self.checkout.write(INDEX, &format!("# Guides\n\n{index}"))?;
            self.commit(INDEX, "List the guides")?
        };
        if !is_new && branches.is_empty() {
            return Ok(None);
        }
        let tally = self.check(None)?;
        let (commits, guides) =
            (self.checkout.git(&["rev-list", "--count", "--no-merges", "HEAD"])?, index.lines().count());
        let summary = format!("The round is over. {BRANCH} has {commits} commits and {guides} guides. Tests: {tally}.");
        self.say(&summary);
        let tip = "Type anything here for another round. `muster demo --agents 64` fills the Wall, `muster demo --remove` \
                   deletes all this, and New session starts your own agents.";
        self.console.show(Tone::Tip, tip);
        Ok(Some(summary))
    }
}
