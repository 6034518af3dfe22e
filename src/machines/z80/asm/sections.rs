//! Sections, their addresses, and the bytes that go into them.

use foldhash::{HashMap, HashSet};

use super::Assembler;
use super::reader::STEPS_TO_KEEP;
use crate::machines::z80::isa::Cpu;
use crate::machines::z80::object::{Object, Origin, UNNAMED, common_alignment, location};
use crate::machines::z80::{checks, section_limit, section_overflow};
use crate::object::{Content, SectionId};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span, quoted};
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
    /// Each `ALIGN` that padded an offset, which an `ORG` may spoil.
    paddings: Vec<(SectionId, u32, Span)>,
    limit: u32,
    total_size: u64,
}

impl Sections<'_> {
    pub fn new(cpu: Cpu) -> Self {
        Self {
            current: UNNAMED,
            statement_start: 0,
            phase: None,
            other_phases: HashMap::default(),
            by_name: HashMap::default(),
            phased_jumps: HashSet::default(),
            paddings: Vec::new(),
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
        self.listing.is_some() || self.options.is_traced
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
        let address = self.known_value_in(&mut operands, 0..=0xffff, "the address")?;
        self.set_phase(Some(address - i64::from(self.offset())));
        operands.finish()
    }

    pub fn set_phase(&mut self, phase: Option<i64>) {
        (self.sections.phase, self.symbols.owner) = (phase, None);
    }

    pub fn origin(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let span = operands.previous().span;
        let address = self.known_value_in(&mut operands, -1..=i32::MAX.into(), "the origin")?;
        operands.finish()?;
        let placement = &mut self.object.details.placements[self.sections.current];
        if placement.origin != Origin::Follows {
            let error =
                Diagnostic::error(span, "this section has its origin already").note(placement.span, "the first `ORG`");
            return Err(
                error.help("`ORG` gives the address of a section's start; pad with `DEFS`, or open another `SECTION`")
            );
        }
        (placement.origin, placement.span) = (u32::try_from(address).map_or(Origin::Split, Origin::At), span);
        placement.check(self.object.module.sections[self.sections.current].name, span)
    }

    pub fn align(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let span = operands.previous().span;
        let step = self.known_value_in(&mut operands, 1..=0xffff, "the alignment")?;
        let filler = self.optional_filler(operands)?;
        let (section, offset) = (self.sections.current, self.offset());
        if offset == 0 {
            let placement = &mut self.object.details.placements[section];
            let too_large = || Diagnostic::error(span, "no address meets all the alignments of this section");
            placement.alignment = common_alignment(placement.alignment, step as u32).ok_or_else(too_large)?;
            return placement.check(self.object.module.sections[section].name, span);
        }
        let phased = self.phased_address(offset);
        self.reader.spend(STEPS_TO_KEEP, span)?;
        self.sections.paddings.extend(phased.is_none().then_some((section, step as u32, span)));
        self.emit(&vec![filler; (-phased.unwrap_or(offset.into())).rem_euclid(step) as usize]);
        Ok(())
    }

    pub fn check_paddings(&mut self) {
        for &(section, step, span) in &self.sections.paddings {
            let placement = self.object.details.placements[section];
            if matches!(placement.origin, Origin::At(origin) if origin % step != 0) {
                let message = format!("this pads the offset, and the address is no multiple of {step}");
                let warning = Diagnostic::named(&checks::MISSED_ALIGNMENT, span, message);
                self.diagnostics.push(warning.note(placement.span, "the section's origin is none"));
            }
        }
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
        let is_adl = self.known_value_in(&mut operands, 0..=1, "the mode")? == 1;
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
