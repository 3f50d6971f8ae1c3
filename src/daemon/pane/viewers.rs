//! The clients that watch a pane. One with no room for a diff skips ahead, and never slows the program.

use std::collections::BTreeMap;

use crate::daemon::clients::ClientId;
use crate::daemon::outbox::Subscription;
use crate::term::{Terminal, Viewer};

#[derive(Default)]
pub struct Viewers(BTreeMap<ClientId, Watcher>);

struct Watcher {
    subscription: Subscription,
    viewer: Viewer,
    /// The screen may have changed since the last diff.
    behind: bool,
    /// There is no use in asking for credit until the client says that it has some.
    starved: bool,
    echo: Echo,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Echo {
    No,
    /// The client has typed, and the program has not answered yet.
    Awaited,
    Due,
}

impl Viewers {
    pub fn add(&mut self, client: ClientId, subscription: Subscription) {
        let watcher = Watcher { subscription, viewer: Viewer::default(), behind: true, starved: false, echo: Echo::No };
        self.0.insert(client, watcher);
    }

    pub fn remove(&mut self, client: ClientId) {
        self.0.remove(&client);
    }

    pub fn credit(&mut self, client: ClientId) {
        self.0.entry(client).and_modify(|watcher| watcher.starved = false);
    }

    pub fn typed(&mut self, client: ClientId) {
        if let Some(watcher) = self.0.get_mut(&client).filter(|watcher| watcher.echo == Echo::No) {
            watcher.echo = Echo::Awaited;
        }
    }

    pub fn screen_changed(&mut self) {
        for watcher in self.0.values_mut() {
            watcher.behind = true;
            if watcher.echo == Echo::Awaited {
                watcher.echo = Echo::Due;
            }
        }
    }

    /// Call only when the screen is whole.
    pub fn publish(&mut self, terminal: &mut Terminal) {
        for watcher in self.0.values_mut().filter(|watcher| watcher.behind) {
            let echo = watcher.echo == Echo::Due;
            watcher.starved = !echo && (watcher.starved || !watcher.subscription.has_credit());
            if watcher.starved {
                continue;
            }
            watcher.behind = false;
            if let Some(diff) = terminal.diff(&mut watcher.viewer) {
                watcher.subscription.publish(diff, echo);
                watcher.echo = if echo { Echo::No } else { watcher.echo };
            }
        }
    }
}
