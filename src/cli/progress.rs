//! Progress on stderr: a bar on a terminal, and one line for each new stage elsewhere.

use std::{
    io::{self, IsTerminal, Write},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::{ops::events::Progress, text::one_line};

pub struct Display {
    /// A program that asked for JSON may read stderr as JSON too.
    is_quiet: bool,
    stage: Mutex<(String, Option<ProgressBar>)>,
}

impl Display {
    pub fn new(is_quiet: bool) -> Self {
        Self { is_quiet, stage: Mutex::default() }
    }

    pub fn update(&self, progress: &Progress) {
        let (message, bar) = &mut *self.stage.lock();
        let is_new = std::mem::replace(message, one_line(&progress.message)) != *message;
        if !io::stderr().is_terminal() {
            if is_new && !self.is_quiet {
                let _ = writeln!(io::stderr(), "{message}");
            }
            return;
        }
        let bar = bar.get_or_insert_with(|| {
            let bar = ProgressBar::new_spinner();
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        if is_new || bar.length() != progress.total {
            let template =
                if progress.total.is_some() { "{msg} [{bar:30}] {percent}% ({eta})" } else { "{spinner} {msg}" };
            bar.set_style(
                ProgressStyle::with_template(template)
                    .map_or_else(|_| ProgressStyle::default_bar(), |style| style.progress_chars("=> ")),
            );
            bar.set_message(message.clone());
            bar.reset_eta();
            progress.total.map_or_else(|| bar.unset_length(), |total| bar.set_length(total));
        }
        bar.set_position(progress.done.unwrap_or(0));
    }

    pub fn clear(&self) {
        let (_, bar) = std::mem::take(&mut *self.stage.lock());
        bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
