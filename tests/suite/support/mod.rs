//! Fixtures that several tests share.

#[cfg(feature = "gui")]
pub mod agent_clis;
#[cfg(feature = "gui")]
#[allow(dead_code)]
pub mod display;
pub mod members;
#[cfg(feature = "gui")]
pub mod model_server;
#[allow(dead_code)]
pub mod muster;
#[cfg(feature = "gui")]
pub mod pair;
pub mod session_bus;
pub mod sessions;
pub mod stand_in;
#[allow(dead_code)]
pub mod teams;
