//! What each token emitted and where each name was used, for listings and the editor.

use std::ops::Range;

use foldhash::HashMap;

use super::context::MacroStore;
use super::dialect::parent_of;
use super::expanded::{Item, Layout, Piece};
use super::memory::{Chunk, Emission};
use super::names::{Definition, LabelId, LabelName, Labels, Origin};
use super::transcript;
use crate::machines::uxn::isa::{PAGE, RESET};
use crate::object::{Address, Content, Unit};
use crate::program::{DebugInfo, Emitted, Extent, Name, NameKind};
use crate::source::{Sources, Span};

/// Indices into [`DebugInfo::sections`].
const ROM_SECTION: usize = 0;
const EXPANDED_SECTION: usize = 1;

/// Gathers the names of each assembly as it ends.
pub struct Recorder<'s> {
    sources: &'s Sources,
    names: Vec<Name>,
    /// Indices into `names`. A label that several assemblies share has one definition, and so gets one entry.
    by_definition: HashMap<(Span, &'s [u8]), usize>,
    /// For a listing: where the main assembly defines constants, and labels outside the program such as ports.
    constants: Option<Vec<Span>>,
}

impl<'s> Recorder<'s> {
    pub fn new(sources: &'s Sources, wants_transcript: bool) -> Self {
        Self {
            sources,
            names: Vec::new(),
            by_definition: HashMap::default(),
            constants: wants_transcript.then(Vec::new),
        }
    }

    /// Adds the labels of one assembly, with their uses. `program_end` is none for a sub-assembly, whose bytes are not
    /// loaded at the addresses of its labels.
    pub fn add_labels(&mut self, labels: &Labels<'s>, program_end: Option<u32>) {
        let mut indices = HashMap::default();
        for (id, name, definition) in labels.defined() {
            let LabelName::Written(name) = name else { continue };
            let index = self.index_of(name, definition);
            if matches!(definition.origin, Origin::Address | Origin::Item { .. }) {
                self.names[index].kind = NameKind::Label;
            }
            self.names[index].section = section_of(definition, labels, program_end);
            let is_outside = definition.origin == Origin::Address && self.names[index].section.is_none();
            if (is_outside || definition.origin == Origin::Stack)
                && program_end.is_some()
                && let Some(constants) = &mut self.constants
            {
                constants.push(definition.span);
            }
            indices.insert(id, index);
        }
        for &(id, span) in labels.uses() {
            let parent_use = self.use_of_parent(id, span, labels);
            for (id, span) in parent_use.into_iter().chain([(id, span)]) {
                if let Some(&index) = indices.get(&id) {
                    self.names[index].uses.push(span);
                }
            }
        }
    }

    /// The index of a label's entry, which is added if it is new.
    fn index_of(&mut self, name: &'s [u8], definition: Definition) -> usize {
        let index = *self.by_definition.entry((definition.span, name)).or_insert(self.names.len());
        if index == self.names.len() {
            self.names.push(Name {
                name: name.to_vec(),
                kind: NameKind::Constant,
                value: Some(definition.value.into()),
                section: None,
                definition: definition.span,
                uses: Vec::new(),
                cycles: None,
                // `&b` spells only the end of `a/b`.
                is_local: definition.span.range().len() < name.len(),
                phase: None,
            });
        }
        index
    }

    /// A use that spells out `a/b` starts with a use of `a`.
    fn use_of_parent(&self, id: LabelId, span: Span, labels: &Labels) -> Option<(LabelId, Span)> {
        let spelling = self.sources.spelling(span);
        if *labels.get(id).name.text() != *spelling {
            return None;
        }
        let parent = parent_of(spelling)?;
        Some((labels.find(parent)?, Span { end: span.start + parent.len() as u32, ..span }))
    }

    pub fn add_macros(&mut self, macros: &MacroStore) {
        for defined in macros.iter() {
            self.names.push(Name::of_macro(defined.name, defined.definition, defined.uses.clone()));
        }
    }

    /// Joins the names with the lines of the program and of the items that follow it.
    pub fn finish(self, program: &Chunk, items: &[Item], layout: Option<&Layout>) -> DebugInfo {
        let start = u64::from(RESET);
        let mut sections = vec![extent("rom", start..start + program.bytes.len() as u64)];
        let mut lines = Vec::from_iter(lines_of(&program.emissions, &program.bytes, start, ROM_SECTION));
        let transcript = transcript::of_constants(self.constants.unwrap_or_default(), &lines, self.sources);
        let mut memory_end = u64::from(PAGE);
        if let Some(layout) = layout {
            memory_end = 1 << 32;
            sections.push(extent("expanded", layout.range()));
            for (item, &address) in items.iter().zip(layout.addresses()) {
                add_lines_of_item(item, address, &mut lines);
            }
        }
        DebugInfo {
            unit: Unit::Byte,
            memory: memory_end - start,
            lines,
            sections,
            names: self.names,
            areas: Vec::new(),
            is_final: true,
            style: Default::default(),
            claims: Vec::new(),
            reserved: program
                .reserved
                .iter()
                .map(|room| Address(room.start.into())..Address(room.end.into()))
                .collect(),
            transcript,
        }
    }
}

/// The section that a label points into, if its value is an address in the ROM.
fn section_of(definition: Definition, labels: &Labels, program_end: Option<u32>) -> Option<usize> {
    match definition.origin {
        Origin::Address => (RESET..=program_end?).contains(&definition.value.into()).then_some(ROM_SECTION),
        // On a higher page, the label's 16 bits are not its address.
        Origin::Item { page } => (labels.get(page).definition?.value == 0).then_some(EXPANDED_SECTION),
        _ => None,
    }
}

fn extent(name: &str, range: Range<u64>) -> Extent {
    Extent { name: name.into(), address: Address(0) + range.start, size: range.end - range.start }
}

fn add_lines_of_item(item: &Item, address: u64, lines: &mut Vec<Emitted>) {
    match &item.piece {
        Piece::Assembled(chunk) => lines.extend(lines_of(&chunk.emissions, &chunk.bytes, address, EXPANDED_SECTION)),
        Piece::File(bytes) if !bytes.is_empty() => {
            let whole = Emission { token: item.span, content: Content::Data, offsets: 0..bytes.len() };
            lines.extend(lines_of(&[whole], bytes, address, EXPANDED_SECTION));
        }
        _ => {}
    }
}

/// `bytes` are loaded at `address`, and the offsets of the emissions count from there.
fn lines_of(emissions: &[Emission], bytes: &[u8], address: u64, section: usize) -> impl Iterator<Item = Emitted> {
    emissions.iter().map(move |Emission { token, content, offsets }| Emitted {
        span: *token,
        address: Address(0) + address + offsets.start as u64,
        bytes: bytes[offsets.clone()].to_vec(),
        omitted: 0,
        content: *content,
        section,
        phase: None,
    })
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;
    use crate::host::{Host, MemoryFiles};
    use crate::machines::uxn::{Dialect, Prelude, ROM, SymbolForm, Uxn};
    use crate::source::Diagnostics;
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
        let show_line = |line: &Emitted| {
            let kind = if line.content == Content::Data { "data" } else { "code" };
            format!("{:x} {:02x?} {kind} {}", line.address.0, line.bytes, spelt(&line.span))
        };
        let show_name = |name: &Name| {
            let uses: Vec<_> = name.uses.iter().map(spelt).collect();
            format!("{} {:?} {:x?} {} {uses:?}", name.name.as_bstr(), name.kind, name.value, spelt(&name.definition))
        };
        (debug_info.lines.iter().map(show_line).collect(), debug_info.names.iter().map(show_name).collect())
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
