//! The keys of `polyasm.toml`, which have the names of the long flags.
//!
//! Clap fills in a struct of settings from the command line. The struct then hands each field to [`Keys`], under its
//! name and by the method for its kind. That fills in the field from the file, unless the command line has.

use std::path::{Path, PathBuf};

use tiny_sort::stable::sort_by_key;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::host::STANDARD_OUTPUT;
use crate::source::{ChainId, Diagnostic, Place, Result, Sources, Span, near_name_fix, quoted};

/// A setting that has a value.
#[derive(Clone, Copy)]
pub struct Given {
    pub name: &'static str,
    /// Its place in the file, unless the command line gives it.
    pub key: Option<Span>,
}

pub struct Keys<'s> {
    sources: &'s Sources,
    /// The file's keys, and the start of its text. Absent if there is no file.
    file: Option<(DeTable<'s>, Span)>,
    /// That of the file, from which its paths count.
    folder: PathBuf,
    /// The file's outputs belong to its own sources, so they do not count beside others.
    pub takes_outputs: bool,
    known: Vec<&'static str>,
    given: Vec<Given>,
    named_outputs: Vec<PathBuf>,
    faults: Vec<Diagnostic>,
}

/// What a key's value may be.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    One,
    /// A list, or else one value.
    List,
}

impl<'s> Keys<'s> {
    /// For settings that come from the command line alone.
    pub fn none(sources: &'s Sources) -> Self {
        Self {
            sources,
            file: None,
            folder: PathBuf::new(),
            named_outputs: Vec::new(),
            takes_outputs: true,
            known: Vec::new(),
            given: Vec::new(),
            faults: Vec::new(),
        }
    }

    pub fn read(path: &Path, sources: &'s Sources) -> Result<Self> {
        let file = sources.read_input(path)?;
        let start = Span::start_of(file, ChainId::ROOT);
        let text = str::from_utf8(sources.source_text(file)?).map_err(|error| {
            let at = error.valid_up_to();
            Diagnostic::error(start.at(at..at), "this is not UTF-8")
        })?;
        let table = DeTable::parse(text)
            .map_err(|error| Diagnostic::error(start.at(error.span().unwrap_or_default()), error.message()))?;
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(Self { file: Some((table.into_inner(), start)), folder, ..Self::none(sources) })
    }

    /// A flag that takes no value.
    pub fn switch(&mut self, name: &'static str, field: &mut bool) {
        self.known.push(name);
        let is_on = match self.entry(name) {
            Some((_, value)) if !value.get_ref().is_bool() => {
                let fault = self.wrong_type(name, value, "`true` or `false`");
                self.faults.push(fault);
                false
            }
            entry => entry.is_some_and(|(_, value)| value.get_ref().as_bool() == Some(true)),
        };
        self.note(name, *field, is_on);
        *field |= is_on;
    }

    pub fn value<T>(&mut self, name: &'static str, field: &mut Option<T>, parse: impl Fn(&str) -> Result<T, String>) {
        let value = self.values(name, Shape::One, parse).pop();
        self.note(name, field.is_some(), value.is_some());
        *field = field.take().or(value);
    }

    /// A flag that can be repeated. Its values on the command line replace those of the file.
    pub fn list<T>(&mut self, name: &'static str, field: &mut Vec<T>, parse: impl Fn(&str) -> Result<T, String>) {
        let values = self.values(name, Shape::List, parse);
        self.note(name, !field.is_empty(), !values.is_empty());
        if field.is_empty() {
            *field = values;
        }
    }

    /// The same, but those of the command line are added after those of the file. One of the file's is dropped if one
    /// of the command line's `overrides` it.
    pub fn growing_list<T>(
        &mut self,
        name: &'static str,
        field: &mut Vec<T>,
        parse: impl Fn(&str) -> Result<T, String>,
        overrides: impl Fn(&T, &T) -> bool,
    ) {
        let mut values = self.values(name, Shape::List, parse);
        self.note(name, !field.is_empty(), !values.is_empty());
        values.retain(|old| !field.iter().any(|new| overrides(new, old)));
        field.splice(..0, values);
    }

    /// Folders to search, such as those of `-I`.
    pub fn search_path(&mut self, name: &'static str, field: &mut Vec<PathBuf>) {
        self.growing_list(name, field, self.path_parser(), |_, _| false);
    }

    /// A file that the build writes. `-` is standard output.
    pub fn output(&mut self, name: &'static str, field: &mut Option<PathBuf>) {
        if self.takes_outputs {
            self.value(name, field, self.path_parser());
        } else {
            self.values(name, Shape::One, self.path_parser());
            self.note(name, field.is_some(), false);
        }
        *field = field.take().map(as_output);
        self.named_outputs.extend(field.clone());
    }

    /// A file or a folder that a running program may change. A project must not hand out what is not its own, so the
    /// key's path has to lie in the project's folder.
    pub fn path_for_program(&mut self, name: &'static str, field: &mut Option<PathBuf>) {
        let files = self.sources.files();
        let project = self.sources.project_folder().path();
        let parse_path = self.path_parser();
        self.value(name, field, |text| {
            let path = parse_path(text)?;
            match files.canonical(&path).strip_prefix(files.canonical(project)) {
                Ok(inside) if !inside.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) => Ok(path),
                _ => Err(format!("it must lie in the project's folder, and not be hidden; --{name} can name any")),
            }
        });
    }

    /// A file that a run writes, such as a trace. `-` is standard output.
    pub fn output_of_run(&mut self, name: &'static str, field: &mut Option<PathBuf>) {
        self.path_for_program(name, field);
        *field = field.take().map(as_output);
    }

    /// Reads a path of the file, which counts from the file's folder. `-` stays as it is.
    pub fn path_parser(&self) -> impl Fn(&str) -> Result<PathBuf, String> + use<> {
        let folder = self.folder.clone();
        move |text| match text {
            "" => Err("a path cannot be empty".into()),
            "-" => Ok(text.into()),
            _ => Ok(folder.join(text)),
        }
    }

    /// A name that the machine will search for, starting in the project's folder: that of a library or a loader.
    pub fn searched_name(&mut self, name: &'static str, field: &mut Option<PathBuf>) {
        field.iter_mut().for_each(|typed| self.count_from_project(typed));
        self.value(name, field, self.name_parser());
    }

    pub fn searched_names(&mut self, name: &'static str, field: &mut Vec<PathBuf>) {
        field.iter_mut().for_each(|typed| self.count_from_project(typed));
        self.list(name, field, self.name_parser());
    }

    /// A test file may lie below the project's folder, and may name a file from its own.
    fn name_parser(&self) -> impl Fn(&str) -> Result<PathBuf, String> + use<'s> {
        let sources = self.sources;
        let folder = self.folder.clone();
        move |text| {
            let project = sources.project_folder();
            let beside = folder.join(text);
            match text {
                "" => Err("a name cannot be empty".into()),
                _ if folder != project.path() && sources.files().is_file(&beside) => {
                    Ok(project.name_of(&beside).into_owned())
                }
                _ => Ok(text.into()),
            }
        }
    }

    /// A name on the command line may be a path from the current folder, where the search would not look.
    fn count_from_project(&self, typed: &mut PathBuf) {
        let project = self.sources.project_folder();
        if project.path().as_os_str().is_empty() {
            return;
        }
        let files = self.sources.files();
        let has_folder = typed.parent().is_some_and(|folder| folder != Path::new("") && files.is_folder(folder));
        if has_folder || (typed.extension().is_some() && files.entry(typed).is_some()) {
            *typed = project.name_of(typed).into_owned();
        }
    }

    /// Takes the keys that `fill_in` names as known, and finds no fault in them.
    pub fn ignore(&mut self, fill_in: impl FnOnce(&mut Self)) {
        let faults = self.faults.len();
        fill_in(self);
        self.faults.truncate(faults);
        self.given.clear();
    }

    /// Drops each key that `other` has too.
    pub fn give_way_to(&mut self, other: &Self) {
        if let Some(((table, _), (others, _))) = self.file.as_mut().zip(other.file.as_ref()) {
            for key in others.keys() {
                table.remove(&**key.get_ref());
            }
        }
    }

    /// Takes out a key that is no setting. Gives its value, and the start of the file.
    pub fn take(&mut self, name: &'static str) -> Option<(Spanned<DeValue<'s>>, Span)> {
        self.known.push(name);
        let (table, start) = self.file.as_mut()?;
        Some((table.remove(name)?, *start))
    }

    /// The outputs that a flag or a key has named so far.
    pub fn named_outputs(&self) -> &[PathBuf] {
        &self.named_outputs
    }

    /// The settings that have been found to have a value since the last call.
    pub fn take_given(&mut self) -> Vec<Given> {
        std::mem::take(&mut self.given)
    }

    /// The name of each setting so far.
    #[cfg(test)]
    pub fn known(&self) -> &[&'static str] {
        &self.known
    }

    /// What is wrong in the file, in its order. Call it when every setting has been handed in.
    pub fn into_faults(mut self) -> Vec<Diagnostic> {
        let Some((table, start)) = &self.file else { return Vec::new() };
        for key in table.keys().filter(|key| !self.known.contains(&&**key.get_ref())) {
            let name = key.get_ref().as_bytes();
            let span = start.at(key.span());
            let error = Diagnostic::error(span, format!("unknown key {}", quoted(name)))
                .help("the keys are `sources` and the long flags of `polyasm build`");
            self.faults.push(error.hint(near_name_fix(name, &self.known)));
        }
        sort_by_key(&mut self.faults, |fault| if let Place::Span(span) = fault.place { span.start } else { 0 });
        self.faults
    }

    /// The place of a key, and its value.
    fn entry(&self, name: &str) -> Option<(Span, &Spanned<DeValue<'s>>)> {
        let (table, start) = self.file.as_ref()?;
        let (key, value) = table.get_key_value(name)?;
        Some((start.at(key.span()), value))
    }

    fn note(&mut self, name: &'static str, is_on_command_line: bool, is_in_file: bool) {
        if is_on_command_line {
            self.given.push(Given { name, key: None });
        } else if is_in_file {
            self.given.push(Given { name, key: self.entry(name).map(|(key, _)| key) });
        }
    }

    /// None if the key is absent or has a fault.
    fn values<T>(&mut self, name: &'static str, shape: Shape, parse: impl Fn(&str) -> Result<T, String>) -> Vec<T> {
        self.known.push(name);
        let items = match self.entry(name) {
            None => return Vec::new(),
            Some((_, value)) => match value.get_ref() {
                DeValue::Array(items) if shape == Shape::List => &items[..],
                _ => std::slice::from_ref(value),
            },
        };
        let values: Result<Vec<T>, _> = items.iter().map(|item| self.parse_item(name, item, &parse)).collect();
        values.unwrap_or_else(|fault| {
            self.faults.push(fault);
            Vec::new()
        })
    }

    fn parse_item<T>(
        &self,
        name: &str,
        item: &Spanned<DeValue>,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Diagnostic> {
        let span = self.place_of(item);
        let text = match item.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map_err(|_| Diagnostic::error(span, "this number is too large"))?
                .to_string(),
            _ => return Err(self.wrong_type(name, item, "a string or a number")),
        };
        parse(&text).map_err(|reason| {
            Diagnostic::error(span, format!("{} is no value for `{name}`", quoted(&text))).help(reason)
        })
    }

    fn wrong_type(&self, name: &str, value: &Spanned<DeValue>, wanted: &str) -> Diagnostic {
        let message = format!("`{name}` takes {wanted}, not this {}", value.get_ref().type_str());
        Diagnostic::error(self.place_of(value), message)
    }

    fn place_of(&self, value: &Spanned<DeValue>) -> Span {
        let (_, start) = self.file.as_ref().expect("a value comes from the file");
        start.at(value.span())
    }
}

/// `-` is standard output.
pub fn as_output(path: PathBuf) -> PathBuf {
    if path.as_os_str() == "-" { STANDARD_OUTPUT.into() } else { path }
}
