//! The sections of the object: where the next byte goes, and what is known of its address.

use foldhash::HashMap;

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::listing::Listing;
use crate::machines::z80::checks;
use crate::machines::z80::isa::Cpu;
use crate::machines::z80::object::{
    Object, Origin, Padding, UNNAMED, check_origin, common_alignment, hex, location, section_overflow,
};
use crate::object::{Address, Content, Node, SectionId};
use crate::source::limits::Limit;
use crate::source::{ChainId, Diagnostic, FileId, Result, Span, counted};
use crate::syntax::{Token, span_of};

const MODULE_SIZE: Limit = Limit { max: 256 << 20, unit: "bytes from a source" };
const SECTIONS: Limit = Limit { max: 1_000_000, unit: "sections in a source" };

pub struct Sections<'s> {
    object: Object<'s>,
    current: SectionId,
    /// The offset at which the statement that is being read starts.
    statement_start: u32,
    /// What `PHASE` adds to an offset in the current section.
    phase: Option<i64>,
    other_phases: HashMap<SectionId, i64>,
    by_name: HashMap<&'s [u8], SectionId>,
    /// That of the unnamed section, if the command line gives it and this is the first input.
    given_origin: Option<u32>,
    /// The most bytes in one section.
    limit: u32,
    total_size: u64,
    /// A listing or debug information wants to know each statement's bytes.
    notes_statements: bool,
}

impl<'s> Sections<'s> {
    /// Those of a new object, which is named after `file`.
    pub fn new(file: FileId, given_origin: Option<u32>, cx: &Context<'_, 's>) -> Self {
        let options = cx.options;
        let name = cx.sources.path(file).file_stem().unwrap_or_default().as_encoded_bytes();
        let mut object = Object::new(name.into(), cx.cpu(), options.marks_swap, options.wants_debug_info);
        object.details.is_from_source = true;
        object.add_section(b"", Span::start_of(file, ChainId::ROOT));
        Self {
            object,
            current: UNNAMED,
            statement_start: 0,
            phase: None,
            other_phases: HashMap::default(),
            by_name: HashMap::default(),
            given_origin,
            limit: cx.cpu().address_space(),
            total_size: 0,
            notes_statements: options.notes_statements(),
        }
    }

    pub fn object(&self) -> &Object<'s> {
        &self.object
    }

    pub fn object_mut(&mut self) -> &mut Object<'s> {
        &mut self.object
    }

    pub fn into_object(self) -> Object<'s> {
        self.object
    }

    pub fn current(&self) -> SectionId {
        self.current
    }

    /// Of the next byte in the current section.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.object.size_of(self.current)
    }

    pub fn statement_start(&self) -> u32 {
        self.statement_start
    }

    /// The address of an offset in the current section, if `PHASE` has given it one.
    #[inline]
    pub fn phased_address(&self, offset: u32) -> Option<i64> {
        self.phase.map(|phase| phase + i64::from(offset))
    }

    /// The value of `$` in a statement that starts at `offset`.
    pub fn address_at(&self, offset: u32) -> Node {
        self.phased_address(offset).map_or(Node::Here(location(self.current, offset)), Node::Number)
    }

    /// The value of `$`.
    pub fn here(&self) -> Node {
        self.address_at(self.statement_start)
    }

    /// The address of this source's first byte in a section, as far as the source has been read.
    pub fn known_origin(&self, section: SectionId) -> Option<u32> {
        let given = self.given_origin.filter(|_| section == UNNAMED);
        given.or(self.object.details.placements[section].origin.address())
    }

    #[inline]
    pub fn start_statement(&mut self) {
        self.statement_start = self.offset();
    }

    #[inline(always)]
    pub fn emit(&mut self, bytes: &[u8]) {
        self.object.emit(self.current, bytes);
    }

    /// Emits the first `count` of `bytes`.
    #[inline(always)]
    pub fn emit_first(&mut self, bytes: [u8; 4], count: usize) {
        self.object.emit_first(self.current, bytes, count);
    }

    /// Starts a statement of `size` bytes that nobody wants noted, and so has no end. Says whether it passes no limit.
    #[inline(always)]
    pub fn start_plain_statement(&mut self, size: u32) -> bool {
        self.start_statement();
        let total_size = self.total_size + u64::from(size);
        let has_room = self.statement_start + size <= self.limit && MODULE_SIZE.allows(total_size);
        if has_room {
            self.total_size = total_size;
        }
        has_room
    }

    /// Those that the current statement has emitted so far.
    pub fn statement_bytes(&self) -> &[u8] {
        &self.object.module.sections[self.current].bytes[self.statement_start as usize..]
    }

    /// Accounts for the bytes of a statement.
    #[inline(always)]
    pub fn end_statement(
        &mut self,
        statement: &[Token],
        content: Content,
        listing: &mut Option<Listing>,
    ) -> Result<()> {
        let end = self.offset();
        self.total_size += u64::from(end - self.statement_start);
        let has_room = end <= self.limit && MODULE_SIZE.allows(self.total_size);
        if end == self.statement_start || (has_room && !self.notes_statements) {
            return Ok(());
        }
        self.note_and_check(span_of(statement), content, listing)
    }

    fn note_and_check(&mut self, span: Span, content: Content, listing: &mut Option<Listing>) -> Result<()> {
        let start = self.statement_start;
        let end = self.offset();
        if let Some(listing) = listing {
            listing.add_bytes(self.current, start..end, self.phased_address(start).unwrap_or(start.into()));
        }
        let runs_at = self.phased_address(start).map(Address);
        self.object.module.note_phased_statement(span, location(self.current, start), content, runs_at);
        if end > self.limit {
            let name = self.object.module.sections[self.current].name;
            return Err(Diagnostic::fatal(span, section_overflow(name, end.into(), self.limit)));
        }
        MODULE_SIZE.check(self.total_size, span)
    }

    /// Makes a section the current one. Each keeps its own `PHASE`.
    pub fn switch_to(&mut self, name: &Token<'s>) -> Result<()> {
        SECTIONS.check(self.by_name.len() as u64, name.span)?;
        if let Some(phase) = self.phase {
            self.other_phases.insert(self.current, phase);
        }
        self.current = *self.by_name.entry(name.text).or_insert_with(|| self.object.add_section(name.text, name.span));
        self.phase = self.other_phases.remove(&self.current);
        self.start_statement();
        Ok(())
    }

    /// The next byte is to run at `address`; or, without one, where it is loaded.
    pub fn set_phase(&mut self, address: Option<i64>) {
        self.phase = address.map(|address| address - i64::from(self.offset()));
    }

    /// A section that was filled in ADL mode stays valid, so the limit only grows.
    pub fn set_cpu(&mut self, cpu: Cpu) {
        self.object.details.cpu = cpu;
        self.limit = self.limit.max(cpu.address_space());
    }

    /// Gives the current section its origin. -1 says that it follows the one before, in a file of its own.
    pub fn set_origin(&mut self, address: i64, span: Span, cx: &mut Context) -> Result<()> {
        let offset = self.offset();
        let placement = &mut self.object.details.placements[self.current];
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
            cx.report(Diagnostic::named(&checks::LATE_ORIGIN, span, message).help(help));
        }
        self.check_origin(span)
    }

    fn check_origin(&self, span: Span) -> Result<()> {
        let section = self.current;
        let Some(origin) = self.known_origin(section) else { return Ok(()) };
        check_origin(
            self.object.module.sections[section].name,
            origin,
            self.object.details.placements[section].alignment,
            span,
        )
    }

    /// How many bytes `ALIGN` must add to reach a multiple of `step`. Call [`Self::end_alignment`] after them.
    pub fn start_alignment(&mut self, step: u32, span: Span) -> Result<u32> {
        let offset = self.offset();
        if offset == 0 {
            self.ask_for_alignment(step, span)?;
        }
        let origin = self.known_origin(self.current).unwrap_or(0);
        let address = self.phased_address(offset).unwrap_or(i64::from(origin) + i64::from(offset));
        Ok((-address).rem_euclid(step.into()) as u32)
    }

    /// Tells the linker what the padding has assumed about the address of the section.
    pub fn end_alignment(&mut self, step: u32, span: Span) -> Result<()> {
        if self.phase.is_some() {
            return Ok(());
        }
        if self.known_origin(self.current).unwrap_or(0).is_multiple_of(step) {
            return self.ask_for_alignment(step, span);
        }
        let padding = Padding { section: self.current, end: self.offset(), step, span };
        self.object.details.paddings.push(padding);
        Ok(())
    }

    /// The linker is to start this source's part of the section at a multiple of `step`.
    fn ask_for_alignment(&mut self, step: u32, span: Span) -> Result<()> {
        let placement = &mut self.object.details.placements[self.current];
        let too_large = || Diagnostic::error(span, "no address meets all the alignments of this section");
        placement.alignment = common_alignment(placement.alignment, step).ok_or_else(too_large)?;
        if placement.origin == Origin::Follows {
            placement.span = span;
        }
        self.check_origin(span)
    }
}
