//! Storing the value of each fixup, and gathering the finished bytes.

use std::ops::Range;

use index_vec::IndexVec;

use super::{Layout, Linker, Step};
use crate::object::{Fixup, FragmentRef, ModuleId, Modules, Shape};
use crate::program::Segment;
use crate::source::{Diagnostics, Result, limits};

/// The bytes of every module's sections, with their fixups stored.
pub struct Patched<'a, 's> {
    modules: &'a Modules<'s>,
    /// Those of all sections, end to end.
    bytes: Vec<u8>,
    /// Where each section starts in that.
    starts: Vec<usize>,
    /// Each module's first entry in that.
    first_sections: IndexVec<ModuleId, usize>,
}

impl<'a, 's> Linker<'a, 's> {
    /// Patches the fragments that the layout puts in the program.
    pub fn patch(self, layout: &Layout, diagnostics: &mut Diagnostics) -> Patched<'a, 's> {
        self.patch_with(|module| self.modules[module].fixups.iter().cloned(), layout, diagnostics)
    }

    /// The same for a machine that keeps its fixups in a form of its own.
    pub fn patch_with<Fixups: Iterator<Item = Fixup>>(
        self,
        fixups_of: impl Fn(ModuleId) -> Fixups,
        layout: &Layout,
        diagnostics: &mut Diagnostics,
    ) -> Patched<'a, 's> {
        let mut evaluator = self.evaluator();
        let mut patched = Patched::copy_of(self.modules);
        for (id, module) in self.modules.iter_enumerated() {
            for Fixup { at, expr, field, span } in fixups_of(id) {
                let fragment = FragmentRef { module: id, fragment: at.fragment };
                let Some(placed) = layout.get(fragment).filter(|placed| placed.size.is_some()) else { continue };
                let start = patched.range_of(fragment).start + at.offset as usize * module.unit.bytes();
                let store = |value| field.store(value, placed.address + at.offset.into(), &mut patched.bytes[start..]);
                match layout.evaluate(&mut evaluator, id, expr).map(store) {
                    Ok(Ok(())) => {}
                    Ok(Err(miss)) => diagnostics.push(miss.diagnose_at(span, diagnostics.sources())),
                    Err(fault) => diagnostics.push(fault.diagnose(self.modules, span, diagnostics)),
                }
            }
        }
        patched
    }
}

impl<'a, 's> Patched<'a, 's> {
    fn copy_of(modules: &'a Modules<'s>) -> Self {
        let size = modules.iter().flat_map(|module| &module.sections).map(|section| section.bytes.len()).sum();
        let mut copy =
            Self { modules, bytes: Vec::with_capacity(size), starts: Vec::new(), first_sections: IndexVec::new() };
        for module in modules {
            copy.first_sections.push(copy.starts.len());
            for section in &module.sections {
                copy.starts.push(copy.bytes.len());
                copy.bytes.extend_from_slice(&section.bytes);
            }
        }
        copy
    }

    #[inline]
    fn range_of(&self, at: FragmentRef) -> Range<usize> {
        let fragment = &self.modules[at.module].fragments[at.fragment];
        let section = self.starts[self.first_sections[at.module] + fragment.section.index()];
        section + fragment.range().start..section + fragment.range().end
    }

    /// A fragment's bytes; once, if it is repeated.
    pub fn bytes_of(&self, at: FragmentRef) -> &[u8] {
        &self.bytes[self.range_of(at)]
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
