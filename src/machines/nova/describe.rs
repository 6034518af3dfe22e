//! An a.out or a tape, for `polyasm inspect`.

use super::aout::{AOut, SymbolKind};
use super::memory::Segment;
use super::tape::Tape;
use super::{AOUT, STARTING_TAPE, TAPE};
use crate::target::description::Value::{Address, Count, Flag};
use crate::target::description::{Description, Topic};

/// Neither has a signature, so a sound reading counts for more than the first bytes do.
pub fn describe(file: &[u8]) -> Option<Description<'_>> {
    let (object, tape) = (AOut::is_one(file).then(|| object(file)), tape(file));
    let is_sound_object = object.as_ref().is_some_and(|it| it.fault.is_none());
    if !is_sound_object && (tape.fault.is_none() || Tape::starts_with_data(file)) { Some(tape) } else { object }
}

fn tape(file: &[u8]) -> Description<'_> {
    let mut tape = Tape::default();
    let outcome = tape.salvage(file);
    let format = if tape.start.is_none_or(|start| start.halts) { TAPE.name } else { STARTING_TAPE.name };
    Description::of("Nova tape", format, |it| {
        it.header.push(("blocks", Count(tape.runs.len() as i64)));
        if let Some(start) = tape.start {
            it.header.extend([("entry", Address(start.address.into())), ("halts", Flag(start.halts))]);
        }
        for blocks in tape.runs.chunk_by(|a, b| usize::from(a.address) + a.words.len() == usize::from(b.address)) {
            let row = [
                ("address", Address(blocks[0].address.into())),
                ("size", Count(blocks.iter().map(|block| block.words.len() as i64).sum())),
                ("blocks", Count(blocks.len() as i64)),
            ];
            it.add(Topic::Sections, row)?;
        }
        outcome
    })
}

fn object(file: &[u8]) -> Description<'_> {
    Description::of("Nova a.out", AOUT.name, |it| {
        let mut object = AOut::default();
        it.tolerate(object.salvage(file));
        if object == AOut::default() {
            return Ok(());
        }
        it.header =
            vec![("entry", Address(object.entry_address.into())), ("stack_pages", Count(object.stack_pages.into()))];
        // Most objects have neither.
        let marks = [("entry_is_named", object.names_entry_on_first_word()), ("page_zero_is_fixed", object.is_located)];
        it.header.extend(marks.into_iter().filter(|&(_, is_set)| is_set).map(|(name, _)| (name, Flag(true))));
        for segment in Segment::ALL {
            let (address, size) = (Address(object.start(segment).into()), Count(object.length(segment).into()));
            it.add(Topic::Sections, [("name", segment.name().into()), ("address", address), ("size", size)])?;
        }
        add_symbols(&object, it)?;
        add_relocations(&object, it)
    })
}

fn segment_of(kind: SymbolKind) -> Option<Segment> {
    match kind {
        SymbolKind::Label(segment) => Some(segment),
        SymbolKind::File => Some(Segment::Text),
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
    object.symbols.iter().try_for_each(|symbol| {
        let segment = segment_of(symbol.kind);
        let row = [
            ("name", symbol.name.into()),
            ("scope", if symbol.is_global { "global" } else { "local" }.into()),
            ("kind", name_of(symbol.kind).into()),
            ("section", segment.map(Segment::name).into()),
            ("value", segment.map(|_| Address(symbol.value.into())).into()),
            ("address", segment.map(|it| Address((object.start(it) + symbol.value).into())).into()),
        ];
        description.add(Topic::Symbols, row)
    })
}

fn add_relocations<'f>(object: &AOut<'f>, description: &mut Description<'f>) -> Result<(), String> {
    let entries =
        Segment::STORED.iter().zip(&object.entries).flat_map(|(it, all)| all.iter().map(move |one| (it, one)));
    entries.into_iter().try_for_each(|(segment, entry)| {
        let row = [
            ("section", segment.name().into()),
            ("offset", Address(entry.offset.into())),
            ("kind", if entry.is_byte_pointer { "byte-pointer" } else { "word" }.into()),
            ("symbol", object.symbols[entry.symbol].name.into()),
            ("points_to", segment_of(entry.kind).map_or(name_of(entry.kind), Segment::name).into()),
        ];
        description.add(Topic::Relocations, row)
    })
}
