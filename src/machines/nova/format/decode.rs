//! A finished file as a program, for `polyasm run --image`.

use super::aout::AOut;
use super::tape::{Run, Tape, read_console_text};
use crate::machines::nova::isa::memory_map::{MEMORY_WORDS, Section, ZERO_PAGE_WORDS};
use crate::machines::nova::{AOUT, CONSOLE, STARTING_TAPE, TAPE};
use crate::object::{Address, Unit};
use crate::program::{Program, ProgramSymbol, Segment};
use crate::source::quoted;
use crate::target::Format;
use crate::target::decoder::words_of;

/// `origin` is that of text, which a raw image and the console's text do not state.
pub fn decode(file: &[u8], format: &Format, cpu: &'static str, origin: Option<u32>) -> Result<Program, String> {
    let text_start = Some(Address(origin.unwrap_or(ZERO_PAGE_WORDS).into()));
    if *format == AOUT {
        from_object(&AOut::read(file)?, cpu)
    } else if *format == TAPE || *format == STARTING_TAPE {
        let tape = Tape::read(file)?;
        Ok(Program { entry: tape.start.map(|start| Address(start.address.into())), ..from_runs(&tape.runs, cpu)? })
    } else if *format == CONSOLE {
        let (runs, stack) = read_console_text(file)?;
        let above_page_zero =
            runs.iter().map(|run| run.addresses().start).find(|&start| start >= ZERO_PAGE_WORDS.into());
        let entry = above_page_zero.filter(|_| origin.is_none()).map(Address).or(text_start);
        Ok(Program { entry, stack: stack.map(|stack| Address(stack.into())), ..from_runs(&runs, cpu)? })
    } else {
        let words = words_of(file, MEMORY_WORDS.into())?.collect();
        Ok(Program { entry: text_start, ..from_runs(&[Run { address: 0, words }], cpu)? })
    }
}

fn from_runs(runs: &[Run], cpu: &'static str) -> Result<Program, String> {
    if runs.iter().any(|run| run.addresses().end > MEMORY_WORDS.into()) {
        return Err("it loads words above the top of memory".into());
    }
    let segment = |run: &Run| {
        Segment::new(Address(run.address.into()), run.words.iter().flat_map(|word| word.to_be_bytes()).collect())
    };
    Ok(Program::new(cpu, Unit::Word, runs.iter().map(segment).collect()))
}

/// An a.out that needs no other file is a whole program.
fn from_object(object: &AOut, cpu: &'static str) -> Result<Program, String> {
    if let Some(symbol) = object.symbols.iter().find(|symbol| symbol.kind.is_undefined()) {
        return Err(format!("it does not define {}, and must be linked first", quoted(symbol.name)));
    }
    if !object.fits_in_memory() {
        return Err("it does not fit in memory".into());
    }
    let mut program = from_runs(&object.runs(), cpu)?;
    let bss = object.addresses(Section::Bss);
    program.zeroed.push(Address(bss.start.into())..Address(bss.end.into()));
    program.entry = Some(Address(object.entry_address.into()));
    program.stack = (object.stack_pages > 0).then_some(Address(ZERO_PAGE_WORDS.into()));
    for symbol in &object.symbols {
        if let Some(address) = object.address_of_label(symbol) {
            program.symbols.push(ProgramSymbol { name: symbol.name.to_vec(), value: address.into() });
        }
    }
    Ok(program)
}
