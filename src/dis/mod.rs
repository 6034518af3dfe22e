//! The disassembler: from a file to source that assembles to the same bytes.
//!
//! A [`survey`] cuts memory into instructions, strings and data. [`names`] then go to the addresses that are used, and
//! [`print`] writes it all down. The machine's [`Decoder`](crate::decoder::Decoder) never sees more than one statement.

mod names;
mod print;
mod prose;
mod survey;

use std::path::PathBuf;

use self::names::Names;
use self::survey::Survey;
use crate::decoder::Setup;
use crate::machine::Target;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Place, Result, Sources};

const IMAGE_SIZE: Limit = Limit { max: 64 << 20, unit: "bytes in a file to disassemble" };

pub struct Request {
    pub target: &'static Target,
    pub setup: Setup,
    pub file: PathBuf,
    pub symbol_file: Option<PathBuf>,
}

impl Request {
    pub fn disassemble(&self, sources: &Sources) -> Result<String> {
        let (path, file) = (self.file.as_path(), sources.bytes(sources.read_input(&self.file)?));
        IMAGE_SIZE.check(file.len() as u64, path)?;
        let mut image = (self.target.load)(file, self.setup)
            .map_err(|fault| Diagnostic::error(path, format!("cannot disassemble the file: {fault}")))?;
        if let Some(path) = self.symbol_file.as_deref() {
            let symbols = image.decoder.read_symbols(sources.text(sources.read_input(path)?));
            let place = |line| if line == 0 { Place::from(path) } else { sources.stored_place(path, line).into() };
            let help = format!("--sym reads what `polyasm build --target {} --sym` writes", self.target.name);
            let symbols = symbols.map_err(|(line, fault)| Diagnostic::error(place(line as i32), fault).help(help))?;
            image.symbols.extend(symbols);
        }
        let survey = Survey::of(&image);
        let cpu = self.setup.cpu.map(|cpu| format!(" --cpu {cpu}")).unwrap_or_default();
        let command = format!("polyasm build --target {}{cpu} {}", self.target.name, image.flags);
        print::source(&command, &survey, &Names::of(&survey), path)
    }
}
