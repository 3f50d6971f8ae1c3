//! Hands each request to the feature that serves it.

use anyhow::Result;

use super::clients::ClientId;
use super::outbox::Responder;
use super::pane::Command;
use super::{Daemon, permission};
use crate::protocol::{ClientMessage, Errand, Reply, Request};

impl Daemon {
    pub(super) fn serve_request(&mut self, client: ClientId, ClientMessage { ticket, request }: ClientMessage) {
        let Some(outbox) = self.clients.outbox(client) else { return };
        let responder = Responder::new(outbox.clone(), ticket);
        if let Err(refusal) = permission::check(&request, self.caller(client)) {
            return responder.send(Err(refusal));
        }
        let done = |result: Result<()>| result.map(|()| Reply::Done);
        let result = match request {
            // A pane's thread or a window answers these, so that a slow one holds up nothing else.
            Request::Input { pane, input } => return self.input(client, pane, input, false, responder),
            Request::Broadcast { pane, input } => return self.input(client, Some(pane), input, true, responder),
            Request::Query { pane, query } => return self.query(pane, query, responder),
            Request::ResetModes(pane) => return self.panes.ask(pane, Command::ResetModes(responder)),
            Request::RunAction(action) => return self.send_errand(Errand::Action(action), responder),
            Request::Screenshot => return self.send_errand(Errand::Screenshot, responder),
            // These wait for a disk or a program.
            Request::OpenWindow { opening, viewport } => {
                return self.greet_window(client, opening, viewport, responder);
            }
            Request::PeekDesk => {
                let wanted = self.desks.windows().next().is_none();
                return self
                    .with_latest_session(wanted, responder, move |daemon| Ok(Reply::Desk(daemon.peek_desk(client))));
            }
            Request::CheckUp => return self.check_up(client, responder),
            Request::Session(request) => return self.serve_sessions(client, request, responder),
            Request::Agent(request) => return self.serve_agents(client, request, responder),
            Request::Policy(request) => return self.serve_policy(request, responder),
            Request::Mail(request) => return self.serve_mail(client, request, responder),
            Request::Team(request) => return self.serve_teams(client, request, responder),
            Request::Bus(session, request) => return self.serve_bus(client, session, request, responder),

            Request::NewPane { launch, placement } => self.new_pane(client, launch, placement).map(Reply::Pane),
            Request::ListPanes => Ok(Reply::Panes(self.list_panes())),
            Request::ClosePanes { panes, force } => self.close_panes(&panes, force),
            Request::Layout(command) => done(self.change_layout(client, command)),
            Request::Show(pane) => done(self.show(client, pane)),
            Request::SetViewport(viewport) => done(self.set_viewport(client, viewport)),
            Request::WindowFocus(focused) => done(self.set_window_focus(client, focused)),
            Request::CoverDesk(cover) => done(self.cover_desk(client, cover)),
            Request::ChangeSettings(changes) => done(self.change_settings(&changes)),
            Request::Status => Ok(Reply::Status(self.status())),
            Request::Stop { force } => done(self.stop(force)),
            Request::Answered { token, result } => {
                self.errands.answered(client, token, result);
                Ok(Reply::Done)
            }
            Request::Introduce(environment) => {
                self.clients.introduce(client, environment);
                Ok(Reply::Done)
            }
            Request::Observe => {
                self.observe(client);
                Ok(Reply::Done)
            }
            Request::Watch(panes) => {
                self.watch(client, panes.into_iter().map(|pane| (pane, None)).collect());
                Ok(Reply::Done)
            }
            Request::WatchExcerpts(panes) => {
                self.watch(client, panes.into_iter().map(|(pane, excerpt)| (pane, Some(excerpt))).collect());
                Ok(Reply::Done)
            }
            Request::Pull => {
                self.pull(client);
                Ok(Reply::Done)
            }
        };
        responder.send(result);
    }
}
