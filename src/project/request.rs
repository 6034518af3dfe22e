//! A build, in its two steps: link gives the artifact, and render gives the files.

use std::path::{Path, PathBuf};

use super::allow_from_environment;
use super::analysis::Analysis;
use crate::host::{Host, Phase, STANDARD_OUTPUT};
use crate::link::Wanted;
use crate::output::{self, Guard};
use crate::program::{Artifact, DebugInfo, Linked, MainFile, Output, ProgramSymbol};
use crate::source::{Diagnostic, Diagnostics, Levels, ProjectFolder, Result, Sources};
use crate::target::{Job, Machine};

pub struct Request {
    pub machine: Box<dyn Machine>,
    pub job: Job,
    pub levels: Levels,
    /// A front door has none.
    pub analysis: Option<Analysis>,
    /// Warnings about the settings.
    pub remarks: Vec<Diagnostic>,
    pub depfile: Option<Depfile>,
    /// The main output may replace an input.
    pub renews_input: bool,
    /// Otherwise the folder of an output must exist, as most of the replaced tools ask.
    pub makes_folders: bool,
    /// If present, the program and its disks are written only to these paths, and not under default names.
    /// The files that a source saves are not written at all.
    pub only_named: Option<Vec<PathBuf>>,
    /// If there are any, the job asks for debug information.
    pub views: Vec<(PathBuf, View)>,
}

pub struct Depfile {
    pub path: PathBuf,
    /// `polyasm.toml` asks for it, so its paths count from there. Otherwise they suit the Make that runs the command.
    pub is_of_project: bool,
}

/// Makes a file that shows the inside of a program.
pub type View = fn(&DebugInfo, &Sources) -> Result<Vec<u8>>;

pub struct Outcome<'s> {
    pub diagnostics: Diagnostics<'s>,
    /// None after an error.
    pub outputs: Vec<Output>,
    /// How full the memory areas are, in one line.
    pub area_summary: Option<String>,
}

impl Request {
    pub fn new(machine: impl Machine + 'static, job: Job) -> Self {
        Self {
            machine: Box::new(machine),
            job,
            levels: Levels::default(),
            analysis: None,
            remarks: Vec::new(),
            depfile: None,
            renews_input: false,
            makes_folders: false,
            only_named: None,
            views: Vec::new(),
        }
    }

    /// Takes in `POLYASM_ALLOW`.
    pub fn with_environment(mut self, host: &Host) -> Self {
        self.remarks.extend(allow_from_environment(&mut self.levels, host.environment));
        self
    }

    /// Both steps.
    pub fn build<'s>(&'s self, sources: &'s Sources) -> Outcome<'s> {
        let (linked, diagnostics) = self.link(sources);
        self.render(linked, diagnostics)
    }

    pub fn link<'s>(&'s self, sources: &'s Sources) -> (Linked, Diagnostics<'s>) {
        let mut diagnostics = Diagnostics::with_levels(sources, &self.levels);
        diagnostics.extend(self.remarks.iter().cloned());
        sources.host().progress.start(Phase::Assemble);
        let mut linked = self.machine.link(&self.job, &mut diagnostics);
        if let Some(analysis) = &self.analysis {
            analysis.run(&mut linked, &mut diagnostics);
        }
        // A named error lets the work go on to the end, and withholds the result only here.
        if diagnostics.has_errors() {
            linked.artifact = None;
        }
        (linked, diagnostics)
    }

    /// Links once more, for all that an editor may ask.
    pub fn link_for_editor(&self, sources: &Sources) -> Linked {
        let job = Job { wanted: Wanted { debug_info: true, transcript: true, ..self.job.wanted }, ..self.job.clone() };
        let mut diagnostics = Diagnostics::with_levels(sources, &self.levels);
        let mut linked = self.machine.link(&job, &mut diagnostics);
        if let Some(analysis) = self.analysis {
            Analysis { counts_cycles: true, ..analysis }.run(&mut linked, &mut diagnostics);
        }
        linked
    }

    pub fn checks_need_debug_info(&self) -> bool {
        self.job.memory_map.is_checked() || self.analysis.is_some_and(|analysis| analysis.gives_advice(&self.levels))
    }

    pub fn render<'s>(&self, linked: Linked, mut diagnostics: Diagnostics<'s>) -> Outcome<'s> {
        let sources = diagnostics.sources();
        sources.host().progress.start(Phase::Render);
        let Linked { artifact, main_file, saved, reports, debug_info } = linked;
        let target = match (&main_file, saved.first()) {
            (MainFile::Absent, Some(first)) => first.path.clone(),
            _ => self.job.output.clone(),
        };
        let outputs = artifact.map(|artifact| {
            let mut outputs = self.files_of(artifact, main_file, saved, reports)?;
            outputs.extend(self.views_of(debug_info.as_ref(), sources)?);
            outputs.extend(self.depfile(&target, sources)?);
            self.guard(&outputs, sources)?;
            Ok(outputs)
        });
        let outputs = outputs.and_then(|outputs| diagnostics.report(outputs)).unwrap_or_default();
        Outcome { diagnostics, outputs, area_summary: debug_info.as_ref().and_then(output::area_summary) }
    }

    /// The main output comes first.
    fn files_of(
        &self,
        artifact: Artifact,
        main_file: MainFile,
        saved: Vec<Output>,
        reports: Vec<Output>,
    ) -> Result<Vec<Output>> {
        let path = &self.job.output;
        let (mut outputs, symbol_file) = match artifact {
            Artifact::Program(mut program) => {
                let symbol_file = self.symbol_file(&program.symbols);
                let disks = std::mem::take(&mut program.disks);
                let mut outputs = match main_file {
                    MainFile::Encoded if self.writes(path) => self.job.format.encode(program, path)?,
                    MainFile::Linked(bytes) if self.writes(path) => vec![Output::new(path, bytes)],
                    _ => Vec::new(),
                };
                outputs.extend(saved.into_iter().filter(|_| self.only_named.is_none()));
                outputs.extend(disks.into_iter().filter(|disk| self.writes(&disk.path)));
                (outputs, symbol_file)
            }
            Artifact::Object { bytes, symbols } => (vec![Output::new(path, bytes)], self.symbol_file(&symbols)),
            Artifact::Library(bytes) => (vec![Output::new(path, bytes)], None),
            // It is printed after anything that the link itself has to say.
            Artifact::Report(text) => return Ok([reports, vec![Output::new(STANDARD_OUTPUT, text)]].concat()),
        };
        outputs.extend(reports);
        outputs.extend(symbol_file);
        Ok(outputs)
    }

    fn writes(&self, path: &PathBuf) -> bool {
        self.only_named.as_ref().is_none_or(|named| named.contains(path))
    }

    fn symbol_file(&self, symbols: &[ProgramSymbol]) -> Option<Output> {
        let path = self.job.symbol_file.as_ref()?;
        Some(Output::new(path, self.machine.symbol_file(symbols)?))
    }

    fn views_of(&self, debug_info: Option<&DebugInfo>, sources: &Sources) -> Result<Vec<Output>> {
        let mut outputs = Vec::new();
        for (path, view) in &self.views {
            let nothing = || Diagnostic::error(path.as_path(), "this build makes no program to show");
            outputs.push(Output::new(path, view(debug_info.ok_or_else(nothing)?, sources)?));
        }
        Ok(outputs)
    }

    fn depfile(&self, target: &Path, sources: &Sources) -> Result<Option<Output>> {
        let Some(Depfile { path, is_of_project }) = &self.depfile else { return Ok(None) };
        let folder = if *is_of_project { sources.project_folder() } else { &ProjectFolder::default() };
        Ok(Some(Output::new(path, output::depfile(target, folder, sources)?)))
    }

    fn guard(&self, outputs: &[Output], sources: &Sources) -> Result<()> {
        let mut guard = Guard::new(sources);
        if self.renews_input {
            guard.release(&self.job.output);
        }
        outputs.iter().try_for_each(|output| guard.admit(&output.path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::MemoryFiles;
    use crate::object::Address;
    use crate::program::Program;
    use crate::project::{Project, Settings};

    /// Links the project in `files`, as a tool would that writes nothing.
    fn program_of(files: &[(&str, &str)]) -> Program {
        let files = MemoryFiles::new(files.iter().map(|&(path, text)| (path.into(), text.into())));
        let sources = Sources::new(Host::sealed(files));
        let project = Project::new(Settings::default(), Some("polyasm.toml".as_ref()), &mut Diagnostics::new(&sources));
        let mut request = project.into_request(&sources).unwrap();
        request.job.wanted.symbols = true;
        match request.link(&sources) {
            (Linked { artifact: Some(Artifact::Program(program)), .. }, _) => program,
            (_, diagnostics) => panic!("{:?}", Vec::from_iter(diagnostics.iter())),
        }
    }

    #[test]
    fn a_program_names_its_cpu_its_entry_and_its_symbols() {
        for (keys, source, cpu, entry, main) in [
            ("target = 'uxn'", "|0100 01 @main 02", "uxn", 0x100, 0x101),
            ("target = 'dcpu16'\nloader = 'none'", "dat 1\n:main dat 2", "dcpu16", 0, 1),
            ("target = 'nova'\ncpu = 'nova3'", "HALT\n.ent main\nmain: HALT", "nova3", 0x101, 0x101),
            ("target = 'audr32'\norigin = 0x40\nformat = 'srec'", ".byte 1\nmain: .byte 2", "audr32", 0x41, 0x41),
            ("target = 'z80'\ncpu = 'z180'", "org $8000\nnop\nmain: nop", "z180", 0x8000, 0x8001),
        ] {
            let program = program_of(&[("polyasm.toml", &format!("sources = ['a.s']\n{keys}")), ("a.s", source)]);
            let symbol = program.symbols.iter().find(|symbol| symbol.name == b"main").expect(cpu);
            assert_eq!((program.cpu, program.entry_or_start(), symbol.value), (cpu, Address(entry), main));
        }
    }

    #[test]
    fn a_program_has_its_banks_and_its_disks() {
        let banked = "nop\nsection one\norg $C000\nnop\nsection two\norg $C000\nnop";
        let program = program_of(&[("polyasm.toml", "sources = ['a.z80']"), ("a.z80", banked)]);
        let banks = Vec::from_iter(program.segments.iter().map(|segment| (&segment.bank[..], segment.address.0)));
        assert_eq!(banks, [(&b""[..], 0), (b"one", 0xc000), (b"two", 0xc000)]);

        let project = ("polyasm.toml", "sources = ['a.dasm']\noverlay = ['b.dasm']");
        let program = program_of(&[project, ("a.dasm", ":main set pc, far"), ("b.dasm", ":far set pc, pop")]);
        assert!(matches!(&program.disks[..], [disk] if disk.bytes.starts_with(b"OVL1")));
    }
}
