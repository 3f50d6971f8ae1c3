//! Whose a secret is, and which of that member's calls are under way.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use parking_lot::Mutex;
use rmcp::model::RequestId;
use sha2::{Digest as _, Sha256};
use tokio_util::sync::CancellationToken;

use crate::base::{PaneId, SessionId};

/// Of one member at a time.
const MOST_CALLS: usize = 64;

pub type Digest = [u8; 32];

pub fn digest(secret: &[u8]) -> Digest {
    Sha256::digest(secret).into()
}

pub fn new_secret() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).context("the system gives no random numbers")?;
    Ok(base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(bytes))
}

/// Looked up by digest, so the time that a search takes tells nothing of a secret.
#[derive(Default)]
pub struct Callers(Mutex<HashMap<Digest, Arc<Caller>>>);

/// One launch of a member.
pub struct Caller {
    pub session: SessionId,
    pub pane: PaneId,
    pub void: CancellationToken,
    calls: Mutex<Vec<(RequestId, Weak<CancellationToken>)>>,
}

impl Callers {
    pub fn find(&self, secret: &[u8]) -> Option<Arc<Caller>> {
        self.0.lock().get(&digest(secret)).cloned()
    }

    pub fn admit(&self, digest: Digest, session: SessionId, pane: PaneId) {
        self.void(|earlier| earlier.pane == pane);
        let caller = Caller { session, pane, void: CancellationToken::new(), calls: Mutex::default() };
        self.0.lock().insert(digest, Arc::new(caller));
    }

    /// Their calls end too. Gives their panes.
    pub fn void(&self, which: impl Fn(&Caller) -> bool) -> Vec<PaneId> {
        let mut all = self.0.lock();
        let void = all.extract_if(|_, caller| which(caller)).inspect(|(_, caller)| caller.void.cancel());
        void.map(|(_, caller)| caller.pane).collect()
    }
}

impl Caller {
    /// The call is under way until the token is dropped.
    pub fn begin(&self, id: RequestId) -> Result<Arc<CancellationToken>> {
        let mut calls = self.calls.lock();
        calls.retain(|(_, token)| token.strong_count() > 0);
        ensure!(calls.len() < MOST_CALLS, "{MOST_CALLS} of your calls are under way already; let one end first");
        let token = Arc::new(CancellationToken::new());
        calls.push((id, Arc::downgrade(&token)));
        Ok(token)
    }

    /// Does nothing to a call that has ended, which is when opencode says it.
    pub fn cancel(&self, id: &RequestId) {
        let calls = self.calls.lock();
        let tokens = calls.iter().filter(|(each, _)| each == id).filter_map(|(_, token)| token.upgrade());
        tokens.for_each(|token| token.cancel());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_has_room_for_another_call_once_one_has_ended() {
        let callers = Callers::default();
        callers.admit(digest(b"secret"), SessionId(1), PaneId(1));
        let caller = callers.find(b"secret").unwrap();
        let mut calls: Vec<_> = (0..64).map(|id| caller.begin(RequestId::Number(id)).unwrap()).collect();
        assert!(caller.begin(RequestId::Number(64)).unwrap_err().to_string().contains("64 of your calls"));
        calls.pop();
        assert!(caller.begin(RequestId::Number(64)).is_ok());
    }
}
