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
    PasteTextOrImage(u32),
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
                perform(chore, &mut clipboard, &post);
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

fn perform(chore: Chore, clipboard: &mut Option<Clipboard>, post: &Post) {
    fn or_tell<Value: Default>(result: Result<Value>, title: String, post: &Post) -> Value {
        result.map_err(|error| post.send(Wake::Failed { title, cause: format!("{error:#}") })).unwrap_or_default()
    }
    match chore {
        Chore::Open(address) => {
            or_tell(open::that_detached(address).map_err(Into::into), message!("link-failed"), post)
        }
        Chore::Copy(board, text) => {
            or_tell(opened(clipboard).and_then(|clipboard| clipboard.copy(board, text)), message!("copy-failed"), post)
        }
        Chore::Paste(board, ticket) => {
            let text = opened(clipboard).and_then(|clipboard| clipboard.paste(board));
            post.send(Wake::Pasted { ticket, text: or_tell(text, message!("paste-failed"), post) });
        }
        Chore::PasteTextOrImage(ticket) => {
            // An owner that has only an image may fail a request for text, rather than say that it has none.
            let text = opened(clipboard).and_then(|clipboard| clipboard.paste(Board::Clipboard));
            let image =
                if matches!(text, Ok(Some(_))) { None } else { or_tell(image(), message!("paste-failed"), post) };
            post.send(match image {
                Some(image) => Wake::PastedImage { ticket, image },
                None => Wake::Pasted { ticket, text: or_tell(text, message!("paste-failed"), post) },
            });
        }
    }
}

fn opened(clipboard: &mut Option<Clipboard>) -> Result<&mut Clipboard> {
    Ok(match clipboard {
        Some(clipboard) => clipboard,
        None => clipboard.insert(Clipboard::System(arboard::Clipboard::new()?)),
    })
}

/// The clipboard's picture as a PNG file. On Wayland it comes through XWayland, since our client there has only text.
fn image() -> Result<Option<Vec<u8>>> {
    let image = match arboard::Clipboard::new()?.get_image() {
        Err(arboard::Error::ContentNotAvailable) => return Ok(None),
        image => image?,
    };
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width.try_into()?, image.height.try_into()?);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&image.bytes)?;
    writer.finish()?;
    Ok(Some(file))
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
            (Self::Wayland(wayland), _) => {
                return match if board == Board::Clipboard { wayland.load() } else { wayland.load_primary() } {
                    Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
                    text => Ok(Some(text?)),
                };
            }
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
