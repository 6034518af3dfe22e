//! Where each section goes, in memory and in the files.

use std::borrow::Cow;

use super::relocation::Relocation;
use super::{Binary, Placing};
use crate::link::{Plan, Segment, Step};
use crate::machines::z80::isa::Cpu;
use crate::machines::z80::object::{Facts, Line, Object, Origin, UNNAMED, describe, location};
use crate::machines::z80::section_table::SectionTable;
use crate::machines::z80::{checks, section_limit, section_overflow};
use crate::object::{Address, FragmentRef, ModuleId, Modules, Value, Visibility};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Place, Result, Sources};

const PROGRAM_SIZE: Limit = Limit { max: 320 << 20, unit: "bytes in a linked program" };

#[derive(Clone, Default)]
struct Placed {
    parts: Vec<FragmentRef>,
    address: u64,
    size: u64,
    /// Filler at its end, which aligns the next section and counts in `size`.
    padding: u64,
    starts_file: bool,
}

/// One entry for each section of the table.
pub struct Arrangement {
    sections: Vec<Placed>,
    cpu: Cpu,
}

impl Arrangement {
    pub fn new(
        modules: &Modules,
        table: &SectionTable,
        placing: Placing,
        cpu: Cpu,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let (mut sections, limit) = (vec![Placed::default(); table.headers().len()], section_limit(cpu));
        for (module, parts) in modules.iter_enumerated() {
            for (id, part) in parts.sections.iter_enumerated() {
                let (at, placed) = (
                    FragmentRef { module, fragment: location(id, 0).fragment },
                    &mut sections[table.index_of(part.name)],
                );
                let had_room = placed.size <= limit.into();
                placed.parts.push(at);
                placed.size += part.bytes.len() as u64;
                if had_room && placed.size > limit.into() && part.bytes.len() as u64 != placed.size {
                    diagnostics.push(Diagnostic::error(
                        parts.fragments[at.fragment].span,
                        section_overflow(part.name, placed.size, limit),
                    ));
                }
            }
        }
        let mut end = 0;
        for (index, header) in table.headers().iter().enumerate() {
            let (mut placement, is_named) = (header.placement, index > 0);
            let ignores_origin = placing == Placing::Relocatable || (placing == Placing::OneFile && is_named);
            if ignores_origin && let Origin::At(origin) = std::mem::take(&mut placement.origin) {
                let message = format!("the origin {origin:#06x} of {} is ignored", describe(header.name));
                diagnostics.push(Diagnostic::named(&checks::IGNORED_ORIGIN, placement.span, message));
            }
            diagnostics.report(placement.check(header.name, placement.span));
            let has_bytes = sections[index].size > 0;
            if let Origin::At(origin) = placement.origin {
                end = origin.into();
            } else if has_bytes && is_named {
                let padding = u64::next_multiple_of(end, placement.alignment.into()) - end;
                let before = &mut sections[index - 1];
                if padding > 0 && before.size + padding > limit.into() {
                    let overflow = section_overflow(table.headers()[index - 1].name, before.size + padding, limit);
                    diagnostics.push(
                        Diagnostic::error(placement.span, overflow)
                            .help("that includes the filler which aligns this one"),
                    );
                } else {
                    before.starts_file |= placing == Placing::Split && padding > 0;
                    (before.padding, before.size, end) = (padding, before.size + padding, end + padding);
                }
            }
            sections[index].address = end;
            sections[index].starts_file =
                !is_named || placement.origin != Origin::Follows || (placing == Placing::Split && has_bytes);
            end += sections[index].size;
        }
        Self { sections, cpu }
    }

    /// Alignment can make gigabytes of a small source.
    pub fn check_size(&self) -> Result<()> {
        PROGRAM_SIZE.check(self.sections.iter().map(|it| it.size).sum(), Place::Nowhere)
    }

    /// The CPU's address space; more, if there are banks above it.
    pub fn memory(&self) -> u64 {
        let space = u64::from(section_limit(self.cpu));
        self.sections.iter().map(|it| (it.address + it.size).next_multiple_of(space)).fold(space, u64::max)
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
        let (span, mut plan) = (sources.stored_place("the linker", 0), Plan::new());
        let mut object = Object::new(Cow::Borrowed(b""), self.cpu, false, false);
        let define_bounds = |object: &mut Object<'s>, prefix: &[u8], head: u64, tail: u64| {
            for (suffix, value) in
                [(b"head", head as i64), (b"tail", tail as i64), (b"size", tail as i64 - head as i64)]
            {
                let symbol = object.module.add_symbol(
                    sources.keep([b"__", prefix, suffix].concat()),
                    Value::Constant(value),
                    span,
                );
                object.module.symbols[symbol].visibility = Visibility::Public;
                object.details.facts.push(Facts { section: UNNAMED, line: Line::default(), is_stored: true });
            }
        };
        for (placed, header) in self.sections.iter().zip(table.headers()) {
            plan.push(Step::Segment(Some(Address(0) + placed.address)));
            plan.extend(placed.parts.iter().copied().map(Step::Put));
            if placed.padding > 0 {
                let padding = object.add_section(header.name, span);
                object.emit(padding, &vec![filler; placed.padding as usize]);
                plan.push(Step::Put(FragmentRef { module: own, fragment: location(padding, 0).fragment }));
            }
            if !header.name.is_empty() {
                define_bounds(&mut object, &[header.name, b"_"].concat(), placed.address, placed.address + placed.size);
            }
        }
        if let (Some(first), Some(last)) = (self.sections.first(), self.sections.last()) {
            define_bounds(&mut object, b"", first.address, last.address + last.size);
        }
        (object, plan)
    }

    /// `segments` are those of the plan.
    pub fn binaries(
        &self,
        table: &SectionTable,
        segments: &[Segment],
        relocations: Option<&Vec<Relocation>>,
    ) -> Vec<Binary> {
        let mut in_sections = vec![Vec::new(); segments.len()];
        relocations
            .into_iter()
            .flatten()
            .for_each(|relocation| in_sections[relocation.section].push(relocation.address));
        let mut binaries: Vec<Binary> = Vec::new();
        for (((placed, header), segment), addresses) in
            self.sections.iter().zip(table.headers()).zip(segments).zip(in_sections)
        {
            if placed.starts_file {
                binaries.push(Binary {
                    section: header.name.to_vec(),
                    bytes: Vec::new(),
                    relocations: relocations.map(|_| Vec::new()),
                });
            }
            let binary = binaries.last_mut().expect("the first section starts a file");
            let offset = |address: Address| (address.0 - segment.address.0 + binary.bytes.len() as i64) as u16;
            let offsets: Vec<u8> = addresses.into_iter().map(offset).flat_map(u16::to_le_bytes).collect();
            binary.relocations.iter_mut().for_each(|file| file.extend(&offsets));
            binary.bytes.extend_from_slice(&segment.bytes);
        }
        binaries
    }
}
