//! Sections, their addresses, and the bytes that go into them.

use foldhash::{HashMap, HashSet};

use super::Assembler;
use super::offsets::Purpose;
use super::reader::STEPS_TO_KEEP;
use crate::machines::z80::alignment::{Padding, check_origin, common_alignment};
use crate::machines::z80::isa::Cpu;
use crate::machines::z80::object::{Object, Origin, UNNAMED, location};
use crate::machines::z80::{checks, hex, section_limit, section_overflow};
use crate::object::{Content, SectionId};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span, counted, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of};

const MODULE_SIZE: Limit = Limit { max: 256 << 20, unit: "bytes from a source" };
const SECTIONS: Limit = Limit { max: 1_000_000, unit: "sections in a source" };

/// The reserved words that may name a section or a module all the same.
const REGISTERS_AS_NAMES: &str = "a b c d e f h l i r m af bc de hl sp ix iy ixh ixl iyh iyl ip su xpc iir eir";

pub struct Sections<'s> {
    pub current: SectionId,
    /// The offset at which the statement that is being read starts.
    pub statement_start: u32,
    /// What `PHASE` adds to an offset in the current section.
    phase: Option<i64>,
    other_phases: HashMap<SectionId, i64>,
    by_name: HashMap<&'s [u8], SectionId>,
    /// The records of relative jumps under `PHASE`.
    pub phased_jumps: HashSet<usize>,
    /// That of the unnamed section, if the command line gives it and this is the first input.
    given_origin: Option<u32>,
    limit: u32,
    total_size: u64,
}

impl Sections<'_> {
    pub fn new(cpu: Cpu, given_origin: Option<u32>) -> Self {
        Self {
            current: UNNAMED,
            statement_start: 0,
            phase: None,
            other_phases: HashMap::default(),
            by_name: HashMap::default(),
            phased_jumps: HashSet::default(),
            given_origin,
            limit: section_limit(cpu),
            total_size: 0,
        }
    }

    /// Accounts for more bytes in the current section, if they pass no limit.
    #[inline(always)]
    pub fn take_room(&mut self, object: &Object, size: u32) -> bool {
        let total_size = self.total_size + u64::from(size);
        let has_room = object.size_of(self.current) + size <= self.limit && MODULE_SIZE.allows(total_size);
        self.total_size = if has_room { total_size } else { self.total_size };
        has_room
    }
}

impl<'s> Assembler<'_, 's> {
    /// Of the next byte in the current section.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.object.size_of(self.sections.current)
    }

    #[inline]
    pub fn phased_address(&self, offset: u32) -> Option<i64> {
        self.sections.phase.map(|phase| phase + i64::from(offset))
    }

    #[inline(always)]
    pub fn emit(&mut self, bytes: &[u8]) {
        self.object.emit(self.sections.current, bytes);
    }

    #[inline]
    pub fn start_statement(&mut self) {
        self.sections.statement_start = self.offset();
    }

    /// Whether each statement's bytes are noted.
    #[inline(always)]
    pub fn is_watched(&self) -> bool {
        self.listing.is_some() || self.options.wants_debug_info
    }

    /// Accounts for the bytes of a statement.
    #[inline(always)]
    pub fn end_statement(&mut self, statement: &[Token], content: Content) -> Result<()> {
        let (start, end) = (self.sections.statement_start, self.offset());
        self.sections.total_size += u64::from(end - start);
        let has_room = end <= self.sections.limit && MODULE_SIZE.allows(self.sections.total_size);
        if end == start || (has_room && !self.is_watched()) {
            Ok(())
        } else {
            self.review_statement(statement, content)
        }
    }

    fn review_statement(&mut self, statement: &[Token], content: Content) -> Result<()> {
        let (section, start, end) = (self.sections.current, self.sections.statement_start, self.offset());
        let (span, address) = (span_of(statement), self.phased_address(start).unwrap_or(start.into()));
        self.listing.iter_mut().for_each(|listing| listing.add_bytes(section, start..end, address));
        self.object.module.note_statement(span, location(section, start), content);
        if end > self.sections.limit {
            let name = self.object.module.sections[section].name;
            return Err(Diagnostic::fatal(span, section_overflow(name, end.into(), self.sections.limit)));
        }
        MODULE_SIZE.check(self.sections.total_size, span)
    }

    fn plain_name(&self, mut operands: Cursor<'_, 's>) -> Result<Token<'s>> {
        let name = operands.expect(Kind::Name, "a name")?;
        self.usable_name(name)
            .or_else(|error| REGISTERS_AS_NAMES.split(' ').any(|it| name.is_word(it)).then_some(()).ok_or(error))?;
        operands.finish().map(|()| *name)
    }

    pub fn name_module(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        self.object.details.name = self.plain_name(operands)?.text.into();
        Ok(())
    }

    pub fn open_section(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        let (name, sections) = (self.plain_name(operands)?, &mut self.sections);
        SECTIONS.check(sections.by_name.len() as u64, name.span)?;
        sections.other_phases.extend(sections.phase.map(|phase| (sections.current, phase)));
        sections.current =
            *sections.by_name.entry(name.text).or_insert_with(|| self.object.add_section(name.text, name.span));
        let phase = sections.other_phases.remove(&sections.current);
        self.set_phase(phase);
        self.start_statement();
        Ok(())
    }

    pub fn phase(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let address = self.known_address(&mut operands, 0..=self.address_space() - 1, "the address")?;
        self.set_phase(Some(address - i64::from(self.offset())));
        operands.finish()
    }

    pub fn set_phase(&mut self, phase: Option<i64>) {
        (self.sections.phase, self.symbols.owner) = (phase, None);
    }

    /// How many bytes the CPU reaches in its present mode.
    pub fn address_space(&self) -> i64 {
        section_limit(self.mode.cpu).into()
    }

    /// The address of this source's first byte in a section, as far as the source has been read.
    pub fn known_origin(&self, section: SectionId) -> Option<u32> {
        let given = self.sections.given_origin.filter(|_| section == UNNAMED);
        given.or(self.object.details.placements[section].origin.address())
    }

    pub fn origin(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let span = operands.previous().span;
        let address = self.known_address(&mut operands, -1..=i32::MAX.into(), "the origin")?;
        operands.finish()?;
        let offset = self.offset();
        let placement = &mut self.object.details.placements[self.sections.current];
        if placement.origin != Origin::Follows {
            let error =
                Diagnostic::error(span, "this section has its origin already").note(placement.span, "the first `ORG`");
            return Err(
                error.help("`ORG` gives the address of a section's start; pad with `DEFS`, or open another `SECTION`")
            );
        }
        placement.origin = u32::try_from(address).map_or(Origin::Split, Origin::At);
        placement.span = span;
        if address >= 0 && offset > 0 {
            let before = counted(offset.into(), "byte");
            let message = format!("this `ORG` would move the {before} before it to {} as well", hex(address));
            let help = "to start the section there, put `ORG` first; to go on there, open another `SECTION`, or pad with `DEFS`";
            self.report(Diagnostic::named(&checks::LATE_ORIGIN, span, message).help(help));
        }
        self.check_origin(span)
    }

    fn check_origin(&self, span: Span) -> Result<()> {
        let section = self.sections.current;
        let Some(origin) = self.known_origin(section) else { return Ok(()) };
        check_origin(
            self.object.module.sections[section].name,
            origin,
            self.object.details.placements[section].alignment,
            span,
        )
    }

    pub fn align(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let span = operands.previous().span;
        let largest = if self.mode.cpu.is_adl() { self.address_space() } else { 0xffff };
        let step = self.known_value_in(&mut operands, 1..=largest, "the alignment", Purpose::Value)?;
        let filler = self.optional_filler(operands)?;
        self.reader.spend(STEPS_TO_KEEP, span)?;
        let section = self.sections.current;
        let offset = self.offset();
        let phased = self.phased_address(offset);
        if offset == 0 {
            self.ask_for_alignment(step as u32, span)?;
        }
        let origin = i64::from(self.known_origin(section).unwrap_or(0));
        let length = (-phased.unwrap_or(origin + i64::from(offset))).rem_euclid(step) as usize;
        self.hops.note_padding(section, offset, length as u32, span);
        self.emit(&vec![filler; length]);
        if phased.is_some() {
            return Ok(());
        }
        if origin % step == 0 {
            return self.ask_for_alignment(step as u32, span);
        }
        self.object.details.paddings.push(Padding { section, end: self.offset(), step: step as u32, span });
        Ok(())
    }

    /// The linker is to start this source's part of the section at a multiple of `step`.
    fn ask_for_alignment(&mut self, step: u32, span: Span) -> Result<()> {
        let placement = &mut self.object.details.placements[self.sections.current];
        let too_large = || Diagnostic::error(span, "no address meets all the alignments of this section");
        placement.alignment = common_alignment(placement.alignment, step).ok_or_else(too_large)?;
        if placement.origin == Origin::Follows {
            placement.span = span;
        }
        self.check_origin(span)
    }

    pub fn assume(&mut self, label: &[Token], mut operands: Cursor<'_, 's>) -> Result<()> {
        let word = operands.previous();
        if let Some(label) = label.first() {
            return Err(Diagnostic::error(label.span, format!("no label can stand before {}", quoted(word.text))));
        } else if operands.peek().is_none_or(|adl| !adl.is_word("adl")) {
            return Err(operands.expected("`ADL`"));
        }
        operands.advance();
        operands.expect(Kind::Equal, "`=`")?;
        let is_adl = self.known_value_in(&mut operands, 0..=1, "the mode", Purpose::Value)? == 1;
        operands.finish()?;
        let (old, lacks_modes) = (self.mode.cpu, || Diagnostic::error(word.span, "only the eZ80 has an ADL mode"));
        let new = old.with_adl(is_adl).ok_or_else(lacks_modes)?;
        for (old, new) in old.symbols().zip(new.symbols()).filter(|(old, new)| old != new) {
            self.undefine(old.as_bytes());
            self.predefine_constant(new.as_bytes(), 1);
        }
        (self.mode.cpu, self.object.details.cpu) = (new, new);
        (self.searches, self.known_lines) = Default::default();
        self.sections.limit = self.sections.limit.max(section_limit(new));
        Ok(())
    }
}
