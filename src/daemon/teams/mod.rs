//! Launch profiles, and changes to who is in a team.

mod demo;
mod profiles;

pub use self::profiles::profile_to_launch;
use super::clients::ClientId;
use super::outbox::Responder;
use super::{Daemon, sessions};
use crate::protocol::{Reply, TeamReply, TeamRequest};

impl Daemon {
    pub(super) fn serve_teams(&mut self, client: ClientId, request: TeamRequest, responder: Responder) {
        let link = self.link();
        let done = |()| Reply::Done;
        match request {
            TeamRequest::Profiles(workspace) => self.answer_later(responder, async move {
                Ok(Reply::Team(TeamReply::Profiles(profiles::offers(&link, workspace).await?)))
            }),
            TeamRequest::ProfilesAt(folders) => {
                let environment = self.clients.environment(client);
                self.answer_later(responder, async move {
                    Ok(Reply::Team(TeamReply::Profiles(profiles::offers_at(&link, folders, environment).await?)))
                });
            }
            TeamRequest::Save { repository_of, replaces, profile } => self.answer_later(responder, async move {
                profiles::save(&link, repository_of, replaces, *profile).await.map(done)
            }),
            TeamRequest::Delete(name) => {
                self.answer_later(responder, async move { profiles::delete(&link, name).await.map(done) });
            }
            TeamRequest::Trust { workspace, name, digest } => {
                self.answer_later(
                    responder,
                    async move { profiles::trust(&link, workspace, name, digest).await.map(done) },
                )
            }
            TeamRequest::Member(id, change) => {
                let environment = self.environment_of(client);
                self.answer_later(responder, async move {
                    let notes = sessions::change_members(&link, id, change, environment.await).await?;
                    Ok(Reply::Team(TeamReply::Notes(notes)))
                });
            }
            TeamRequest::Demo { agents } => {
                let environment = self.environment_of(client);
                self.answer_later(responder, async move {
                    Ok(Reply::Team(TeamReply::Demo(demo::start(&link, client, agents, environment.await).await?)))
                });
            }
            TeamRequest::RemoveDemo { force } => {
                let environment = self.environment_of(client);
                self.answer_later(responder, async move {
                    Ok(Reply::Team(TeamReply::Notes(demo::remove(&link, client, environment.await, force).await?)))
                });
            }
        }
    }
}
