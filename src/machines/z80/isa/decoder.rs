//! From bytes back to z80asm source, for `dis`. The instructions themselves are found among the [`Templates`].

use bstr::ByteSlice;

use super::cpu::Cpu;
use super::templates::Templates;
use super::words::is_operand_word;
use crate::analysis::{Instruction, Reference};
use crate::syntax::Keyword;
use crate::target::decoder::{
    Decoder, Labels, Pointer, Style, Symbol, SymbolFault, SymbolKind, hex_address, list, quote, read_symbol_lines,
    split_string,
};

static STYLE: Style = Style { pointer: "defw ", repetition: Some(["rept", "endr"]), ..Style::USUAL };

/// The most that one `defs` takes.
const LARGEST_SPACE: usize = 0x1_0000;

/// What 16 bits reach. The bits of an address above those name its bank.
const BANK_SIZE: i64 = 0x1_0000;

pub struct Z80Decoder {
    cpu: Cpu,
    instructions: Templates,
    origin: i64,
    /// In a section with no `org`, `jr` takes a plain number for an offset.
    has_many_sections: bool,
}

impl Z80Decoder {
    /// For an image whose first byte is at `origin`.
    pub fn new(cpu: Cpu, origin: i64, has_many_sections: bool) -> Self {
        Self { cpu, instructions: Templates::new(cpu), origin, has_many_sections }
    }
}

impl Decoder for Z80Decoder {
    fn style(&self) -> &'static Style {
        &STYLE
    }

    fn decode(&self, bytes: &[u8], address: i64) -> Option<Instruction> {
        Some(self.instructions.decode(bytes, address)?.effects(bytes[0]))
    }

    fn instruction(&self, bytes: &[u8], address: i64, [label, _]: Labels) -> Option<String> {
        let decoded = self.instructions.decode(bytes, address)?;
        let distance = decoded.reference.filter(|_| decoded.is_relative()).map(|target| target.address() - address);
        Some(decoded.text(label.or(distance.map(|distance| format!("${distance:+}")).as_deref())))
    }

    fn pointer(&self, bytes: &[u8]) -> Option<Pointer> {
        // With many sections a label may be in any bank, and in ADL mode an address has three bytes.
        let word = bytes.first_chunk().filter(|_| !self.has_many_sections && !self.cpu.is_adl())?;
        Some(Pointer { size: 2, target: u16::from_le_bytes(*word).into() })
    }

    fn data(&self, bytes: &[u16]) -> String {
        format!("defb {}", list(bytes, ",", |byte| format!("${byte:02x}")))
    }

    fn string(&self, bytes: &[u16]) -> String {
        let (text, zeros) = split_string(bytes);
        format!("defm {}{}", quote(&text, '"'), ",0".repeat(zeros))
    }

    fn fill(&self, count: usize, byte: u16) -> Option<String> {
        let spaces = (0..count).step_by(LARGEST_SPACE).map(|done| (count - done).min(LARGEST_SPACE));
        Some(spaces.map(|count| format!("defs {count},${byte:02x}")).collect::<Vec<_>>().join(" \\ "))
    }

    fn constant(&self, name: &str, address: i64) -> String {
        // Unlike a number, an address in a bank may stand in an operand that holds only its low 16 bits.
        if self.has_many_sections || address >= self.cpu.address_space().into() {
            format!("defc {name} = ${:+}", address - self.origin)
        } else {
            format!("defc {name} = ${address:04x}")
        }
    }

    fn banked_reference(&self, bytes: &[u8], address: i64) -> Option<Reference> {
        let bank = address - address % BANK_SIZE;
        if bank == 0 {
            return None;
        }
        let decoded = self.instructions.decode(bytes, address).filter(|decoded| !decoded.is_relative())?;
        let reference = decoded.reference?;
        // An operand is shown with all its digits, and one of more than four names its bank itself.
        let short = format!("${:04x}", reference.address() as u16);
        if !decoded.text(None).split([' ', ',', '(', ')', '[', ']']).any(|operand| operand == short) {
            return None;
        }
        Some(match reference {
            Reference::Code(target) => Reference::Code(bank + target),
            Reference::Data(target) => Reference::Data(bank + target),
            // It is more likely a count.
            Reference::Word(..0x100) => return None,
            Reference::Word(target) => Reference::Word(bank + target),
        })
    }

    fn step_to(&self, address: i64, _: i64) -> Option<String> {
        Some(format!("section at_{address:04x}\norg ${address:04x}"))
    }

    fn is_reserved(&self, name: &str) -> bool {
        const WORDS: [&str; 7] = ["asmpc", "c_line", "defl", "endm", "endr", "equ", "macro"];
        let is_predefined = ["__CPU_", "__FLOAT_"].iter().any(|prefix| name.starts_with(prefix));
        is_predefined
            || WORDS.iter().any(|word| word.eq_ignore_ascii_case(name))
            || is_operand_word(Keyword::of(name.as_bytes()), self.cpu)
    }

    /// A line of a map is `NAME = $VALUE ; KIND, SCOPE, ...`, with `def` next if the linker made the symbol.
    fn read_symbols(&self, file: &[u8]) -> Result<Vec<Symbol>, SymbolFault> {
        let symbols = read_symbol_lines(file, "`NAME = $ADDRESS`, as in a map", |line| {
            let (definition, facts) = line.split_once_str(";").unwrap_or((line, b""));
            let (name, value) = definition.split_once_str("=")?;
            let address = hex_address(value.trim_ascii().strip_prefix(b"$")?)?;
            let facts: Vec<_> = facts.split_str(",").map(<[u8]>::trim_ascii).collect();
            let kind = if matches!(facts[..], [b"const", ..]) { SymbolKind::Constant } else { SymbolKind::Label };
            Some((!matches!(facts[..], [_, _, b"def", ..])).then(|| Symbol::new(name.trim_ascii(), address, kind)))
        });
        Ok(symbols?.into_iter().flatten().collect())
    }
}
