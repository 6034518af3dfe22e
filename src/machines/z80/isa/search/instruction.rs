//! A statement without its expressions, and the search for the row that encodes it.

use super::code::{Code, Value};
use super::prefix_bytes;
use crate::machines::z80::isa::class::Usage;
use crate::machines::z80::isa::cpu::{Cpu, Mode, Model};
use crate::machines::z80::isa::form::Form;
use crate::machines::z80::isa::prefix::{Prefixes, Takes, Width};
use crate::machines::z80::isa::tables::{
    self, Body, Entry, Field, MNEMONIC, OPERANDS, Piece, Row, Slot, Step, StepMnemonic, StepOperand, TABLE,
};
use crate::syntax::{Keyword, KeywordMap};

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub mnemonic: Keyword,
    pub forms: [Form; OPERANDS],
    pub values: [Value; OPERANDS],
    pub prefixes: Prefixes,
}

/// What the steps of an alias or a synthetic inherit.
#[derive(Clone, Copy)]
struct Context {
    mode: Mode,
    is_step: bool,
    width: Option<Width>,
}

impl Instruction {
    #[inline]
    pub fn new(mnemonic: Keyword) -> Self {
        Self { mnemonic, forms: [Form::ABSENT; _], values: [Value::Number(0); _], prefixes: Prefixes::default() }
    }

    pub fn with_prefixes(self, prefixes: Prefixes) -> Self {
        Self { prefixes, ..self }
    }

    /// A bit for each operand that passes `test`.
    pub fn slots_where(&self, test: impl Fn(Form) -> bool) -> u8 {
        prefix_bytes::slots_where(self.forms, test)
    }

    /// What the CPU does with the operand in `slot`, which is stored as `field`.
    pub fn usage(&self, slot: usize, field: Field) -> Usage {
        /// All other mnemonics that take a word jump or call.
        #[rustfmt::skip]
        static WORDS: KeywordMap<Usage, 32> = KeywordMap::new(&[
            ("lda", Usage::Memory), ("sta", Usage::Memory), ("lhld", Usage::Memory), ("shld", Usage::Memory),
            ("ld", Usage::Value), ("ldl", Usage::Value), ("lxi", Usage::Value), ("add", Usage::Value),
            ("push", Usage::Value), ("setsysp", Usage::Value), ("setusrp", Usage::Value),
        ]);
        match field {
            Field::Forward => Usage::Forward,
            Field::Signed => Usage::Signed,
            Field::Jump | Field::LongJump => Usage::Target,
            Field::Byte if self.loads_counter() => Usage::Count,
            Field::Byte | Field::Displacement | Field::High | Field::Long => Usage::Value,
            _ if self.forms[slot] == Form::ADDRESS => Usage::Memory,
            _ if self.forms[slot] != Form::VALUE => Usage::Value,
            _ => WORDS.get(self.mnemonic).unwrap_or(Usage::Target),
        }
    }

    fn loads_counter(&self) -> bool {
        const COUNTERS: [Form; 2] = [Form::spelled("a"), Form::spelled("b")];
        const LOAD: Keyword = Keyword::of(b"ld");
        self.mnemonic == LOAD && COUNTERS.contains(&self.forms[0])
    }

    /// The encoding, if the CPU has one. It may be synthetic even if `mode` forbids that.
    pub fn encode(&self, mode: Mode) -> Option<Code> {
        let mut code = Code::default();
        self.encode_into(mode, &mut code).map(|()| code)
    }

    /// The same without a copy. `code` is empty before, and after a failure.
    #[inline]
    pub fn encode_into(&self, mode: Mode, code: &mut Code) -> Option<()> {
        self.append(Context { mode, is_step: false, width: None }, code)
    }

    #[inline(always)]
    fn append(&self, context: Context, code: &mut Code) -> Option<()> {
        let cpu = context.mode.cpu.as_set();
        let is_plain = self.prefixes == Prefixes::default() && !context.is_step;
        for &entry in tables::entries(self.mnemonic) {
            let row = entry.row();
            if !row.fits(self.forms) || !row.cpus.meets(cpu) {
                continue;
            }
            if let Body::Bytes(pieces) = row.body
                && is_plain
                && row.primes == 0
                && !row.takes.has(Takes::ANY_NEED)
            {
                self.append_bytes(entry, TABLE.pieces.run(pieces), context.mode.cpu, context.mode.cpu.is_adl(), code);
                return Some(());
            } else if let Some(longer) = self.try_row(entry, context, *code) {
                *code = longer;
                return Some(());
            }
        }
        None
    }

    /// `code` with this instruction added, if the row takes its prefixes and the CPU has the row's steps.
    #[inline(never)]
    fn try_row(&self, entry: Entry, mut context: Context, mut code: Code) -> Option<Code> {
        let row = entry.row();
        let cpu = context.mode.cpu;
        if !self.meets_needs(row, context) {
            return None;
        }
        prefix_bytes::write(row, self.forms, self.prefixes, cpu, &mut code)?;
        if let Some(suffix) = self.prefixes.suffix {
            context.width = Some(row.takes.suffixes_on(cpu).find(|&(known, _)| known == suffix)?.1);
        }
        // In a synthetic, each step that can take the suffix gets it.
        context.width = context.width.filter(|_| row.takes.has_suffixes());
        match row.body {
            Body::Bytes(pieces) => {
                if let Some(width) = context.width {
                    code.push(width as u8);
                }
                let is_long = context.width.map_or(cpu.is_adl(), Width::has_long_operand);
                self.append_bytes(entry, TABLE.pieces.run(pieces), cpu, is_long, &mut code);
            }
            Body::Alias(steps) | Body::Synthetic(steps) => {
                code.is_synthetic |= matches!(row.body, Body::Synthetic(_));
                let has_short_data = matches!(context.width, Some(Width::Sis | Width::Sil));
                code.is_narrow |= row.takes.has(Takes::NARROW) && cpu.is_adl() && !has_short_data;
                self.append_steps(entry, TABLE.steps.run(steps), context, &mut code)?;
            }
        }
        (!(code.is_synthetic && cpu.is_strict)).then_some(code)
    }

    fn meets_needs(&self, row: &Row, context: Context) -> bool {
        [
            (Takes::NEEDS_DISTINCT, self.forms[0] != self.forms[1]),
            (Takes::NEEDS_SPEED, context.mode.prefers_speed),
            (Takes::NEEDS_STEP, context.is_step),
        ]
        .into_iter()
        .all(|(need, is_met)| is_met || !row.takes.has(need))
    }

    #[inline]
    fn code_at(&self, slot: Slot, entry: Entry) -> u8 {
        let index = usize::from(slot);
        if slot == MNEMONIC { entry.code } else { entry.row().operands[index].code_of(self.forms[index]) }
    }

    /// `is_long` says that a word has three bytes.
    #[inline(always)]
    fn append_bytes(&self, entry: Entry, pieces: &[Piece], cpu: Cpu, is_long: bool, code: &mut Code) {
        let start = usize::from(code.size());
        for &piece in pieces {
            match piece {
                Piece::Byte(byte) => code.push(byte),
                Piece::Code { slot, scale } => code.add_to_last(scale * self.code_at(slot, entry)),
                Piece::Constant { slot, scale } => {
                    code.await_constant(slot, entry.row().operands[usize::from(slot)], scale);
                }
                Piece::Field { slot, field } => code.push_field(field, self.values[usize::from(slot)], is_long),
            }
        }
        code.add_time(if cpu.model == Model::Z80 { entry.row().timing } else { cpu.timing_of(&code.bytes()[start..]) });
    }

    fn append_steps(&self, entry: Entry, steps: &[Step], context: Context, code: &mut Code) -> Option<()> {
        // Strictness is about what is written, so a step may use any spelling.
        let mode = Mode { cpu: context.mode.cpu.lenient(), ..context.mode };
        let context = Context { mode, is_step: true, ..context };
        let first_hole = code.holes().len();
        let mut starts = [0; 16];
        for (step, start) in steps.iter().zip(&mut starts) {
            *start = code.size();
            self.step(entry, step)?.append(context, code)?;
        }
        starts[steps.len()] = code.size();
        // A jump that was handed in as an operand is not for these steps to resolve.
        if !self.values.iter().any(|value| matches!(value, Value::StepFromEnd(_))) {
            code.resolve_jumps(first_hole, |back| starts[steps.len() - usize::from(back)]);
        }
        Some(())
    }

    /// The instruction that `step` comes to with these operands.
    fn step(&self, entry: Entry, step: &Step) -> Option<Self> {
        let mut made = Self::new(match step.mnemonic {
            StepMnemonic::Word(word) => word,
            StepMnemonic::Twin { slot, group } => group.with_code(self.code_at(slot, entry))?.word,
        });
        made.prefixes.primes = step.primes;
        for (index, &operand) in step.operands.iter().enumerate() {
            (made.forms[index], made.values[index]) = self.step_operand(entry, operand)?;
        }
        Some(made)
    }

    fn step_operand(&self, entry: Entry, operand: StepOperand) -> Option<(Form, Value)> {
        Some(match operand {
            StepOperand::Form(form) => (form, Value::Number(0)),
            StepOperand::Number(number) => (Form::VALUE, Value::Number(number)),
            StepOperand::StepFromEnd(back) => (Form::VALUE, Value::StepFromEnd(back)),
            StepOperand::Routine { first, plus } => {
                (Form::VALUE, Value::Routine(first + plus.map_or(0, |slot| self.code_at(slot, entry))))
            }
            StepOperand::Given { slot, twin, change } => {
                let form = match twin {
                    Some(group) => group.with_code(self.code_at(slot, entry))?.form,
                    None => self.forms[usize::from(slot)],
                };
                (form, self.values.get(usize::from(slot)).map_or(Value::Number(0), |value| value.changed(change)))
            }
        })
    }
}
