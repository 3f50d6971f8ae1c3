//! The clipboard and the browser. Both can take seconds to answer, so they have a thread of their own.

use std::sync::mpsc;

use anyhow::Result;
use winit::raw_window_handle::HasDisplayHandle;

use super::{Post, Wake};
use crate::gui::workbench::Board;
use crate::message;

pub enum Chore {
    Copy(Board, String),
    Paste(Board, u32),
    Open(String),
}

enum Clipboard {
    System(arboard::Clipboard),
    #[cfg(target_os = "linux")]
    Wayland(smithay_clipboard::Clipboard),
}

pub struct Desktop {
    chores: mpsc::Sender<Chore>,
}

impl Desktop {
    pub fn start(window: &winit::window::Window, post: Post) -> Result<Self> {
        let mut clipboard = match window.display_handle()?.as_raw() {
            #[cfg(target_os = "linux")]
            winit::raw_window_handle::RawDisplayHandle::Wayland(handle) => {
                // SAFETY: the display lives as long as the event loop, which `window::run` never drops.
                Some(Clipboard::Wayland(unsafe { smithay_clipboard::Clipboard::new(handle.display.as_ptr()) }))
            }
            _ => None,
        };
        let (chores, received) = mpsc::channel();
        std::thread::Builder::new().name("desktop".into()).spawn(move || {
            for chore in received {
                let title = match chore {
                    Chore::Copy(..) => message!("copy-failed"),
                    Chore::Paste(..) => message!("paste-failed"),
                    Chore::Open(_) => message!("link-failed"),
                };
                let ticket = if let Chore::Paste(_, ticket) = chore { Some(ticket) } else { None };
                let text = perform(chore, &mut clipboard).unwrap_or_else(|error| {
                    post.send(Wake::Failed { title, cause: format!("{error:#}") });
                    None
                });
                if let Some(ticket) = ticket {
                    post.send(Wake::Pasted { ticket, text });
                }
            }
        })?;
        Ok(Self { chores })
    }

    pub fn ask(&self, chore: Chore) {
        if self.chores.send(chore).is_err() {
            tracing::error!("the clipboard's thread has ended");
        }
    }
}

/// Gives the text of a paste.
fn perform(chore: Chore, clipboard: &mut Option<Clipboard>) -> Result<Option<String>> {
    if let Chore::Open(address) = chore {
        open::that_detached(address)?;
        return Ok(None);
    }
    let clipboard = match clipboard {
        Some(clipboard) => clipboard,
        None => clipboard.insert(Clipboard::System(arboard::Clipboard::new()?)),
    };
    match chore {
        Chore::Copy(board, text) => clipboard.copy(board, text)?,
        Chore::Paste(board, _) => return clipboard.paste(board),
        Chore::Open(_) => {}
    }
    Ok(None)
}

impl Clipboard {
    fn copy(&mut self, board: Board, text: String) -> Result<()> {
        match (self, board) {
            (Self::System(system), Board::Clipboard) => system.set_text(text)?,
            #[cfg(target_os = "linux")]
            (Self::System(system), Board::Selection) => {
                arboard::SetExtLinux::clipboard(system.set(), arboard::LinuxClipboardKind::Primary).text(text)?;
            }
            #[cfg(target_os = "linux")]
            (Self::Wayland(wayland), Board::Clipboard) => wayland.store(text),
            #[cfg(target_os = "linux")]
            (Self::Wayland(wayland), Board::Selection) => wayland.store_primary(text),
            #[cfg(not(target_os = "linux"))]
            (_, Board::Selection) => {}
        }
        Ok(())
    }

    /// `None` where the board holds no text.
    fn paste(&mut self, board: Board) -> Result<Option<String>> {
        let text = match (self, board) {
            #[cfg(target_os = "linux")]
            (Self::Wayland(wayland), Board::Clipboard) => return Ok(Some(wayland.load()?)),
            #[cfg(target_os = "linux")]
            (Self::Wayland(wayland), Board::Selection) => return Ok(Some(wayland.load_primary()?)),
            #[cfg(target_os = "linux")]
            (Self::System(system), Board::Selection) => {
                arboard::GetExtLinux::clipboard(system.get(), arboard::LinuxClipboardKind::Primary).text()
            }
            (Self::System(system), _) => system.get_text(),
        };
        match text {
            Err(arboard::Error::ContentNotAvailable) => Ok(None),
            text => Ok(Some(text?)),
        }
    }
}
