//! What each token emitted and where each name was used, for listings and the editor.
//!
//! A later token may overwrite an earlier one's bytes, cut them off or move them to expanded memory. So each address
//! has an owner, and the lines are read off the owners once the bytes are final.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::assembly::Assembly;
use super::expanded::{Expanded, Piece};
use super::labels::{LabelName, Origin, parent_of};
use super::memory::{PAGE, RESET};
use crate::link::{Extent, Name, NameKind, Trace, TracedLine};
use crate::object::{Address, Content, Unit};
use crate::source::Span;

/// Indices into [`Trace::sections`].
const CONVENTIONAL: usize = 0;
const EXPANDED: usize = 1;

/// The token that a byte came from.
#[derive(Clone, Copy)]
struct Owner {
    span: Span,
    content: Content,
    /// Grows with the order of the source.
    serial: u64,
}

/// Consecutive bytes from one token.
pub struct Emission {
    owner: Owner,
    offsets: Range<usize>,
}

/// By address.
#[derive(Default)]
pub struct Owners(BTreeMap<u32, Owner>);

impl Owners {
    /// Removes those of `range`, and counts their offsets from its start.
    pub fn take(&mut self, range: Range<u32>) -> Vec<Emission> {
        let mut emissions: Vec<Emission> = Vec::new();
        for (address, owner) in self.0.extract_if(range.clone(), |_, _| true) {
            let offset = (address - range.start) as usize;
            match emissions.last_mut() {
                Some(last) if last.owner.span == owner.span && last.offsets.end == offset => last.offsets.end += 1,
                _ => emissions.push(Emission { owner, offsets: offset..offset + 1 }),
            }
        }
        emissions.sort_by_key(|emission| emission.owner.serial);
        emissions
    }
}

#[derive(Default)]
pub struct Recorder<'s> {
    serial: u64,
    names: Vec<Name>,
    /// Indices into `names`. A label that assemblies share is known by its definition.
    by_definition: HashMap<(Span, &'s [u8]), usize>,
}

impl Assembly<'_, '_> {
    /// Gives bytes to the current token.
    #[cold]
    pub fn claim(&mut self, at: u32, size: usize, content: Content) {
        let Some(recorder) = &mut self.run.recorder else { return };
        recorder.serial += 1;
        let owner = Owner { span: self.input.span(), content, serial: recorder.serial };
        for address in (at..PAGE).take(size).filter(|&address| address >= RESET) {
            let known = self.owners.0.entry(address).or_insert(owner);
            if known.span != owner.span {
                *known = owner;
            }
        }
    }

    /// A poke patches another token's byte, but does not take it over.
    pub fn claim_unowned(&mut self, at: u32, size: usize) {
        for address in (at..PAGE).take(size) {
            if !self.owners.0.contains_key(&address) {
                self.claim(address, 1, Content::Data);
            }
        }
    }

    /// Adds this assembly's labels and their uses to those of the run.
    pub fn record_names(&mut self) {
        let Some(Recorder { names, by_definition, .. }) = &mut self.run.recorder else { return };
        let mut indices = HashMap::default();
        for (id, name, definition) in self.labels.defined() {
            let LabelName::Written(name) = name else { continue };
            let is_address = matches!(definition.origin, Origin::Address | Origin::Item(_));
            let index = *by_definition.entry((definition.span, name)).or_insert(names.len());
            if index == names.len() {
                let (value, definition) = (Some(definition.value.into()), definition.span);
                let kind = NameKind::Constant;
                names.push(Name { name: name.to_vec(), kind, value, section: None, definition, uses: Vec::new() });
            }
            if is_address {
                names[index].kind = NameKind::Label;
            }
            names[index].section = match definition.origin {
                Origin::Address if self.sub_assembly.is_none() => {
                    (RESET..=self.memory.end()).contains(&definition.value.into()).then_some(CONVENTIONAL)
                }
                Origin::Item(_) => Some(EXPANDED),
                _ => None,
            };
            indices.insert(id, index);
        }
        for &(id, span) in &self.labels.uses {
            // A use that spells out `a/b` starts with a use of `a`.
            let spelling = self.run.sources.spelling(span);
            let parent = parent_of(spelling).filter(|_| *self.labels.list[id].name.text() == *spelling);
            let parent = parent.and_then(|it| Some((self.labels.find(it)?, span.start + it.len() as u32)));
            for (id, end) in parent.into_iter().chain([(id, span.end)]) {
                if let Some(&index) = indices.get(&id) {
                    names[index].uses.push(Span { end, ..span });
                }
            }
        }
    }

    /// The trace of the run, if the job asks for one. The ROM holds conventional memory up to `end`.
    pub fn trace(&mut self, end: u32, expanded: Option<&Expanded>) -> Option<Trace> {
        self.record_names();
        let mut names = self.run.recorder.take()?.names;
        names.extend(self.run.macros.list.iter_mut().map(|it| Name {
            name: it.name.to_vec(),
            kind: NameKind::Macro,
            value: None,
            section: None,
            definition: it.definition,
            uses: std::mem::take(&mut it.uses),
        }));
        let mut sections = vec![extent("rom", RESET.into()..end.into())];
        let emissions = self.owners.take(RESET..end);
        let mut lines = Vec::from_iter(lines_of(&emissions, self.memory.slice(RESET..end), RESET.into(), CONVENTIONAL));
        let mut memory_end = PAGE.into();
        if let Some(Expanded { addresses, range }) = expanded {
            memory_end = 1 << 32;
            sections.push(extent("expanded", range.clone()));
            for (item, &address) in self.run.items.iter().zip(addresses) {
                let whole = Emission {
                    owner: Owner { span: item.span, content: Content::Data, serial: 0 },
                    offsets: 0..item.piece.bytes().len(),
                };
                let emissions = match &item.piece {
                    Piece::Assembled(_, emissions) => emissions,
                    Piece::File([_, ..]) => std::slice::from_ref(&whole),
                    _ => continue,
                };
                lines.extend(lines_of(emissions, item.piece.bytes(), address, EXPANDED));
            }
        }
        Some(Trace { unit: Unit::Byte, memory: memory_end - u64::from(RESET), lines, sections, names })
    }
}

fn extent(name: &str, range: Range<u64>) -> Extent {
    Extent { name: name.into(), address: Address(0) + range.start, size: range.end - range.start }
}

fn lines_of(emissions: &[Emission], bytes: &[u8], address: u64, section: usize) -> impl Iterator<Item = TracedLine> {
    emissions.iter().map(move |Emission { owner, offsets }| TracedLine {
        span: owner.span,
        address: Address(0) + address + offsets.start as u64,
        bytes: bytes[offsets.clone()].to_vec(),
        content: owner.content,
        section,
    })
}
