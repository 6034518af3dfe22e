//! From words back to source.
//!
//! A small literal has a short form and a long one, and `--short-literals` chooses for the whole program. So the image's
//! more common form decides the flag, and an instruction in the other form has to be data. So has one that the
//! default dialect would refuse or warn of.

use super::{Code, Decoded, END_SYMBOL, HALTING_STEP, HCF_ROW, INSTRUCTIONS, Operands, REGISTERS, Register};
use crate::analysis::{Flow, Habit, Instruction, Reference, StackUse};
use crate::machines::dcpu16::isa;
use crate::object::Unit;
use crate::syntax::Keyword;
use crate::target::decoder::{
    Decoder, Labels, Pointer, Style, Symbol, SymbolFault, list, quote, read_symbol_list, split_string,
};

const LARGEST_SHORT_LITERAL: i64 = 30;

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

#[derive(Clone, Copy)]
struct Operand {
    code: Code,
    /// The value of its extra word, or of a short literal.
    value: Option<u16>,
}

struct Statement {
    name: &'static str,
    opcode: isa::Opcode,
    b: Option<Operand>,
    a: Operand,
    size: usize,
}

impl Statement {
    fn at(bytes: &[u8]) -> Option<Self> {
        let mut words = bytes.as_chunks().0.iter().map(|&word| u16::from_be_bytes(word));
        let decoded @ Decoded { opcode, b, a } = words.next()?.into();
        let is_its_name = |row: &isa::Instruction| row.opcode == opcode && row.operands != Operands::Target;
        let &(name, _) = INSTRUCTIONS.iter().chain([&HCF_ROW]).find(|(_, row)| is_its_name(row))?;
        let size = decoded.size().into();
        let a = Operand::read(a, &mut words)?;
        let b = if let Some(b) = b { Some(Operand::read(b, &mut words)?) } else { None };
        Some(Self { name, opcode, b, a, size })
    }

    /// Whether its literal is in the short form. Absent if there is only one form.
    fn has_short_form(&self) -> Option<bool> {
        let is_small = self.a.value.and_then(|value| Code::short_literal(value.into())).is_some();
        (self.a.is_literal() && is_small).then_some(self.a.code != Code::LITERAL)
    }

    fn is_sub_pc_1(&self) -> bool {
        self.opcode == isa::SUB && self.distance() == Some(-HALTING_STEP as u16)
    }

    fn discards_result(&self) -> bool {
        Decoded { opcode: self.opcode, b: self.b.map(|b| b.code), a: self.a.code }.discards_result()
    }

    /// Where a relative jump at `address` lands.
    fn landing(&self, address: i64) -> Option<i64> {
        Some((address + self.size as i64 + i64::from(self.distance()?)) & 0xffff)
    }

    fn writes_pc(&self) -> bool {
        self.b.is_some_and(|b| b.code == Code::PC) && !self.opcode.is_test()
    }

    fn flow(&self) -> Flow {
        match self.opcode {
            isa::JSR => Flow::Call,
            isa::RFI | isa::HCF => Flow::End,
            isa::HLT => Flow::Wait,
            isa::SET if self.writes_pc() && self.a.code == Code::STACK => Flow::Return,
            _ if self.writes_pc() => Flow::Jump,
            opcode if opcode.is_test() => Flow::Test,
            _ => Flow::Next,
        }
    }

    /// A character or a small number reads as an instruction whose last operand is A.
    fn habit(&self) -> Habit {
        let b = self.b.map(|b| b.code);
        let is_small_number = self.a.code == Code::A && b.is_some_and(|b| b.0 < Code::AT_REGISTER.0);
        match self.opcode {
            _ if self.discards_result() || b == Some(self.a.code) && self.size == 1 => Habit::Odd,
            isa::HCF => Habit::Odd,
            isa::SET | isa::ADD | isa::SUB | isa::JSR | isa::HWI => Habit::Common,
            _ if is_small_number || matches!(b, Some(Code::PC | Code::SP | Code::STACK)) => Habit::Odd,
            isa::MUL | isa::AND | isa::BOR | isa::XOR | isa::SHR | isa::ASR | isa::SHL => Habit::Common,
            opcode if opcode.is_test() => Habit::Common,
            _ => Habit::Rare,
        }
    }

    fn stack_use(&self) -> StackUse {
        let b = self.b.map(|b| b.code);
        let step = self.a.value.filter(|_| self.a.is_literal()).map(u16::cast_signed);
        match (self.opcode, Decoded { opcode: self.opcode, b, a: self.a.code }.destination(), step) {
            (isa::ADD, Some(Code::SP), Some(step)) => StackUse::Grows(step.wrapping_neg()),
            (isa::SUB, Some(Code::SP), Some(step)) => StackUse::Grows(step),
            (_, Some(Code::SP), _) => StackUse::Unknown,
            (_, Some(Code::PEEK), _) if self.a.code != Code::STACK => StackUse::Exchanges,
            _ if self.flow() == Flow::Return => StackUse::NONE,
            _ => StackUse::Grows(i16::from(b == Some(Code::STACK)) - i16::from(self.a.code == Code::STACK)),
        }
    }

    /// How far `add pc` or `sub pc` jumps.
    fn distance(&self) -> Option<u16> {
        let value = self.a.value.filter(|_| self.a.is_literal() && self.writes_pc())?;
        match self.opcode {
            isa::ADD => Some(value),
            isa::SUB => Some(value.wrapping_neg()),
            _ => None,
        }
    }

    fn reference_of_a(&self, address: i64) -> Option<Reference> {
        let jumps = [isa::JSR, isa::IAS].contains(&self.opcode) || (self.opcode == isa::SET && self.writes_pc());
        match (self.landing(address), self.a.reference()) {
            (Some(landing), _) => Some(Reference::Code(landing)),
            (_, Some(Reference::Word(target))) if jumps && self.a.is_literal() => Some(Reference::Code(target)),
            (_, reference) => reference,
        }
    }
}

impl Operand {
    /// Takes the next of `words`, if the code has one.
    fn read(code: Code, words: &mut impl Iterator<Item = u16>) -> Option<Self> {
        let value = if code.has_word() { Some(words.next()?) } else { code.short_value().map(|value| value as u16) };
        Some(Self { code, value })
    }

    fn is_literal(self) -> bool {
        self.code.is_literal()
    }

    fn reference(self) -> Option<Reference> {
        let value = self.value.filter(|_| self.code != Code::PICK)?.into();
        Some(if self.code == Code::AT_WORD { Reference::Data(value) } else { Reference::Word(value) })
    }

    fn text(self, stack: &str, label: Option<&str>) -> String {
        let value = label.map(str::to_owned).or(self.value.map(number)).unwrap_or_default();
        let (register, _) = REGISTERS[usize::from(self.code.0 & 7)];
        match self.code {
            Code::STACK => stack.into(),
            Code::PEEK => "peek".into(),
            Code::PICK => format!("pick {value}"),
            Code::SP => "sp".into(),
            Code::PC => "pc".into(),
            Code::EX => "ex".into(),
            Code::AT_WORD => format!("[{value}]"),
            _ if self.is_literal() => value,
            Code(code) if code >= Code::AT_REGISTER_PLUS_WORD.0 => format!("[{register} + {value}]"),
            Code(code) if code >= Code::AT_REGISTER.0 => format!("[{register}]"),
            _ => register.into(),
        }
    }
}

fn number(word: u16) -> String {
    if i64::from(word) <= LARGEST_SHORT_LITERAL { word.to_string() } else { format!("{word:#06x}") }
}

impl Dcpu16Decoder {
    /// For an image whose first word is at `origin`.
    pub fn new(bytes: &[u8], origin: i64) -> Self {
        let words = bytes.as_chunks().0.iter().map(|&word| u16::from_be_bytes(word));
        let long_literals = words.zip(origin..).filter(|&(word, _)| Decoded::from(word).a == Code::LITERAL);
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
