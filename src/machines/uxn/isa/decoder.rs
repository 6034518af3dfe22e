//! From bytes back to Uxntal.

use bstr::ByteSlice;

use super::effect::{Effect, RETURN_STACK, stack_of};
use super::ports::{is_port_label, name_of_port};
use super::spelling::{RUNES, is_false_space, objection_to_name};
use super::{
    BRK, JCI, JMI, JSI, KEEP, LIT, LIT2, MODES, OPERATION, PAGE, RETURN, SHORT, mnemonic, operand_size, operation,
};
use crate::analysis::{Flow, Habit, Instruction, Reference, StackUse};
use crate::target::decoder::{Decoder, Labels, Pointer, Style, Symbol, SymbolFault, SymbolKind, list};

const MEMORY: i64 = PAGE as i64;
/// A port has the number of a byte in the zero page, but not its name. So here the ports lie far above all memory.
const PORTS: i64 = 1 << 40;

static STYLE: Style = Style {
    pointer: "=",
    comment: ["( ", " )"],
    label: ["@", ""],
    repetition: None,
    jumps_need_names: true,
    is_name_mark: |mark| !mark.is_whitespace() && !mark.is_control() && !is_false_space(mark),
    ..Style::USUAL
};

pub struct Uxntal;

/// The mnemonic of an opcode, with the letters of its modes.
fn spell(opcode: u8) -> String {
    // The keep bit is what makes operation 0 a `LIT`, so it gets no letter there.
    let modes = if opcode & OPERATION == 0 { opcode & !KEEP } else { opcode };
    let letters = MODES.iter().filter(|(_, bit)| modes & bit != 0).map(|&(letter, _)| char::from(letter));
    mnemonic(opcode).chars().chain(letters).collect()
}

/// The rune for a literal that `opcode` takes as an address, and what the literal then refers to.
fn address_for(opcode: u8, literal: &[u8], next: i64) -> Option<(char, Reference)> {
    let name = mnemonic(opcode);
    let is_jump = matches!(name, "JMP" | "JCN" | "JSR");
    let (rune, reference) = match (literal, name) {
        // An opcode that keeps its address often starts a loop, and so needs a line of its own for the label.
        _ if opcode & (RETURN | KEEP) != 0 => return None,
        (&[port], "DEI" | "DEO") => return Some(('.', Reference::Data(PORTS + i64::from(port)))),
        (&[byte], "LDZ" | "STZ") => ('.', Reference::Data(byte.into())),
        (&[byte], "LDR" | "STR") => (',', Reference::Data(next + i64::from(byte.cast_signed()))),
        (&[byte], _) if is_jump && opcode & SHORT == 0 => (',', Reference::Code(next + i64::from(byte.cast_signed()))),
        (&[high, low], "LDA" | "STA") => (';', Reference::Data(short(high, low))),
        (&[high, low], _) if is_jump && opcode & SHORT != 0 => (';', Reference::Code(short(high, low))),
        _ => return None,
    };
    (reference.address() < MEMORY).then_some((rune, reference))
}

/// What a short is, if these bytes give it to a port that takes an address.
fn meaning_for_device(bytes: &[u8]) -> Option<fn(i64) -> Reference> {
    const STORE: u8 = operation::DEO | SHORT;
    let &[LIT, port, STORE, ..] = bytes else { return None };
    match name_of_port(port)?.rsplit_once('/')?.1 {
        "vector" => Some(Reference::Code),
        "addr" | "name" | "metadata" | "expansion" => Some(Reference::Data),
        _ => None,
    }
}

/// A call's own return address is not counted.
fn use_of_return_stack(opcode: u8) -> StackUse {
    let effect = Effect::of(opcode);
    let growth = match stack_of(opcode) {
        _ if flow(opcode) != Flow::Next => 0,
        RETURN_STACK => i16::from(effect.pushed) - i16::from(effect.popped),
        _ => effect.pushed_on_other.into(),
    };
    StackUse::Grows(growth)
}

fn short(high: u8, low: u8) -> i64 {
    u16::from_be_bytes([high, low]).into()
}

fn flow(opcode: u8) -> Flow {
    const RETURN_JUMP: u8 = operation::JMP | SHORT | RETURN;
    match (opcode, opcode & OPERATION) {
        (BRK, _) => Flow::End,
        (RETURN_JUMP, _) => Flow::Return,
        (JSI, _) | (_, operation::JSR) => Flow::Call,
        (JCI | JMI, _) | (_, operation::JCN | operation::JMP) => Flow::Jump,
        _ => Flow::Next,
    }
}

/// Whether a jump may go on to the next instruction.
fn is_conditional(opcode: u8, has_target: bool) -> bool {
    match opcode & OPERATION {
        operation::JCN => true,
        // A computed distance is 0 as often as not.
        operation::JMP => opcode & SHORT == 0 && !has_target,
        _ => opcode == JCI,
    }
}

/// Keep mode serves mostly to look at a value, and the return stack to hold one.
fn habit(opcode: u8) -> Habit {
    use operation::*;
    match (opcode & OPERATION, opcode & KEEP != 0, opcode & RETURN != 0) {
        _ if opcode == BRK => Habit::Rare,
        (IMMEDIATE | STH, ..) | (INC | LDA | EQU..=LTH, true, false) | (POP | JMP | INC, false, true) => Habit::Common,
        (_, false, false) => Habit::Common,
        (POP | NIP | DUP | OVR | JMP | JCN | JSR, true, _) | (_, true, true) => Habit::Odd,
        _ => Habit::Rare,
    }
}

/// An opcode with its operand. A literal address and the opcode that uses it are read as one.
struct Phrase<'b> {
    opcode: u8,
    operand: &'b [u8],
    reference: Option<(char, Reference)>,
    /// The opcode that takes the literal as an address.
    user: Option<u8>,
}

impl<'b> Phrase<'b> {
    fn at(bytes: &'b [u8], address: i64) -> Option<Self> {
        let (&opcode, rest) = bytes.split_first()?;
        let length = operand_size(opcode);
        let (operand, rest) = rest.split_at_checked(length)?;
        let end = address + 1 + length as i64;
        let plain = |reference| Self { opcode, operand, reference, user: None };
        Some(match (opcode, operand, rest.first()) {
            (JCI | JMI | JSI, &[high, low], _) => {
                plain(Some((' ', Reference::Code((end + short(high, low)) % MEMORY))))
            }
            (LIT | LIT2, _, Some(&user)) if let Some(reference) = address_for(user, operand, end + 1) => {
                Self { user: Some(user), ..plain(Some(reference)) }
            }
            (LIT2, &[high @ 1..=0xff, low], _) if let Some(meaning) = meaning_for_device(rest) => {
                plain(Some((';', meaning(short(high, low)))))
            }
            (LIT2, &[high, low], _) => plain(Some((';', Reference::Word(short(high, low))))),
            _ => plain(None),
        })
    }
}

impl Decoder for Uxntal {
    fn style(&self) -> &'static Style {
        &STYLE
    }

    fn decode(&self, bytes: &[u8], address: i64) -> Option<Instruction> {
        let Phrase { opcode, operand, reference, user } = Phrase::at(bytes, address)?;
        let size = 1 + operand.len() + usize::from(user.is_some());
        let opcode = user.unwrap_or(opcode);
        let is_conditional = is_conditional(opcode, reference.is_some());
        let instruction = Instruction::new(size, reference.map(|(_, target)| target), flow(opcode));
        Some(Instruction { is_conditional, stack: use_of_return_stack(opcode), habit: habit(opcode), ..instruction })
    }

    fn instruction(&self, bytes: &[u8], address: i64, [label, _]: Labels) -> Option<String> {
        let Phrase { opcode, operand, reference, user } = Phrase::at(bytes, address)?;
        let digits: String = operand.iter().map(|byte| format!("{byte:02x}")).collect();
        let text = match (opcode, reference.zip(label)) {
            (BRK, _) => "BRK".to_owned(),
            (JCI, _) => format!("?{}", label?),
            (JMI, _) => format!("!{}", label?),
            (JSI, _) => label?.to_owned(),
            (_, Some(((rune, _), label))) => format!("{rune}{label}"),
            (LIT | LIT2, _) => format!("#{digits}"),
            _ => format!("{} {digits}", spell(opcode)),
        };
        Some(format!("{text} {}", user.map(spell).unwrap_or_default()).trim_end().to_owned())
    }

    fn pointer(&self, bytes: &[u8]) -> Option<Pointer> {
        bytes.first_chunk().map(|&[high, low]| Pointer { size: 2, target: short(high, low) })
    }

    fn data(&self, bytes: &[u16]) -> String {
        list(bytes, " ", STYLE.content)
    }

    /// A string ends at white space, so each blank is a number.
    fn string(&self, bytes: &[u16]) -> String {
        let is_visible = |byte: &u16| *byte > u16::from(b' ');
        let show = |run: &[u16]| match is_visible(&run[0]) {
            true => ['"'].into_iter().chain(run.iter().map(|&byte| char::from(byte as u8))).collect(),
            false => self.data(run),
        };
        bytes.chunk_by(|a, b| is_visible(a) == is_visible(b)).map(show).collect::<Vec<_>>().join(" ")
    }

    /// Padding writes nothing, so it would be lost at the end of a ROM.
    fn fill(&self, _: usize, _: u16) -> Option<String> {
        None
    }

    fn constant(&self, name: &str, address: i64) -> String {
        format!("|{:04x} @{name}", address % PORTS)
    }

    fn customary_name(&self, address: i64) -> Option<String> {
        name_of_port(u8::try_from(address - PORTS).ok()?)
    }

    fn is_reserved(&self, name: &str) -> bool {
        name.bytes().next().is_some_and(|first| first == b')' || RUNES.contains(&first))
            || objection_to_name(name.as_bytes()).is_some()
    }

    fn read_symbols(&self, mut file: &[u8]) -> Result<Vec<Symbol>, SymbolFault> {
        let mut symbols = Vec::new();
        while !file.is_empty() {
            let cut_short = || (0, format!("symbol {} is cut short", symbols.len() + 1));
            let (&[high, low], rest) = file.split_first_chunk().ok_or_else(cut_short)?;
            let (name, rest) = rest.split_once_str("\0").ok_or_else(cut_short)?;
            let is_port = is_port_label(name, short(high, low));
            // `Screen/vector` says more than `Screen`.
            let kind = if name.contains(&b'/') == is_port { SymbolKind::Label } else { SymbolKind::InnerLabel };
            symbols.push(Symbol::new(name, short(high, low) + if is_port { PORTS } else { 0 }, kind));
            file = rest;
        }
        Ok(symbols)
    }
}
