//! Drawing an open window's frames, and starting over when the GPU is lost.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::open::OpenWindow;
use super::presenter::{Output, Presented, Presenter};
use crate::gui::render::{Picture, gpu};
use crate::protocol::{ClientMessage, Request};

/// A driver that is being reset needs some seconds before it gives out a device again.
const RECOVERY_PAUSE: Duration = Duration::from_millis(500);
const MOST_FAILURES: u32 = 20;

impl OpenWindow {
    pub fn draw(&mut self) -> Result<()> {
        let started = Instant::now();
        if self.retry_at.is_some_and(|at| at > started) {
            return Ok(());
        }
        self.retry_at = None;
        let Err(error) = self.try_draw(started) else { return Ok(()) };
        tracing::warn!("a frame failed, so the renderer starts again: {error:#}");
        (self.presenter, self.repaint, self.failures) = (None, true, self.failures + 1);
        self.retry_at = (self.failures > 1).then(|| started + RECOVERY_PAUSE);
        if self.failures > MOST_FAILURES {
            return Err(error.context("the window can no longer draw; your programs are still running"));
        }
        Ok(())
    }

    fn ready_presenter(&mut self) -> Result<()> {
        if self.presenter.is_none() {
            let output = Output::find(&gpu::primary_instance(), &self.window, self.display.clone())?;
            self.presenter = Some(Presenter::new(output)?);
        }
        Ok(())
    }

    fn try_draw(&mut self, started: Instant) -> Result<()> {
        self.ready_presenter()?;
        self.measure();
        let presenter = self.presenter.as_mut().context("there is no renderer")?;
        presenter.check()?;
        let progress = self.stage.update(&mut presenter.renderer)?;
        if !progress.changed && !self.repaint && !progress.unfinished {
            // Uploads may be waiting although nothing is drawn.
            presenter.renderer.submit();
            self.pacer.skipped();
            return Ok(());
        }
        let presented = presenter.present(&self.window, self.stage.scene.size)?;
        self.repaint = progress.unfinished || matches!(presented, Presented::TryAgain);
        let waited = if let Presented::Shown(waited) = presented { waited } else { Duration::ZERO };
        self.pacer.drew(started, started.elapsed().saturating_sub(waited));
        self.failures = 0;
        Ok(())
    }

    /// Destroys the device as a driver's reset would, so that the next frame takes the same way back.
    pub fn restart_renderer(&mut self) {
        if let Some(presenter) = &self.presenter {
            let device = &presenter.renderer.gpu().device;
            device.destroy();
            if let Err(error) = device.poll(wgpu::PollType::Poll) {
                tracing::debug!("the destroyed device answered: {error}");
            }
        }
        self.repaint = true;
    }

    pub fn screenshot(&mut self, token: u32) {
        let taken = self.draw().and_then(|()| self.ready_presenter()).and_then(|()| {
            let renderer = &mut self.presenter.as_mut().context("there is no renderer")?.renderer;
            Ok((self.stage.photograph(renderer)?, renderer.gpu().clone()))
        });
        self.repaint = true;
        let daemon = self.daemon.clone();
        std::thread::spawn(move || {
            let file = taken.and_then(|(texture, gpu)| Picture::read(&gpu, &texture)?.to_png());
            let request = Request::Answered { token, result: file.map(Some).map_err(|error| format!("{error:#}")) };
            if let Err(error) = daemon.send(ClientMessage { ticket: None, request }) {
                tracing::error!("a screenshot could not be sent: {error:#}");
            }
        });
    }
}
