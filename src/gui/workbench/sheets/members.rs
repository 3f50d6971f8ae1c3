//! Changing who is in a running team.

use super::{Sheet, Sheets};
use crate::base::{PaneId, SessionId};
use crate::gui::views::member::MemberForm;
use crate::gui::views::sessions;
use crate::gui::widgets::form::Form;
use crate::gui::workbench::Workbench;
use crate::gui::workbench::modal::{Modal, Question};
use crate::gui::workbench::replies::Wanted;
use crate::gui::workbench::sessions::Subject;
use crate::message;
use crate::model::action::Action;
use crate::protocol::{MemberChange, Request, TeamRequest};

impl Workbench {
    /// Those that make sense for a pane, which are none outside a team.
    pub(in crate::gui::workbench) fn member_actions(&self, pane: PaneId) -> Vec<Action> {
        use Action::*;
        let Some(team) = self.member(pane).and_then(|(session, _)| session.team.as_ref()) else { return Vec::new() };
        let all = [RestartMember, RestartMemberAfresh, SwapMember, MakeLead, AddMember, RemoveMember];
        all.into_iter().filter(|action| *action != MakeLead || team.lead != pane).collect()
    }

    /// With a shell focused, no member is meant: none stands in for it.
    pub(in crate::gui::workbench) fn act_on_member(&mut self, subject: &Subject, action: Action) {
        let member = subject.pane.and_then(|pane| self.member(pane));
        let session =
            member.map(|(session, _)| session).or_else(|| self.mirror.sessions.get(subject.sessions.first()?));
        let Some(session) = session.filter(|session| session.team.is_some()) else {
            return self.inform(message!("no-team"), message!("no-team-why"));
        };
        let (id, member) = (session.id, member.map(|(_, member)| member));
        let change = match (action, member) {
            (Action::AddMember, _) => return self.open_member_form(id, None),
            (Action::FoldTeam, _) => return self.fold_team(id),
            (_, None) => return self.inform(message!("no-member"), message!("no-member-why")),
            (Action::SwapMember, Some(member)) => return self.open_member_form(id, Some(member.pane)),
            (Action::RemoveMember, Some(member)) => {
                let form = Form {
                    title: message!("member-remove-title", name = &member.name),
                    message: message!("member-remove-text"),
                    accept: message!("member-remove"),
                    dangerous: true,
                    ..Form::default()
                };
                return self.open(Modal::Dialog(form, Question::RemoveMember(id, member.pane)));
            }
            (Action::MakeLead, Some(member)) => MemberChange::MakeLead(member.pane),
            (_, Some(member)) => {
                MemberChange::Restart { pane: member.pane, afresh: action == Action::RestartMemberAfresh }
            }
        };
        self.change_member(id, subject.pane, change);
    }

    pub(in crate::gui::workbench) fn fold_team(&mut self, session: SessionId) {
        let current = sessions::current(&self.mirror).map(|session| session.id);
        self.mirror.sessions.get(&session).inspect(|session| self.sidebar.fold_team(session, current));
    }

    pub(in crate::gui::workbench) fn change_member(
        &mut self,
        session: SessionId,
        pane: Option<PaneId>,
        change: MemberChange,
    ) {
        let title = pane.map(|pane| self.who(pane)).unwrap_or_default();
        self.want(Request::Team(TeamRequest::Member(session, change)), Wanted::Change { title, always: false });
    }

    /// A new member that was left half described is still there.
    pub(in crate::gui::workbench) fn open_member_form(&mut self, session: SessionId, swaps: Option<PaneId>) {
        let Some(session) = self.mirror.sessions.get(&session) else { return };
        let (workspace, member) = (session.workspace, swaps.and_then(|pane| session.member(pane)));
        let Sheets { member: shown, left_members, offers, .. } = &mut self.sheets;
        left_members.extend(shown.take().filter(|form| form.swaps.is_none()).map(|form| (form.session, form)));
        let left = if swaps.is_none() { left_members.remove(&session.id) } else { None };
        *shown = Some(left.unwrap_or_else(|| MemberForm::new(session, member, offers)));
        self.open_sheet(Sheet::Member);
        self.ask_for_offers();
        swaps.is_none().then(|| self.ask_for_profiles(Some(workspace)));
    }

    pub(super) fn is_changing_member(&self) -> bool {
        self.awaits(|wanted| matches!(wanted, Wanted::Member(..)))
    }

    /// The form stays open until the daemon has answered, so that a refusal shows beside its cause.
    pub(super) fn submit_member(&mut self) {
        let idle = !self.is_changing_member();
        if let Some(form) = self.sheets.member.as_mut().filter(|_| idle)
            && let Some(change) = form.change()
        {
            let (session, swaps) = (form.session, form.swaps);
            self.want(Request::Team(TeamRequest::Member(session, change)), Wanted::Member(session, swaps));
        }
    }

    pub(in crate::gui::workbench) fn member_changed(
        &mut self,
        asked: (SessionId, Option<PaneId>),
        result: Result<Vec<String>, String>,
    ) -> Result<(), String> {
        let on_view = matches!(self.sheets.stack.last(), Some(Sheet::Member));
        let is_asker = |form: &mut MemberForm| (form.session, form.swaps) == asked;
        if let (Err(cause), true, Some(form)) = (&result, on_view, &mut self.sheets.member)
            && is_asker(form)
        {
            form.problem = Some(cause.clone());
            return Ok(());
        }
        let notes = result?;
        self.sheets.left_members.retain(|_, form| !is_asker(form));
        if self.sheets.member.take_if(is_asker).is_some() {
            self.modal.take_if(|_| on_view);
            self.sheets.stack.retain(|sheet| !matches!(sheet, Sheet::Member));
            self.sheet_changed();
        }
        self.tell(self.titles(&[asked.0]), false, &notes);
        Ok(())
    }
}
