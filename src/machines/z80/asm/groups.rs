//! `DEFGROUP` and `DEFVARS`, whose braces may hold many statements.

use super::Assembler;
use super::counters::Counter;
use super::offsets::Purpose;
use super::values::{decimal, within};
use crate::machines::z80::hex;
use crate::object::Value;
use crate::source::{Diagnostic, Result, Span};
use crate::syntax::{Cursor, KeywordMap, Kind, Token};

static UNIT_SIZES: KeywordMap<i64, 8> = KeywordMap::new(&[("b", 1), ("w", 2), ("p", 3), ("q", 4)]);

#[derive(Clone, Copy)]
pub struct Group {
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

impl Group {
    pub fn unclosed(self) -> Diagnostic {
        Diagnostic::error(self.opener, "this group has no `}`")
    }
}

impl<'s> Assembler<'_, 's> {
    pub fn open_group(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        self.group = Some(Group {
            kind: GroupKind::Enumeration,
            opener: operands.previous().span,
            has_brace: false,
            next_value: 0,
        });
        self.group_line(operands)
    }

    pub fn open_variables(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let opener = operands.previous().span;
        let origin =
            self.known_address(&mut operands, -1..=self.address_space() - 1, "the origin").unwrap_or_else(|error| {
                // The members are read all the same, so that one fault has one message.
                self.report(error);
                operands.skip_to(Kind::OpenBrace);
                0
            });
        let next_value = if origin == -1 { self.counters.get(Counter::Variables) } else { origin };
        self.group = Some(Group {
            kind: GroupKind::Variables { is_continued: origin != 0 },
            opener,
            has_brace: false,
            next_value,
        });
        self.group_line(operands)
    }

    #[inline]
    pub fn group_line(&mut self, mut line: Cursor<'_, 's>) -> Result<()> {
        let Some(mut group) = self.group.filter(|_| !line.is_at_end()) else { return Ok(()) };
        if !std::mem::replace(&mut group.has_brace, true) {
            line.expect(Kind::OpenBrace, "`{`").inspect_err(|_| self.group = None)?;
        }
        let members = self.members(&mut group, &mut line);
        line.skip_to(Kind::CloseBrace);
        self.group = line.eat(Kind::CloseBrace).is_none().then_some(group);
        if group.kind == (GroupKind::Variables { is_continued: true }) {
            self.counters.set(Counter::Variables, group.next_value);
        }
        members.and(line.finish())
    }

    #[inline]
    fn members(&mut self, group: &mut Group, line: &mut Cursor<'_, 's>) -> Result<()> {
        let is_over = |line: &Cursor| line.peek_kind().is_none_or(|kind| kind == Kind::CloseBrace);
        while !is_over(line) {
            match group.kind {
                GroupKind::Enumeration => self.enumerator(group, line)?,
                GroupKind::Variables { .. } => self.variable(group, line)?,
            }
            if !is_over(line) {
                line.expect(Kind::Comma, "`,` or `}`")?;
            }
        }
        Ok(())
    }

    fn enumerator(&mut self, group: &mut Group, line: &mut Cursor<'_, 's>) -> Result<()> {
        let name = line.expect(Kind::Name, "a name")?;
        let value =
            if line.eat(Kind::Equal).is_some() { self.known_value(line, Purpose::Value)? } else { group.next_value };
        group.next_value = value + 1;
        self.member(name, value)?;
        within(value, -0x8000..=0xffff, "the member", name.span, decimal).map(|_| ())
    }

    #[inline]
    fn variable(&mut self, group: &mut Group, line: &mut Cursor<'_, 's>) -> Result<()> {
        let starts_size =
            |line: &Cursor| matches!(line.rest(), [ds, dot, ..] if ds.is_word("ds") && dot.kind == Kind::Dot);
        if !starts_size(line) {
            self.member(line.expect(Kind::Name, "a name, or a size such as `DS.B`")?, group.next_value)?;
        }
        if starts_size(line) {
            let span = line.advance().map_or(group.opener, |ds| ds.span);
            line.advance();
            let unit = line.peek().and_then(|unit| UNIT_SIZES.get(unit.keyword()));
            let unit = unit.ok_or_else(|| line.expected("`B`, `W`, `P` or `Q`"))?;
            line.advance();
            let end = group.next_value + unit * self.known_value(line, Purpose::Size)?;
            group.next_value =
                within(end, i32::MIN.into()..=self.address_space() - 1, "the end of this member", span, hex)?;
        }
        Ok(())
    }

    #[inline]
    fn member(&mut self, name: &Token<'s>, value: i64) -> Result<()> {
        self.usable_name(name)?;
        self.define_constant(name, Value::Constant(value)).map(|_| ())
    }
}
