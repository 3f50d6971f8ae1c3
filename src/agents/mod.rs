//! Agent CLIs: their definitions, launch, state, approvals, transcripts, and the text typed into them.
//!
//! What differs between CLIs is in their definitions. Nothing else asks which CLI it has.

pub mod attention;
pub mod calls;
pub mod catalog;
pub mod definition;
pub mod delivery;
pub mod launch;
mod limits;
pub mod membership;
pub mod native;
pub mod pattern;
pub mod policy;
pub mod records;
pub mod sight;
pub mod signals;
pub mod template;
#[cfg(test)]
mod tests;
pub mod transcript;
