//! The forms that write `config.toml`.

use super::Workbench;
use super::modal::{Modal, Question};
use crate::config::Change;
use crate::gui::views::words;
use crate::gui::widgets::form::{Field, Form};
use crate::message;
use crate::model::approval::{Level, Rule};

const LEVELS: [Level; 3] = [Level::Off, Level::Safe, Level::Full];

/// No rule for a command can hold a semicolon.
fn joined(rules: &[Rule]) -> String {
    rules.iter().map(|rule| rule.text.as_str()).collect::<Vec<_>>().join("; ")
}

impl Workbench {
    pub(super) fn edit_settings(&mut self) {
        let settings = &self.mirror.settings;
        let family = settings.font.family.as_deref().unwrap_or_default();
        let (sessions, levels) = (&settings.sessions, LEVELS.map(words::level));
        let switch = |label, options: [String; 2], on: bool| Field::choice(label, &options, &options[usize::from(on)]);
        let fields = vec![
            Field::choice(message!("settings-theme"), &settings.theme_names, &settings.theme.name),
            Field::choice(message!("settings-keymap"), &settings.keymap_names, &settings.keymap.name),
            Field::text(message!("settings-font"), family, message!("settings-font-placeholder")),
            Field::text(
                message!("settings-size"),
                &settings.font.size.to_string(),
                message!("settings-size-placeholder"),
            ),
            Field::text(
                message!("settings-scrollback"),
                &settings.terminal.scrollback.to_string(),
                message!("settings-scrollback-placeholder"),
            ),
            Field::choice(message!("field-approvals"), &levels, &words::level(settings.approvals.level)),
            Field::text(
                message!("settings-sleep"),
                &Some(sessions.sleep_after).filter(|minutes| *minutes > 0).map(|it| it.to_string()).unwrap_or_default(),
                message!("settings-sleep-placeholder"),
            ),
            switch(
                message!("settings-resume"),
                [message!("settings-resume-shown"), message!("settings-resume-all")],
                sessions.resume_all,
            ),
            switch(
                message!("settings-notifications"),
                [message!("level-off"), message!("settings-on")],
                sessions.notifications,
            ),
        ];
        let form =
            Form { title: message!("settings-title"), fields, accept: message!("settings-accept"), ..Form::default() };
        self.open(Modal::Dialog(form, Question::Settings(Self::changed_settings)));
    }

    pub(super) fn edit_rules(&mut self) {
        let approvals = &self.mirror.settings.approvals;
        let fields = vec![
            Field::text(message!("rules-allow"), &joined(&approvals.allow), message!("rules-allow-placeholder")),
            Field::text(message!("rules-deny"), &joined(&approvals.deny), message!("rules-deny-placeholder")),
        ];
        let (title, message, accept) = (message!("rules-title"), message!("rules-text"), message!("settings-accept"));
        self.open(Modal::Dialog(
            Form { title, message, fields, accept, ..Form::default() },
            Question::Settings(Self::changed_rules),
        ));
    }

    fn changed_rules(&self, form: &Form) -> Result<Vec<Change>, String> {
        let approvals = &self.mirror.settings.approvals;
        let changed = |index: usize, rules: &[Rule]| {
            let typed = Some(form.fields[index].value()).filter(|typed| *typed != joined(rules))?;
            Some(typed.split(';').map(str::trim).filter(|rule| !rule.is_empty()).map(String::from).collect())
        };
        let changes = [changed(0, &approvals.allow).map(Change::Allow), changed(1, &approvals.deny).map(Change::Deny)];
        Ok(changes.into_iter().flatten().collect())
    }

    /// The fields that differ from the settings, so that the file gains no line that was not asked for.
    fn changed_settings(&self, form: &Form) -> Result<Vec<Change>, String> {
        let settings = &self.mirror.settings;
        let value = |index: usize| form.fields[index].value();
        let not_a_number =
            |index: usize| message!("settings-not-a-number", field = &form.fields[index].label, value = value(index));
        let (theme, keymap, family) = (value(0), value(1), Some(value(2)).filter(|family| !family.is_empty()));
        let size: f32 = value(3).parse().map_err(|_| not_a_number(3))?;
        let scrollback: usize = value(4).parse().map_err(|_| not_a_number(4))?;
        let sleep_after = if value(6).is_empty() { 0 } else { value(6).parse().map_err(|_| not_a_number(6))? };
        let [level, resume_all, notifications] = [5, 7, 8].map(|index| form.fields[index].chosen());
        let (level, resume_all, notifications) = (LEVELS[level], resume_all == 1, notifications == 1);
        let changes = [
            (theme != settings.theme.name).then_some(Change::Theme(theme)),
            (keymap != settings.keymap.name).then_some(Change::Keymap(keymap)),
            (family != settings.font.family).then_some(Change::FontFamily(family)),
            (size != settings.font.size).then_some(Change::FontSize(size)),
            (scrollback != settings.terminal.scrollback).then_some(Change::Scrollback(scrollback)),
            (level != settings.approvals.level).then_some(Change::Approvals(level)),
            (sleep_after != settings.sessions.sleep_after).then_some(Change::SleepAfter(sleep_after)),
            (resume_all != settings.sessions.resume_all).then_some(Change::ResumeAll(resume_all)),
            (notifications != settings.sessions.notifications).then_some(Change::Notifications(notifications)),
        ];
        Ok(changes.into_iter().flatten().collect())
    }

    /// The form stays open until the daemon has written the file, so that a refusal shows beside its cause.
    pub(super) fn settings_saved(&mut self, problem: Option<String>) {
        match (&mut self.modal, problem) {
            (Some(Modal::Dialog(_, Question::Settings(_))), None) => self.modal = None,
            (Some(Modal::Dialog(form, Question::Settings(_))), problem) => form.problem = problem,
            (_, Some(problem)) => self.fail(message!("settings-not-saved"), problem),
            (_, None) => {}
        }
    }
}
