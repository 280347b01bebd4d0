//! Takes the terminal over, and gives it back as it was.

use std::{
    env,
    fs::File,
    io::{self, BufWriter, Stdout, stderr, stdout},
    os::{
        fd::{AsFd, OwnedFd},
        unix::fs::OpenOptionsExt,
    },
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result};
use crossterm::{
    clipboard::CopyToClipboard,
    cursor::Show,
    event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture},
    execute, queue,
    terminal::{
        BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode,
        enable_raw_mode,
    },
};
use ratatui::{Frame, Terminal, backend::CrosstermBackend};
use rustix::{
    process::{Signal, kill_current_process_group},
    stdio::dup2_stderr,
};
use terminal_colorsaurus::{QueryOptions, ThemeMode};

use super::ThemeName;

const BACKGROUND_QUERY_TIMEOUT: Duration = Duration::from_millis(100);

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    mouse: bool,
    _stderr: DivertedStderr,
}

impl Screen {
    /// While the screen is open, whatever goes to stderr (libtorch's warnings, a panic's message) lands in `log`.
    pub fn open(mouse: bool, log: &Path) -> Result<Self> {
        let _stderr = DivertedStderr::to(log).with_context(|| format!("cannot write {}", log.display()))?;
        // NO_COLOR picks a theme without colours. Left to crossterm, it would cancel bold and reverse too.
        crossterm::style::force_color_output(true);
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, stdout())))?;
        let mut screen = Self { terminal, mouse, _stderr };
        screen.enter()?;
        Ok(screen)
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(render)?;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    /// Makes the next frame a whole one.
    pub fn repaint(&mut self) -> io::Result<()> {
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(self.terminal.backend_mut(), CopyToClipboard::to_clipboard_from(text))
    }

    pub fn set_mouse(&mut self, on: bool) -> io::Result<()> {
        self.mouse = on;
        let out = self.terminal.backend_mut();
        if on { execute!(out, EnableMouseCapture) } else { execute!(out, DisableMouseCapture) }
    }

    /// Returns when the shell resumes us. The whole group stops, or a parent such as `make` would wait for ever.
    pub fn suspend(&mut self) -> io::Result<()> {
        self.leave()?;
        kill_current_process_group(Signal::TSTP)?;
        self.enter()
    }

    fn enter(&mut self) -> io::Result<()> {
        enable_raw_mode()?;
        execute!(self.terminal.backend_mut(), EnterAlternateScreen, EnableBracketedPaste)?;
        self.set_mouse(self.mouse)?;
        self.repaint()
    }

    fn leave(&mut self) -> io::Result<()> {
        let out = self.terminal.backend_mut();
        execute!(out, EndSynchronizedUpdate, DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, Show)
            .and(disable_raw_mode())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // After a hang-up there is no terminal left to restore.
        self.leave().ok();
    }
}

/// Holds the real stderr, and puts it back when dropped.
struct DivertedStderr(OwnedFd);

impl DivertedStderr {
    fn to(log: &Path) -> io::Result<Self> {
        let original = stderr().as_fd().try_clone_to_owned()?;
        // A panic's message may quote the claim.
        dup2_stderr(File::options().create(true).append(true).mode(0o600).open(log)?)?;
        Ok(Self(original))
    }
}

impl Drop for DivertedStderr {
    fn drop(&mut self) {
        dup2_stderr(&self.0).ok();
    }
}

/// Must be called before `events`, which would take the terminal's answer for keys.
pub fn suitable_theme() -> ThemeName {
    if env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        return ThemeName::NoColor;
    }
    let mut options = QueryOptions::default();
    options.timeout = BACKGROUND_QUERY_TIMEOUT;
    match terminal_colorsaurus::theme_mode(options) {
        Ok(ThemeMode::Light) => ThemeName::Light,
        _ => ThemeName::Dark,
    }
}
