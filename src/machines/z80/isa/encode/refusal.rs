//! Why a statement is no instruction, and what would be one.

use super::hint::{self, listed};
use super::statement::Statement;
use crate::machines::z80::checks;
use crate::machines::z80::isa::cpu::{Cpu, Mode};
use crate::machines::z80::isa::form::Form;
use crate::machines::z80::isa::prefix::Prefixes;
use crate::machines::z80::isa::tables::Group;
use crate::machines::z80::isa::words::{is_mnemonic, mnemonics};
use crate::source::{Diagnostic, Edit, Hint, near_name_fix, quoted};
use crate::syntax::{Kind, Token, span_of};

#[cold]
pub fn explain(statement: &Statement, mode: Mode, refuser_of_synthetics: &str, wants_hints: bool) -> Diagnostic {
    let cpu = mode.cpu;
    let mnemonic = statement.mnemonic;
    if !is_mnemonic(mnemonic.keyword()) {
        let hint = || {
            near_name_fix(mnemonic.text, mnemonics(cpu).map(|word| word.to_string())).unwrap_or_else(|| {
                let as_label = Edit::replace(mnemonic.span, [mnemonic.text, b":"].concat());
                let is_alone = statement.tokens.len() == 1;
                Hint::new("a label needs a `:` after its name, or a `.` before it", is_alone.then_some(as_label))
            })
        };
        return Diagnostic::error(mnemonic.span, format!("unknown instruction {}", quoted(mnemonic.text)))
            .hint(wants_hints.then(hint));
    }
    let text = quoted(source_text(statement.tokens));
    let on = |cpu| statement.encode(Mode { cpu, ..mode });
    if let Some((_, code)) = on(cpu.lenient()) {
        let kind = if code.is_synthetic { "the synthetic instruction" } else { "the instruction" };
        return if cpu.is_strict {
            let error = statement.error(format!("the strict CPU `{cpu}` leaves out {kind} {text}"));
            error.help(format!("`{}` has it", cpu.lenient()))
        } else {
            statement.error(format!("{refuser_of_synthetics} refuses {kind} {text}"))
        };
    }
    // On a CPU without `ld bc,(5)`, that is `ld bc,5`, and no reason to name the CPU.
    let has_as_written = |&other: &Cpu| {
        on(other).is_some_and(|(reading, _)| {
            reading.slots_where(is_address) == statement.instruction.slots_where(is_address)
        })
    };
    let others: Vec<_> = Cpu::models().filter(has_as_written).map(|other| format!("`{other}`")).collect();
    if !others.is_empty() {
        let verb = if others.len() == 1 { "has" } else { "have" };
        return statement
            .error(format!("the CPU `{cpu}` has no instruction {text}"))
            .help(format!("{} {verb} it", listed(&others, "and")));
    }
    let bare = statement.instruction.with_prefixes(Prefixes::default());
    if statement.instruction.prefixes != bare.prefixes && bare.encode(mode).is_some() {
        return statement
            .error(format!("{text} has a prefix, suffix, page or `'` that this instruction does not take"));
    }
    let error = statement.error(format!("{} does not take these operands", quoted(mnemonic.text)));
    error.maybe_help(wants_hints.then(|| hint::forms(&bare, mode)))
}

fn is_address(form: Form) -> bool {
    form == Form::ADDRESS
}

#[cold]
pub fn bad_constant(statement: &Statement, tokens: &[Token], value: i64, allowed: Group) -> Diagnostic {
    let mut values: Vec<_> = allowed.members().iter().filter_map(|member| member.constant).collect();
    values.sort_unstable();
    let values: Vec<_> = values.iter().map(u8::to_string).collect();
    Diagnostic::error(span_of(tokens), format!("{} cannot take the value {value}", quoted(statement.mnemonic.text)))
        .help(format!("it takes {}", listed(&values, "or")))
}

#[cold]
pub fn narrow(statement: &Statement) -> Diagnostic {
    let text = quoted(source_text(statement.tokens));
    let message = format!("{text} is made of steps for pairs of 16 bits, and in ADL mode a pair has 24");
    Diagnostic::named(&checks::NARROW_SYNTHETIC, span_of(statement.tokens), message)
        .help("for 24 bits use the eZ80's own instructions, such as `push` and `pop`; for 16, write the steps out")
}

fn source_text(tokens: &[Token]) -> Vec<u8> {
    let mut text = tokens[0].text.to_vec();
    for [before, token] in tokens.array_windows() {
        // A dialect may have cut a suffix from its mnemonic, and left all three parts one span.
        let is_in_suffix = before.kind == Kind::Dot || token.kind == Kind::Dot;
        if token.is_spaced || (token.span.start != before.span.end && !is_in_suffix) {
            text.push(b' ');
        }
        text.extend(token.text);
    }
    text
}
