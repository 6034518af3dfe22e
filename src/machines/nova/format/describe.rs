//! An a.out or a tape, for `polyasm inspect`.

use super::aout::{AOut, SymbolKind};
use super::tape::{Run, Tape};
use crate::machines::nova::isa::memory_map::Section;
use crate::machines::nova::{AOUT, STARTING_TAPE, TAPE};
use crate::target::description::Value::{Address, Count, Flag};
use crate::target::description::{Description, Topic};

/// Neither has a signature, so a sound reading counts for more than the first bytes do.
pub fn describe(file: &[u8]) -> Option<Description<'_>> {
    let object = AOut::is_one(file).then(|| object(file));
    let tape = tape(file);
    let is_sound_object = object.as_ref().is_some_and(|object| object.fault.is_none());
    if !is_sound_object && (tape.fault.is_none() || Tape::starts_with_data(file)) { Some(tape) } else { object }
}

fn tape(file: &[u8]) -> Description<'_> {
    let mut tape = Tape::default();
    let outcome = tape.salvage(file);
    let format = if tape.start.is_none_or(|start| start.halts) { TAPE.name } else { STARTING_TAPE.name };
    let is_consecutive = |first: &Run, next: &Run| first.addresses().end == next.addresses().start;
    Description::of("Nova tape", format, |description| {
        description.header.push(("blocks", Count(tape.runs.len() as i64)));
        if let Some(start) = tape.start {
            description.header.extend([("entry", Address(start.address.into())), ("halts", Flag(start.halts))]);
        }
        for blocks in tape.runs.chunk_by(is_consecutive) {
            let row = [
                ("address", Address(blocks[0].address.into())),
                ("size", Count(blocks.iter().map(|block| block.words.len() as i64).sum())),
                ("blocks", Count(blocks.len() as i64)),
            ];
            description.add(Topic::Sections, row)?;
        }
        outcome
    })
}

fn object(file: &[u8]) -> Description<'_> {
    Description::of("Nova a.out", AOUT.name, |description| {
        let mut object = AOut::default();
        description.tolerate(object.salvage(file));
        if object == AOut::default() {
            return Ok(());
        }
        description.header =
            vec![("entry", Address(object.entry_address.into())), ("stack_pages", Count(object.stack_pages.into()))];
        // Most objects have neither.
        let marks = [("entry_is_named", object.names_entry_on_first_word()), ("page_zero_is_fixed", object.is_located)];
        description.header.extend(marks.into_iter().filter(|&(_, is_set)| is_set).map(|(name, _)| (name, Flag(true))));
        for section in Section::ALL {
            let address = Address(object.start(section).into());
            let size = Count(object.length(section).into());
            description
                .add(Topic::Sections, [("name", section.name().into()), ("address", address), ("size", size)])?;
        }
        add_symbols(&object, description)?;
        add_relocations(&object, description)
    })
}

fn section_of(kind: SymbolKind) -> Option<Section> {
    match kind {
        SymbolKind::Label(section) => Some(section),
        SymbolKind::File => Some(Section::Text),
        SymbolKind::Undefined | SymbolKind::ZeroPageUndefined => None,
    }
}

fn name_of(kind: SymbolKind) -> &'static str {
    match kind {
        SymbolKind::Label(_) => "address",
        SymbolKind::File => "file",
        SymbolKind::Undefined => "undefined",
        SymbolKind::ZeroPageUndefined => "undefined-in-page-zero",
    }
}

fn add_symbols<'f>(object: &AOut<'f>, description: &mut Description<'f>) -> Result<(), String> {
    for symbol in &object.symbols {
        let section = section_of(symbol.kind);
        let row = [
            ("name", symbol.name.into()),
            ("scope", if symbol.is_global { "global" } else { "local" }.into()),
            ("kind", name_of(symbol.kind).into()),
            ("section", section.map(Section::name).into()),
            ("value", section.map(|_| Address(symbol.value.into())).into()),
            ("address", section.map(|section| Address((object.start(section) + symbol.value).into())).into()),
        ];
        description.add(Topic::Symbols, row)?;
    }
    Ok(())
}

fn add_relocations<'f>(object: &AOut<'f>, description: &mut Description<'f>) -> Result<(), String> {
    for (section, entries) in Section::STORED.iter().zip(&object.entries) {
        for entry in entries {
            let row = [
                ("section", section.name().into()),
                ("offset", Address(entry.offset.into())),
                ("kind", if entry.is_byte_pointer { "byte-pointer" } else { "word" }.into()),
                ("symbol", object.symbols[entry.symbol].name.into()),
                ("points_to", section_of(entry.kind).map_or(name_of(entry.kind), Section::name).into()),
            ];
            description.add(Topic::Relocations, row)?;
        }
    }
    Ok(())
}
