//! Storing the value of each fixup, and gathering the finished bytes.

use index_vec::IndexVec;

use super::{Layout, Linker, Step};
use crate::object::{FragmentRef, ModuleId, Modules, SectionId, Shape};
use crate::program::Segment;
use crate::source::{Diagnostics, Result, limits};

/// The bytes of every module's sections, with their fixups stored.
pub struct Patched<'a, 's> {
    modules: &'a Modules<'s>,
    sections: IndexVec<ModuleId, IndexVec<SectionId, Vec<u8>>>,
}

impl<'a, 's> Linker<'a, 's> {
    /// Patches the fragments that the layout puts in the program.
    pub fn patch(self, layout: &Layout, diagnostics: &mut Diagnostics) -> Patched<'a, 's> {
        let mut evaluator = self.evaluator();
        let mut patched = Patched { modules: self.modules, sections: IndexVec::with_capacity(self.modules.len()) };
        for (id, module) in self.modules.iter_enumerated() {
            let mut sections: IndexVec<SectionId, _> =
                module.sections.iter().map(|section| section.bytes.clone()).collect();
            for fixup in &module.fixups {
                let placed = layout.get(FragmentRef { module: id, fragment: fixup.at.fragment });
                let Some(placed) = placed.filter(|placed| placed.size.is_some()) else { continue };
                let fragment = &module.fragments[fixup.at.fragment];
                let offset = fragment.range().start + fixup.at.offset as usize * module.unit.bytes();
                let address = placed.address + fixup.at.offset.into();
                let bytes = &mut sections[fragment.section][offset..];
                match layout
                    .evaluate(&mut evaluator, id, fixup.expr)
                    .map(|value| fixup.field.store(value, address, bytes))
                {
                    Ok(Ok(())) => {}
                    Ok(Err(miss)) => {
                        diagnostics.push(miss.diagnose_at(fixup.span, diagnostics.sources()));
                    }
                    Err(fault) => diagnostics.push(fault.diagnose(self.modules, fixup.span, diagnostics)),
                }
            }
            patched.sections.push(sections);
        }
        patched
    }
}

impl Patched<'_, '_> {
    /// A fragment's bytes; once, if it is repeated.
    pub fn bytes_of(&self, at: FragmentRef) -> &[u8] {
        let fragment = &self.modules[at.module].fragments[at.fragment];
        &self.sections[at.module][fragment.section][fragment.range()]
    }

    /// One segment for each `Step::Segment` and each origin in the plan.
    pub fn segments(&self, plan: &[Step], layout: &Layout) -> Result<Vec<Segment>> {
        let mut segments: Vec<Segment> = Vec::new();
        let mut end = Default::default();
        let mut lengths = self.segment_lengths(plan, layout)?.into_iter();
        let mut start_at = |address| Segment::new(address, Vec::with_capacity(lengths.next().unwrap_or(0)));
        for &step in plan {
            let at = match step {
                Step::Put(at) => at,
                Step::Skip(_) => continue,
                Step::Segment(origin) => {
                    end = origin.unwrap_or(end);
                    segments.push(start_at(end));
                    continue;
                }
            };
            let module = &self.modules[at.module];
            let fragment = &module.fragments[at.fragment];
            let placed = layout.get(at).expect("the layout is that of the plan");
            let units = placed.size.unwrap_or(0);
            end = placed.address + units;
            let bytes = &mut segments.last_mut().expect("a plan starts with a segment").bytes;
            match fragment.shape {
                Shape::Fixed => bytes.extend_from_slice(self.bytes_of(at)),
                Shape::Repeated(_) => {
                    extend_with_copies(bytes, self.bytes_of(at), units as usize * module.unit.bytes())
                }
                Shape::Origin(_) => segments.push(start_at(layout.origin(at).map_or(end, |origin| origin.load))),
            }
        }
        Ok(segments)
    }

    /// Measured first, since a vector that grows to a gigabyte may ask for two.
    fn segment_lengths(&self, plan: &[Step], layout: &Layout) -> Result<Vec<usize>> {
        let mut lengths = Vec::new();
        let mut total = 0;
        for &step in plan {
            let Step::Put(at) = step else {
                lengths.extend(matches!(step, Step::Segment(_)).then_some(0));
                continue;
            };
            let module = &self.modules[at.module];
            let fragment = &module.fragments[at.fragment];
            let length =
                layout.get(at).and_then(|placed| placed.size).unwrap_or(0).saturating_mul(module.unit.bytes() as u64);
            limits::OUTPUT_SIZE.spend(&mut total, length, fragment.span)?;
            *lengths.last_mut().expect("a plan starts with a segment") += length as usize;
            lengths.extend(matches!(fragment.shape, Shape::Origin(_)).then_some(0));
        }
        Ok(lengths)
    }
}

/// Adds `length` bytes of a repeated pattern, doubling what is there, since a gap may be a gigabyte.
fn extend_with_copies(bytes: &mut Vec<u8>, pattern: &[u8], length: usize) {
    let start = bytes.len();
    let end = bytes.len() + length;
    bytes.extend_from_slice(&pattern[..pattern.len().min(length)]);
    while (start + 1..end).contains(&bytes.len()) {
        bytes.extend_from_within(start..start + (bytes.len() - start).min(end - bytes.len()));
    }
}
