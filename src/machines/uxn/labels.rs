//! Labels: their table, their scopes, and the tokens that define them.

use std::borrow::Cow;

use foldhash::HashMap;
use index_vec::IndexVec;

use super::assembly::Assembly;
use super::memory::{PAGE, RESET};
use super::{Dialect, checks, limits, opcode};
use crate::source::{ChainId, Diagnostic, FileId, Result, Span, quoted};

index_vec::define_index_type! { pub struct LabelId = u32; }

#[derive(Clone, Copy)]
pub enum LabelName<'s> {
    /// In full, with its scope.
    Written(&'s [u8]),
    Lambda(u32),
    Anonymous(u32),
}

impl<'s> LabelName<'s> {
    pub fn written(self) -> Option<&'s [u8]> {
        if let Self::Written(name) = self { Some(name) } else { None }
    }

    pub fn text(self) -> Cow<'s, [u8]> {
        match self {
            Self::Written(name) => name.into(),
            Self::Lambda(number) => format!("λ{number:02x}").into_bytes().into(),
            Self::Anonymous(number) => format!("\\{number:x}\\").into_bytes().into(),
        }
    }
}

/// What gave a label its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Address,
    Stack,
    CommandLine,
    /// The two labels of a `\*`. The first knows the second.
    Item(LabelId),
    ItemPage,
    /// Another assembly, through `\+`.
    Shared,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub value: u16,
    pub origin: Origin,
    pub span: Span,
}

pub struct Label<'s> {
    pub name: LabelName<'s>,
    pub definition: Option<Definition>,
    pub is_used: bool,
    /// A use gave the name in full, and so is a use of the parent too.
    pub is_spelt_out: bool,
}

#[derive(Default)]
pub struct Labels<'s> {
    pub list: IndexVec<LabelId, Label<'s>>,
    by_name: HashMap<&'s [u8], LabelId>,
    in_order_of_definition: Vec<LabelId>,
    /// The true addresses of the labels that 16 bits cannot hold.
    pub past_end: HashMap<LabelId, u32>,
    /// Where a scope and a name are joined to be looked up.
    scratch: Vec<u8>,
    /// Empty unless the job asks for debug information.
    pub uses: Vec<(LabelId, Span)>,
}

/// The text before the first `/`.
pub fn parent_of(name: &[u8]) -> Option<&[u8]> {
    name.iter().position(|&byte| byte == b'/').map(|slash| &name[..slash])
}

impl<'s> Labels<'s> {
    pub fn expect(&mut self, count: usize) {
        self.by_name.reserve(count);
        self.list.reserve(count);
    }

    pub fn add(&mut self, name: LabelName<'s>) -> LabelId {
        self.list.push(Label { name, definition: None, is_used: false, is_spelt_out: false })
    }

    pub fn intern(&mut self, name: &'s [u8]) -> LabelId {
        let next = self.list.next_idx();
        let id = *self.by_name.entry(name).or_insert(next);
        if id == next { self.add(LabelName::Written(name)) } else { id }
    }

    pub fn find(&self, name: &[u8]) -> Option<LabelId> {
        self.by_name.get(name).copied()
    }

    pub fn definition_of(&self, name: &[u8]) -> Option<Definition> {
        self.list[self.find(name)?].definition
    }

    /// In order of definition.
    pub fn defined(&self) -> impl Iterator<Item = (LabelId, LabelName<'s>, Definition)> {
        let entry = |&id: &LabelId| Some((id, self.list[id].name, self.list[id].definition?));
        self.in_order_of_definition.iter().filter_map(entry)
    }

    /// A label with a bad name is defined all the same, so that its uses are not errors too.
    pub fn define(&mut self, id: LabelId, definition: Definition) -> Result<()> {
        let label = &mut self.list[id];
        if let Some(earlier) = label.definition {
            let message = match label.name {
                LabelName::Written(name) => format!("the label {} is defined twice", quoted(name)),
                _ => "both ends of this block define its label".to_owned(),
            };
            return Err(Diagnostic::error(definition.span, message).first_definition(earlier.span));
        }
        label.definition = Some(definition);
        self.in_order_of_definition.push(id);
        let LabelName::Written(name) = label.name else { return Ok(()) };
        opcode::objection_to_name(name).map_or(Ok(()), |objection| {
            Err(Diagnostic::error(definition.span, format!("the label name {} {objection}", quoted(name))))
        })
    }
}

impl<'s> Assembly<'_, 's> {
    /// `@name`
    pub fn label(&mut self, name: &'s [u8]) -> Result<()> {
        // A name file has such names for its anonymous labels.
        if name.starts_with(b"\\") {
            return Ok(());
        }
        self.scope = self.run.dialect.scope_of(name);
        let (id, span) = (self.labels.intern(name), self.input.span_of(name));
        self.reserving.label = Some((id, self.memory.address()));
        self.define_here(id, span)
    }

    /// `&name`
    pub fn sublabel(&mut self, name: &[u8]) -> Result<()> {
        let (id, span) = (self.in_scope(name)?, self.input.span_of(name));
        self.reserving.label = Some((id, self.memory.address()));
        self.define_here(id, span)
    }

    /// `\@name`
    pub fn pop_label(&mut self, name: &'s [u8]) -> Result<()> {
        let (popped, span) = (self.pop(), self.input.span_of(name));
        let id = self.labels.intern(name);
        self.define(id, Definition { value: *popped.as_ref().unwrap_or(&0), origin: Origin::Stack, span })?;
        popped.map(drop)
    }

    /// A `-D` flag, whose name is all the text of `file`.
    pub fn define_constant(&mut self, file: FileId, value: i64) -> Result<()> {
        let name = self.run.sources.text(file);
        let (id, span) = (self.labels.intern(name), Span::start_of(file, ChainId::ROOT).at(0..name.len()));
        self.define(id, Definition { value: value as u16, origin: Origin::CommandLine, span })?;
        if !(i16::MIN.into()..=u16::MAX.into()).contains(&value) {
            let error =
                Diagnostic::error(span, format!("the value of {}, {value}, does not fit a label", quoted(name)));
            return Err(error.help("a label has 16 bits"));
        }
        Ok(())
    }

    pub fn define(&mut self, id: LabelId, definition: Definition) -> Result<()> {
        self.run.count_entry(definition.span)?;
        self.labels.define(id, definition)
    }

    pub fn define_here(&mut self, id: LabelId, span: Span) -> Result<()> {
        let address = self.memory.address();
        self.define(id, Definition { value: address as u16, origin: Origin::Address, span })?;
        if address >= PAGE {
            self.labels.past_end.insert(id, address);
        }
        self.refuse_inline("a label")
    }

    /// The label `SCOPE/name`.
    fn in_scope(&mut self, name: &[u8]) -> Result<LabelId> {
        let size = (self.scope.len() + name.len()) as u64;
        limits::SCOPED_BYTES.spend(&mut self.run.spent.scoped_bytes, size, self.input.span())?;
        let full = &mut self.labels.scratch;
        full.clear();
        [self.scope, b"/", name].iter().for_each(|part| full.extend_from_slice(part));
        let known = self.labels.find(&self.labels.scratch);
        Ok(known.unwrap_or_else(|| self.labels.intern(self.run.sources.keep(self.labels.scratch.clone()))))
    }

    /// The label that the current token uses, where `&x` and `/x` are in the scope.
    pub fn mention(&mut self, name: &'s [u8]) -> Result<LabelId> {
        let [b'&' | b'/', local @ ..] = name else { return Ok(self.mention_in_full(name)) };
        let id = self.in_scope(local)?;
        self.note_use(id, local);
        Ok(id)
    }

    pub fn mention_in_full(&mut self, name: &'s [u8]) -> LabelId {
        let id = self.labels.intern(name);
        self.labels.list[id].is_spelt_out = true;
        self.note_use(id, name);
        id
    }

    fn note_use(&mut self, id: LabelId, spelling: &[u8]) {
        self.labels.list[id].is_used = true;
        if self.run.recorder.is_some() {
            self.labels.uses.push((id, self.input.span_of(spelling)));
        }
    }

    /// The value of a label, for a token that cannot wait for it.
    pub fn value_now(&mut self, id: LabelId) -> Result<u16> {
        let label = &self.labels.list[id];
        if let Some(definition) = label.definition {
            return Ok(definition.value);
        }
        let name = label.name.text();
        if self.run.has_lost_source {
            return Err(Diagnostic::already_reported());
        }
        let hint = self.hint_for(&name).unwrap_or_else(|| "only a reference can look ahead".to_owned());
        Err(self
            .fault(format!("needs the label {}, which is not defined yet", quoted(name)))
            .help(hint)
            .of_undefined_name())
    }

    pub fn review_labels(&mut self) {
        self.refuse_labels_past_end();
        // After an error, a label's use may be in what failed.
        if self.run.spent.errors == 0 && !self.run.is_stopped && !self.run.has_lost_source {
            self.warn_of_unused_labels();
        }
    }

    /// A label at 10000 has the value 0000, which is the usual mark for the top of memory.
    fn refuse_labels_past_end(&mut self) {
        let past_end = &self.labels.past_end;
        if past_end.is_empty() {
            return;
        }
        let first_uses: HashMap<LabelId, Span> = self.references().rev().collect();
        for (id, name, Definition { value, span, .. }) in self.labels.defined() {
            let Some(address) = past_end.get(&id).filter(|&&address| address > PAGE) else { continue };
            let spot = Span { chain: ChainId::ROOT, ..span };
            if !self.labels.list[id].is_used || !self.run.is_first_message(&checks::LABEL_PAST_END, spot) {
                continue;
            }
            let message = format!("the label {} is at {address:x}, past the end of memory", quoted(name.text()));
            let help = format!("move it below 10000; if its low 16 bits are meant, define it after `|{value:04x}`");
            let mut error = Diagnostic::named(&checks::LABEL_PAST_END, span, message).help(help);
            if let Some(&first_use) = first_uses.get(&id) {
                error = error.note(first_use, "it is used here");
            }
            self.run.diagnostics.push(error);
        }
    }

    fn warn_of_unused_labels(&mut self) {
        let labels = &self.labels;
        let mut is_used: IndexVec<LabelId, bool> = labels.list.iter().map(|label| label.is_used).collect();
        for label in labels.list.iter().filter(|label| label.is_spelt_out) {
            if let Some(parent) = parent_of(&label.name.text()).and_then(|parent| labels.find(parent)) {
                is_used[parent] = true;
            }
        }
        for (_, name, definition) in labels.defined().filter(|&(id, ..)| !is_used[id]) {
            let name = name.text();
            let is_excused = match definition.origin {
                Origin::Address | Origin::Stack => false,
                Origin::Item(page) => is_used[page],
                Origin::ItemPage | Origin::CommandLine | Origin::Shared => true,
            };
            let is_entry = self.run.dialect == Dialect::Modern && u32::from(definition.value) == RESET;
            if !is_excused && !is_entry && !name.first().is_some_and(u8::is_ascii_uppercase) {
                let message = format!("the label {} is never used", quoted(name));
                self.run.diagnostics.push(Diagnostic::named(&checks::UNUSED_LABEL, definition.span, message));
            }
        }
    }
}
