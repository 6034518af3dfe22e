//! A command line and a `polyasm.toml`, as one set of settings.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::flag::{Given, key_of};
use super::settings::Objection;
use super::{Request, Settings, file};
use crate::source::{Diagnostic, Diagnostics, Place, Result, Span};

pub struct Project {
    pub settings: Settings,
    matches: ArgMatches,
    /// The settings that only the file gives, and where.
    keys: Vec<(String, Span)>,
}

impl Project {
    pub fn flags() -> Command {
        Settings::augment_args(Command::new("polyasm").no_binary_name(true))
    }

    /// `command_line` holds at least the [`Self::flags`]. What is wrong in the file is reported, and left out.
    pub fn new(command_line: &ArgMatches, file: Option<&Path>, diagnostics: &mut Diagnostics) -> Self {
        let merged = file.map(|file| Self::merged(command_line, file, diagnostics));
        let merged = merged.and_then(|merged| diagnostics.report(merged));
        merged.unwrap_or_else(|| Self::of(command_line.clone(), Vec::new()))
    }

    /// From flags alone.
    pub fn parse(words: &[PathBuf]) -> Result<Self> {
        let matches = Self::flags().try_get_matches_from(words);
        Ok(Self::of(matches.map_err(|error| Diagnostic::error(Place::Nowhere, Self::first_line(&error)))?, Vec::new()))
    }

    /// What clap objects to, without its advice.
    fn first_line(error: &clap::Error) -> String {
        error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
    }

    fn of(matches: ArgMatches, keys: Vec<(String, Span)>) -> Self {
        Self { settings: Settings::from_arg_matches(&matches).expect("clap has checked the flags"), matches, keys }
    }

    fn merged(command_line: &ArgMatches, file: &Path, diagnostics: &mut Diagnostics) -> Result<Self> {
        let flags = Self::flags();
        let typed = Vec::from_iter(flags.get_arguments().filter_map(|it| Given::on_command_line(it, command_line)));
        let mut all =
            Vec::from_iter(file::read(file, &flags, diagnostics).into_iter().filter_map(|it| it.beside(&typed)));
        let only_in_file = all.iter().filter(|key| typed.iter().all(|given| given.flag != key.flag));
        let keys = Vec::from_iter(only_in_file.filter_map(|it| Some((key_of(it.flag).to_owned(), it.key?))));
        let has_own_sources = all.iter().any(|given| given.flag.is_positional());
        all.extend(typed);
        all.sort_by_key(|given| given.flag.is_positional());
        let matches = flags
            .clone()
            .try_get_matches_from(all.iter().flat_map(Given::arguments))
            .map_err(|error| Diagnostic::error(file, Self::first_line(&error)))?;
        let mut project = Self::of(matches, keys);
        // From a folder further down, the sources still find what they include from the project's own.
        let folder = file.parent().filter(|folder| has_own_sources && !folder.as_os_str().is_empty());
        project.settings.include_dir.extend(folder.map(Path::to_owned));
        Ok(project)
    }

    /// An error with no place is a bad command line.
    pub fn into_request(self) -> Result<Request> {
        self.settings.into_request(&self.matches).map_err(|Objection { flag, message }| {
            let key = self.keys.iter().find(|(key, _)| *key == flag);
            Diagnostic::error(key.map_or(Place::Nowhere, |&(_, span)| span.into()), message)
        })
    }
}
