//! Desktop notifications: the rule for what to show, and the service that shows it.

mod board;
mod desktop;

pub use board::{Board, Card, CardId, Change, Kind, News};
pub use desktop::{Desktop, bus_address, service_name};
