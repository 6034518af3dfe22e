//! A setting as it was given, on the command line or in `polyasm.toml`.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::builder::ValueParser;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};

use crate::source::{ProjectFolder, Span};

pub struct Given<'c> {
    pub flag: &'c Arg,
    /// None for a switch.
    pub values: Vec<OsString>,
    /// Absent on the command line.
    pub key: Option<Span>,
}

impl<'c> Given<'c> {
    pub fn on_command_line(flag: &'c Arg, matches: &ArgMatches, folder: &ProjectFolder) -> Option<Self> {
        let id = flag.get_id().as_str();
        let values = matches.get_raw(id).filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine))?;
        // A search starts in the project's folder, and a path that is typed counts from the current one.
        let value = |value: &OsStr| match Path::new(value) {
            path if is_searched_for(flag) && leads_somewhere(path) => folder.name_of(path).into_owned().into(),
            _ => value.to_owned(),
        };
        let values = values.filter(|_| flag.get_action().takes_values()).map(value).collect();
        Some(Self { flag, values, key: None })
    }

    /// As a command line spells it. Files go last.
    pub fn arguments(&self) -> Vec<OsString> {
        match self.flag.get_long() {
            None => std::iter::once("--".into()).chain(self.values.iter().cloned()).collect(),
            Some(long) if self.values.is_empty() => vec![format!("--{long}").into()],
            Some(long) => {
                self.values.iter().map(|value| [format!("--{long}=").as_ref(), &**value].join("".as_ref())).collect()
            }
        }
    }

    /// What is left of a key beside the flags of the command line.
    pub fn beside(mut self, flags: &[Self]) -> Option<Self> {
        if names_an_output(self.flag) && flags.iter().any(|given| given.flag.is_positional()) {
            return None;
        }
        let Some(rival) = flags.iter().find(|given| given.flag == self.flag) else { return Some(self) };
        match self.flag.get_short() {
            Some('I' | 'L') => {}
            Some('D') => {
                self.values.retain(|old| rival.values.iter().all(|new| defined_name(new) != defined_name(old)))
            }
            _ => self.values.clear(),
        }
        (!self.values.is_empty()).then_some(self)
    }
}

pub fn key_of(flag: &Arg) -> &str {
    flag.get_long().unwrap_or(flag.get_id().as_str())
}

pub fn value_name(flag: &Arg) -> &str {
    flag.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str())
}

/// Whether it names a library or a loader, which the machine looks for.
fn is_searched_for(flag: &Arg) -> bool {
    flag.get_value_parser().type_id() == ValueParser::path_buf().type_id()
        && !matches!(value_name(flag), "FILE" | "DIR")
}

/// Whether the name of a library or a loader is a path from the current folder, and not one for the search.
fn leads_somewhere(name: &Path) -> bool {
    name.parent().is_some_and(Path::is_dir) || (name.extension().is_some() && name.exists())
}

/// Every flag that takes just one `FILE` writes it.
fn names_an_output(flag: &Arg) -> bool {
    value_name(flag) == "FILE" && matches!(flag.get_action(), ArgAction::Set)
}

fn defined_name(define: &OsString) -> Option<&[u8]> {
    define.as_encoded_bytes().split(|&byte| byte == b'=').next()
}
