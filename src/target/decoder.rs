//! All that the disassembler knows of a machine: how a file lies in memory, what one instruction is, and how things are
//! spelt. Addresses and sizes count the machine's units.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use crate::analysis::{Instruction, Reference};
use crate::object::Unit;
use crate::source::text;

/// The flags of `polyasm dis`, which `polyasm build` would accept for the same target.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub cpu: Option<&'static str>,
    pub origin: Option<u32>,
    /// Absent if the file is to tell. For records, a loader gets the raw image that they make.
    pub format: Option<&'static str>,
}

/// Reads a file as a program. An error says why it cannot be one.
pub type Load = for<'f> fn(&'f [u8], Setup) -> Result<Image<'f>, String>;

const RAW_FLAG: &str = "--format raw";

/// A program in memory.
pub struct Image<'f> {
    pub decoder: Box<dyn Decoder>,
    /// The flags of `polyasm build` that give the file again, after the target and the CPU.
    pub flags: String,
    /// What that command does not give again.
    pub caveat: Option<&'static str>,
    /// The address of the first of the bytes.
    pub origin: i64,
    /// That address is the same in every raw image of the machine, whatever `--origin` says.
    pub has_fixed_start: bool,
    pub bytes: Cow<'f, [u8]>,
    /// The addresses among those of the bytes at which the file loads nothing.
    pub gaps: Vec<Range<i64>>,
    /// In the order of the source. They do not overlap.
    pub parts: Vec<Part>,
    /// Where statements are known to start.
    pub entries: Vec<i64>,
    /// Where the CPU starts by itself, as for an interrupt, if the program has put code there.
    pub vectors: Vec<i64>,
    /// Those that the file itself holds.
    pub symbols: Vec<Symbol>,
}

impl<'f> Image<'f> {
    /// One run of code, which is entered at its start.
    pub fn raw(decoder: impl Decoder + 'static, bytes: &'f [u8], origin: i64) -> Self {
        let addresses = origin..origin + decoder.style().unit.count(bytes.len()) as i64;
        Self {
            decoder: Box::new(decoder),
            flags: RAW_FLAG.into(),
            caveat: None,
            origin,
            has_fixed_start: false,
            bytes: bytes.into(),
            gaps: Vec::new(),
            parts: vec![Part::code("", addresses)],
            entries: vec![origin],
            vectors: Vec::new(),
            symbols: Vec::new(),
        }
    }

    /// For a raw image that was made from a file of this format.
    pub fn set_format(&mut self, name: &str) {
        self.flags = self.flags.replacen(RAW_FLAG, &format!("--format {name}"), 1);
    }

    /// Adds `--origin` to the flags, unless it goes without saying.
    pub fn note_origin(&mut self, origin: i64, default: i64) {
        if origin != default {
            self.flags += &format!(" --origin {origin:#x}");
        }
    }
}

/// A stretch of memory, and the statements that put it there.
pub struct Part {
    /// Any number of lines.
    pub opening: String,
    pub addresses: Range<i64>,
    pub holds: Holds,
    pub closing: &'static str,
}

impl Part {
    pub fn code(opening: impl Into<String>, addresses: Range<i64>) -> Self {
        Self { opening: opening.into(), addresses, holds: Holds::Code, closing: "" }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Code,
    /// Memory that the CPU cannot run.
    Data,
    /// Room with no content.
    Nothing,
}

/// The words of a 16-bit machine's image, which starts `room` words below the top of memory.
pub fn words_of(bytes: &[u8], room: u64) -> Result<impl Iterator<Item = u16> + Clone, String> {
    let (words, []) = bytes.as_chunks() else {
        return Err(format!("it has an odd number of bytes, {}, and a word has two", bytes.len()));
    };
    check_room(words.len(), room, "words")?;
    Ok(words.iter().map(|&word| u16::from_be_bytes(word)))
}

pub fn check_room(size: usize, room: u64, units: &str) -> Result<(), String> {
    if size as u64 <= room { Ok(()) } else { Err(format!("it has {size} {units}, and memory has room for {room}")) }
}

#[derive(Clone, Debug)]
pub struct Symbol {
    /// It need not be a name that the machine's assembler takes.
    pub name: String,
    pub address: i64,
    pub kind: SymbolKind,
    /// Those that are to name it, such as one that exports it.
    pub directives: Vec<&'static str>,
}

/// The better name for an address comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolKind {
    /// A statement starts there.
    Label,
    /// It may name an operand.
    InnerLabel,
    /// It may be no address at all.
    Constant,
}

impl Symbol {
    pub fn new(name: impl AsRef<[u8]>, address: i64, kind: SymbolKind) -> Self {
        Self { name: name.as_ref().to_str_lossy().into_owned(), address, kind, directives: Vec::new() }
    }
}

/// A fault in a symbol file: its line, or 0 in a file that has none, and what is wrong.
pub type SymbolFault = (usize, String);

/// Reads each line that is not blank. `form` is what a line should be.
pub fn read_symbol_lines<T>(file: &[u8], form: &str, read: fn(&[u8]) -> Option<T>) -> Result<Vec<T>, SymbolFault> {
    let lines = text::lines(file).map(<[u8]>::trim_ascii).zip(1..);
    let read = |(line, number)| read(line).ok_or_else(|| (number, format!("this line is not {form}")));
    lines.filter(|(line, _)| !line.is_empty()).map(read).collect()
}

/// The symbol file of machines that have no customary one.
pub fn read_symbol_list(file: &[u8]) -> Result<Vec<Symbol>, SymbolFault> {
    read_symbol_lines(file, "a hex address and a name", |line| {
        let (address, name) = line.split_at(line.find_byteset(" \t")?);
        Some(Symbol::new(name.trim_ascii(), hex_address(address)?, SymbolKind::Label))
    })
}

pub fn hex_address(digits: &[u8]) -> Option<i64> {
    u64::from_str_radix(digits.to_str().ok()?, 16).ok().map(u64::cast_signed)
}

/// An address that is stored as data.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub size: usize,
    pub target: i64,
}

/// The names for an instruction's references.
pub type Labels<'n> = [Option<&'n str>; 2];

/// How a machine's source looks.
pub struct Style {
    pub unit: Unit,
    /// What stands before and after a comment's text, and a label's name.
    pub comment: [&'static str; 2],
    pub label: [&'static str; 2],
    /// What stands before a label to store its address.
    pub pointer: &'static str,
    /// What opens and closes a block that is assembled many times. The count follows the first.
    pub repetition: Option<[&'static str; 2]>,
    /// An address, and a unit of memory, in a comment or a made-up name.
    pub address: fn(i64) -> String,
    pub content: fn(u16) -> String,
    /// A string may have two characters in a word.
    pub packs_strings: bool,
    /// A jump cannot be written with a number.
    pub jumps_need_names: bool,
    /// Every name may hold ASCII letters, digits and `_`. These may stand in it too.
    pub is_name_mark: fn(char) -> bool,
}

impl Style {
    /// What most assemblers for a machine of bytes would take.
    pub const USUAL: Self = Self {
        unit: Unit::Byte,
        comment: ["; ", ""],
        label: ["", ":"],
        pointer: ".word ",
        repetition: Some([".rep", ".endrep"]),
        address: |address| format!("{address:04x}"),
        content: |byte| format!("{byte:02x}"),
        packs_strings: false,
        jumps_need_names: false,
        is_name_mark: |_| false,
    };
}

/// A machine, with its CPU chosen. Every text that it gives assembles to the bytes that it came from.
pub trait Decoder {
    fn style(&self) -> &'static Style;

    /// The instruction at the start of `bytes`, which lie at `address`.
    fn decode(&self, bytes: &[u8], address: i64) -> Option<Instruction>;

    /// The text of an instruction that [`Self::decode`] has found. It is free not to use a label.
    fn instruction(&self, bytes: &[u8], address: i64, labels: Labels) -> Option<String>;

    fn data(&self, units: &[u16]) -> String;

    /// The start of `bytes`, read as an address. Nothing if a label there would not give those bytes.
    fn pointer(&self, bytes: &[u8]) -> Option<Pointer>;

    /// `units` hold characters that [`quote`] takes, and then perhaps zeros.
    fn string(&self, units: &[u16]) -> String;

    /// Many units of one value, if a directive can say that.
    fn fill(&self, count: usize, unit: u16) -> Option<String>;

    /// Names an address at which no statement starts.
    fn constant(&self, name: &str, address: i64) -> String;

    /// Whether a name that has only the right characters still cannot be a label. None that starts with `sym_` is.
    fn is_reserved(&self, name: &str) -> bool;

    /// What the first reference of an instruction means if it stays in the instruction's bank, on a machine whose
    /// operands are too short to name one.
    fn banked_reference(&self, _bytes: &[u8], _address: i64) -> Option<Reference> {
        None
    }

    /// Like [`Self::decode`], but an address is in the instruction's own bank if that `has` it. Any other is one that
    /// all banks share.
    fn decode_in_bank(&self, bytes: &[u8], address: i64, has: &dyn Fn(i64) -> bool) -> Option<Instruction> {
        let mut instruction = self.decode(bytes, address)?;
        if let Some(own) = self.banked_reference(bytes, address).filter(|own| has(own.address())) {
            instruction.references[0] = Some(own);
        }
        Some(instruction)
    }

    /// The lines that make the next unit go to `address`, after so many have been written, and write nothing.
    fn step_to(&self, _address: i64, _written: i64) -> Option<String> {
        None
    }

    /// The name that an address has in every program, as a device's port has.
    fn customary_name(&self, _address: i64) -> Option<String> {
        None
    }

    /// The symbol that makes a program start at `address`, if the language has one.
    fn entry_symbol(&self, _address: i64) -> Option<Symbol> {
        None
    }

    /// Reads what `polyasm build --sym` writes.
    fn read_symbols(&self, file: &[u8]) -> Result<Vec<Symbol>, SymbolFault> {
        read_symbol_list(file)
    }
}

/// The characters before any zeros, and the number of zeros.
pub fn split_string<T: Copy + Into<u16>>(characters: &[T]) -> (Vec<u8>, usize) {
    let text: Vec<u8> =
        characters.iter().map(|&character| character.into() as u8).take_while(|&character| character != 0).collect();
    let zeros = characters.len() - text.len();
    (text, zeros)
}

/// Printable ASCII, tabs and line ends between two `mark`s, with C's escapes.
pub fn quote(text: &[u8], mark: char) -> String {
    let spelt = text.iter().map(|&byte| match char::from(byte) {
        other_mark @ ('"' | '\'') if other_mark != mark => other_mark.to_string(),
        character => character.escape_default().to_string(),
    });
    format!("{mark}{}{mark}", spelt.collect::<String>())
}

pub fn list(units: &[u16], separator: &str, spell: impl Fn(u16) -> String) -> String {
    units.iter().copied().map(spell).collect::<Vec<_>>().join(separator)
}
