//! The forms that a mnemonic takes, put shortly: `ld (N),a|bc|de`.

use crate::machines::z80::isa::cpu::Mode;
use crate::machines::z80::isa::form::{Form, FormSet, Role, Shape};
use crate::machines::z80::isa::search::{Instruction, variants};
use crate::machines::z80::isa::tables::{Group, OPERANDS, Row};

/// A hint that would list more forms than this lists only their first operands.
const MOST_FORMS: usize = 160;

/// Each operand is a single form, or a class of constants.
type Operands = [Group; OPERANDS];
/// The choices for each operand.
type Pattern = [Vec<Group>; OPERANDS];

/// What could stand in the place of `wrong`. If its first operand is right, only what can follow that.
pub fn forms(wrong: &Instruction, mode: Mode) -> String {
    let mnemonic = wrong.mnemonic;
    let with_first = |keeps: &dyn Fn(Form) -> bool| -> Vec<Operands> {
        let rows = variants::rows(mnemonic, mode.cpu).filter(|row| row.primes == 0);
        let all = rows.flat_map(|row| variants::of_row(mnemonic, row).into_iter().map(move |variant| (row, variant)));
        all.filter(|(_, variant)| keeps(variant.forms[0]))
            .filter(|(_, variant)| variant.encode(mode).is_some_and(|code| mode.has_synthetics || !code.is_synthetic))
            .map(|(row, variant)| operands(row, &variant))
            .collect()
    };
    let mut found = with_first(&|form| form == wrong.forms[0]);
    if found.iter().all(|operands| operands[1] == Group::ABSENT) {
        found = with_first(&|_| true);
    }
    found.sort_unstable();
    found.dedup();
    if found.len() > MOST_FORMS {
        let mut firsts: Vec<_> = found.iter().map(|operands| operands[0]).collect();
        firsts.dedup();
        return format!("its first operand is one of `{}`", choices(&firsts));
    }
    let patterns: Vec<_> = gather(&found).iter().map(|pattern| format!("`{mnemonic}{}`", show(pattern))).collect();
    if patterns.is_empty() {
        return format!("the CPU `{}` has no form of it", mode.cpu);
    }
    format!("it takes {}", listed(&patterns, "or"))
}

fn operands(row: &Row, variant: &Instruction) -> Operands {
    std::array::from_fn(|slot| {
        if row.operands[slot].holds_constants() { row.operands[slot] } else { Group::single(variant.forms[slot]) }
    })
}

/// Joins lists that differ in one operand, from the last operand to the first.
fn gather(all: &[Operands]) -> Vec<Pattern> {
    let mut patterns: Vec<Pattern> = all.iter().map(|operands| operands.map(|group| vec![group])).collect();
    for slot in (0..OPERANDS).rev() {
        let mut gathered: Vec<Pattern> = Vec::new();
        for pattern in patterns {
            let is_like = |other: &&mut Pattern| {
                (0..OPERANDS).all(|at| at == slot || other[at] == pattern[at])
                    && (other[slot][0] == Group::ABSENT) == (pattern[slot][0] == Group::ABSENT)
            };
            match gathered.iter_mut().find(is_like) {
                Some(other) => other[slot].extend(&pattern[slot]),
                None => gathered.push(pattern),
            }
        }
        patterns = gathered;
    }
    patterns
}

fn show(pattern: &Pattern) -> String {
    let mut text = String::new();
    let mut separator = " ";
    for groups in pattern.iter().filter(|groups| groups[0] != Group::ABSENT) {
        text.extend([separator, &choices(groups)]);
        separator = if groups[0].members()[0].form.role() == Some(Role::Operation) { " " } else { "," };
    }
    text
}

/// Leaves out `(ix)` beside `(ix+N)`, and second spellings.
fn choices(groups: &[Group]) -> String {
    const SECOND_SPELLINGS: FormSet = FormSet::spelled("(hli) (hld) sli sls");
    let is_implied = |form: Form| {
        let has_displaced = |base: Form| {
            base.shaped(Shape::MemoryDisplaced).is_some_and(|displaced| groups.contains(&Group::single(displaced)))
        };
        SECOND_SPELLINGS.has(form)
            || Form::all().any(|base| base.shaped(Shape::Memory) == Some(form) && has_displaced(base))
    };
    let members = groups.iter().flat_map(|group| group.members()).filter(|member| !is_implied(member.form));
    members.map(|member| member.word.to_string().replace('?', "N")).collect::<Vec<_>>().join("|")
}

pub fn listed(items: &[String], conjunction: &str) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} {conjunction} {last}", most.join(", ")),
        _ => items.concat(),
    }
}
