//! Why a statement is no instruction, and what would be one.

use super::cpu::{Cpu, Mode};
use super::form::{Form, Role};
use super::group::Group;
use super::instruction::Instruction;
use super::prefix::Prefixes;
use super::statement::Statement;
use super::{is_mnemonic, mnemonics, variants};
use crate::source::{Diagnostic, near_name_hint, quoted};
use crate::syntax::{Token, span_of};

/// A hint that would list more forms than this lists only their first operands.
const MOST_FORMS: usize = 160;

#[cold]
pub fn explain(statement: &Statement, mode: Mode) -> Diagnostic {
    let (cpu, mnemonic) = (mode.cpu, statement.mnemonic);
    if !is_mnemonic(mnemonic.keyword()) {
        let hint = near_name_hint(mnemonic.text, mnemonics(cpu).map(|word| word.to_string()));
        return Diagnostic::error(mnemonic.span, format!("unknown instruction {}", quoted(mnemonic.text)))
            .maybe_help(hint.or_else(|| Some("a label needs a `:` after its name, or a `.` before it".into())));
    }
    let text = quoted(source_text(statement.tokens));
    let on = |cpu| statement.encode(Mode { cpu, ..mode });
    if let Some((_, code)) = on(cpu.lenient()) {
        let kind = if code.is_synthetic { "a synthetic instruction" } else { "a spelling or an instruction" };
        return if cpu.is_strict {
            statement
                .error(format!("{text} is {kind} that the strict CPU `{cpu}` leaves out"))
                .help(format!("`{}` has it", cpu.lenient()))
        } else {
            statement.error(format!("{text} is {kind}, which `-no-synth` refuses"))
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
    statement.error(format!("{} does not take these operands", quoted(mnemonic.text))).help(forms_hint(&bare, mode))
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

/// The forms that the mnemonic takes: if any of them has the first operand of `wrong`, only those.
fn forms_hint(wrong: &Instruction, mode: Mode) -> String {
    let (mnemonic, first) = (wrong.mnemonic, wrong.forms[0]);
    let forms = |keeps: &dyn Fn(Form) -> bool| -> Vec<_> {
        variants::rows(mnemonic, mode.cpu)
            .filter(|row| row.primes == 0 && row.operands[0].members().iter().any(|member| keeps(member.form)))
            .flat_map(|row| variants::of_row(mnemonic, row))
            .filter(|variant| keeps(variant.forms[0]))
            .filter(|variant| variant.encode(mode).is_some_and(|code| mode.has_synthetics || !code.is_synthetic))
            .map(|variant| variant.forms)
            .take(MOST_FORMS + 1)
            .collect()
    };
    let mut found = if wrong.forms[1] == Form::ABSENT { Vec::new() } else { forms(&|form| form == first) };
    if found.iter().all(|forms| forms[1] == Form::ABSENT) {
        found = forms(&|_| true);
    }
    if found.len() > MOST_FORMS {
        let firsts = variants::rows(mnemonic, mode.cpu).flat_map(|row| row.operands[0].members());
        return format!("its first operand is one of `{}`", alternatives(firsts.map(|member| member.form)));
    }
    let patterns: Vec<_> = patterns(&found).iter().map(|it| quoted(format!("{mnemonic} {it}").trim_end())).collect();
    if patterns.is_empty() {
        return format!("the CPU `{}` has no form of it", mode.cpu);
    }
    format!("it takes {}", listed(&patterns, "or"))
}

/// Gathers lists of operands that differ in one place into patterns such as `a,b|c|n`.
fn patterns<const N: usize>(all: &[[Form; N]]) -> Vec<String> {
    let mut patterns: Vec<[Vec<Form>; N]> = all.iter().map(|forms| forms.map(|form| vec![form])).collect();
    for slot in (0..N).rev() {
        let mut gathered: Vec<[Vec<Form>; N]> = Vec::new();
        for pattern in patterns {
            let is_like = |other: &&mut [Vec<Form>; N]| {
                (0..N).all(|at| at == slot || other[at] == pattern[at])
                    && (other[slot][0] == Form::ABSENT) == (pattern[slot][0] == Form::ABSENT)
            };
            match gathered.iter_mut().find(is_like) {
                Some(other) => other[slot].extend(&pattern[slot]),
                None => gathered.push(pattern),
            }
        }
        patterns = gathered;
    }
    let show = |pattern: &[Vec<Form>; N]| {
        let mut text = String::new();
        for forms in pattern.iter().filter(|forms| forms[0] != Form::ABSENT) {
            text += &alternatives(forms.iter().copied());
            text.push(if forms[0].role() == Some(Role::Operation) { ' ' } else { ',' });
        }
        text.pop();
        text
    };
    patterns.iter().map(show).collect()
}

fn alternatives(forms: impl Iterator<Item = Form>) -> String {
    let mut forms: Vec<_> = forms.filter(|&form| form != Form::ABSENT).collect();
    forms.sort_unstable();
    forms.dedup();
    forms.iter().map(|form| form.to_string().replace('?', "N")).collect::<Vec<_>>().join("|")
}

fn listed(items: &[String], conjunction: &str) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} {conjunction} {last}", most.join(", ")),
        _ => items.concat(),
    }
}

fn source_text(tokens: &[Token]) -> Vec<u8> {
    let mut text = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && (token.is_spaced || token.span.start != tokens[index - 1].span.end) {
            text.push(b' ');
        }
        text.extend(token.text);
    }
    text
}
