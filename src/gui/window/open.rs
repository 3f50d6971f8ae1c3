//! An open window: passes events to the workbench, and carries out its effects.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::{ElementState, Ime, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ControlFlow, OwnedDisplayHandle};
use winit::window::{CursorIcon, Fullscreen, UserAttentionType, Window};

use super::desktop::{Chore, Desktop};
use super::pacer::{Pacer, Wants};
use super::presenter::Presenter;
use super::{Wake, keys};
use crate::base::Time;
use crate::base::geometry::{Axis, Point, Rect, Size};
use crate::client::Sender;
use crate::gui::stage::Stage;
use crate::gui::workbench::{Effect, PointerShape, Workbench};
use crate::message;
use crate::model::input::{KeyPhase, Modifiers};
use crate::model::layout::Viewport;
use crate::protocol::{ClientMessage, Event, Request, ServerMessage};

/// What the window system and the daemon were last told, so that each hears only of changes.
#[derive(Default)]
pub struct Told {
    pub viewport: Option<Viewport>,
    title: String,
    pointer: Option<PointerShape>,
    caret: Option<Rect>,
}

pub struct OpenWindow {
    /// Missing while the GPU is lost.
    pub presenter: Option<Presenter>,
    pub window: Arc<Window>,
    pub display: OwnedDisplayHandle,
    pub stage: Stage,
    pub daemon: Sender,
    pub desktop: Desktop,
    pub pacer: Pacer,
    pub size: Size,
    pub scale: f32,
    pub modifiers: Modifiers,
    pub told: Told,
    /// A frame is due although the workbench has not changed.
    pub repaint: bool,
    /// Whether the coming redraw is our own wish; any other means that the window system lost our pixels.
    pub redraw_asked: bool,
    /// Whether it was asked for although screens were missing, since they were too long in coming.
    pub redraw_forced: bool,
    pub occluded: bool,
    pub failures: u32,
    pub retry_at: Option<Instant>,
    pub closing: bool,
}

pub fn size_of(size: PhysicalSize<u32>) -> Size {
    Size { width: size.width.max(1) as i32, height: size.height.max(1) as i32 }
}

impl OpenWindow {
    pub fn measure(&mut self) {
        self.stage.measure(self.size, self.scale);
        let viewport = self.stage.workbench.viewport();
        if self.told.viewport.replace(viewport) != Some(viewport) {
            self.send(ClientMessage { ticket: None, request: Request::SetViewport(viewport) });
        }
    }

    pub fn follow_monitor(&mut self) {
        // Wayland names a window's monitor late, and gives no notice of a change. Its compositor holds frames to
        // the right rate by itself, so there the fastest monitor is the safe guess.
        let monitors = match self.window.current_monitor().filter(|_| self.window.outer_position().is_ok()) {
            Some(current) => vec![current],
            None => self.window.available_monitors().collect(),
        };
        if let Some(millihertz) = monitors.iter().filter_map(|monitor| monitor.refresh_rate_millihertz()).max() {
            self.pacer.set_refresh_rate(millihertz);
        }
    }

    pub fn window_event(&mut self, event: WindowEvent) -> Result<()> {
        let Stage { workbench, scene, .. } = &mut self.stage;
        workbench.set_clocks(Instant::now(), Time::now());
        match event {
            WindowEvent::RedrawRequested => {
                let asked = std::mem::take(&mut self.redraw_asked);
                self.repaint |= !asked;
                // Another desk may have come since, and the pacer then decides anew.
                if !asked || self.redraw_forced || !workbench.is_between_screens() {
                    self.draw()?;
                }
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.closing = true,
            WindowEvent::Resized(size) => {
                self.size = size_of(size);
                self.follow_monitor();
            }
            WindowEvent::ScaleFactorChanged { scale_factor, .. } => self.scale = scale_factor as f32,
            WindowEvent::Moved(_) => self.follow_monitor(),
            WindowEvent::Occluded(occluded) => (self.occluded, self.repaint) = (occluded, true),
            WindowEvent::Focused(focused) => workbench.set_focused(focused),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = keys::modifiers(modifiers.state());
                workbench.set_modifiers(self.modifiers);
            }
            // Synthetic presses are keys that were already down when the window got the focus.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                if let Some(event) = keys::key_event(&event, self.modifiers) {
                    let (pressed, was_changed) = (event.phase != KeyPhase::Release, workbench.needs_frame());
                    if workbench.key(event) {
                        self.pacer.key_sent(workbench.now);
                    } else if pressed && !was_changed && workbench.needs_frame() {
                        self.pacer.hurry();
                    }
                }
            }
            WindowEvent::Ime(Ime::Preedit(text, _)) => workbench.set_preedit(text),
            WindowEvent::Ime(Ime::Disabled) => workbench.set_preedit(String::new()),
            WindowEvent::Ime(Ime::Commit(text)) => workbench.commit(text),
            WindowEvent::CursorMoved { position, .. } => {
                workbench.pointer_moved(scene, Point { x: position.x as i32, y: position.y as i32 });
            }
            WindowEvent::DroppedFile(path) => workbench.drop_file(&path),
            WindowEvent::CursorLeft { .. } => workbench.pointer_left(),
            WindowEvent::MouseInput { state, button, .. } => match (keys::button(button), state) {
                (Some(button), ElementState::Pressed) => workbench.press(scene, button),
                (Some(button), ElementState::Released) => workbench.release(button),
                (None, _) => {}
            },
            WindowEvent::MouseWheel { delta, .. } => {
                let line = workbench.viewport().cell.height as f32;
                let lines = match delta {
                    MouseScrollDelta::LineDelta(across, down) => {
                        [across, down].map(|notches| notches * Workbench::LINES_A_NOTCH)
                    }
                    MouseScrollDelta::PixelDelta(pixels) => [pixels.x, pixels.y].map(|pixels| pixels as f32 / line),
                };
                workbench.wheel(scene, lines);
            }
            _ => {}
        }
        self.perform_effects();
        Ok(())
    }

    pub fn wake(&mut self, wake: Wake) -> Result<()> {
        let workbench = &mut self.stage.workbench;
        workbench.set_clocks(Instant::now(), Time::now());
        match wake {
            Wake::Daemon(message) => {
                if let ServerMessage::Event(Event::Screens { echo, .. }) = message {
                    self.pacer.screens_came(echo);
                }
                workbench.receive(message);
            }
            Wake::Disconnected(_) if self.closing => {}
            Wake::Disconnected(cause) => return Err(cause.unwrap_or_else(|| anyhow!("the daemon has ended"))),
            Wake::Pasted { ticket, text } => workbench.paste(ticket, text),
            Wake::PastedImage { ticket, image } => workbench.paste_image(ticket, image),
            Wake::Failed { title, cause } => workbench.fail(title, cause),
        }
        self.perform_effects();
        Ok(())
    }

    fn send(&mut self, message: ClientMessage) {
        if let Err(error) = self.daemon.send(message) {
            self.stage.workbench.fail(message!("request-failed"), format!("{error:#}"));
        }
    }

    fn perform_effects(&mut self) {
        for effect in self.stage.workbench.take_effects() {
            match effect {
                Effect::Send(message) => self.send(message),
                Effect::Copy(board, text) => self.desktop.ask(Chore::Copy(board, text)),
                Effect::Paste(board, ticket) => self.desktop.ask(Chore::Paste(board, ticket)),
                Effect::PasteTextOrImage(ticket) => self.desktop.ask(Chore::PasteTextOrImage(ticket)),
                Effect::Raise => {
                    self.window.set_minimized(false);
                    self.window.focus_window();
                    // Wayland lets no window take the focus, but its compositors act on this.
                    self.window.request_user_attention(Some(UserAttentionType::Informational));
                }
                Effect::OpenLink(address) => self.desktop.ask(Chore::Open(address)),
                Effect::AskForAttention => self.window.request_user_attention(Some(UserAttentionType::Informational)),
                Effect::ToggleFullscreen => {
                    self.window.set_fullscreen(self.window.fullscreen().xor(Some(Fullscreen::Borderless(None))))
                }
                Effect::RestartRenderer => self.restart_renderer(),
                Effect::Screenshot { token } => self.screenshot(token),
                Effect::Close => self.closing = true,
            }
        }
    }

    /// Runs when the events are used up, and says how long the loop may sleep.
    pub fn rest(&mut self) -> ControlFlow {
        let now = Instant::now();
        self.stage.workbench.set_clocks(now, Time::now());
        if self.stage.workbench.deadline().is_some_and(|deadline| deadline <= now) {
            self.stage.workbench.tick();
        }
        self.measure();
        self.perform_effects();
        let workbench = &self.stage.workbench;
        let able = !self.occluded && self.retry_at.is_none_or(|at| at <= now) && workbench.mirror.desk.is_some();
        let wants =
            Wants { frame: able && (self.repaint || workbench.needs_frame()), screens: workbench.is_between_screens() };
        let decision = self.pacer.decide(now, wants);
        let wake =
            [decision.wake, workbench.deadline(), self.retry_at.filter(|at| *at > now)].into_iter().flatten().min();
        if decision.pull {
            self.send(ClientMessage { ticket: None, request: Request::Pull });
        }
        if decision.draw {
            (self.redraw_asked, self.redraw_forced) = (true, wants.screens);
            self.window.request_redraw();
        } else {
            self.tell_window_system();
        }
        wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil)
    }

    fn tell_window_system(&mut self) {
        let workbench = &self.stage.workbench;
        let title = workbench.title().unwrap_or_default();
        if self.told.title != title {
            self.told.title = title.to_owned();
            self.window.set_title(&if title.is_empty() {
                message!("product")
            } else {
                message!("window-title", pane = title)
            });
        }
        let shape = workbench.pointer_shape();
        if self.told.pointer.replace(shape) != Some(shape) {
            self.window.set_cursor(match shape {
                PointerShape::Arrow => CursorIcon::Default,
                PointerShape::Text => CursorIcon::Text,
                PointerShape::Hand => CursorIcon::Pointer,
                PointerShape::Grabbing => CursorIcon::Grabbing,
                PointerShape::Resize(Axis::Horizontal) => CursorIcon::ColResize,
                PointerShape::Resize(Axis::Vertical) => CursorIcon::RowResize,
            });
        }
        if let Some(caret) =
            self.stage.scene.caret.or(workbench.cursor_rect()).filter(|caret| self.told.caret != Some(*caret))
        {
            self.told.caret = Some(caret);
            self.window.set_ime_cursor_area(
                PhysicalPosition::new(caret.x, caret.y),
                PhysicalSize::new(caret.width, caret.height),
            );
        }
    }
}
