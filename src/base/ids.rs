//! Numbers that name things. A daemon never gives one out twice.

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$description:meta])* $name:ident) => {
        $(#[$description])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl std::str::FromStr for $name {
            type Err = std::num::ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    };
}

id!(
    /// One terminal and the program in it.
    PaneId
);
id!(
    /// One window's tabs and tiles, which outlive the window.
    DeskId
);
id!(
    /// One or more folders that are worked on together.
    WorkspaceId
);
id!(
    /// One piece of work: its agents, shells, layout and worktrees.
    SessionId
);
id!(
    /// Text for an agent.
    MessageId
);
id!(
    /// Counted from 1 on each team's board.
    TaskId
);
