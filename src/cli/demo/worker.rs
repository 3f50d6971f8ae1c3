//! What a scripted agent does with a task: a conversion, a chapter of the guide, or a review.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;

use super::agent::{Agent, Card};
use super::console::Stop;
use super::project::{Chapter, Conversion};
use super::view::Tone;
use crate::client::bus::Refusal;
use crate::model::demo::{BRANCH, PATCHES};

/// In a brief, it leads to a command that needs the user's permission.
pub const MAKE_EXECUTABLE: &str = " Make it executable.";
/// Starts the key of a review.
pub const REVIEW_KEY: &str = "review-";

#[derive(Deserialize)]
struct Claimed {
    task: Card,
}

fn patch_name(task: u32) -> String {
    format!("task-{task}.patch")
}

impl Agent<'_> {
    /// Does tasks until none is ready. Says whether there was one.
    pub fn work(&mut self) -> Result<bool> {
        let mut has_worked = false;
        while self.do_one_task()? {
            has_worked = true;
            self.read_mail()?;
        }
        Ok(has_worked)
    }

    pub fn do_one_task(&mut self) -> Result<bool> {
        let task = match self.call("board_claim", json!({})) {
            Err(error) if error.is::<Refusal>() => return Ok(false),
            claimed => claimed.map(|Claimed { task }| task)?,
        };
        self.console.show(Tone::Task, &format!("#{} {}", task.id, task.title));
        let (status, result) = match self.perform(&task) {
            Ok(result) => ("done", result),
            Err(error) if error.is::<Stop>() => return Err(error),
            Err(error) => {
                self.console.show(Tone::Failed, &format!("{error:#}"));
                self.think("Looking for the cause", 3.0)?;
                ("failed", format!("{error:#}"))
            }
        };
        let update = json!({"task_id": task.id, "status": status, "result": result});
        match self.tell("board_update", &format!("#{} {status}", task.id), update) {
            // The user has taken the task away in the meantime.
            Err(error) if error.is::<Refusal>() => self.console.show(Tone::Output, &error.to_string()),
            updated => updated?,
        }
        Ok(true)
    }

    /// Gives the task's result.
    fn perform(&mut self, task: &Card) -> Result<String> {
        self.think("Reading the task", 2.0)?;
        let branches: BTreeSet<_> = task.builds_on.iter().filter_map(|done| done.branch.as_deref()).collect();
        let own = self.checkout.git(&["branch", "--show-current"])?;
        for branch in std::iter::once(BRANCH).chain(branches).filter(|branch| *branch != own) {
            self.merge(branch)?;
        }
        if let Some(conversion) = Conversion::named(&task.key) {
            self.convert(conversion, task.brief.contains(MAKE_EXECUTABLE))
        } else if let Some(chapter) = Chapter::named(&task.key) {
            self.document(chapter, task.id)
        } else if task.key.starts_with(REVIEW_KEY) {
            self.review(task)
        } else {
            let file = format!("notes/task-{}.md", task.id);
            self.say("That is not in my script, so I can only write it down.");
            self.write(&file, &format!("# {}\n\n{}\n", task.title, task.brief))?;
            self.commit(&file, &format!("Write down task {}", task.id))?;
            Ok(format!("A scripted agent cannot do this, and has only written it down in {file}."))
        }
    }

    fn convert(&mut self, conversion: Conversion, is_executable: bool) -> Result<String> {
        let file = conversion.program_file();
        self.write(&file, &conversion.program())?;
        let mut finish = || {
            let tally = self.check(Some(&conversion.name()))?;
            let refusal = if is_executable { self.make_executable(&file)? } else { "" };
            self.commit(&file, &format!("Convert {}", conversion.words()))?;
            Ok(format!("{file} is committed: {tally}.{refusal}"))
        };
        let result = finish();
        // Left there, it would keep git from merging the file from whoever does the task next.
        if result.is_err() {
            self.checkout.git(&["clean", "--force", "--quiet", "--", &file])?;
        }
        result
    }

    /// Gives what to add to the result.
    fn make_executable(&mut self, file: &str) -> Result<&'static str> {
        let command = format!("chmod +x {file}");
        if !self.console.may_run(&command)? {
            self.console.think("Going on", 0.0)?;
            self.console.show(Tone::Failed, "Not allowed, so I leave it as it is.");
            return Ok(" The user did not let me make it executable.");
        }
        self.console.show(Tone::Tool, &command);
        self.think("Running chmod", 1.0)?;
        let ran = self.checkout.run("chmod", &["+x", file])?;
        anyhow::ensure!(ran.succeeded, "{}", ran.output);
        Ok("")
    }

    fn document(&mut self, chapter: &Chapter, task: u32) -> Result<String> {
        self.think("Trying the examples", 2.0)?;
        let mut text = format!("# Converting {}\n\n", chapter.title());
        for conversion in &chapter.conversions {
            let ran = self.checkout.run("sh", &["-c", r#"echo 12 | awk -f "$0""#, &conversion.program_file()])?;
            let example = ran.output.lines().last().filter(|_| ran.succeeded);
            let example = example.with_context(|| format!("{} does not run", conversion.program_file()))?;
            text += &format!("- 12 {} are {example} {}.\n", conversion.from, conversion.to);
        }
        let file = chapter.file();
        self.write(&file, &text)?;
        self.commit(&file, &format!("Write the guide to {}", chapter.title()))?;

        let files: Vec<_> = chapter.conversions.iter().map(Conversion::program_file).chain([file.clone()]).collect();
        let command =
            ["log", "--patch", "--no-merges", "--reverse", "--"].into_iter().chain(files.iter().map(String::as_str));
        let (name, patch) = (patch_name(task), self.checkout.git(&command.collect::<Vec<_>>())?);
        self.think("Preparing the review", 1.0)?;
        let path = format!("{PATCHES}/{name}");
        self.checkout.write(&path, &(patch + "\n"))?;
        self.tell("artifact_publish", &name, json!({"path": path, "overwrite": true}))?;
        Ok(format!("{file} is committed. The artifact {name} has it, with its conversions."))
    }

    fn review(&mut self, task: &Card) -> Result<String> {
        let mut commits = 0;
        for chapter in &task.builds_on {
            let name = patch_name(chapter.id);
            let path = format!("{PATCHES}/{name}");
            self.tell("artifact_fetch", &name, json!({"name": name, "path": path, "overwrite": true}))?;
            let patch = self.checkout.read(&path)?;
            for file in patch.lines().filter_map(|line| line.strip_prefix("+++ b/")) {
                self.console.show(Tone::Output, file);
                self.think("Reading the patch", 0.4)?;
            }
            commits += patch.lines().filter(|line| line.starts_with("commit ")).count();
        }
        let tally = self.check(None)?;
        Ok(format!("Approved {commits} commits: {tally}."))
    }
}
