//! Whether a row takes the prefixes that a statement writes, and the bytes that they come to.

use super::code::Code;
use crate::machines::z80::isa::cpu::{Cpu, Model};
use crate::machines::z80::isa::form::{Form, FormSet, Page};
use crate::machines::z80::isa::prefix::{Prefixes, Takes, Word};
use crate::machines::z80::isa::tables::{OPERANDS, Row};

const SECOND_HL: u8 = 0x38;

/// Adds the prefixes of an instruction, all but its suffix, to `code`, if `row` takes them all.
pub fn write(row: &Row, forms: [Form; OPERANDS], prefixes: Prefixes, cpu: Cpu, code: &mut Code) -> Option<()> {
    let Prefixes { words, mut primes, page, .. } = prefixes;
    let mut has_alt_word = false;
    for word in words.into_iter().flatten() {
        has_alt_word |= !word.is_io();
        if word == Word::Altd && row.takes.has(Takes::ALTD_FOR_PRIME) && primes & 1 == 0 {
            primes |= 1;
        } else {
            let is_taken = word.is_on(cpu) && row.takes.has(word.mark());
            code.push(is_taken.then_some(word as u8)?);
        }
    }
    match page {
        Some((page, place)) => {
            let is_taken = cpu.model == Model::Kc160 && row.takes.has(place) && can_be_paged(forms, page, place);
            code.push(is_taken.then_some(page as u8)?);
        }
        None if row.takes.has(Takes::NEEDS_PAGE) => return None,
        None => {}
    }
    match (primes, row.primes) {
        (written, own) if written == own => {}
        (_, 1..) => return None,
        _ if cpu.model == Model::Vm1 => {
            const HL: FormSet = FormSet::spelled("h l hl (hl)");
            let is_taken = row.takes.has(Takes::SECOND_HL) && primes == slots_where(forms, |form| HL.has(form));
            code.push(is_taken.then_some(SECOND_HL)?);
        }
        _ => code.push(implied_word(row, forms, prefixes).filter(|word| word.is_on(cpu) && !has_alt_word)? as u8),
    }
    Some(())
}

/// The stack has no pages, and the program's page can be read but has no registers.
fn can_be_paged(forms: [Form; OPERANDS], page: Page, place: Takes) -> bool {
    const STACK: FormSet = FormSet::spelled("(sp) (sp+?)");
    if place == Takes::PAGED_MEMORY { slots_where(forms, |form| STACK.has(form)) == 0 } else { page != Page::P }
}

/// The Rabbit's word that the primes of an instruction stand for.
fn implied_word(row: &Row, forms: [Form; OPERANDS], prefixes: Prefixes) -> Option<Word> {
    let registers = slots_where(forms, Form::takes_prime);
    let first_register = registers & registers.wrapping_neg();
    let meanings = [
        (first_register, Takes::PRIMED_DESTINATION, Word::Altd),
        (registers & 0b10, Takes::PRIMED_SOURCE, Word::Alts),
        (if registers == 0b11 { registers } else { 0 }, Takes::PRIMED_BOTH, Word::Altsd),
    ];
    let fits = |&(slots, mark, _): &(u8, Takes, Word)| slots == prefixes.primes && row.takes.has(mark);
    meanings.into_iter().find(fits).map(|(.., word)| word)
}

/// A bit for each operand that passes `test`.
pub fn slots_where(forms: [Form; OPERANDS], test: impl Fn(Form) -> bool) -> u8 {
    forms.iter().rev().fold(0, |slots, &form| slots << 1 | u8::from(test(form)))
}
