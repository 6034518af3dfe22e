//! From bytes back to source.

use super::{Class, PointerKind, REGISTERS, Role};
use crate::analysis::{Flow, Habit, Instruction, Reference, StackUse};
use crate::machines::audr32::isa;
use crate::syntax::Keyword;
use crate::target::decoder::{Decoder, Labels, Pointer, Style, Symbol, SymbolKind, list, quote, split_string};

static STYLE: Style = Style { pointer: ".dword ", address: |address| format!("{address:08x}"), ..Style::USUAL };

/// The bytes that a `push` takes.
const STACK_SLOT: i16 = 4;

pub struct Audr32Decoder;

#[derive(Clone, Copy)]
enum Value {
    Register(u8),
    Number(u32),
}

#[derive(Clone, Copy)]
enum Operand {
    Plain(Value),
    Pointer { size: i64, base: Value, offset: i32 },
}

struct Statement {
    row: &'static isa::Instruction,
    operands: [Option<Operand>; 2],
    size: usize,
    /// The assembler takes its text, and gives the same bytes for it.
    is_exact: bool,
}

fn read_number(bytes: &mut &[u8]) -> Option<u32> {
    bytes.split_off(..4)?.try_into().ok().map(u32::from_be_bytes)
}

fn read_value(is_register: bool, bytes: &mut &[u8]) -> Option<Value> {
    if !is_register {
        return read_number(bytes).map(Value::Number);
    }
    let number = *bytes.split_off_first()?;
    (usize::from(number) < REGISTERS.len()).then_some(Value::Register(number))
}

fn read_operand(class: Class, bytes: &mut &[u8]) -> Option<Operand> {
    if class != Class::Pointer {
        return read_value(class == Class::Register, bytes).map(Operand::Plain);
    }
    let PointerKind { bits: size, has_register } = PointerKind::of(*bytes.split_off_first()?)?;
    let base = read_value(has_register, bytes)?;
    let offset = read_number(bytes)?.cast_signed();
    Some(Operand::Pointer { size, base, offset })
}

/// Several instructions may share an opcode, each with a range of modes.
fn look_up(opcode: u8, mode: u8) -> Option<(&'static isa::Instruction, isa::Form)> {
    isa::INSTRUCTIONS.iter().filter(|row| row.opcode == opcode).find_map(|row| {
        let index = mode.checked_sub(row.first_mode)?;
        Some((row, *row.forms.get(usize::from(index))?))
    })
}

impl Statement {
    fn at(bytes: &[u8]) -> Option<Self> {
        let (&[opcode, mode], mut rest) = bytes.split_first_chunk()?;
        let (row, form) = look_up(opcode, mode)?;
        let mut operands = [None; 2];
        for (operand, &class) in operands.iter_mut().zip(form) {
            *operand = Some(read_operand(class, &mut rest)?);
        }
        let has_ax =
            || operands.iter().any(|operand| matches!(operand, Some(Operand::Plain(Value::Register(isa::AX)))));
        let loses_bits = match operands {
            [Some(Operand::Pointer { size, .. }), Some(Operand::Plain(Value::Number(value)))] => {
                opcode == isa::MOVE && !isa::pointer_holds(size, value)
            }
            _ => false,
        };
        let is_exact = !loses_bits && !row.is_written_reversed(form) && row.misreading(form, has_ax).is_none();
        Some(Self { row, operands, size: bytes.len() - rest.len(), is_exact })
    }

    /// Whether its operand says where control goes.
    fn has_target(&self) -> bool {
        self.row.role == Role::ConditionalJump || matches!(self.row.name, "jmp" | "call")
    }

    fn writes(&self, register: u8) -> bool {
        matches!(self.operands[0], Some(Operand::Plain(Value::Register(first))) if first == register)
            && !matches!(self.row.name, "push" | "cmp" | "test" | "outx" | "inx" | "int")
    }

    fn references(&self) -> [Option<Reference>; 2] {
        self.operands.map(|operand| match operand? {
            Operand::Plain(Value::Number(target)) if self.has_target() => Some(Reference::Code(target.into())),
            Operand::Plain(Value::Number(number)) => Some(Reference::Word(number.into())),
            Operand::Pointer { base: Value::Number(address), .. } => Some(Reference::Data(address.into())),
            _ => None,
        })
    }

    fn flow(&self) -> Flow {
        match self.row.name {
            "call" => Flow::Call,
            "ret" => Flow::Return,
            "hlt" => Flow::Wait,
            _ if self.has_target() || self.writes(isa::IP) => Flow::Jump,
            _ => Flow::Next,
        }
    }

    fn stack_use(&self) -> StackUse {
        let step = match self.operands[1] {
            Some(Operand::Plain(Value::Number(step))) => i16::try_from(step).ok(),
            _ => None,
        };
        match (self.row.name, step) {
            ("add", Some(step)) if self.writes(isa::SP) => StackUse::Grows(-step),
            ("sub", Some(step)) if self.writes(isa::SP) => StackUse::Grows(step),
            _ if self.writes(isa::SP) => StackUse::Unknown,
            ("push", _) => StackUse::Grows(STACK_SLOT),
            ("pop", _) => StackUse::Grows(-STACK_SLOT),
            _ => StackUse::NONE,
        }
    }
}

impl Value {
    fn text(self, label: Option<&str>) -> String {
        match (self, label) {
            (Self::Register(number), _) => REGISTERS[usize::from(number)].to_owned(),
            (_, Some(name)) => name.to_owned(),
            (Self::Number(number @ ..10), _) => number.to_string(),
            (Self::Number(number), _) => format!("{number:#x}"),
        }
    }
}

impl Decoder for Audr32Decoder {
    fn style(&self) -> &'static Style {
        &STYLE
    }

    fn decode(&self, bytes: &[u8], _: i64) -> Option<Instruction> {
        let statement = Statement::at(bytes)?;
        Some(Instruction {
            size: statement.size,
            references: statement.references(),
            flow: statement.flow(),
            is_conditional: statement.row.role == Role::ConditionalJump,
            stack: statement.stack_use(),
            is_exact: statement.is_exact,
            habit: if statement.row.name == "nop" { Habit::Odd } else { Habit::Common },
        })
    }

    fn instruction(&self, bytes: &[u8], _: i64, labels: Labels) -> Option<String> {
        let Statement { row, operands, .. } = Statement::at(bytes)?;
        let operands = operands.into_iter().flatten().zip(labels).map(|(operand, label)| match operand {
            Operand::Plain(value) => format!(" {}", value.text(label)),
            Operand::Pointer { size, base, offset: 0 } => format!(" [{size}:{}]", base.text(label)),
            Operand::Pointer { size, base, offset } => format!(" [{size}:{}:{offset}]", base.text(label)),
        });
        Some(format!("{}{}", row.name, operands.collect::<Vec<_>>().join(",")))
    }

    fn pointer(&self, bytes: &[u8]) -> Option<Pointer> {
        read_number(&mut &*bytes).map(|number| Pointer { size: 4, target: number.into() })
    }

    fn data(&self, bytes: &[u16]) -> String {
        format!(".byte {}", list(bytes, ", ", |byte| format!("{byte:#04x}")))
    }

    fn string(&self, bytes: &[u16]) -> String {
        let (text, zeros) = split_string(bytes);
        format!("{} {}", if zeros == 0 { ".ascii" } else { ".asciiz" }, quote(&text, '"'))
    }

    fn fill(&self, count: usize, byte: u16) -> Option<String> {
        Some(format!(".space {count}, {byte:#04x}"))
    }

    fn constant(&self, name: &str, address: i64) -> String {
        format!("#define {name} {address:#x}")
    }

    /// `#org` gives the address of the output's first byte.
    fn step_to(&self, address: i64, written: i64) -> Option<String> {
        Some(format!("#org {:#x}", address - written))
    }

    fn entry_symbol(&self, address: i64) -> Option<Symbol> {
        Some(Symbol::new("main", address, SymbolKind::Label))
    }

    fn is_reserved(&self, name: &str) -> bool {
        isa::register_named(Keyword::of(name.as_bytes())).is_some()
    }
}
