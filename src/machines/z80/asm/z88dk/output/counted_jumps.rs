//! Counted jumps, to `$+N` and `$-N`, where instructions are longer than their writer counted.
//!
//! `-opt-speed` makes a `jr` longer, and so does a CPU that lacks it. Under the option a counted jump is moved to the
//! instruction that it would have reached. On such a CPU nobody can tell which lengths the writer counted, so a jump
//! over one of them is an error, unless only the Z80's lengths make sense.
//!
//! A *plain* offset is the one that a place would have without the option.

use foldhash::HashMap;

use super::sections::Sections;
use super::values::Values;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::expression::{ADDITIVE, is_here, loosest_precedence, store_number};
use crate::machines::z80::checks;
use crate::machines::z80::isa::{self, Growth, Mode};
use crate::machines::z80::object::{Object, Record};
use crate::object::{BinaryOp, Node, SectionId, Value};
use crate::source::{Diagnostic, Result, Span};
use crate::syntax::{Kind, Token, closing_bracket};

/// The length of the Z80's `jr` and `djnz`.
const SHORT_JUMP: i64 = 2;

pub struct CountedJumps {
    may_move: bool,
    /// Each jump's record, and the offset of its statement.
    jumps: Vec<(usize, u32)>,
    sections: HashMap<SectionId, Stretches>,
}

/// Both lists are in the order of their offsets.
#[derive(Default)]
struct Stretches {
    by_option: Vec<Stretch>,
    by_cpu: Vec<Stretch>,
}

/// A statement that has grown.
#[derive(Clone, Copy)]
struct Stretch {
    plain_start: i64,
    plain_size: i64,
    /// What the option has added up to its end, or what the CPU has added to it alone.
    added: i64,
    /// How many paddings there are up to and with this one. The option may have changed their lengths in any way.
    paddings: usize,
    span: Span,
}

impl Stretch {
    fn plain_end(&self) -> i64 {
        self.plain_start + self.plain_size
    }
}

impl CountedJumps {
    pub fn new(mode: Mode) -> Self {
        Self {
            may_move: mode.prefers_speed || isa::lacks_short_jumps(mode.cpu),
            jumps: Vec::new(),
            sections: HashMap::default(),
        }
    }

    #[inline]
    pub fn may_move(&self) -> bool {
        self.may_move
    }

    pub fn note_growth(&mut self, section: SectionId, start: u32, size: u8, growth: Growth, span: Span) {
        let stretches = self.sections.entry(section).or_default();
        let before = stretches.by_option.last();
        let added = before.map_or(0, |before| before.added);
        let paddings = before.map_or(0, |before| before.paddings);
        let plain_size = i64::from(size - growth.by_option);
        let stretch = Stretch { plain_start: i64::from(start) - added, plain_size, added, paddings, span };
        if growth.by_option > 0 {
            stretches.by_option.push(Stretch { added: added + i64::from(growth.by_option), ..stretch });
        }
        if growth.by_cpu > 0 {
            stretches.by_cpu.push(Stretch { added: growth.by_cpu.into(), ..stretch });
        }
    }

    /// For bytes whose number depends on their own offset.
    pub fn note_padding(&mut self, section: SectionId, start: u32, size: u32, span: Span) {
        if let Some(Stretches { by_option, .. }) = self.sections.get_mut(&section)
            && let Some(&Stretch { added, paddings, .. }) = by_option.last()
        {
            by_option.push(Stretch {
                plain_start: i64::from(start) - added,
                plain_size: size.into(),
                added,
                paddings: paddings + 1,
                span,
            });
        }
    }

    /// Says whether the target `tokens` is counted. If so, it must become the next record.
    pub fn note_target(&mut self, tokens: &[Token], sections: &Sections) -> bool {
        if !is_counted(tokens) {
            return false;
        }
        self.jumps.push((sections.object().details.records.len(), sections.statement_start()));
        true
    }

    pub fn move_all(&self, records: &mut [Record], values: &mut Values, cx: &mut Context) {
        for &(index, offset) in &self.jumps {
            let Some(record) = records.get_mut(index) else { continue };
            let Some(distance) = distance_of(record, values) else { continue };
            let Some(stretches) = self.sections.get(&record.section) else { continue };
            let start = stretches.plain_offset(offset.into());
            let (target, longer_jump) = stretches.plain_target(start, distance);
            if let Some(jump) = longer_jump {
                let message = "this distance is counted over a jump that is longer on this CPU than on the Z80";
                let error = Diagnostic::named(&checks::RESIZED_JUMP, record.span, message).note(
                    jump.span,
                    format!("this has {} bytes here, and {} on the Z80", jump.plain_size, jump.plain_size - jump.added),
                );
                cx.report(error.help("jump to a label, which is right whichever lengths were counted"));
            }
            match stretches.real_target(start, target, record.span) {
                Ok(target) => {
                    add_to_record(record, target - i64::from(offset) - distance, values.symbols_mut().object_mut())
                }
                Err(error) => cx.report(error),
            }
        }
    }
}

impl Stretches {
    fn plain_offset(&self, offset: i64) -> i64 {
        let before = self.by_option.partition_point(|stretch| stretch.plain_end() + stretch.added <= offset);
        offset - before.checked_sub(1).map_or(0, |last| self.by_option[last].added)
    }

    /// The last one that the option has changed before a plain offset.
    fn last_before(&self, plain: i64) -> Option<&Stretch> {
        self.by_option[..self.by_option.partition_point(|stretch| stretch.plain_start < plain)].last()
    }

    /// The first that the CPU has made longer between two plain offsets.
    fn longer_jump_in(&self, start: i64, end: i64) -> Option<&Stretch> {
        let first = self.by_cpu.partition_point(|stretch| stretch.plain_end() <= start);
        self.by_cpu.get(first).filter(|stretch| stretch.plain_start < end && start < end)
    }

    /// The plain target of a jump, and any longer jump that makes it doubtful.
    fn plain_target(&self, start: i64, distance: i64) -> (i64, Option<&Stretch>) {
        let target = start + distance;
        match self.longer_jump_in(start, start + 1) {
            // Counted in this CPU's bytes, `jr z,$+3` would jump into itself or do nothing.
            Some(own)
                if own.plain_size - own.added == SHORT_JUMP && (SHORT_JUMP..=own.plain_size).contains(&distance) =>
            {
                let target = target + own.added;
                (target, self.longer_jump_in(own.plain_end(), target))
            }
            _ => (target, self.longer_jump_in(start.min(target), start.max(target))),
        }
    }

    /// Where the instruction at the plain offset `target` is now.
    fn real_target(&self, start: i64, target: i64, span: Span) -> Result<i64> {
        let paddings_before = |plain| self.last_before(plain).map_or(0, |stretch| stretch.paddings);
        let obstacle = match self.last_before(target) {
            Some(last) if target < last.plain_end() => Some(last),
            _ if paddings_before(start) != paddings_before(target) => self.last_before(start.max(target)),
            _ => None,
        };
        if let Some(obstacle) = obstacle {
            let error = Diagnostic::error(span, "`-opt-speed` has changed the bytes that this jump counts");
            return Err(error.note(obstacle.span, "this has another length now").help("jump to a label"));
        }
        Ok(target + self.last_before(target).map_or(0, |last| last.added))
    }
}

/// Whether a target is `$` plus or minus something.
fn is_counted(mut tokens: &[Token]) -> bool {
    let is_enclosed = |tokens: &[Token]| {
        tokens.len() > 2 && tokens[0].kind.nesting() == 1 && closing_bracket(tokens) == Some(tokens.len() - 1)
    };
    if tokens.iter().filter(|token| is_here(token)).count() != 1 {
        return false;
    }
    if tokens[0].kind == Kind::Plus {
        tokens = &tokens[1..];
    }
    if is_enclosed(tokens) {
        tokens = &tokens[1..tokens.len() - 1];
    }
    let is_added = match tokens {
        [first, sign, ..] if is_here(first) => matches!(sign.kind, Kind::Plus | Kind::Minus),
        [.., sign, last] => sign.kind == Kind::Plus && is_here(last),
        _ => false,
    };
    is_added && loosest_precedence(tokens) == Some(ADDITIVE)
}

/// The N of `$+N`, if that has only numbers and constants. A distance between labels is right as it is.
fn distance_of(record: &Record, values: &mut Values) -> Option<i64> {
    let symbols = values.symbols();
    let nodes = symbols.object().module.exprs.nodes(record.expr);
    let mut names = nodes.iter().filter_map(|node| node.symbol());
    if symbols.has_phased_label(nodes) || !names.all(|name| matches!(symbols.get(name).value, Value::Constant(_))) {
        return None;
    }
    let target = values.evaluate_stored(record.expr, record.section).value.ok()?;
    target.checked_sub(record.statement.into()).filter(|&distance| i32::try_from(distance).is_ok())
}

/// The record's text is a sum, so a further term needs no brackets.
fn add_to_record(record: &mut Record, amount: i64, object: &mut Object) {
    if amount == 0 {
        return;
    }
    let mut text = [&*object.text_of(record), b"+"].concat();
    let Object { module, details } = object;
    store_number(amount, &mut text);
    record.text = details.add_text(&text);
    let term = [Node::Number(amount), Node::Binary(BinaryOp::Add)];
    record.expr = module.exprs.add_with(record.expr, &term);
}
