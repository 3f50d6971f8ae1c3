//! What each action of the registry does in a window.

use super::daemon::Pending;
use super::modal::Modal;
use super::sessions::Subject;
use super::sheets::Sheet;
use super::{Board, Effect, Mode, Workbench};
use crate::base::PaneId;
use crate::base::geometry::Direction::{Down, Left, Right, Up};
use crate::gui::terminal::line::{is_safe_to_open, visible_links};
use crate::gui::views::choice::{self, Candidate, Choice};
use crate::gui::views::pages::Page;
use crate::gui::views::palette::{Kind, Palette};
use crate::gui::views::sessions;
use crate::message;
use crate::model::action::Action;
use crate::model::layout::{LayoutCommand, Place, Preset};
use crate::model::pane::Launch;
use crate::protocol::{Placement, Request};

impl Workbench {
    pub fn run(&mut self, action: Action) {
        let subject = self.subject();
        self.run_for(subject, action);
    }

    /// `pane` is the one that has the focus, or is about to have it.
    pub(super) fn run_on(&mut self, pane: Option<PaneId>, action: Action) {
        let subject = if self.page == Page::Workbench { self.subject_here(pane) } else { self.page_subject() };
        self.run_for(Subject { pane, ..subject }, action);
    }

    pub(super) fn run_for(&mut self, subject: Subject, action: Action) {
        self.chrome_changed = true;
        if self.page_action(subject.pane, action) {
            return;
        }
        let pane = subject.pane;
        let (active, tabs) = self.mirror.desk.as_ref().map_or((0, 0), |desk| (desk.active, desk.tabs.len()));
        let settings = std::sync::Arc::clone(&self.mirror.settings);
        match action {
            Action::Palette => self.open(Modal::Palette(Box::new(Palette::general(&self.mirror, "")))),
            Action::SwitchPane => {
                let panes = self.mirror.panes.values().map(|pane| choice::pane(&self.mirror, pane)).collect();
                self.open(Modal::Palette(Box::new(Palette::new(
                    Kind::Picker,
                    message!("action-switch-pane"),
                    "",
                    panes,
                ))));
            }
            Action::ChooseTheme => {
                self.pick(message!("pick-theme"), &settings.theme_names, &settings.theme.name, Choice::Theme)
            }
            Action::ChooseKeymap => {
                self.pick(message!("pick-keymap"), &settings.keymap_names, &settings.keymap.name, Choice::Keymap)
            }
            Action::OpenLink => self.pick_link(pane),
            Action::Settings => self.edit_settings(),
            Action::ApprovalRules => self.edit_rules(),
            Action::ApprovalLog => self.run_own_command(&["policy", "log"]),
            Action::StarterInstructions => self.run_own_command(&["init"]),
            Action::Doctor => self.run_own_command(&["doctor"]),
            Action::RenameTab => self.rename_tab(active),
            Action::NextAttention => self.next_blocked(self.focus()).into_iter().for_each(|pane| self.go_to(pane)),
            Action::GoToAgent => pane.into_iter().for_each(|pane| self.go_to(pane)),
            Action::NeedsYou => self.open_inbox(pane),
            Action::RecentNotes => self.show_notes(),
            Action::Workbench => self.show_page(Page::Workbench),
            Action::Wall => self.show_page(Page::Wall),
            Action::Board => self.show_page(Page::Board),
            Action::Mailbox => self.show_page(Page::Mailbox),

            Action::NewSession | Action::NewTeam => self.begin_launch(subject.workspace, action == Action::NewTeam),
            Action::Profiles => self.open_shelf(subject.workspace),
            Action::Demo => self.start_demo(),
            Action::Welcome => {
                self.open_sheet(Sheet::Welcome);
                self.ask_for_offers();
            }
            Action::AddMember
            | Action::RestartMember
            | Action::RestartMemberAfresh
            | Action::SwapMember
            | Action::MakeLead
            | Action::RemoveMember
            | Action::FoldTeam => self.act_on_member(&subject, action),
            Action::SwitchSession => {
                self.open(Modal::Palette(Box::new(Palette::general(&self.mirror, "@"))));
                subject.sessions.first().into_iter().for_each(|session| self.ask_for_sites(*session));
            }
            Action::NextSession => self.step_session(1),
            Action::PreviousSession => self.step_session(-1),
            Action::Sessions => {
                let name =
                    subject.workspace.map(|workspace| sessions::workspace_name(&self.mirror, workspace).to_owned());
                self.open_overview(&name.unwrap_or_default());
            }
            Action::PinSession
            | Action::RenameSession
            | Action::SetApprovals
            | Action::AddAgent
            | Action::SwitchWorktree
            | Action::InterruptSession
            | Action::SleepSession
            | Action::ResumeSession
            | Action::ArchiveSession
            | Action::RemoveSession
            | Action::RestoreSession
            | Action::PurgeSession => self.act_on_sessions(subject.sessions, action),
            Action::OpenWorkspace => self.pick_folders(Vec::new()),
            Action::RenameWorkspace | Action::ForgetWorkspace => self.act_on_workspace(&subject, action),
            Action::Compose
            | Action::Transcript
            | Action::DeliverNow
            | Action::WithdrawMessage
            | Action::InterruptAgent
            | Action::WakeAgent
            | Action::GoOnAtReset
            | Action::ExplainState => self.act_on_agent(&subject, action),

            Action::ChooseTeam
            | Action::WriteToTeam
            | Action::ResumeTeam
            | Action::NewTask
            | Action::ReadTask
            | Action::EditTask
            | Action::FinishTask
            | Action::FailTask
            | Action::CancelTask
            | Action::ReopenTask
            | Action::GoToTaskAgent => self.act_on_team(action),
            Action::BroadcastPane | Action::BroadcastTab | Action::BroadcastChoose | Action::StopBroadcast => {
                self.act_on_broadcast(pane, action)
            }

            Action::NewPane => self.start_shell(Place::Anywhere),
            Action::SplitRight => self.start_shell(Place::Beside(Right)),
            Action::SplitBelow => self.start_shell(Place::Beside(Down)),
            Action::NewTab => self.start_shell(Place::NewTab),
            Action::ClosePane => self.close(pane.into_iter().collect()),
            Action::CloseTab => self.close_tab(active),

            Action::FocusLeft => self.lay_out(LayoutCommand::FocusToward(Left)),
            Action::FocusRight => self.lay_out(LayoutCommand::FocusToward(Right)),
            Action::FocusUp => self.lay_out(LayoutCommand::FocusToward(Up)),
            Action::FocusDown => self.lay_out(LayoutCommand::FocusToward(Down)),
            Action::FocusNext => self.lay_out(LayoutCommand::FocusBy(1)),
            Action::FocusPrevious => self.lay_out(LayoutCommand::FocusBy(-1)),
            Action::SwapLeft => self.lay_out(LayoutCommand::SwapToward(Left)),
            Action::SwapRight => self.lay_out(LayoutCommand::SwapToward(Right)),
            Action::SwapUp => self.lay_out(LayoutCommand::SwapToward(Up)),
            Action::SwapDown => self.lay_out(LayoutCommand::SwapToward(Down)),
            Action::MoveLeft => self.lay_out(LayoutCommand::MoveToward(Left)),
            Action::MoveRight => self.lay_out(LayoutCommand::MoveToward(Right)),
            Action::MoveUp => self.lay_out(LayoutCommand::MoveToward(Up)),
            Action::MoveDown => self.lay_out(LayoutCommand::MoveToward(Down)),
            Action::ResizeLeft => self.lay_out(LayoutCommand::Resize(Left)),
            Action::ResizeRight => self.lay_out(LayoutCommand::Resize(Right)),
            Action::ResizeUp => self.lay_out(LayoutCommand::Resize(Up)),
            Action::ResizeDown => self.lay_out(LayoutCommand::Resize(Down)),
            Action::LayoutGrid => self.lay_out(LayoutCommand::Preset(Preset::Grid)),
            Action::LayoutColumns => self.lay_out(LayoutCommand::Preset(Preset::Columns)),
            Action::LayoutRows => self.lay_out(LayoutCommand::Preset(Preset::Rows)),
            Action::LayoutMain => self.lay_out(LayoutCommand::Preset(Preset::Main)),
            Action::Zoom => self.lay_out(LayoutCommand::ToggleZoom),
            Action::NextTab => self.lay_out(LayoutCommand::SelectTabBy(1)),
            Action::PreviousTab => self.lay_out(LayoutCommand::SelectTabBy(-1)),
            Action::ToggleSidebar => self.lay_out(LayoutCommand::ToggleSidebar),
            Action::MoveToNewTab => self.move_to_tab(pane, tabs),
            Action::MoveToNextTab => self.move_to_tab(pane, if tabs > 1 { (active + 1) % tabs } else { tabs }),
            Action::LayoutMode => self.mode = if self.mode == Mode::Layout { Mode::Normal } else { Mode::Layout },
            Action::LeaveMode => self.mode = Mode::Normal,

            Action::Paste => self.ask_to_paste(Board::Clipboard, None),
            Action::Copy
            | Action::SelectAll
            | Action::SelectMode
            | Action::Find
            | Action::ScrollPageUp
            | Action::ScrollPageDown
            | Action::ScrollToTop
            | Action::ScrollToBottom
            | Action::PreviousPrompt
            | Action::NextPrompt => pane.into_iter().for_each(|pane| self.read(pane, action)),
            Action::ResetTerminal => pane.into_iter().for_each(|pane| self.send(Request::ResetModes(pane))),

            Action::FontLarger => self.font_zoom = self.font_points() + 1.0 - settings.font.size,
            Action::FontSmaller => self.font_zoom = self.font_points() - 1.0 - settings.font.size,
            Action::FontReset => self.font_zoom = 0.0,
            Action::ToggleFullscreen => self.effects.push(Effect::ToggleFullscreen),
            Action::RestartRenderer => self.effects.push(Effect::RestartRenderer),
            Action::CloseWindow => self.effects.push(Effect::Close),
        }
    }

    /// The action of the page that is on view leads back to the workbench.
    fn show_page(&mut self, page: Page) {
        let back = self.page == page && !self.is_covered();
        self.uncover();
        self.turn_to(if back { Page::Workbench } else { page });
    }

    pub(super) fn lay_out(&mut self, command: LayoutCommand) {
        self.change_desk(Request::Layout(command));
    }

    pub(super) fn move_to_tab(&mut self, pane: Option<PaneId>, tab: usize) {
        if let Some(pane) = pane {
            self.lay_out(LayoutCommand::MoveToTab { pane, tab });
        }
    }

    fn start_shell(&mut self, place: Place) {
        self.start_pane(Vec::new(), place);
    }

    /// In a tab of its own, where its report can be searched and copied until Enter closes it.
    fn run_own_command(&mut self, words: &[&str]) {
        let command = std::iter::once(self.own_program.clone()).chain(words.iter().map(Into::into));
        self.start_pane(command.collect(), Place::NewTab);
    }

    fn start_pane(&mut self, command: Vec<std::ffi::OsString>, place: Place) {
        self.turn_to(Page::Workbench);
        let launch = Launch { command, environment: self.environment.clone(), ..Launch::default() };
        self.change_desk(Request::NewPane { launch, placement: Placement::Desk(place) });
    }

    pub(super) fn close(&mut self, panes: Vec<PaneId>) {
        self.ask(Request::ClosePanes { panes: panes.clone(), force: false }, Pending::Close(panes));
    }

    pub(super) fn close_tab(&mut self, tab: usize) {
        self.close(
            self.mirror.desk.as_ref().and_then(|desk| desk.tabs.get(tab)).map(|tab| tab.panes()).unwrap_or_default(),
        );
    }

    /// Says so where there is none.
    pub(super) fn next_blocked(&mut self, after: Option<PaneId>) -> Option<PaneId> {
        let blocked: Vec<_> = self.mirror.blocked().iter().map(|pane| pane.id).collect();
        let after_focused = blocked.iter().position(|pane| Some(*pane) == after).map_or(0, |index| index + 1);
        if blocked.is_empty() {
            self.inform(message!("nobody-needs-you"), String::new());
        }
        blocked.get(after_focused).or(blocked.first()).copied()
    }

    fn pick(&mut self, placeholder: String, names: &[String], current: &str, choice: fn(String) -> Choice) {
        let candidates = names.iter().map(|name| Candidate::new(choice(name.clone()), name)).collect();
        let picker = Palette::new(Kind::Picker, placeholder, "", candidates).starting_at(&choice(current.into()));
        self.open(Modal::Palette(Box::new(picker)));
    }

    fn pick_link(&mut self, pane: Option<PaneId>) {
        match pane.and_then(|pane| self.reading(pane)).map(|(reader, screen)| visible_links(reader, screen)) {
            Some(links) if !links.is_empty() => self.pick(message!("pick-link"), &links, "", Choice::Link),
            _ => self.inform(message!("no-links"), String::new()),
        }
    }

    pub(super) fn open_link(&mut self, address: String) {
        if is_safe_to_open(&address) {
            self.effects.push(Effect::OpenLink(address));
        } else {
            self.inform(message!("link-copied"), message!("link-copied-why", address = &address));
            self.effects.push(Effect::Copy(Board::Clipboard, address));
        }
    }
}
