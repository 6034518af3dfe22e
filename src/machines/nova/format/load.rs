//! A raw image, a tape or an a.out as sections, for the disassembler.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use tiny_sort::stable::sort_by_key;

use super::aout::{AOut, Entry, SymbolKind as Kind};
use super::tape::{Run, Tape};
use crate::machines::nova::isa::decoder::{NovaDecoder, Relocated, WordForm};
use crate::machines::nova::isa::memory_map::{MEMORY_WORDS, Section, ZERO_PAGE_WORDS};
use crate::machines::nova::isa::{self, Cpu};
use crate::machines::nova::{STARTING_TAPE, TAPE};
use crate::target::decoder::{Holds, Image, Part, Setup, Symbol, SymbolKind, words_of};

const PAGE_ZERO: i64 = ZERO_PAGE_WORDS as i64;
/// Each name that an a.out leaves undefined has an address of its own, far above all memory.
const UNDEFINED: i64 = 1 << 40;

/// The addresses of [`Section::ALL`].
type Sections = [Range<i64>; 4];

/// Whatever is not a whole and sound a.out or tape is a raw image.
pub fn load(file: &[u8], setup: Setup) -> Result<Image<'_>, String> {
    let cpu = setup.cpu.and_then(Cpu::named).unwrap_or(Cpu::Nova4);
    let is_sound = |object: &AOut| !object.symbols.is_empty() && object.fits_in_memory();
    if !matches!(setup.format, Some("raw" | "ihex" | "srec")) {
        if let Some(object) = AOut::read(file).ok().filter(is_sound) {
            return Ok(from_object(&object, cpu));
        }
        if let Some(image) = Tape::read(file).ok().and_then(|tape| from_tape(&tape, file, cpu)) {
            return Ok(image);
        }
    }
    from_raw(file, setup.origin, cpu)
}

fn from_raw(file: &[u8], origin: Option<u32>, cpu: Cpu) -> Result<Image<'static>, String> {
    let memory: Vec<u16> = words_of(file, MEMORY_WORDS.into())?.collect();
    // A raw image starts at 0 whatever the origin, and `build` leaves zeros between page zero and text.
    let is_after_zeros = |origin: usize| {
        (PAGE_ZERO as usize..memory.len()).contains(&origin)
            && memory[PAGE_ZERO as usize..origin].iter().all(|&word| word == 0)
    };
    let text = origin.filter(|&origin| is_after_zeros(origin as usize)).map_or(PAGE_ZERO, i64::from);
    let end = memory.len() as i64;
    let top = text.max(end);
    let mut image = image(&memory, [0..end.min(PAGE_ZERO), text..top, top..top, top..top], cpu, None);
    image.note_origin(text, PAGE_ZERO);
    image.has_fixed_start = true;
    image.entries = vec![origin.map_or(text, i64::from)];
    Ok(image)
}

fn image(memory: &[u16], sections: Sections, cpu: Cpu, relocated: Option<HashMap<i64, Relocated>>) -> Image<'static> {
    let part = |(section, addresses): (Section, &Range<i64>)| Part {
        holds: if section == Section::Bss { Holds::Nothing } else { Holds::Code },
        ..Part::code(format!(".{}", section.name()), addresses.clone())
    };
    let parts =
        Section::ALL.into_iter().zip(&sections).filter(|(_, addresses)| !addresses.is_empty()).map(part).collect();
    let bytes: Vec<u8> = memory.iter().flat_map(|word| word.to_be_bytes()).collect();
    // An interrupt jumps through word 1.
    let vectors = Vec::from_iter(memory.get(1).map(|&handler| i64::from(handler)).filter(|&handler| handler != 0));
    Image {
        bytes: bytes.into(),
        parts,
        vectors,
        ..Image::raw(NovaDecoder::new(cpu, sections.into(), relocated), &[], 0)
    }
}

fn memory_of(runs: &[Run], end: i64) -> Vec<u16> {
    let mut memory = vec![0; end as usize];
    for run in runs.iter().filter(|run| !run.words.is_empty()) {
        memory[run.address.into()..][..run.words.len()].copy_from_slice(&run.words);
    }
    memory
}

/// Marks an entry in text with `.ent`. The first word is the default, so it gets the mark only if the file says that it
/// `is_named`.
fn set_entry(image: &mut Image, entry: i64, is_named: bool, text: &Range<i64>) {
    image.entries = vec![entry];
    if (is_named || entry != text.start) && text.contains(&entry) {
        if !image.symbols.iter().any(|symbol| symbol.address == entry) {
            image.symbols.push(Symbol::new("entry", entry, SymbolKind::InnerLabel));
        }
        if let Some(label) = image.symbols.iter_mut().find(|symbol| symbol.address == entry) {
            label.directives.push(".ent");
        }
    }
}

/// Absent if the tape loads above the top of memory, or is so slight that it may be a raw image by chance.
fn from_tape(tape: &Tape, file: &[u8], cpu: Cpu) -> Option<Image<'static>> {
    let blocks: Vec<_> = tape.runs.iter().map(Run::addresses).collect();
    let top = blocks.iter().map(|block| block.end).max().unwrap_or(0);
    if top > MEMORY_WORDS.into() {
        return None;
    }
    let start = text_start(&blocks, tape);
    let memory = memory_of(&tape.runs, top.max(start));
    let entry = tape.start.map_or(start, |block| block.address.into());
    let sections = guess_sections(&blocks, &memory, start, entry);
    let text = sections[Section::Text as usize].clone();

    let run = |section: &Range<i64>| Run {
        address: section.start as u16,
        words: section.clone().map(|address| memory[address as usize]).collect(),
    };
    let rewritten = Tape { runs: sections.iter().map(run).collect(), ..*tape }.write();
    let mut image = image(&memory, sections, cpu, None);
    let halts = tape.start.is_none_or(|start| start.halts);
    image.flags = format!("--format {}", if halts { TAPE.name } else { STARTING_TAPE.name });
    image.note_origin(start, PAGE_ZERO);
    set_entry(&mut image, entry, false, &text);
    image.caveat = if tape.start.is_none() {
        Some("That tape loads the same words, but has a start block, which this one lacks.")
    } else if entry != text.start && !text.contains(&entry) {
        Some("That tape loads the same words, but starts at the first word of text, which this one does not.")
    } else if file == rewritten {
        None
    } else if file.starts_with(&rewritten) {
        Some("That tape is the same, without what follows the start block.")
    } else {
        Some("That tape loads the same words, in other blocks and with zeros in any gaps.")
    };
    (!tape.runs.is_empty() || image.caveat.is_none()).then_some(image)
}

/// The lowest address above page zero that a tape loads, or else its entry.
fn text_start(blocks: &[Range<i64>], tape: &Tape) -> i64 {
    let lowest = blocks.iter().filter(|block| block.end > PAGE_ZERO).map(|block| block.start).min();
    let entry = tape.start.map(|block| i64::from(block.address));
    lowest.or(entry).unwrap_or(0).max(PAGE_ZERO)
}

/// A tape names no sections. But only the last block of a section is short, so the first two short blocks above page
/// zero may end text and data.
fn guess_sections(blocks: &[Range<i64>], memory: &[u16], text_start: i64, entry: i64) -> Sections {
    let top = memory.len() as i64;
    let low_blocks = blocks.iter().filter(|block| block.start < PAGE_ZERO);
    let zero_end = low_blocks.map(|block| block.end.min(PAGE_ZERO)).max().unwrap_or(0);
    let is_short = |block: &Range<i64>| block.end - block.start < Tape::BLOCK_WORDS as i64;
    let mut cuts = blocks.iter().filter(|block| block.end > PAGE_ZERO && is_short(block)).map(|block| block.end);
    let text_end = cuts.next().filter(|&end| end > entry).unwrap_or(top);
    let starts_bss = |&end: &i64| end >= text_end && memory[end as usize..].iter().all(|&word| word == 0);
    let data_end = cuts.next().filter(starts_bss).unwrap_or(top);
    [0..zero_end, text_start..text_end, text_end..data_end, data_end..top]
}

fn from_object(object: &AOut, cpu: Cpu) -> Image<'static> {
    let sections: Sections = Section::ALL.map(|section| {
        let Range { start, end } = object.addresses(section);
        start.into()..end.into()
    });
    let memory = memory_of(&object.runs(), sections[Section::Bss as usize].end);
    let mut relocated = HashMap::default();
    for (entries, section) in object.entries.iter().zip(&sections) {
        for entry in entries {
            let address = section.start + i64::from(entry.offset);
            if let Some(word) = relocation(entry, memory[address as usize], object, &sections) {
                relocated.insert(address, word);
            }
        }
    }
    let symbols = symbols(object, &relocated);
    let mut relocated_addresses = Vec::from_iter(relocated.keys().copied());
    relocated_addresses.sort_unstable();
    let text = sections[Section::Text as usize].clone();
    let mut image = Image { symbols, ..image(&memory, sections, cpu, Some(relocated)) };
    image.flags = format!("--format aout --stack-pages {}", object.stack_pages);
    image.caveat = Some("That a.out has the same words, and its own list of symbols.");
    set_entry(&mut image, object.entry_address.into(), object.names_entry, &text);
    if let Some(zero) = image.parts.first_mut().filter(|part| object.is_located && part.addresses.start == 0) {
        zero.opening += "\n.loc 0";
    }
    image.entries.extend(relocated_addresses);
    image
}

/// Nothing for a file's symbol.
fn address_of(object: &AOut, number: usize) -> Option<i64> {
    let symbol = &object.symbols[number];
    if symbol.kind.is_undefined() {
        return Some(UNDEFINED + number as i64);
    }
    object.address_of_label(symbol).map(i64::from)
}

fn relocation(entry: &Entry, word: u16, object: &AOut, sections: &Sections) -> Option<Relocated> {
    let could_be_an_instruction = isa::addresses_page_zero(word);
    let form = match entry.kind {
        _ if entry.is_byte_pointer => WordForm::BytePointer,
        Kind::ZeroPageUndefined if could_be_an_instruction => WordForm::Instruction,
        Kind::Label(Section::Zero) if could_be_an_instruction && word > 0xff => WordForm::Instruction,
        _ => WordForm::Pointer,
    };
    let named = address_of(object, entry.symbol);
    let Kind::Label(section) = entry.kind else {
        return named.filter(|&base| base >= UNDEFINED).map(|base| Relocated { base, value: 0, form });
    };
    // Without a label of that section to count from, the word points at a label of its own.
    let section = Some(&sections[section as usize]).filter(|section| !section.is_empty())?;
    let target = match form {
        WordForm::Instruction => word & 0xff,
        WordForm::Pointer => word & 0x7fff,
        WordForm::BytePointer => word >> 1,
    };
    let base = named.filter(|base| section.contains(base));
    let base = base.unwrap_or(i64::from(target).clamp(section.start, section.end - 1));
    Some(Relocated { base, value: base as u16, form })
}

fn symbols(object: &AOut, relocated: &HashMap<i64, Relocated>) -> Vec<Symbol> {
    let listed = object.symbols.iter().enumerate().filter_map(|(number, symbol)| {
        let directives = if symbol.is_global { vec![".glob"] } else { Vec::new() };
        Some(Symbol { directives, ..Symbol::new(symbol.name, address_of(object, number)?, SymbolKind::Label) })
    });
    let mut symbols: Vec<_> = listed.collect();
    // Of two equal names the first is kept, and other files know the global one.
    sort_by_key(&mut symbols, |symbol| symbol.directives.is_empty());
    let named: HashSet<i64> = symbols.iter().map(|symbol| symbol.address).collect();
    let unnamed: BTreeSet<i64> =
        relocated.values().map(|word| word.base).filter(|base| !named.contains(base)).collect();
    symbols.extend(unnamed.into_iter().map(|base| Symbol::new(format!("at_{base:05o}"), base, SymbolKind::InnerLabel)));
    symbols
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The command line refuses such an origin, but the playground passes it on.
    #[test]
    fn an_origin_in_page_zero_does_not_move_text() {
        let image = from_raw(&[1; 0x400], Some(0x10), Cpu::Nova4).unwrap();
        let parts = Vec::from_iter(image.parts.iter().map(|part| part.addresses.clone()));
        assert_eq!(parts, [0..0x100, 0x100..0x200]);
    }
}
