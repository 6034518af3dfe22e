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
use crate::object::{Address, Content, Unit};
use crate::program::{DebugInfo, Emitted, Extent, Name, NameKind};
use crate::source::Span;

/// Indices into [`DebugInfo::sections`].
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
                // On a higher page, the label's 16 bits are not its address.
                Origin::Item(page) => self.labels.list[page].definition.filter(|it| it.value == 0).map(|_| EXPANDED),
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

    /// The debug information of the run, if the job asks for one. The ROM holds conventional memory up to `end`.
    pub fn debug_info(&mut self, end: u32, expanded: Option<&Expanded>) -> Option<DebugInfo> {
        self.record_names();
        let mut names = self.run.recorder.take()?.names;
        let macros = self.run.macros.list.iter_mut();
        names.extend(macros.map(|it| Name::of_macro(it.name, it.definition, std::mem::take(&mut it.uses))));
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
        Some(DebugInfo {
            unit: Unit::Byte,
            memory: memory_end - u64::from(RESET),
            lines,
            sections,
            names,
            is_final: true,
        })
    }
}

fn extent(name: &str, range: Range<u64>) -> Extent {
    Extent { name: name.into(), address: Address(0) + range.start, size: range.end - range.start }
}

fn lines_of(emissions: &[Emission], bytes: &[u8], address: u64, section: usize) -> impl Iterator<Item = Emitted> {
    emissions.iter().map(move |Emission { owner, offsets }| Emitted {
        span: owner.span,
        address: Address(0) + address + offsets.start as u64,
        bytes: bytes[offsets.clone()].to_vec(),
        omitted: 0,
        content: owner.content,
        section,
    })
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::super::{Dialect, Prelude, ROM, SymbolForm, Uxn};
    use super::*;
    use crate::host::{Host, MemoryFiles};
    use crate::source::{Diagnostics, Sources};
    use crate::target::{Job, Machine};

    /// The lines and the names of a build's debug information, as text.
    fn emitted(main: &str, sub: &str) -> (Vec<String>, Vec<String>) {
        let files = MemoryFiles::new([("main.tal".into(), main.into()), ("sub.tal".into(), sub.into())]);
        let mut job = Job::new(vec!["main.tal".into()], &ROM, "out.rom".into());
        job.wanted.debug_info = true;
        let uxn = Uxn { dialect: Dialect::Modern, prelude: vec![Prelude::Reset], symbol_form: SymbolForm::Emulator };
        let sources = Sources::new(Host::sealed(files));
        let debug_info = uxn.link(&job, &mut Diagnostics::new(&sources)).debug_info.unwrap();
        let spelt = |span: &Span| sources.spelling(*span).as_bstr();
        let line = |it: &Emitted| {
            let kind = if it.content == Content::Data { "data" } else { "code" };
            format!("{:x} {:02x?} {kind} {}", it.address.0, it.bytes, spelt(&it.span))
        };
        let name = |it: &Name| {
            let uses: Vec<_> = it.uses.iter().map(spelt).collect();
            format!("{} {:?} {:x?} {} {uses:?}", it.name.as_bstr(), it.kind, it.value, spelt(&it.definition))
        };
        (debug_info.lines.iter().map(line).collect(), debug_info.names.iter().map(name).collect())
    }

    #[test]
    fn lines_hold_the_final_bytes() {
        let (lines, _) = emitted(r"%m { INC } ;end m m $2 1234 \_1w2w @end \ee \107 \_p 00", "");
        let expected = [
            "100 [a0, 01, 0b] code ;end",
            "103 [01] code INC",
            "104 [01] code INC",
            "107 [ee, 34] data 1234",
            r"109 [01, 02] data \_1w2w",
        ];
        assert_eq!(lines, expected);
    }

    #[test]
    fn an_overwritten_byte_has_one_owner() {
        let (lines, _) = emitted(r#"@a "abc ;a |0101 ee |0105 ee"#, "");
        let expected =
            [r#"100 [61] data "abc"#, r#"102 [63] data "abc"#, "103 [a0, 01, 00] code ;a", "101 [ee] data ee"];
        assert_eq!(lines, expected);
    }

    #[test]
    fn items_are_listed_where_they_are_loaded() {
        let (lines, _) = emitted(r"01 [^ 02 ]^ 03 \B4 \^sub.tal |4000 ^sub.tal", "POP");
        let expected = [
            "100 [01] data 01",
            "101 [03] data 03",
            "102 [02] data 02",
            r"110 [50, 4f, 50] data \^sub.tal",
            "113 [02] code POP",
        ];
        assert_eq!(lines, expected);
    }

    #[test]
    fn names_gather_their_uses_from_every_assembly() {
        let (_, names) = emitted(r"%m { } @a &x !&x ;a/x m \5 \@k \+k \+m \*o go ^sub.tal", r"@go .k m \+go");
        let expected = [
            r#"k Constant Some(5) k ["k", "k"]"#,
            r#"go Label Some(109) go ["go", "go"]"#,
            r#"a Label Some(100) a ["a"]"#,
            r#"a/x Label Some(100) x ["x", "a/x"]"#,
            "o Label Some(109) o []",
            "o^ Constant Some(0) o []",
            r#"m Macro None m ["m", "m", "m"]"#,
        ];
        assert_eq!(names, expected);
    }

    #[test]
    fn an_error_leaves_the_rest() {
        let (lines, names) = emitted("@a #1 ;gone !a", "");
        assert_eq!(lines, ["100 [a0, ff, ff] code ;gone", "103 [40, ff, fa] code !a"]);
        assert_eq!(names, [r#"a Label Some(100) a ["a"]"#]);
    }
}
