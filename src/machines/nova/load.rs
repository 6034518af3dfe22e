//! A raw image, a tape or an a.out as segments, for the disassembler.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::aout::{AOut, Entry, SymbolKind as Kind};
use super::decoder::{Dgnasm, Relocated, Relocation};
use super::isa::{self, Cpu};
use super::memory::{MEMORY_WORDS, Segment, ZERO_PAGE_WORDS};
use super::tape::{Run, Tape};
use super::{STARTING_TAPE, TAPE};
use crate::target::decoder::{Holds, Image, Part, Setup, Symbol, SymbolKind, words_of};

const PAGE_ZERO: i64 = ZERO_PAGE_WORDS as i64;
/// Each name that an a.out leaves undefined has an address of its own, far above all memory.
const UNDEFINED: i64 = 1 << 40;

/// The addresses of [`Segment::ALL`].
type Segments = [Range<i64>; 4];

/// Whatever is not a whole and sound a.out or tape is a raw image.
pub fn load(file: &[u8], setup: Setup) -> Result<Image<'_>, String> {
    let cpu = Cpu::ALL.into_iter().find(|cpu| Some(cpu.name()) == setup.cpu).unwrap_or(Cpu::Nova4);
    let is_sound = |it: &AOut| !it.symbols.is_empty() && it.start(Segment::Bss) + it.bss_words <= MEMORY_WORDS;
    let is_raw = matches!(setup.format, Some("raw" | "ihex" | "srec"));
    if !is_raw && let Some(object) = AOut::read(file).ok().filter(is_sound) {
        return Ok(from_object(&object, cpu));
    } else if !is_raw && let Some(image) = Tape::read(file).ok().and_then(|tape| from_tape(&tape, file, cpu)) {
        return Ok(image);
    }
    let memory: Vec<u16> = words_of(file, MEMORY_WORDS.into())?.collect();
    // A raw image starts at 0 whatever the origin, and `build` leaves zeros between page zero and text.
    let is_after_zeros =
        |&origin: &usize| origin < memory.len() && memory[PAGE_ZERO as usize..origin].iter().all(|&word| word == 0);
    let text = setup.origin.map(|origin| origin as usize).filter(is_after_zeros).map_or(PAGE_ZERO, |it| it as i64);
    let (end, top) = (memory.len() as i64, text.max(memory.len() as i64));
    let mut image = image(&memory, [0..end.min(PAGE_ZERO), text..top, top..top, top..top], cpu, None);
    image.note_origin(text, PAGE_ZERO);
    image.has_fixed_start = true;
    image.entries = vec![setup.origin.map_or(text, i64::from)];
    Ok(image)
}

fn image(memory: &[u16], segments: Segments, cpu: Cpu, relocated: Option<HashMap<i64, Relocated>>) -> Image<'static> {
    let part = |(segment, addresses): (Segment, &Range<i64>)| Part {
        holds: if segment == Segment::Bss { Holds::Nothing } else { Holds::Code },
        ..Part::code(format!(".{}", segment.name()), addresses.clone())
    };
    let parts =
        Segment::ALL.into_iter().zip(&segments).filter(|(_, addresses)| !addresses.is_empty()).map(part).collect();
    let bytes: Vec<u8> = memory.iter().flat_map(|word| word.to_be_bytes()).collect();
    Image { bytes: bytes.into(), parts, ..Image::raw(Dgnasm::new(cpu, segments.into(), relocated), &[], 0) }
}

fn memory_of(runs: &[Run], end: i64) -> Vec<u16> {
    let mut memory = vec![0; end as usize];
    for run in runs.iter().filter(|run| !run.words.is_empty()) {
        memory[run.address.into()..][..run.words.len()].copy_from_slice(&run.words);
    }
    memory
}

/// Says whether `.ent` can name the address, or need not. If it `is_named`, it does so even for the first word.
fn set_entry(image: &mut Image, entry: i64, is_named: bool, text: &Range<i64>) -> bool {
    image.entries = vec![entry];
    if (is_named || entry != text.start) && text.contains(&entry) {
        if !image.symbols.iter().any(|symbol| symbol.address == entry) {
            image.symbols.push(Symbol::new("entry", entry, SymbolKind::InnerLabel));
        }
        image.symbols.iter_mut().filter(|it| it.address == entry).take(1).for_each(|it| it.directives.push(".ent"));
    }
    entry == text.start || text.contains(&entry)
}

/// Absent if the tape loads above the top of memory, or is so slight that it may be a raw image by chance.
fn from_tape(tape: &Tape, file: &[u8], cpu: Cpu) -> Option<Image<'static>> {
    let addresses = |run: &Run| i64::from(run.address)..i64::from(run.address) + run.words.len() as i64;
    let blocks: Vec<_> = tape.runs.iter().map(addresses).collect();
    let entry = tape.start.map(|start| i64::from(start.address));
    let top =
        Some(blocks.iter().map(|block| block.end).max().unwrap_or(0)).filter(|&top| top <= MEMORY_WORDS.into())?;
    let (low, high) = (blocks.iter().filter(|it| it.start < PAGE_ZERO), blocks.iter().filter(|it| it.end > PAGE_ZERO));
    let zero = 0..low.map(|block| block.end.min(PAGE_ZERO)).max().unwrap_or(0);
    let start = high.clone().map(|block| block.start).min().or(entry).unwrap_or(0).max(PAGE_ZERO);
    let entry = entry.unwrap_or(start);
    let (top, memory) = (top.max(start), memory_of(&tape.runs, top));

    // Only the last block of a segment is short. The first two such blocks may end text and data.
    let mut cuts = high.filter(|block| block.end - block.start < Tape::BLOCK_WORDS as i64).map(|block| block.end);
    let text_end = cuts.next().filter(|&end| end > entry).unwrap_or(top);
    let is_bss = |&end: &i64| end >= text_end && memory[end as usize..].iter().all(|&word| word == 0);
    let data_end = cuts.next().filter(is_bss).unwrap_or(top);
    let segments = [zero, start..text_end, text_end..data_end, data_end..top];

    let run = |segment: &Range<i64>| Run {
        address: segment.start as u16,
        words: segment.clone().map(|address| memory[address as usize]).collect(),
    };
    let rewritten = Tape { runs: segments.iter().map(run).collect(), ..*tape }.write();
    let mut image = image(&memory, segments, cpu, None);
    let halts = tape.start.is_none_or(|start| start.halts);
    image.flags = format!("--format {}", if halts { TAPE.name } else { STARTING_TAPE.name });
    image.note_origin(start, PAGE_ZERO);
    image.caveat = match set_entry(&mut image, entry, false, &(start..text_end)) {
        _ if tape.start.is_none() => {
            Some("That tape loads the same words, but has a start block, which this one lacks.")
        }
        true if file == rewritten => None,
        true if file.starts_with(&rewritten) => Some("That tape is the same, without what follows the start block."),
        true => Some("That tape loads the same words, in other blocks and with zeros in any gaps."),
        false => Some("That tape loads the same words, but starts at the first word of text, which this one does not."),
    };
    (!tape.runs.is_empty() || image.caveat.is_none()).then_some(image)
}

fn from_object(object: &AOut, cpu: Cpu) -> Image<'static> {
    let segments = Segment::ALL.map(|it| i64::from(object.start(it))..i64::from(object.start(it) + object.length(it)));
    let run = |it: Segment| Run { address: object.start(it) as u16, words: object.images[it as usize].clone() };
    let memory = memory_of(&Segment::STORED.map(run), segments[Segment::Bss as usize].end);
    let mut relocated = HashMap::default();
    for (entries, segment) in object.entries.iter().zip(&segments) {
        for entry in entries {
            let address = segment.start + i64::from(entry.offset);
            relocated.extend(relocation(entry, memory[address as usize], object, &segments).map(|it| (address, it)));
        }
    }
    let (symbols, mut known) = (symbols(object, &relocated), Vec::from_iter(relocated.keys().copied()));
    known.sort_unstable();
    let text = segments[Segment::Text as usize].clone();
    let mut image = Image { symbols, ..image(&memory, segments, cpu, Some(relocated)) };
    image.flags = format!("--format aout --stack-pages {}", object.stack_pages);
    image.caveat = Some("That a.out has the same words, and its own list of symbols.");
    set_entry(&mut image, object.entry_address.into(), object.names_entry, &text);
    if let Some(zero) = image.parts.first_mut().filter(|part| object.is_located && part.addresses.start == 0) {
        zero.opening += "\n.loc 0";
    }
    image.entries.extend(known);
    image
}

fn address_of(object: &AOut, symbol: usize) -> Option<i64> {
    match object.symbols[symbol].kind {
        Kind::Label(segment) => Some((object.start(segment) + object.symbols[symbol].value).into()),
        Kind::File => None,
        Kind::Undefined | Kind::ZeroPageUndefined => Some(UNDEFINED + symbol as i64),
    }
}

fn relocation(entry: &Entry, word: u16, object: &AOut, segments: &Segments) -> Option<Relocated> {
    let could_be_an_instruction = isa::addresses_page_zero(word);
    let form = match entry.kind {
        _ if entry.is_byte_pointer => Relocation::BytePointer,
        Kind::ZeroPageUndefined if could_be_an_instruction => Relocation::Instruction,
        Kind::Label(Segment::Zero) if could_be_an_instruction && word > 0xff => Relocation::Instruction,
        _ => Relocation::Pointer,
    };
    let named = address_of(object, entry.symbol);
    let Kind::Label(segment) = entry.kind else {
        return named.filter(|&base| base >= UNDEFINED).map(|base| Relocated { base, value: 0, form });
    };
    // Without a label of that segment to count from, the word points at a label of its own.
    let segment = Some(&segments[segment as usize]).filter(|segment| !segment.is_empty())?;
    let target = match form {
        Relocation::Instruction => word & 0xff,
        Relocation::Pointer => word & 0x7fff,
        Relocation::BytePointer => word >> 1,
    };
    let base = named.filter(|base| segment.contains(base));
    let base = base.unwrap_or(i64::from(target).clamp(segment.start, segment.end - 1));
    Some(Relocated { base, value: base as u16, form })
}

fn symbols(object: &AOut, relocated: &HashMap<i64, Relocated>) -> Vec<Symbol> {
    let listed = object.symbols.iter().enumerate().filter_map(|(number, symbol)| {
        let directives = if symbol.is_global { vec![".glob"] } else { Vec::new() };
        Some(Symbol { directives, ..Symbol::new(symbol.name, address_of(object, number)?, SymbolKind::Label) })
    });
    let mut symbols: Vec<_> = listed.collect();
    // Of two equal names the first is kept, and other files know the global one.
    symbols.sort_by_key(|symbol| symbol.directives.is_empty());
    let mut named: HashSet<i64> = symbols.iter().map(|symbol| symbol.address).collect();
    let mut unnamed: Vec<i64> = relocated.values().map(|it| it.base).filter(|&base| named.insert(base)).collect();
    unnamed.sort_unstable();
    symbols.extend(unnamed.into_iter().map(|base| Symbol::new(format!("at_{base:05o}"), base, SymbolKind::InnerLabel)));
    symbols
}
