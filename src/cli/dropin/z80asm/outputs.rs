//! The names of a call's files, and the writing of them.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::inputs::File;
use super::options::Settings;
use crate::machines::z80::paths::{library_name, section_binary};
use crate::machines::z80::{Linked, Made, Reached, SourceFiles};
use crate::output::{Guard, Output, make_folders, write_all};
use crate::source::{Diagnostics, normalised_path, shown};
use crate::threads::Threads;

/// The output folder goes before the whole path, even an absolute one, unless it is there already.
fn under_output_folder(settings: &Settings, path: &Path) -> PathBuf {
    match &settings.output_folder {
        Some(folder) if !path.starts_with(folder) => {
            let mut joined = folder.clone().into_os_string();
            // A drive, such as `C:`, becomes a folder.
            let inside = if cfg!(windows) { path.to_string_lossy().replace(':', "").into() } else { path.to_owned() };
            joined.extend(["/".as_ref(), inside.as_os_str()]);
            normalised_path(joined.as_ref())
        }
        _ => path.to_owned(),
    }
}

pub fn beside_source(settings: &Settings, source: &Path, ending: &str) -> PathBuf {
    under_output_folder(settings, &source.with_extension(ending))
}

/// Nothing if either file is missing.
pub fn is_up_to_date(object: &Path, source: &Path) -> Option<bool> {
    let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    Some(modified(object)? >= modified(source)?)
}

pub struct Names<'a> {
    settings: &'a Settings,
    first_input: &'a Path,
}

#[derive(Default)]
pub struct Delivery {
    /// Those of each source.
    sources: Vec<Vec<Output>>,
    goal: Vec<Output>,
    /// What an earlier call may have left, and is now wrong.
    stale: Vec<PathBuf>,
    /// The objects that `-d` has read, and could not use.
    renewed: Vec<PathBuf>,
}

impl<'a> Names<'a> {
    pub fn new(settings: &'a Settings, first_input: &'a Path) -> Self {
        Self { settings, first_input }
    }

    pub fn binary(&self) -> PathBuf {
        under_output_folder(
            self.settings,
            &self.settings.output.clone().unwrap_or_else(|| self.first_input.with_extension("bin")),
        )
    }

    /// The object that `-o` names, if it names one.
    fn named_object(&self) -> Option<PathBuf> {
        let output =
            self.settings.output.as_ref().filter(|_| !self.settings.links && self.settings.library.is_none())?;
        Some(if output.is_absolute() { output.clone() } else { under_output_folder(self.settings, output) })
    }

    pub fn deliver(&self, made: Made, files: &[File]) -> Delivery {
        let (settings, mut delivery, mut seen) = (self.settings, Delivery::default(), HashSet::default());
        let only_object = self.named_object().filter(|_| files.len() == 1);
        // Of two sources whose objects have one name, the later wins.
        for (index, outcome) in made.sources.into_iter().rev() {
            let beside = |ending| beside_source(settings, files[index].path(), ending);
            let object_path = only_object.clone().unwrap_or_else(|| beside("o"));
            if let File::Either { object, .. } = &files[index] {
                delivery.renewed.push(object.clone());
            }
            match outcome {
                _ if !seen.insert(object_path.clone()) => {}
                Some(SourceFiles { object, symbols, listing }) => {
                    let object = object.filter(|_| only_object.is_none()).map(|bytes| Output::new(object_path, bytes));
                    // Its time stays, so that Make has no cause to link again.
                    let is_kept = |object: &Output| {
                        settings.keeps_fresh_objects
                            && is_up_to_date(&object.path, files[index].path()) == Some(true)
                            && object.is_saved()
                    };
                    let object = object.filter(|object| !is_kept(object));
                    let reports = [("sym", symbols), ("lis", listing)]
                        .map(|(ending, bytes)| Some(Output::new(beside(ending), bytes?)));
                    delivery.sources.push(object.into_iter().chain(reports.into_iter().flatten()).collect());
                }
                None => {
                    let reports = [("sym", settings.wants_symbols), ("lis", settings.options.listing.is_some())];
                    delivery.stale.extend(
                        reports.into_iter().filter(|(_, is_wanted)| *is_wanted).map(|(ending, _)| beside(ending)),
                    );
                    delivery.stale.push(object_path);
                }
            }
        }
        delivery.sources.reverse();
        match made.goal {
            Reached::Nothing => {}
            Reached::Library(bytes) => {
                delivery.goal.extend(settings.library.as_ref().map(|name| Output::new(library_name(name), bytes)))
            }
            Reached::Program(linked) => self.deliver_program(linked, &mut delivery),
            Reached::Object { bytes, symbols, map, definitions } => {
                let path = self.named_object().expect("only `-o` asks for one object");
                let reports = [("sym", symbols), ("map", map), ("def", definitions)];
                let made = reports.into_iter().filter_map(|(ending, bytes)| Some((ending, bytes?)));
                for (ending, bytes) in made.filter(|_| files.len() > 1) {
                    let beside_first = under_output_folder(settings, &self.first_input.with_extension(ending));
                    delivery.goal.push(Output::new(
                        if ending == "sym" { path.with_extension(ending) } else { beside_first },
                        bytes,
                    ));
                }
                delivery.goal.push(Output::new(path, bytes));
                // The merged object may have the name of one of its parts.
                delivery
                    .sources
                    .iter_mut()
                    .for_each(|own| own.retain(|it| delivery.goal.iter().all(|goal| goal.path != it.path)));
            }
        }
        delivery
    }

    fn deliver_program(&self, linked: Linked, delivery: &mut Delivery) {
        let main = self.binary();
        for (index, binary) in linked.binaries.into_iter().enumerate() {
            let path = if index == 0 { main.clone() } else { section_binary(&main, &binary.section) };
            if index > 0 && binary.bytes.is_empty() {
                delivery.stale.extend(binary.relocations.map(|_| path.with_extension("reloc")));
                delivery.stale.push(path);
                continue;
            }
            delivery.goal.extend(binary.relocations.map(|bytes| Output::new(path.with_extension("reloc"), bytes)));
            delivery.goal.push(Output::new(path, binary.bytes));
        }
        for (ending, bytes) in [("map", linked.map), ("def", linked.definitions)] {
            delivery.goal.extend(bytes.map(|bytes| Output::new(main.with_extension(ending), bytes)));
        }
    }
}

impl Delivery {
    fn outputs(&self) -> impl Iterator<Item = &Output> + Clone {
        self.sources.iter().flatten().chain(&self.goal)
    }

    pub fn describe(&self) -> String {
        self.outputs()
            .map(|output| format!("writing {} ({} bytes)\n", shown(&output.path), output.bytes.len()))
            .collect()
    }

    pub fn write(self, threads: Threads, diagnostics: &mut Diagnostics) {
        let mut guard = Guard::new(diagnostics.sources());
        self.renewed.iter().for_each(|object| guard.release(object));
        let admitted = self.outputs().try_for_each(|output| guard.admit(&output.path));
        if diagnostics.report(admitted.and_then(|()| make_folders(self.outputs()))).is_none() {
            return;
        }
        let written = threads.map(self.sources.len(), |index| write_all(&self.sources[index]));
        if written.into_iter().filter_map(|outcome| diagnostics.report(outcome)).count() == self.sources.len() {
            diagnostics.report(write_all(&self.goal));
        }
        for path in &self.stale {
            diagnostics.report(guard.remove_stale(path));
        }
    }
}
