//! TeamBus: the agents' mail and task board, as rules that do no IO and are given the time.

pub mod calls;
