//! `DEFGROUP` and `DEFVARS`, whose braces may hold many statements.

use std::ops::RangeInclusive;

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::counters::{Counter, Counters};
use crate::machines::z80::asm::z88dk::directive::UNIT_SIZES;
use crate::machines::z80::asm::z88dk::output::{Purpose, Symbols, Values, check_name, within};
use crate::machines::z80::object::hex;
use crate::object::Value;
use crate::source::{Diagnostic, Result, Span, decimal};
use crate::syntax::{Cursor, Kind, Token};

#[derive(Clone, Copy)]
struct Group {
    kind: GroupKind,
    opener: Span,
    has_brace: bool,
    next_value: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum GroupKind {
    Enumeration,
    /// A later `DEFVARS -1` goes on after it, unless it starts at 0.
    Variables {
        is_continued: bool,
    },
}

/// The group whose `}` is still to come, if any.
#[derive(Default)]
pub struct OpenGroup(Option<Group>);

impl OpenGroup {
    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    pub fn unclosed(&self) -> Option<Diagnostic> {
        self.0.map(|group| Diagnostic::error(group.opener, "this group has no `}`"))
    }

    /// `DEFGROUP`.
    pub fn open_enumeration<'s>(
        &mut self,
        operands: Cursor<'_, 's>,
        values: &mut Values<'s>,
        counters: &mut Counters,
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        let opener = operands.previous().span;
        self.0 = Some(Group { kind: GroupKind::Enumeration, opener, has_brace: false, next_value: 0 });
        self.read_line(operands, values, counters, cx)
    }

    /// `DEFVARS`.
    pub fn open_variables<'s>(
        &mut self,
        mut operands: Cursor<'_, 's>,
        values: &mut Values<'s>,
        counters: &mut Counters,
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        let opener = operands.previous().span;
        let origin = match values.known_address(&mut operands, -1..=cx.address_space() - 1, "the origin", cx) {
            Ok(origin) => origin,
            Err(error) => {
                // The members are read all the same, so that one fault has one message.
                cx.report(error);
                operands.skip_to(Kind::OpenBrace);
                0
            }
        };
        let next_value = if origin == -1 { counters.get(Counter::Variables) } else { origin };
        let kind = GroupKind::Variables { is_continued: origin != 0 };
        self.0 = Some(Group { kind, opener, has_brace: false, next_value });
        self.read_line(operands, values, counters, cx)
    }

    /// A statement, or the rest of one, while the group is open.
    #[inline]
    pub fn read_line<'s>(
        &mut self,
        mut line: Cursor<'_, 's>,
        values: &mut Values<'s>,
        counters: &mut Counters,
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        if line.is_at_end() {
            return Ok(());
        }
        let Some(mut group) = self.0.take() else { return Ok(()) };
        if !group.has_brace {
            line.expect(Kind::OpenBrace, "`{`")?;
            group.has_brace = true;
        }
        let members = group.read_members(&mut line, values, cx);
        line.skip_to(Kind::CloseBrace);
        if line.eat(Kind::CloseBrace).is_none() {
            self.0 = Some(group);
        }
        group.hand_on(counters);
        members?;
        line.finish()
    }

    /// Gives the address of a further member of `size` bytes, if that is what the group takes next, and it fits.
    #[inline]
    pub fn add_variable(&mut self, size: i64, counters: &mut Counters, cx: &Context) -> Option<i64> {
        let group = self.0.as_mut().filter(|group| group.has_brace && group.kind != GroupKind::Enumeration)?;
        let end = Some(group.next_value + size).filter(|end| ends_of_variables(cx).contains(end))?;
        let address = std::mem::replace(&mut group.next_value, end);
        group.hand_on(counters);
        Some(address)
    }
}

fn ends_of_variables(cx: &Context) -> RangeInclusive<i64> {
    i32::MIN.into()..=cx.address_space() - 1
}

impl Group {
    /// Tells a later `DEFVARS -1` how far this has come.
    fn hand_on(&self, counters: &mut Counters) {
        if self.kind == (GroupKind::Variables { is_continued: true }) {
            counters.set(Counter::Variables, self.next_value);
        }
    }

    #[inline]
    fn read_members<'s>(
        &mut self,
        line: &mut Cursor<'_, 's>,
        values: &mut Values<'s>,
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        let is_over = |line: &Cursor| line.peek_kind().is_none_or(|kind| kind == Kind::CloseBrace);
        while !is_over(line) {
            match self.kind {
                GroupKind::Enumeration => self.read_enumerator(line, values, cx)?,
                GroupKind::Variables { .. } => self.read_variable(line, values, cx)?,
            }
            if !is_over(line) {
                line.expect(Kind::Comma, "`,` or `}`")?;
            }
        }
        Ok(())
    }

    fn read_enumerator<'s>(
        &mut self,
        line: &mut Cursor<'_, 's>,
        values: &mut Values<'s>,
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        let name = line.expect(Kind::Name, "a name")?;
        let value =
            if line.eat(Kind::Equal).is_some() { values.known(line, Purpose::Value, cx)? } else { self.next_value };
        self.next_value = value + 1;
        define_member(name, value, values.symbols_mut(), cx)?;
        within(value, -0x8000..=0xffff, "the member", name.span, decimal)?;
        Ok(())
    }

    /// A name, a size such as `DS.B 2`, or both.
    #[inline]
    fn read_variable<'s>(
        &mut self,
        line: &mut Cursor<'_, 's>,
        values: &mut Values<'s>,
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        let starts_size =
            |line: &Cursor| matches!(line.rest(), [ds, dot, ..] if ds.is_word("ds") && dot.kind == Kind::Dot);
        // A name that is refused still takes its room, so that the members after it keep their addresses.
        let mut defined = Ok(());
        if !starts_size(line) {
            let name = line.expect(Kind::Name, "a name, or a size such as `DS.B`")?;
            defined = define_member(name, self.next_value, values.symbols_mut(), cx);
        }
        if starts_size(line) {
            let span = line.rest()[0].span;
            line.advance();
            line.advance();
            let unit = line.peek().and_then(|unit| UNIT_SIZES.get(unit.keyword()));
            let unit = unit.ok_or_else(|| line.expected("`B`, `W`, `P` or `Q`"))?;
            line.advance();
            let end = self.next_value + unit * values.known(line, Purpose::Size, cx)?;
            self.next_value = within(end, ends_of_variables(cx), "the end of this member", span, hex)?;
        }
        defined
    }
}

#[inline]
fn define_member<'s>(name: &Token<'s>, value: i64, symbols: &mut Symbols<'s>, cx: &Context) -> Result<()> {
    check_name(name, cx)?;
    symbols.define_constant(name, Value::Constant(value), cx)?;
    Ok(())
}
