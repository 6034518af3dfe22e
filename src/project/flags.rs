//! A command line that does not come from a terminal.

use std::ffi::OsString;

use clap::{Args, Command};

use super::{RunSettings, Settings};
use crate::source::{Diagnostic, Place, Result};

/// The settings of a build and of a run.
#[derive(Clone, Default, Args)]
pub struct Flags {
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub run: RunSettings,
    /// The program's arguments
    #[arg(last = true)]
    pub words: Vec<String>,
}

impl From<Settings> for Flags {
    fn from(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }
}

/// The words follow the name of the command.
pub fn parse_words<T: Args>(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<T> {
    // Laying out the help would ask for the terminal's width.
    let command = T::augment_args(Command::new("polyasm").no_binary_name(true).disable_help_flag(true));
    command.try_get_matches_from(words).and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        // The lines after the first are advice for a terminal.
        let text = error.to_string();
        Diagnostic::error(Place::Nowhere, text.lines().next().unwrap_or_default().trim_start_matches("error: "))
    })
}
