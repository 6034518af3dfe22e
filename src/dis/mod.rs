//! The disassembler: from a file to source that assembles to the same bytes.
//!
//! First [`classify`] cuts memory into instructions, strings and data. [`names`] then go to the addresses that are
//! used, and [`print`] writes it all down. The machine's [`Decoder`](crate::target::decoder::Decoder) never sees more
//! than one statement.

mod classify;
mod names;
mod print;
mod scattered;

use std::path::{Path, PathBuf};

use self::classify::Classification;
use self::names::Names;
use crate::object::Address;
use crate::output::{LineMapEntry, RecordFormat, read_line_map};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, FileId, Result, Sources};
use crate::target::Target;
use crate::target::decoder::{Image, Setup, Symbol};

const IMAGE_SIZE: Limit = Limit { max: 64 << 20, unit: "bytes in a file to disassemble" };

const LOW_BYTE_FIRST: &str = "raw-le";

pub struct Request {
    pub target: &'static Target,
    pub setup: Setup,
    pub file: PathBuf,
    /// If absent, one is sought beside the file.
    pub symbol_file: Option<PathBuf>,
    pub line_map: Option<PathBuf>,
    /// More places where code starts.
    pub entries: Vec<u32>,
}

impl Request {
    /// `notes` gets what is worth saying, and is no error.
    pub fn disassemble(&self, notes: &mut Diagnostics) -> Result<String> {
        let sources = notes.sources();
        let mut image = self.load(sources.read_input(&self.file)?, sources)?;
        let symbols = match &self.symbol_file {
            Some(path) => self.read_symbols(path, &image, sources)?,
            None => self.symbols_beside(&image, notes),
        };
        image.symbols.extend(symbols);
        self.add_entries(&mut image)?;
        let line_map = self.line_map.as_ref().map(|path| line_map(path, &image, sources)).transpose()?;
        let classes = Classification::of(&image, line_map.as_deref());
        let cpu = self.setup.cpu.map(|cpu| format!(" --cpu {cpu}")).unwrap_or_default();
        let command = format!("polyasm build --target {}{cpu} {}", self.target.name, image.flags);
        print::source(&command, &classes, &Names::of(&classes), &self.file)
    }

    fn load<'s>(&self, file: FileId, sources: &'s Sources) -> Result<Image<'s>> {
        let path = self.file.as_path();
        let bytes = sources.bytes(file);
        IMAGE_SIZE.check(bytes.len() as u64, path)?;
        let records = match self.setup.format {
            Some(name) => RecordFormat::ALL.into_iter().find(|format| format.name() == name),
            None => RecordFormat::of(path, sources.text(file)),
        };
        let image = if let Some(format) = records {
            let setup = Setup { format: Some(format.name()), ..self.setup };
            let unit = (self.target.load)(&[], setup).map_err(|fault| self.refusal(fault))?.decoder.style().unit;
            let cpu = setup.cpu.or(self.target.cpus.first().copied()).unwrap_or(self.target.name);
            let program = format.decode(sources.source_text(file)?, cpu, unit).map_err(|fault| {
                Diagnostic::on_line(path, fault, sources).help("`--format raw` reads the file as a raw image")
            })?;
            scattered::load(self.target, setup, format, bytes, program, sources)
        } else if self.setup.format == Some(LOW_BYTE_FIRST) {
            self.load_low_byte_first(bytes, sources)
        } else {
            let by_ending = || self.target.format_of(path).filter(|format| format.is_readable && format.is_by_linker());
            let format = self.setup.format.or_else(|| by_ending().map(|format| format.name));
            (self.target.load)(bytes, Setup { format, ..self.setup })
        };
        image.map_err(|fault| self.refusal(fault))
    }

    fn add_entries(&self, image: &mut Image) -> Result<()> {
        for entry in self.entries.iter().map(|&entry| i64::from(entry)) {
            if !image.parts.iter().any(|part| part.addresses.contains(&entry)) {
                let error = self.refusal(format!("it has nothing at the --entry {}", Address(entry)));
                return Err(error.help(format!("it is loaded at {}", Address(image.origin))));
            }
            image.entries.push(entry);
        }
        Ok(())
    }

    fn refusal(&self, fault: String) -> Diagnostic {
        Diagnostic::error(self.file.as_path(), format!("cannot disassemble the file: {fault}"))
    }

    fn load_low_byte_first<'s>(&self, bytes: &[u8], sources: &'s Sources) -> Result<Image<'s>, String> {
        let mut swapped = bytes.to_vec();
        swapped.chunks_mut(2).for_each(<[u8]>::reverse);
        let mut image = (self.target.load)(sources.keep(swapped), self.setup)?;
        image.set_format(LOW_BYTE_FIRST);
        Ok(image)
    }

    fn read_symbols(&self, path: &Path, image: &Image, sources: &Sources) -> Result<Vec<Symbol>> {
        let symbols = image.decoder.read_symbols(sources.text(sources.read_input(path)?));
        let help = format!("--sym reads what `polyasm build --target {} --sym` writes", self.target.name);
        symbols.map_err(|fault| Diagnostic::on_line(path, fault, sources).help(help))
    }

    /// From `game.rom.sym`, or else `game.sym`. Nobody asked for that file, and it may be another tool's.
    fn symbols_beside(&self, image: &Image, notes: &mut Diagnostics) -> Vec<Symbol> {
        let sources = notes.sources();
        let candidates = [self.file.with_added_extension("sym"), self.file.with_extension("sym")];
        for path in candidates.iter().filter(|&path| *path != self.file && sources.is_file(path)) {
            match self.read_symbols(path, image, sources) {
                Ok(symbols) => return symbols,
                Err(fault) => {
                    let message = format!("no names are taken from this file, since {}", fault.message);
                    notes.push(Diagnostic::printed(fault.place.clone(), message));
                }
            }
        }
        Vec::new()
    }
}

fn line_map(path: &Path, image: &Image, sources: &Sources) -> Result<Vec<LineMapEntry>> {
    let entries = read_line_map(sources.text(sources.read_input(path)?), image.decoder.style().unit);
    let entries = entries.map_err(|fault| Diagnostic::on_line(path, fault, sources))?;
    let is_inside =
        |entry: &LineMapEntry| image.parts.iter().any(|part| part.addresses.contains(&entry.addresses.start));
    match entries.first() {
        Some(first) if !entries.iter().any(is_inside) => {
            let message =
                format!("this line map starts at {}, and tells of nothing in the file", Address(first.addresses.start));
            Err(Diagnostic::error(path, message).help("give the --origin of the build"))
        }
        _ => Ok(entries),
    }
}
