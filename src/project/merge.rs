//! A command line and a `polyasm.toml`, as one set of settings.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::flag::{Given, key_of};
use super::settings::{Objection, Provenance};
use super::{Request, Settings, file};
use crate::source::{Diagnostic, Diagnostics, Place, Result, Span};

pub struct Project {
    pub settings: Settings,
    matches: ArgMatches,
    /// The settings that only the file gives, and where.
    keys: Vec<(String, Span)>,
    folder: PathBuf,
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
        Self {
            settings: Settings::from_arg_matches(&matches).expect("clap has checked the flags"),
            matches,
            keys,
            folder: PathBuf::new(),
        }
    }

    fn merged(command_line: &ArgMatches, file: &Path, diagnostics: &mut Diagnostics) -> Result<Self> {
        let flags = Self::flags();
        let sources = diagnostics.sources();
        sources.set_project_folder(file.parent().unwrap_or(Path::new("")));
        let folder = sources.project_folder();
        let typed = flags.get_arguments().filter_map(|flag| Given::on_command_line(flag, command_line, folder));
        let typed = Vec::from_iter(typed);
        let mut all =
            Vec::from_iter(file::read(file, &flags, diagnostics).into_iter().filter_map(|it| it.beside(&typed)));
        let only_in_file = all.iter().filter(|key| typed.iter().all(|given| given.flag != key.flag));
        let keys = Vec::from_iter(only_in_file.filter_map(|it| Some((key_of(it.flag).to_owned(), it.key?))));
        all.extend(typed);
        all.sort_by_key(|given| given.flag.is_positional());
        let matches = flags
            .clone()
            .try_get_matches_from(all.iter().flat_map(Given::arguments))
            .map_err(|error| Diagnostic::error(file, Self::first_line(&error)))?;
        Ok(Self { folder: folder.path().to_owned(), ..Self::of(matches, keys) })
    }

    /// A file that is named on the command line must not be read in the language of a project that lies round it.
    pub fn check_endings(&self) -> Result<()> {
        let provenance = Provenance { matches: &self.matches, keys: &self.keys, folder: &self.folder };
        let key = provenance.place_of_key("target").filter(|_| provenance.place_of_key("sources").is_none());
        match key.and_then(|key| Some((key, self.settings.clash_of_targets()?))) {
            Some((key, message)) => Err(Diagnostic::error(key, message).help("give --target, or --no-config")),
            None => Ok(()),
        }
    }

    /// An error with no place is a bad command line.
    pub fn into_request(self) -> Result<Request> {
        let provenance = Provenance { matches: &self.matches, keys: &self.keys, folder: &self.folder };
        self.settings.into_request(provenance).map_err(|Objection { flag, message }| {
            Diagnostic::error(provenance.place_of_key(&flag).map_or(Place::Nowhere, Place::Span), message)
        })
    }
}
