//! Launch profiles: their list, their form, the review of a repository's, and how one is described.

pub mod editor;
mod editor_paint;
pub mod review;
pub mod shelf;

use std::collections::BTreeSet;

use super::fields::{Slot, absence, bypasses, find_offer};
use super::{Context, words};
use crate::gui::widgets::document::{Block, Kind, Tone};
use crate::message;
use crate::model::agent::{AgentChoice, AgentOffer};
use crate::model::profile::{Profile, ProfileOffer, Role, Source};

pub fn is_untrusted(offer: &ProfileOffer) -> bool {
    matches!(offer.source, Source::Repository { trusted: false, .. })
}

/// A word or two for a list, and how grave they are.
pub fn standing(offer: &ProfileOffer) -> (String, Tone) {
    match offer.source {
        _ if offer.profile.is_err() => (message!("profile-broken"), Tone::Failed),
        _ if is_untrusted(offer) => (message!("profile-untrusted"), Tone::Warning),
        Source::BuiltIn => (message!("profile-built-in"), Tone::Dim),
        Source::User(_) => (message!("profile-own"), Tone::Dim),
        Source::Repository { .. } => (message!("profile-repository"), Tone::Dim),
    }
}

/// Whether the launch must choose an agent for it.
pub fn leaves_agent_open(profile: &Profile) -> bool {
    profile.roles.iter().any(|role| role.choice.agent.is_empty())
}

fn source(source: &Source, context: &Context<'_>) -> Block {
    let file = |path| words::spelled_out(&words::path(path, context.home));
    match source {
        Source::BuiltIn => Block::prose(Tone::Dim, message!("profile-from-muster")),
        Source::User(path) | Source::Repository { path, trusted: true, .. } => {
            Block::prose(Tone::Dim, message!("profile-from", path = file(path)))
        }
        Source::Repository { path, .. } => {
            Block::prose(Tone::Warning, message!("profile-from-untrusted", path = file(path)))
        }
    }
}

/// Where it is from, what is missing, and who is in it. `open` is the agent of the roles that name none, once that is chosen.
pub fn describe(offer: &ProfileOffer, offers: &[AgentOffer], open: Option<&str>, context: &Context<'_>) -> Vec<Block> {
    let source = source(&offer.source, context);
    match &offer.profile {
        Ok(profile) => std::iter::once(source).chain(summary(profile, offers, open)).collect(),
        Err(error) => {
            vec![
                Block::prose(Tone::Failed, words::spelled_out(error)),
                Block::prose(Tone::Dim, message!("profile-mend")),
            ]
        }
    }
}

pub fn summary(profile: &Profile, offers: &[AgentOffer], open: Option<&str>) -> Vec<Block> {
    let agents = profile.roles.iter().filter_map(|role| agent_of(role, open));
    let named: BTreeSet<_> = agents.map(str::to_lowercase).collect();
    let missing = named.iter().filter(|_| !offers.is_empty()).filter_map(|agent| match find_offer(offers, agent) {
        Some(offer) => absence(offer),
        None => Some(message!("profile-unknown-agent", agent = words::spelled_out(agent))),
    });
    let mut blocks: Vec<_> = missing.map(|text| Block::prose(Tone::Warning, text)).collect();
    let description = words::spelled_out(profile.description.trim());
    blocks.extend((!description.is_empty()).then(|| Block::prose(Tone::Plain, description)));

    let roles = profile.roles.iter().map(|role| {
        let name = if role.replicas == 1 { role.name.clone() } else { format!("{} ×{}", role.name, role.replicas) };
        (name, about(role, profile, open), if bypasses(offers, &role.choice) { Tone::Failed } else { Tone::Plain })
    });
    let panes = profile.panes.iter().map(|pane| {
        let command = if pane.command.is_empty() { message!("profile-shell") } else { format!("$ {}", pane.command) };
        (pane.name.clone(), command, Tone::Dim)
    });
    let rows: Vec<_> = roles.chain(panes).collect();
    let width = rows.iter().map(|(name, ..)| name.chars().count()).max().unwrap_or(0).min(24);
    let line =
        |(name, about, tone)| Block::new(Kind::Code, tone, words::spelled_out(&format!("{name:width$}  {about}")));
    blocks.extend(rows.into_iter().map(line));
    let rules = profile.rules;
    let switches = [(rules.native, Slot::Native), (rules.delegate_only, Slot::DelegateOnly)];
    let on = switches.into_iter().filter(|(on, _)| *on);
    blocks.extend(on.map(|(_, slot)| Block::prose(Tone::Dim, slot.says("-means"))));
    // Before a launch, what Muster cannot do with each of its CLIs.
    for offer in named.iter().filter(|_| open.is_some()).filter_map(|agent| find_offer(offers, agent)) {
        let gap = |gap: &String| match gap.starts_with(&offer.label) {
            true => Block::prose(Tone::Dim, gap),
            false => Block::prose(Tone::Dim, message!("field-value", field = &offer.label, value = gap)),
        };
        blocks.extend(offer.gaps.iter().map(gap));
    }
    blocks
}

fn agent_of<'name>(role: &'name Role, open: Option<&'name str>) -> Option<&'name str> {
    [Some(role.choice.agent.as_str()), open].into_iter().flatten().find(|agent| !agent.is_empty())
}

fn about(role: &Role, profile: &Profile, open: Option<&str>) -> String {
    let (choice, agent) = (&role.choice, agent_of(role, open));
    let parts = [
        (role.name == profile.lead).then(|| message!("profile-leads")),
        Some(agent.map_or_else(|| message!("profile-any-agent"), str::to_owned)),
        choice.model.clone(),
        choice.effort.clone(),
        choice.mode.clone(),
        role.own_worktree.then(|| message!("profile-own-worktree")),
        role.lazy.then(|| message!("profile-lazy")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// A sentence, and the text that it is about.
fn pointed_out(sentence: String, text: &str) -> [Block; 2] {
    let text = Block::new(Kind::Code, Tone::Plain, words::spelled_out(text));
    [Block::prose(Tone::Warning, words::spelled_out(&sentence)), text]
}

/// What a role gives its CLI that only a file can set.
pub fn extras(role: &str, choice: &AgentChoice) -> Vec<Block> {
    let servers: Vec<_> = choice.servers.iter().map(|(name, address)| format!("{name}  {address}")).collect();
    let lists = [
        (message!("profile-arguments", role = role), &choice.arguments),
        (message!("profile-servers", role = role), &servers),
    ];
    let filled = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
    filled.flat_map(|(sentence, lines)| pointed_out(sentence, &lines.join("\n"))).collect()
}
