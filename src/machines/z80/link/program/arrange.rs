//! Where each section goes, in memory and in the files.

use std::borrow::Cow;
use std::ops::Range;

use super::bind::Bound;
use crate::link::{Plan, Step};
use crate::machines::z80::isa::Cpu;
use crate::machines::z80::link::job::{PROGRAM_SIZE, Placing};
use crate::machines::z80::object::{
    Facts, Header, Line, Object, Origin, Packer, SectionTable, UNNAMED, location, occupied_sections, section_overflow,
};
use crate::object::{Address, FragmentRef, ModuleId, Value, Visibility};
use crate::program::Segment;
use crate::source::{Diagnostic, Diagnostics, Place, Result, Sources, Span};

#[derive(Default)]
pub struct Placed {
    /// Each with the length of the filler before it.
    parts: Vec<(u64, FragmentRef)>,
    /// The one that counts under the link's [`Placing`].
    pub origin: Origin,
    pub address: u64,
    pub size: u64,
    /// Filler at its end, which aligns the next section and counts in `size`.
    padding: u64,
    pub has_bytes: bool,
    /// It has a byte or a label. This is sure only if some section is aligned.
    is_occupied: bool,
    starts_file: bool,
}

/// One entry for each section of the table.
pub struct Arrangement {
    pub sections: Vec<Placed>,
    pub cpu: Cpu,
}

impl Placed {
    fn new(header: &Header, placing: Placing) -> Self {
        let ignores_origin =
            placing == Placing::Relocatable || (placing == Placing::OneFile && !header.name.is_empty());
        Self { origin: if ignores_origin { Origin::Follows } else { header.placement.origin }, ..Self::default() }
    }
}

impl Arrangement {
    pub fn new(bound: &Bound, table: &SectionTable, placing: Placing, cpu: Cpu, diagnostics: &mut Diagnostics) -> Self {
        let sections = table.headers().iter().map(|header| Placed::new(header, placing)).collect();
        let mut arrangement = Self { sections, cpu };
        arrangement.gather_parts(bound, table, diagnostics);
        arrangement.give_addresses(table, placing, diagnostics);
        arrangement
    }

    fn gather_parts(&mut self, bound: &Bound, table: &SectionTable, diagnostics: &mut Diagnostics) {
        let limit = self.cpu.address_space();
        let has_alignments = table.has_alignments();
        let mut packers = Vec::from_iter(self.sections.iter().map(|placed| Packer::new(placed.origin.address())));
        for (module, parts) in bound.modules.iter_enumerated() {
            let occupied = has_alignments.then(|| occupied_sections(parts));
            for (id, part) in parts.sections.iter_enumerated() {
                let index = table.index_of(part.name);
                let placed = &mut self.sections[index];
                let packer = &mut packers[index];
                let at = FragmentRef { module, fragment: location(id, 0).fragment };
                let size = part.bytes.len();
                let mut filler = 0;
                if size > 0 || occupied.as_ref().is_some_and(|occupied| occupied[id]) {
                    let added = packer.add(part.name, size, bound.details[module].placements[id]);
                    filler = diagnostics.report(added).unwrap_or(0);
                    placed.is_occupied = true;
                    placed.has_bytes |= size > 0;
                }
                // One part alone has been judged by its assembler, which may have had a larger mode.
                if placed.size <= limit.into() && packer.size > limit.into() && packer.size != size as u64 {
                    let overflow = section_overflow(part.name, packer.size, limit);
                    diagnostics.push(Diagnostic::error(parts.fragments[at.fragment].span, overflow));
                }
                placed.size = packer.size;
                placed.parts.push((filler, at));
            }
        }
    }

    fn give_addresses(&mut self, table: &SectionTable, placing: Placing, diagnostics: &mut Diagnostics) {
        let limit = self.cpu.address_space();
        let mut end = 0;
        for (index, header) in table.headers().iter().enumerate() {
            let is_named = index > 0;
            if let Origin::At(origin) = self.sections[index].origin {
                end = origin.into();
            } else if self.sections[index].is_occupied && is_named {
                let padding = u64::next_multiple_of(end, header.placement.alignment.into()) - end;
                let before = &mut self.sections[index - 1];
                if padding > 0 && before.size + padding > limit.into() {
                    let overflow = section_overflow(table.headers()[index - 1].name, before.size + padding, limit);
                    let error = Diagnostic::error(header.placement.span, overflow);
                    diagnostics.push(error.help("that includes the filler which aligns this one"));
                } else {
                    before.starts_file |= placing == Placing::Split && padding > 0;
                    before.padding = padding;
                    before.size += padding;
                    end += padding;
                }
            }
            let placed = &mut self.sections[index];
            placed.address = end;
            placed.starts_file =
                !is_named || placed.origin != Origin::Follows || (placing == Placing::Split && placed.size > 0);
            end += placed.size;
        }
    }

    /// Alignment can make gigabytes of a small source.
    pub fn check_size(&self) -> Result<()> {
        PROGRAM_SIZE.check(self.sections.iter().map(|placed| placed.size).sum(), Place::Nowhere)
    }

    /// The CPU's address space; more, if there are banks above it.
    pub fn memory(&self) -> u64 {
        let space = u64::from(self.cpu.address_space());
        self.sections.iter().map(|placed| (placed.address + placed.size).next_multiple_of(space)).fold(space, u64::max)
    }

    /// The plan has a segment for each section. The linker's own module, which is to be `own`, holds the padding and
    /// the names of each section's bounds.
    pub fn plan<'s>(
        &self,
        table: &SectionTable<'s>,
        filler: u8,
        own: ModuleId,
        sources: &'s Sources,
    ) -> (Object<'s>, Plan) {
        let span = sources.stored_place("the linker", 0);
        let mut plan = Plan::new();
        let mut object = Object::new(Cow::Borrowed(b""), self.cpu, false, false);
        for (placed, header) in self.sections.iter().zip(table.headers()) {
            let follows = placed.origin.address().is_none() && !plan.is_empty();
            plan.push(Step::Segment((!follows).then_some(Address(0) + placed.address)));
            let mut fill = |length: u64| {
                if length == 0 {
                    return None;
                }
                let section = object.add_section(header.name, span);
                object.emit(section, &vec![filler; length as usize]);
                Some(Step::Put(FragmentRef { module: own, fragment: location(section, 0).fragment }))
            };
            for &(length, part) in &placed.parts {
                plan.extend(fill(length));
                plan.push(Step::Put(part));
            }
            plan.extend(fill(placed.padding));
            if !header.name.is_empty() {
                let prefix = [header.name, b"_"].concat();
                define_bounds(&mut object, &prefix, placed.address..placed.address + placed.size, span, sources);
            }
        }
        if let (Some(first), Some(last)) = (self.sections.first(), self.sections.last()) {
            define_bounds(&mut object, b"", first.address..last.address + last.size, span, sources);
        }
        (object, plan)
    }

    /// Puts each of the plan's `segments` in the bank of the last section that starts a file.
    pub fn name_banks(&self, table: &SectionTable, segments: &mut [Segment]) {
        let mut bank: &[u8] = b"";
        for ((placed, header), segment) in self.sections.iter().zip(table.headers()).zip(segments) {
            if placed.starts_file {
                bank = header.name;
            }
            segment.bank = bank.to_vec();
        }
    }
}

/// Adds `__PREFIXhead`, `__PREFIXtail` and `__PREFIXsize`.
fn define_bounds<'s>(object: &mut Object<'s>, prefix: &[u8], bounds: Range<u64>, span: Span, sources: &'s Sources) {
    let head = bounds.start as i64;
    let tail = bounds.end as i64;
    for (suffix, value) in [(b"head", head), (b"tail", tail), (b"size", tail - head)] {
        let name = sources.keep([b"__", prefix, suffix].concat());
        let symbol = object.module.add_symbol(name, Value::Constant(value), span);
        object.module.symbols[symbol].visibility = Visibility::Public;
        object.details.facts.push(Facts { section: UNNAMED, line: Line::default(), is_stored: true });
    }
}
