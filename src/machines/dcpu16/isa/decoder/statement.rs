//! One instruction with its extra words: what it does, and the text of its operands.

use crate::analysis::{Flow, Habit, Reference, StackUse};
use crate::machines::dcpu16::isa::{
    self, Code, Decoded, HALTING_STEP, HCF_ROW, INSTRUCTIONS, LARGEST_SHORT_LITERAL, Operands, REGISTERS, words_in,
};

#[derive(Clone, Copy)]
pub struct Operand {
    pub code: Code,
    /// The value of its extra word, or of a short literal.
    pub value: Option<u16>,
}

pub struct Statement {
    pub name: &'static str,
    pub opcode: isa::Opcode,
    pub b: Option<Operand>,
    pub a: Operand,
    pub size: usize,
}

impl Statement {
    pub fn at(bytes: &[u8]) -> Option<Self> {
        let mut words = words_in(bytes);
        let decoded @ Decoded { opcode, b, a } = words.next()?.into();
        let is_its_name = |row: &isa::Instruction| row.opcode == opcode && row.operands != Operands::Target;
        let &(name, _) = INSTRUCTIONS.iter().chain([&HCF_ROW]).find(|(_, row)| is_its_name(row))?;
        let size = decoded.size().into();
        let a = Operand::read(a, &mut words)?;
        let b = if let Some(b) = b { Some(Operand::read(b, &mut words)?) } else { None };
        Some(Self { name, opcode, b, a, size })
    }

    /// Whether its literal is in the short form. Absent if there is only one form.
    pub fn has_short_form(&self) -> Option<bool> {
        let is_small = self.a.value.and_then(|value| Code::short_literal(value.into())).is_some();
        (self.a.is_literal() && is_small).then_some(self.a.code != Code::LITERAL)
    }

    pub fn is_sub_pc_1(&self) -> bool {
        self.opcode == isa::SUB && self.distance() == Some(-HALTING_STEP as u16)
    }

    fn first_word(&self) -> Decoded {
        Decoded { opcode: self.opcode, b: self.b.map(|b| b.code), a: self.a.code }
    }

    pub fn discards_result(&self) -> bool {
        self.first_word().discards_result()
    }

    /// Where a relative jump at `address` lands.
    pub fn landing(&self, address: i64) -> Option<i64> {
        Some((address + self.size as i64 + i64::from(self.distance()?)) & 0xffff)
    }

    fn writes_pc(&self) -> bool {
        self.b.is_some_and(|b| b.code == Code::PC) && !self.opcode.is_test()
    }

    pub fn flow(&self) -> Flow {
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
    pub fn habit(&self) -> Habit {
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

    pub fn stack_use(&self) -> StackUse {
        let b = self.b.map(|b| b.code);
        let step = self.a.value.filter(|_| self.a.is_literal()).map(u16::cast_signed);
        match (self.opcode, self.first_word().destination(), step) {
            (isa::ADD, Some(Code::SP), Some(step)) => StackUse::Grows(step.wrapping_neg()),
            (isa::SUB, Some(Code::SP), Some(step)) => StackUse::Grows(step),
            (_, Some(Code::SP), _) => StackUse::Unknown,
            (_, Some(Code::PEEK), _) if self.a.code != Code::STACK => StackUse::Exchanges,
            _ if self.flow() == Flow::Return => StackUse::NONE,
            _ => StackUse::Grows(i16::from(b == Some(Code::STACK)) - i16::from(self.a.code == Code::STACK)),
        }
    }

    /// How far `add pc` or `sub pc` jumps.
    pub fn distance(&self) -> Option<u16> {
        let value = self.a.value.filter(|_| self.a.is_literal() && self.writes_pc())?;
        match self.opcode {
            isa::ADD => Some(value),
            isa::SUB => Some(value.wrapping_neg()),
            _ => None,
        }
    }

    pub fn reference_of_a(&self, address: i64) -> Option<Reference> {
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

    pub fn is_literal(self) -> bool {
        self.code.is_literal()
    }

    pub fn reference(self) -> Option<Reference> {
        let value = self.value.filter(|_| self.code != Code::PICK)?.into();
        Some(if self.code == Code::AT_WORD { Reference::Data(value) } else { Reference::Word(value) })
    }

    pub fn text(self, stack: &str, label: Option<&str>) -> String {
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

pub fn number(word: u16) -> String {
    if i64::from(word) <= LARGEST_SHORT_LITERAL { word.to_string() } else { format!("{word:#06x}") }
}
