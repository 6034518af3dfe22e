//! From bytes back to text. Every instruction of the CPU is encoded once, and bytes are then held against the results,
//! so that what is shown always assembles to what was read.

use std::cmp::Reverse;

use super::class::{Class, Usage};
use super::cpu::{Cpu, Mode, Model};
use super::form::{Form, Page, Role};
use super::prefix::{Prefixes, Suffix, Takes, Word};
use super::search::{Code, Hole, Instruction, Value, variants};
use super::tables::{self, Body, Field, OPERANDS, Row};
use crate::analysis::{self, Reference};
use crate::syntax::Keyword;

pub struct Templates {
    cpu: Cpu,
    /// Sorted by first byte, then with the best first.
    templates: Vec<Template>,
}

#[derive(Clone, Copy)]
struct Template {
    instruction: Instruction,
    code: Code,
    is_exact: bool,
}

#[derive(Clone, Copy)]
pub struct Decoded {
    pub size: usize,
    /// Otherwise it has a suffix that the CPU obeys, and its strict form cannot write.
    pub is_exact: bool,
    pub reference: Option<Reference>,
    cpu: Cpu,
    instruction: Instruction,
    /// The value of each operand's expression, and how it is stored unless it is a constant.
    values: [(i64, Option<Hole>); OPERANDS],
    reference_slot: usize,
}

impl Templates {
    pub fn new(cpu: Cpu) -> Self {
        let mut ranked = Vec::new();
        for (mnemonic, row) in tables::rows_in_order().filter(|(_, row)| row.cpus.meets(cpu.as_set())) {
            let is_foreign = !row.cpus.meets(cpu.strict().as_set());
            ranked.extend(templates(mnemonic, row, cpu).map(|template| (is_foreign, template)));
        }
        // The longest encoding is the best; then the maker's own spelling, and then the earliest row.
        ranked.sort_by_key(|(is_foreign, template)| {
            (
                template.first_byte(),
                Reverse(template.code.size()),
                !template.is_exact,
                *is_foreign,
                template.instruction.is_idle(),
            )
        });
        Self { cpu, templates: ranked.into_iter().map(|(_, template)| template).collect() }
    }

    /// The instruction at the start of `bytes`, which lie at `address`.
    pub fn decode(&self, bytes: &[u8], address: i64) -> Option<Decoded> {
        let first = *bytes.first()?;
        let start = self.templates.partition_point(|template| template.first_byte() < first);
        let mut candidates = self.templates[start..].iter().take_while(|template| template.first_byte() == first);
        candidates.find(|template| template.fits(bytes)).map(|template| template.decode(self.cpu, bytes, address))
    }
}

/// The native instructions of one row.
fn templates(mnemonic: Keyword, row: &'static Row, cpu: Cpu) -> impl Iterator<Item = Template> {
    let plain = if let Body::Synthetic(_) = row.body { Vec::new() } else { variants::of_row(mnemonic, row) };
    let prefixed = plain.into_iter().flat_map(move |plain| variants::prefixed(plain, row, cpu.lenient()));
    let encode = move |instruction: Instruction| {
        let exact = instruction.encode(Mode::new(cpu));
        let is_suffix_to_blame = || {
            instruction.prefixes.suffix.is_some()
                && instruction.with_prefixes(Prefixes::default()).encode(Mode::new(cpu)).is_some()
        };
        let code = exact.or_else(|| instruction.encode(Mode::new(cpu.lenient())).filter(|_| is_suffix_to_blame()))?;
        Some(Template { instruction, code, is_exact: exact.is_some() })
    };
    prefixed.filter_map(encode).filter(|template| !template.code.is_synthetic).flat_map(move |open| {
        let filled = open.code.with_each_constant().map(move |(value, code)| {
            let mut instruction = open.instruction;
            if let Some((constant, value)) = open.code.constant.zip(value) {
                instruction.values[usize::from(constant.slot)] = Value::Number(value);
            }
            Template { instruction, code, ..open }
        });
        // Of two values for one opcode the first wins. Zilog writes a restart's address, and Intel its number.
        let mut filled = Vec::from_iter(filled);
        if cpu.is_intel() {
            filled.reverse();
        }
        filled
    })
}

impl Template {
    fn first_byte(&self) -> u8 {
        self.code.bytes()[0]
    }

    fn fits(&self, bytes: &[u8]) -> bool {
        let is_hole = |at: usize| self.code.holes().iter().any(|hole| hole.range().contains(&at));
        let own = self.code.bytes();
        own.len() <= bytes.len()
            && own.iter().zip(bytes).enumerate().all(|(at, (own, read))| own == read || is_hole(at))
    }

    fn decode(&self, cpu: Cpu, bytes: &[u8], address: i64) -> Decoded {
        let Self { instruction, code, is_exact } = *self;
        let mut decoded = Decoded {
            size: code.size().into(),
            is_exact,
            reference: None,
            cpu,
            instruction,
            values: instruction
                .values
                .map(|value| (if let Value::Number(number) = value { number.into() } else { 0 }, None)),
            reference_slot: OPERANDS,
        };
        for &hole in code.holes().iter().rev() {
            let Value::Written(slot, _) = hole.value else { continue };
            let slot = usize::from(slot);
            let value = read(hole, bytes, address);
            decoded.values[slot] = (value, Some(hole));
            if let Some(reference) = self.reference(hole.field, slot, value) {
                decoded.reference = Some(reference);
                decoded.reference_slot = slot;
            }
        }
        decoded
    }

    fn reference(&self, field: Field, slot: usize, value: i64) -> Option<Reference> {
        let is_word = matches!(field, Field::Word | Field::WordHighFirst | Field::Far);
        match self.instruction.usage(slot, field) {
            Usage::Target => Some(Reference::Code(value)),
            Usage::Memory => Some(Reference::Data(value)),
            _ => is_word.then_some(Reference::Word(value)),
        }
    }
}

fn read(hole: Hole, bytes: &[u8], address: i64) -> i64 {
    let stored = &bytes[hole.range()];
    let join = |value: i64, &byte: &u8| value << 8 | i64::from(byte);
    let low_first = stored.iter().rev().fold(0, join);
    let unused = 64 - 8 * stored.len();
    let signed = low_first << unused >> unused;
    match hole.class {
        Class::J8 | Class::J16 => address + hole.range().end as i64 + signed,
        Class::S8 => signed,
        Class::U16Be => stored.iter().fold(0, join),
        _ => low_first,
    }
}

impl Decoded {
    /// Whether its [`Reference`] is stored as a distance.
    pub fn is_relative(&self) -> bool {
        matches!(self.values.get(self.reference_slot), Some((_, Some(Hole { class: Class::J8 | Class::J16, .. }))))
    }

    /// `opcode` is its first byte.
    pub fn effects(&self, opcode: u8) -> analysis::Instruction {
        let Self { instruction, cpu, .. } = *self;
        let (flow, is_conditional) = instruction.flow(opcode, matches!(self.reference, Some(Reference::Code(_))), cpu);
        let restart = instruction.restart(opcode, cpu).map(Reference::Code);
        analysis::Instruction {
            references: [self.reference, restart],
            is_conditional,
            stack: instruction.stack_use(self.values[1].0, cpu),
            is_exact: self.is_exact,
            habit: instruction.habit(opcode),
            ..analysis::Instruction::new(self.size, None, flow)
        }
    }

    /// The statement, with `label` in the place of its [`Reference`].
    pub fn text(&self, label: Option<&str>) -> String {
        let Instruction { mnemonic, forms, prefixes, .. } = self.instruction;
        let mut text = String::new();
        for word in prefixes.words.into_iter().flatten() {
            text.extend([name_in(&Word::NAMES, word), " "]);
        }
        text += &mnemonic.to_string();
        if let Some(suffix) = prefixes.suffix {
            text.extend([".", name_in(&Suffix::NAMES, suffix)]);
        }
        for slot in (0..OPERANDS).take_while(|&slot| forms[slot] != Form::ABSENT) {
            text.push(if slot == 0 || forms[slot - 1].role() == Some(Role::Operation) { ' ' } else { ',' });
            text += &self.operand(slot, label.filter(|_| slot == self.reference_slot));
        }
        text
    }

    fn operand(&self, slot: usize, label: Option<&str>) -> String {
        let form = self.instruction.forms[slot];
        let prefixes = self.instruction.prefixes;
        let mut text = form.to_string();
        let is_memory = text.starts_with('(');
        if prefixes.primes >> slot & 1 == 1 {
            text.insert(text.len() - usize::from(is_memory), '\'');
        }
        if let Some((page, place)) = prefixes.page
            && if place == Takes::PAGED_MEMORY { is_memory } else { slot == 0 }
            && let Some((_, pattern, register)) = Page::ALL.into_iter().find(|&(known, ..)| known == page)
        {
            let mark = if form == Form::ADDRESS { format!("{register}:") } else { pattern.replace('_', "") };
            text.insert_str(is_memory.into(), &mark);
        }
        let value = label.map_or_else(|| self.number(slot), str::to_owned);
        if self.cpu.model == Model::Gbz80 && form == Form::ADDRESS && value == "$ff00" {
            // In round brackets, this would make an `ldh`.
            return format!("[{value}]");
        }
        text.replace('?', &value).replace("+-", "-")
    }

    fn number(&self, slot: usize) -> String {
        match self.values[slot] {
            (value, None) if value < 8 => value.to_string(),
            (value, None) => format!("${value:02x}"),
            (value, Some(Hole { field: Field::Displacement | Field::Forward, .. })) => value.to_string(),
            (value, Some(Hole { field: Field::Jump | Field::LongJump, .. })) if value < 0 => value.to_string(),
            (value, Some(Hole { field: Field::Jump, .. })) => format!("${value:04x}"),
            (value, Some(hole)) => format!("${value:00$x}", 2 * hole.class.size()),
        }
    }
}

fn name_in<T: PartialEq>(names: &[(&'static str, T)], wanted: T) -> &'static str {
    names.iter().find(|(_, named)| *named == wanted).map_or("", |(name, _)| name)
}
