//! Which statements are resident, and which are in which overlay.

use std::collections::BTreeMap;

use index_vec::IndexVec;

use super::settings::Settings;
use crate::link::{Plan, Step};
use crate::machines::dcpu16::asm::outline::{Form, TEXT};
use crate::machines::dcpu16::link::link_set::LinkSet;
use crate::machines::dcpu16::link::sequence::Sequence;
use crate::object::{FragmentRef, ModuleId};
use crate::source::{Diagnostic, Diagnostics, Sources};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Resident,
    /// Counted from 1.
    Overlay(usize),
    /// After the window, where `_end` is.
    End,
}

pub struct Placement<'a, 's> {
    pub sequence: &'a Sequence<'a, 's>,
    of_module: IndexVec<ModuleId, Part>,
}

impl<'a, 's> Placement<'a, 's> {
    pub fn new(sequence: &'a Sequence<'a, 's>, settings: &Settings) -> Self {
        Self { sequence, of_module: parts_of_modules(sequence.outlines.len(), settings) }
    }

    /// The part of the statement with this index.
    pub fn of(&self, position: usize) -> Part {
        self.of_fragment(self.sequence.statements[position].at)
    }

    pub fn of_fragment(&self, at: FragmentRef) -> Part {
        let module = &self.sequence.linker.modules[at.module];
        let is_text = module.sections[module.fragments[at.fragment].section].name == TEXT;
        if is_text { self.of_module(at.module) } else { Part::Resident }
    }

    /// The part that has a module's text.
    pub fn of_module(&self, module: ModuleId) -> Part {
        self.of_module[module]
    }

    pub fn refuse_origins(&self, diagnostics: &mut Diagnostics) {
        let sequence = self.sequence;
        for statement in sequence.statements.iter().filter(|statement| matches!(statement.form, Form::Origin)) {
            let error = Diagnostic::error(sequence.span(statement), "a program with overlays cannot set an origin");
            diagnostics.push(error.help("the base address and --overlay-window say where its parts go"));
        }
    }

    /// The steps of each part, in link order. An origin has been refused, and a module's end has no words, so both
    /// are passed over.
    pub fn group(&self, plan: &[Step]) -> BTreeMap<Part, Plan> {
        let mut groups = BTreeMap::<Part, Plan>::new();
        for &step in plan {
            let position = self.sequence.position_of_step(step);
            let step = match (step, position.map(|position| &self.sequence.statements[position])) {
                (Step::Put(at), Some(named)) if matches!(named.form, Form::Origin) || named.at.module != at.module => {
                    Step::Skip(at)
                }
                _ => step,
            };
            groups.entry(position.map_or(Part::Resident, |position| self.of(position))).or_default().push(step);
        }
        groups
    }
}

/// The overlays' modules come after the ordinary ones, and only `_end`'s follows them.
fn parts_of_modules(count: usize, settings: &Settings) -> IndexVec<ModuleId, Part> {
    let numbered = settings.overlays.iter().zip(1..);
    let overlaid: Vec<_> = numbered.flat_map(|(files, number)| vec![Part::Overlay(number); files.len()]).collect();
    std::iter::repeat_n(Part::Resident, count - overlaid.len() - 1).chain(overlaid).chain([Part::End]).collect()
}

/// Names each overlay's text after it. A map needs that, since the overlays share their addresses.
pub fn name_sections<'s>(set: &mut LinkSet<'s>, settings: &Settings, sources: &'s Sources) {
    for (part, module) in parts_of_modules(set.modules.len(), settings).into_iter().zip(&mut set.modules) {
        if let Part::Overlay(number) = part {
            let name = sources.keep(format!("overlay{number}").into_bytes());
            for section in module.sections.iter_mut().filter(|section| section.name == TEXT) {
                section.name = name;
            }
        }
    }
}
