//! Agent CLIs: their definitions, launch, state, approvals, transcripts, and the text typed into them.
//!
//! What differs between CLIs is in their definitions. Nothing else asks which CLI it has.

pub mod delivery;
pub mod policy;
