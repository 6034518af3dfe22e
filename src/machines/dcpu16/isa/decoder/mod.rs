//! From words back to source.
//!
//! A small literal has a short form and a long one, and `--short-literals` chooses for the whole program. So the image's
//! more common form decides the flag, and an instruction in the other form has to be data. So has one that the
//! default dialect would refuse or warn of.

mod statement;

use self::statement::{Operand, Statement, number};
use super::{Code, Decoded, END_SYMBOL, LARGEST_SHORT_LITERAL, Register, words_in};
use crate::analysis::Instruction;
use crate::machines::dcpu16::isa;
use crate::object::Unit;
use crate::syntax::Keyword;
use crate::target::decoder::{
    Decoder, Labels, Pointer, Style, Symbol, SymbolFault, list, quote, read_symbol_list, split_string,
};

static STYLE: Style = Style {
    pointer: "dat ",
    unit: Unit::Word,
    content: |word| format!("{word:04x}"),
    is_name_mark: |mark| mark == '.',
    ..Style::USUAL
};

fn mostly_has_short_literals(mut bytes: &[u8]) -> bool {
    let mut lead = 0;
    while !bytes.is_empty() {
        let statement = Statement::at(bytes);
        let choice =
            statement.as_ref().filter(|statement| !statement.is_sub_pc_1()).and_then(Statement::has_short_form);
        lead += choice.map_or(0, |is_short| if is_short { 1 } else { -1 });
        bytes = &bytes[2 * statement.map_or(1, |statement| statement.size)..];
    }
    lead > 0
}

pub struct Dcpu16Decoder {
    has_short_literals: bool,
    /// The addresses of the first words that have a long literal: enough of them for [`Dcpu16Decoder::keeps_its_form`].
    first_long_literals: Vec<i64>,
    /// In order, the addresses of the relative jumps that might draw `long-relative-jump`.
    doubtful_jumps: Vec<i64>,
}

impl Dcpu16Decoder {
    /// For an image whose first word is at `origin`.
    pub fn new(bytes: &[u8], origin: i64) -> Self {
        let long_literals = words_in(bytes).zip(origin..).filter(|&(word, _)| Decoded::from(word).a == Code::LITERAL);
        let first_long_literals = long_literals.map(|(_, address)| address).take(LARGEST_SHORT_LITERAL as usize + 2);
        let mut decoder = Self {
            has_short_literals: mostly_has_short_literals(bytes),
            first_long_literals: first_long_literals.collect(),
            doubtful_jumps: Vec::new(),
        };
        decoder.doubtful_jumps = decoder.find_doubtful_jumps(bytes, origin);
        decoder
    }

    /// Whether its text is to be built with `--short-literals`.
    pub fn has_short_literals(&self) -> bool {
        self.has_short_literals
    }

    /// The assembler tries every literal short at first, which lowers the labels. One that then fits stays short.
    fn keeps_its_form(&self, a: Operand) -> bool {
        let Some(label) = a.value.filter(|_| self.has_short_literals && a.is_literal()).map(i64::from) else {
            return true;
        };
        if a.code == Code::LITERAL { !self.may_be_short(label) } else { label <= LARGEST_SHORT_LITERAL }
    }

    /// Whether a label at this address could fit a short literal.
    fn may_be_short(&self, label: i64) -> bool {
        let lowest = label - self.first_long_literals.iter().filter(|&&address| address < label).count() as i64;
        lowest <= LARGEST_SHORT_LITERAL
    }

    /// Whether the other setting of `--short-literals` could change the statement's length.
    fn may_resize(&self, statement: &Statement) -> bool {
        let literal = statement.a.value.filter(|_| statement.a.is_literal());
        statement.has_short_form().is_some() || literal.is_some_and(|label| self.may_be_short(label.into()))
    }

    /// Which words will be printed as instructions is not known yet, so any word is taken to start one.
    fn find_doubtful_jumps(&self, bytes: &[u8], origin: i64) -> Vec<i64> {
        const MOST_EXTRA_WORDS: i64 = 2;
        let end = origin + bytes.len() as i64 / 2;
        let statement_at = |address: i64| Statement::at(bytes.get(2 * usize::try_from(address - origin).ok()?..)?);
        let may_resize = |&address: &i64| statement_at(address).is_some_and(|statement| self.may_resize(&statement));
        let resizable: Vec<i64> = (origin..end).filter(may_resize).collect();
        let is_doubtful = |&address: &i64| {
            let Some(jump) = statement_at(address).filter(|jump| !jump.is_sub_pc_1()) else { return false };
            let Some(target) = jump.landing(address).filter(|target| (origin..=end).contains(target)) else {
                return false;
            };
            let next = address + jump.size as i64;
            let crossed = if target >= next { next..target } else { target - MOST_EXTRA_WORDS..next };
            let first = resizable.partition_point(|&resizable| resizable < crossed.start);
            let may_move = resizable.get(first).is_some_and(|resizable| crossed.contains(resizable));
            let covers_target = |start| statement_at(start).is_some_and(|other| start + other.size as i64 > target);
            may_move && (!self.has_short_literals || (target - MOST_EXTRA_WORDS..target).any(covers_target))
        };
        (origin..end).filter(is_doubtful).collect()
    }

    /// Whether its text would build to the same words, and draw no message.
    fn is_exact(&self, statement: &Statement, address: i64) -> bool {
        let is_built_short = self.has_short_literals || statement.is_sub_pc_1();
        statement.has_short_form().is_none_or(|is_short| is_short == is_built_short)
            && !statement.discards_result()
            && statement.opcode != isa::HCF
            && self.doubtful_jumps.binary_search(&address).is_err()
    }
}

impl Decoder for Dcpu16Decoder {
    fn style(&self) -> &'static Style {
        &STYLE
    }

    fn decode(&self, bytes: &[u8], address: i64) -> Option<Instruction> {
        let statement = Statement::at(bytes)?;
        Some(Instruction {
            size: statement.size,
            references: [statement.b.and_then(Operand::reference), statement.reference_of_a(address)],
            flow: statement.flow(),
            is_conditional: statement.opcode.is_test(),
            stack: statement.stack_use(),
            habit: statement.habit(),
            is_exact: self.is_exact(&statement, address),
        })
    }

    fn instruction(&self, bytes: &[u8], _: i64, [label_of_b, label_of_a]: Labels) -> Option<String> {
        let statement @ Statement { name, a, .. } = Statement::at(bytes)?;
        let a = a.text("pop", label_of_a.filter(|_| statement.distance().is_none() && self.keeps_its_form(a)));
        Some(match statement.b {
            Some(b) => format!("{name} {}, {a}", b.text("push", label_of_b)),
            None => format!("{name} {a}"),
        })
    }

    fn pointer(&self, bytes: &[u8]) -> Option<Pointer> {
        bytes.first_chunk().map(|&word| Pointer { size: 1, target: u16::from_be_bytes(word).into() })
    }

    fn data(&self, words: &[u16]) -> String {
        format!("dat {}", list(words, ", ", |word| format!("{word:#06x}")))
    }

    fn string(&self, words: &[u16]) -> String {
        let (text, zeros) = split_string(words);
        format!("dat {}{}", quote(&text, '"'), ", 0".repeat(zeros))
    }

    fn fill(&self, count: usize, word: u16) -> Option<String> {
        Some(format!(".fill {count}, {}", number(word)))
    }

    fn constant(&self, name: &str, address: i64) -> String {
        format!(".equ {name}, {address:#06x}")
    }

    fn step_to(&self, address: i64, _: i64) -> Option<String> {
        Some(format!(".org {address:#06x}"))
    }

    fn is_reserved(&self, name: &str) -> bool {
        name.starts_with('.') || Register::named(Keyword::of(name.as_bytes())).is_some()
    }

    fn read_symbols(&self, file: &[u8]) -> Result<Vec<Symbol>, SymbolFault> {
        Ok(read_symbol_list(file)?.into_iter().filter(|symbol| symbol.name.as_bytes() != END_SYMBOL).collect())
    }
}
