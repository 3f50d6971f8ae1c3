//! The window. It mirrors the daemon's state, draws it, and turns what a person does into requests.
//!
//! Each module imports only from those before it: `glyphs`, `text`, `target`, `scene`, `render`, `widgets`,
//! `terminal`, `views`, `workbench`, `stage`, and then `window` or `offscreen`.

pub mod glyphs;
pub mod offscreen;
pub mod render;
pub mod scene;
pub mod stage;
mod target;
mod terminal;
#[cfg(test)]
mod tests;
mod text;
mod views;
mod widgets;
mod window;
pub mod workbench;

pub use offscreen::screenshot;
pub use window::run;
