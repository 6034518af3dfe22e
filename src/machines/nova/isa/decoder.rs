//! From words back to source.

use std::ops::Range;

use foldhash::HashMap;

use super::memory_map::{Section, is_auto_indexed};
use super::spelling::{in_capitals, octal};
use super::{Cpu, DEVICES, INDIRECT, MNEMONICS, MODE_SHIFT, Mnemonic, NO_LOAD, Operand, SKIPS};
use crate::analysis::{Flow, Habit, Instruction, Reference};
use crate::machines::nova::isa;
use crate::object::Unit;
use crate::syntax::Keyword;
use crate::target::decoder::{Decoder, Labels, Pointer, Style, Symbol, SymbolKind, list, quote, split_string};

static STYLE: Style = Style {
    unit: Unit::Word,
    address: |address| format!("{address:05o}"),
    content: |word| format!("{word:06o}"),
    packs_strings: true,
    is_name_mark: |mark| mark == '#',
    ..Style::USUAL
};

/// A word of an a.out that is counted from a name.
#[derive(Clone, Copy)]
pub struct Relocated {
    /// Where the name is.
    pub base: i64,
    /// The value of the name when the word was stored.
    pub value: u16,
    pub form: WordForm,
}

/// What a relocated word is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordForm {
    Instruction,
    Pointer,
    BytePointer,
}

/// The words that one mnemonic spells.
struct Pattern {
    name: Keyword,
    mnemonic: Mnemonic,
    operand_bits: u16,
}

impl Pattern {
    fn fits(&self, word: u16) -> bool {
        let lacks_its_skip = || self.mnemonic.instruction().operands.contains(&Operand::Skip) && word & 0o17 == NO_LOAD;
        word & !self.operand_bits == self.mnemonic.word && !lacks_its_skip()
    }
}

pub struct NovaDecoder {
    /// One for each mnemonic of the CPU, the most particular first.
    patterns: Vec<Pattern>,
    sections: Vec<Range<i64>>,
    /// Present for an a.out, where a label must stand in these words and may stand in no other.
    relocated: Option<HashMap<i64, Relocated>>,
}

fn bits_of(operand: Operand) -> u16 {
    match operand {
        Operand::Accumulator(shift) => 3 << shift,
        Operand::OptionalAccumulator => 3 << isa::AC_SHIFT,
        Operand::Address => INDIRECT | 3 << MODE_SHIFT | 0xff,
        Operand::Device => 0o77,
        Operand::Skip => 7,
        Operand::TrapNumber => 0x7f << isa::TRAP_NUMBER_SHIFT,
    }
}

fn counted_from(name: &str, offset: u16) -> String {
    if offset == 0 { name.to_owned() } else { format!("{name}{:+}", offset.cast_signed()) }
}

impl NovaDecoder {
    pub fn new(cpu: Cpu, sections: Vec<Range<i64>>, relocated: Option<HashMap<i64, Relocated>>) -> Self {
        let native = MNEMONICS.iter().filter(|(_, mnemonic)| mnemonic.instruction().is_native_to(cpu));
        let mut patterns = Vec::from_iter(native.map(|(name, mnemonic)| {
            let operand_bits = mnemonic.instruction().operands.iter().copied().map(bits_of).sum();
            Pattern { name, mnemonic, operand_bits }
        }));
        patterns.sort_by_cached_key(|pattern| (pattern.operand_bits.count_ones(), pattern.name.to_string()));
        Self { patterns, sections, relocated }
    }

    fn mnemonic(&self, word: u16) -> Option<(Keyword, Mnemonic)> {
        let pattern = self.patterns.iter().find(|pattern| pattern.fits(word))?;
        Some((pattern.name, pattern.mnemonic.with_operands(word)))
    }

    fn relocated_at(&self, address: i64) -> Option<Relocated> {
        self.relocated.as_ref()?.get(&address).copied()
    }

    /// The address in a memory instruction, if a label there would assemble to the same mode.
    fn target(&self, word: u16, address: i64) -> Option<i64> {
        let section_of = |address| self.sections.iter().position(|section| section.contains(&address));
        let is_in_page_zero = |address| address < 0x100 && section_of(address).is_some();
        let direct = i64::from(word as u8);
        let relative = address + i64::from(word as i8);
        match word >> MODE_SHIFT & 3 {
            // A label there would draw a warning, and the number says better that the CPU steps the word.
            0 if word & INDIRECT != 0 && is_auto_indexed(direct as u32) => None,
            // A word of 0 is seldom meant as a jump.
            0 if word != 0 && self.relocated.is_none() && is_in_page_zero(direct) => Some(direct),
            1 if !is_in_page_zero(address) && section_of(relative) == section_of(address) => Some(relative),
            _ => None,
        }
    }

    fn operand(&self, operand: Operand, word: u16, address: i64, label: Option<&str>) -> Option<String> {
        let number = (word & bits_of(operand)) >> bits_of(operand).trailing_zeros();
        let name_in = |names: &mut dyn Iterator<Item = (Keyword, u8)>| {
            names.filter(|&(_, code)| u16::from(code) == number).map(|(name, _)| in_capitals(name)).min()
        };
        Some(match operand {
            Operand::Accumulator(_) | Operand::OptionalAccumulator | Operand::TrapNumber => number.to_string(),
            Operand::Device => name_in(&mut DEVICES.iter()).unwrap_or_else(|| octal(number)),
            Operand::Skip => name_in(&mut SKIPS.iter())?,
            Operand::Address => {
                let place = match (label, self.relocated_at(address), word >> MODE_SHIFT & 3) {
                    (Some(label), Some(relocated), _) => {
                        counted_from(label, (word & 0xff).wrapping_sub(relocated.value))
                    }
                    (Some(label), ..) => label.to_owned(),
                    (_, _, 0) => octal(word & 0xff),
                    (_, _, mode) => format!("{}, {mode}", word as i8),
                };
                if word & INDIRECT == 0 { place } else { format!("@{place}") }
            }
        })
    }
}

fn flow(mnemonic: Mnemonic) -> Flow {
    /// `JMP 0, 3`, with any small displacement.
    const RETURN: u16 = 3 << MODE_SHIFT;
    match mnemonic.instruction().name {
        "jmp" if mnemonic.word & !7 == RETURN => Flow::Return,
        "jmp" => Flow::Jump,
        "jsr" | "trap" => Flow::CallWithArguments,
        "ret" | "popj" => Flow::Return,
        _ if mnemonic.stops() => Flow::Wait,
        _ if mnemonic.may_skip() => Flow::Skip,
        _ => Flow::Next,
    }
}

/// A small number reads as a jump into page zero, and a negative one as an `AND` of the last accumulator.
fn habit(mnemonic: Mnemonic, address: i64) -> Habit {
    let has_unknown_device = mnemonic.instruction().operands.contains(&Operand::Device)
        && DEVICES.iter().all(|(_, code)| u16::from(code) != mnemonic.word & 0o77);
    match mnemonic.word {
        _ if has_unknown_device => Habit::Odd,
        1..0x100 if address < 0x100 => Habit::Rare,
        0x100..0xff00 => Habit::Common,
        _ => Habit::Odd,
    }
}

fn first_word(bytes: &[u8]) -> Option<u16> {
    bytes.first_chunk().copied().map(u16::from_be_bytes)
}

fn pointer(word: u16, relocated: Relocated, label: &str) -> String {
    let is_byte_pointer = relocated.form == WordForm::BytePointer;
    let (mark, offset) = match word.wrapping_sub(relocated.value << u8::from(is_byte_pointer)) {
        offset if is_byte_pointer => (["<", ">"][usize::from(offset & 1)], offset & !1),
        offset @ 0x4000..0xc000 => ("@", offset ^ 0x8000),
        offset => ("", offset),
    };
    format!(".word {mark}{}", counted_from(label, offset))
}

impl Decoder for NovaDecoder {
    fn style(&self) -> &'static Style {
        &STYLE
    }

    fn decode(&self, bytes: &[u8], address: i64) -> Option<Instruction> {
        let word = first_word(bytes)?;
        let relocated = self.relocated_at(address);
        if let Some(pointer) = relocated.filter(|relocated| relocated.form != WordForm::Instruction) {
            return Some(Instruction::new(1, Some(Reference::Data(pointer.base)), Flow::End));
        }
        let (_, mnemonic) = self.mnemonic(word)?;
        let has_address = mnemonic.instruction().operands.contains(&Operand::Address);
        let target = if has_address { self.target(word, address) } else { None };
        let jumps = isa::is_jump(word) && word & INDIRECT == 0;
        let refer_to = if jumps { Reference::Code } else { Reference::Data };
        let reference = relocated.map(|relocated| relocated.base).or(target).map(refer_to);
        let is_conditional = mnemonic.may_skip() && !mnemonic.always_skips();
        Some(Instruction {
            is_conditional,
            habit: habit(mnemonic, address),
            ..Instruction::new(1, reference, flow(mnemonic))
        })
    }

    fn instruction(&self, bytes: &[u8], address: i64, [label, _]: Labels) -> Option<String> {
        let word = first_word(bytes)?;
        if let Some(relocated) = self.relocated_at(address).filter(|relocated| relocated.form != WordForm::Instruction)
        {
            return Some(label.map_or_else(|| self.data(&[word]), |label| pointer(word, relocated, label)));
        }
        let (name, mnemonic) = self.mnemonic(word)?;
        let operands =
            mnemonic.instruction().operands.iter().filter_map(|&operand| self.operand(operand, word, address, label));
        let text = format!("{} {}", in_capitals(name), operands.collect::<Vec<_>>().join(", "));
        Some(text.trim_end().to_owned())
    }

    fn pointer(&self, bytes: &[u8]) -> Option<Pointer> {
        first_word(bytes).filter(|_| self.relocated.is_none()).map(|word| Pointer { size: 1, target: word.into() })
    }

    fn data(&self, words: &[u16]) -> String {
        format!(".word {}", list(words, ", ", octal))
    }

    /// Double quotes add a zero, and packing pads with another.
    fn string(&self, words: &[u16]) -> String {
        let is_packed = words[0] > 0xff;
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        let (text, zeros) = if is_packed { split_string(&bytes) } else { split_string(words) };
        format!("{}{}", if is_packed { "" } else { ".wstr " }, quote(&text, if zeros == 0 { '\'' } else { '"' }))
    }

    fn fill(&self, count: usize, word: u16) -> Option<String> {
        Some(if word == 0 { format!(".fill {count}") } else { format!(".fill {count}, {}", octal(word)) })
    }

    /// A statement starts at every word, so only another file's names have no label.
    fn constant(&self, name: &str, _: i64) -> String {
        format!(".glob {name}")
    }

    fn entry_symbol(&self, address: i64) -> Option<Symbol> {
        let entry = Symbol { directives: vec![".ent"], ..Symbol::new("entry", address, SymbolKind::Label) };
        self.sections[Section::Text as usize].contains(&address).then_some(entry)
    }

    fn is_reserved(&self, name: &str) -> bool {
        let word = Keyword::of(name.as_bytes());
        name.starts_with('#') || self.patterns.iter().any(|pattern| pattern.name == word)
    }
}
