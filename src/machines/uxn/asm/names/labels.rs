//! The table of labels. A label enters it when it is first mentioned, which may be long before its definition.

use std::borrow::Cow;

use foldhash::HashMap;
use index_vec::IndexVec;

use crate::machines::uxn::asm::context::limits::Budget;
use crate::machines::uxn::asm::context::{Context, Input};
use crate::machines::uxn::isa::PAGE;
use crate::machines::uxn::isa::spelling::objection_to_name;
use crate::source::{ChainId, Diagnostic, FileId, Result, Span, quoted};

index_vec::define_index_type! { pub struct LabelId = u32; }

#[derive(Clone, Copy)]
pub enum LabelName<'s> {
    /// A name from the source, with its scope.
    Written(&'s [u8]),
    /// The label at the `}` of a lambda, by number.
    Lambda(u32),
    /// The label of a block in brackets, by number.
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
    /// The address at which it stands.
    Address,
    /// The special stack, through `\@`.
    Stack,
    CommandLine,
    /// The low 16 bits of an address in expanded memory, through `\*`. The label `page` has the high bits.
    Item {
        page: LabelId,
    },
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
    /// Some use gave the name in full. `a/b` in full is a use of `a` too, and `&b` is not.
    pub is_spelt_out: bool,
}

#[derive(Default)]
pub struct Labels<'s> {
    list: IndexVec<LabelId, Label<'s>>,
    by_name: HashMap<&'s [u8], LabelId>,
    in_order_of_definition: Vec<LabelId>,
    /// The true addresses of the labels that 16 bits cannot hold.
    past_end: HashMap<LabelId, u32>,
    /// Present if the job asks for debug information.
    uses: Option<Vec<(LabelId, Span)>>,
}

impl<'s> Labels<'s> {
    pub fn new(records_uses: bool) -> Self {
        Self { uses: records_uses.then(Vec::new), ..Self::default() }
    }

    pub fn reserve(&mut self, count: usize) {
        self.by_name.reserve(count);
        self.list.reserve(count);
    }

    pub fn get(&self, id: LabelId) -> &Label<'s> {
        &self.list[id]
    }

    /// Every label, defined or not, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = &Label<'s>> {
        self.list.iter()
    }

    /// The labels that have a value, in order of definition.
    pub fn defined(&self) -> impl Iterator<Item = (LabelId, LabelName<'s>, Definition)> {
        let entry = |&id: &LabelId| Some((id, self.list[id].name, self.list[id].definition?));
        self.in_order_of_definition.iter().filter_map(entry)
    }

    pub fn find(&self, name: &[u8]) -> Option<LabelId> {
        self.by_name.get(name).copied()
    }

    pub fn definition_of(&self, name: &[u8]) -> Option<Definition> {
        self.list[self.find(name)?].definition
    }

    pub fn has_any_past_end(&self) -> bool {
        !self.past_end.is_empty()
    }

    /// The true address of a label that stands at 10000 or above.
    pub fn address_past_end(&self, id: LabelId) -> Option<u32> {
        self.past_end.get(&id).copied()
    }

    /// Each use of a label by its name. Empty unless the job asks for debug information.
    pub fn uses(&self) -> &[(LabelId, Span)] {
        self.uses.as_deref().unwrap_or_default()
    }

    pub fn records_uses(&self) -> bool {
        self.uses.is_some()
    }

    /// Adds a label that no name finds.
    pub fn add(&mut self, name: LabelName<'s>) -> LabelId {
        self.list.push(Label { name, definition: None, is_used: false, is_spelt_out: false })
    }

    /// The label of this full name, which is added if it is new.
    pub fn intern(&mut self, name: &'s [u8]) -> LabelId {
        let next = self.list.next_idx();
        let id = *self.by_name.entry(name).or_insert(next);
        if id == next { self.add(LabelName::Written(name)) } else { id }
    }

    pub fn mark_used(&mut self, id: LabelId) {
        self.list[id].is_used = true;
    }

    /// Notes that the current token, which ends with `spelling`, uses a label.
    #[inline]
    pub fn note_use(&mut self, id: LabelId, spelling: &[u8], input: &mut Input) {
        self.mark_used(id);
        if let Some(uses) = &mut self.uses {
            uses.push((id, input.span_of(spelling)));
        }
    }

    /// The label that the current token uses by its full name.
    pub fn use_in_full(&mut self, name: &'s [u8], input: &mut Input) -> LabelId {
        let id = self.intern(name);
        self.list[id].is_spelt_out = true;
        self.note_use(id, name, input);
        id
    }

    pub fn define(&mut self, id: LabelId, definition: Definition, budget: &mut Budget) -> Result<()> {
        budget.count_entries(1, definition.span)?;
        self.set_definition(id, definition)
    }

    pub fn define_at(&mut self, id: LabelId, address: u32, span: Span, budget: &mut Budget) -> Result<()> {
        self.define(id, Definition { value: address as u16, origin: Origin::Address, span }, budget)?;
        if address >= PAGE {
            self.past_end.insert(id, address);
        }
        Ok(())
    }

    /// Defines the label of a `-D` flag, whose name is all the text of `file`.
    pub fn define_constant(&mut self, file: FileId, value: i64, context: &mut Context<'s>) -> Result<()> {
        let name = context.reporter.sources().text(file);
        let span = Span::start_of(file, ChainId::ROOT).at(0..name.len());
        let id = self.intern(name);
        self.define(id, Definition { value: value as u16, origin: Origin::CommandLine, span }, &mut context.budget)?;
        if !(i16::MIN.into()..=u16::MAX.into()).contains(&value) {
            let message = format!("the value of {}, {value}, does not fit a label", quoted(name));
            return Err(Diagnostic::error(span, message).help("a label has 16 bits"));
        }
        Ok(())
    }

    /// Takes over a label of another assembly, unless this one has defined the name already.
    pub fn adopt(&mut self, name: &'s [u8], definition: Definition) {
        let id = self.intern(name);
        // If the name is a bad one, that was reported where it was defined.
        _ = self.set_definition(id, Definition { origin: Origin::Shared, ..definition });
    }

    /// A label with a bad name is defined all the same, so that its uses are not errors too.
    fn set_definition(&mut self, id: LabelId, definition: Definition) -> Result<()> {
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
        if let LabelName::Written(name) = label.name
            && let Some(objection) = objection_to_name(name)
        {
            return Err(Diagnostic::error(definition.span, format!("the label name {} {objection}", quoted(name))));
        }
        Ok(())
    }
}
