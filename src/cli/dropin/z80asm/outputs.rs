//! The names of a call's files, and the writing of them.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::inputs::File;
use super::options::Settings;
use crate::cli::host::{is_saved, make_folders, remove_stale, write_all, write_groups};
use crate::host::normalised_path;
use crate::machines::z80::paths::library_name;
use crate::machines::z80::{Binary, Made, Reports, SourceFiles};
use crate::output::Guard;
use crate::program::{Artifact, Output, Program};
use crate::source::{Diagnostics, shown};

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
        let mut delivery = Delivery::default();
        self.deliver_sources(made.sources, files, &mut delivery);
        match made.artifact {
            Some(Artifact::Program(program)) => self.deliver_program(program, made.reports, &mut delivery),
            Some(Artifact::Object { bytes, .. }) => {
                // The reports of a lone source stand beside it already.
                let reports = if files.len() > 1 { made.reports } else { Reports::default() };
                self.deliver_object(bytes, reports, &mut delivery);
            }
            Some(Artifact::Library(bytes)) => {
                delivery.goal.extend(self.settings.library.as_ref().map(|name| Output::new(library_name(name), bytes)));
            }
            Some(Artifact::Report(_)) | None => {}
        }
        delivery
    }

    fn deliver_sources(&self, sources: Vec<(usize, Option<SourceFiles>)>, files: &[File], delivery: &mut Delivery) {
        let settings = self.settings;
        // `-o` names the object of a lone source, which is then the call's goal.
        let only_object = self.named_object().filter(|_| files.len() == 1);
        let mut seen = HashSet::default();
        // Of two sources whose objects have one name, the later wins.
        for (index, outcome) in sources.into_iter().rev() {
            let source = files[index].path();
            let beside = |ending| beside_source(settings, source, ending);
            let object_path = only_object.clone().unwrap_or_else(|| beside("o"));
            if let File::Either { object, .. } = &files[index] {
                delivery.renewed.push(object.clone());
            }
            if !seen.insert(object_path.clone()) {
                continue;
            }
            let Some(SourceFiles { object, symbols, listing }) = outcome else {
                delivery.stale.extend(settings.wants_symbols.then(|| beside("sym")));
                delivery.stale.extend(settings.options.listing.map(|_| beside("lis")));
                delivery.stale.push(object_path);
                continue;
            };
            let object = object.filter(|_| only_object.is_none()).map(|bytes| Output::new(object_path, bytes));
            let mut outputs = Vec::from_iter(object.filter(|object| !self.is_kept(object, source)));
            outputs.extend(symbols.map(|bytes| Output::new(beside("sym"), bytes)));
            outputs.extend(listing.map(|bytes| Output::new(beside("lis"), bytes)));
            delivery.sources.push(outputs);
        }
        delivery.sources.reverse();
    }

    /// Under `-d`, an object that has not changed keeps its time, so that Make has no cause to link again.
    fn is_kept(&self, object: &Output, source: &Path) -> bool {
        self.settings.keeps_fresh_objects && is_up_to_date(&object.path, source) == Some(true) && is_saved(object)
    }

    fn deliver_object(&self, bytes: Vec<u8>, reports: Reports, delivery: &mut Delivery) {
        let path = self.named_object().expect("only `-o` asks for one object");
        let beside_first = |ending| beside_source(self.settings, self.first_input, ending);
        let goal = &mut delivery.goal;
        goal.extend(reports.symbols.map(|bytes| Output::new(path.with_extension("sym"), bytes)));
        goal.extend(reports.map.map(|bytes| Output::new(beside_first("map"), bytes)));
        goal.extend(reports.definitions.map(|bytes| Output::new(beside_first("def"), bytes)));
        goal.push(Output::new(path, bytes));
        // The merged object may have the name of one of its parts.
        for outputs in &mut delivery.sources {
            outputs.retain(|output| goal.iter().all(|other| other.path != output.path));
        }
    }

    fn deliver_program(&self, program: Program, reports: Reports, delivery: &mut Delivery) {
        let main = self.binary();
        let mut relocations = reports.relocations.into_iter();
        for binary in Binary::all_of(program) {
            let path = binary.path(&main);
            let reloc_file = relocations.next().map(|bytes| Output::new(path.with_extension("reloc"), bytes));
            if binary.is_main() || !binary.bytes.is_empty() {
                delivery.goal.extend(reloc_file);
                delivery.goal.push(Output::new(path, binary.bytes));
            } else {
                delivery.stale.extend(reloc_file.map(|file| file.path));
                delivery.stale.push(path);
            }
        }
        delivery.goal.extend(reports.map.map(|bytes| Output::new(main.with_extension("map"), bytes)));
        delivery.goal.extend(reports.definitions.map(|bytes| Output::new(main.with_extension("def"), bytes)));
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

    pub fn write(self, diagnostics: &mut Diagnostics) {
        let mut guard = Guard::new(diagnostics.sources());
        self.renewed.iter().for_each(|object| guard.release(object));
        let admitted = self.outputs().try_for_each(|output| guard.admit(&output.path));
        if diagnostics.report(admitted.and_then(|()| make_folders(self.outputs()))).is_none() {
            return;
        }
        let written = write_groups(&self.sources, &guard, diagnostics.sources().host());
        if written.into_iter().filter_map(|outcome| diagnostics.report(outcome)).count() == self.sources.len() {
            diagnostics.report(write_all(&self.goal));
        }
        for path in &self.stale {
            diagnostics.report(remove_stale(path, &guard));
        }
    }
}
