//! The symbols by their full names, in this pass and in the one before.
//!
//! A symbol that is not yet defined has its value from the pass before. Each such look back is noted, and a pass is the
//! last if all that it has looked back at has come out the same.

use foldhash::HashMap;
use index_vec::IndexVec;

use crate::machines::z80::asm::classic::expression::Value;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Sources, Span, quoted};

const NAMES: Limit = Limit { max: 1_500_000, unit: "names" };
const NAME_BYTES: Limit = Limit { max: 128 << 20, unit: "bytes of full names" };

index_vec::define_index_type! {
    pub struct SymbolId = u32;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Label,
    /// A label that is a number, and may repeat.
    Numbered,
    Constant,
    Variable,
    /// A structure's size, or a member's offset.
    Structure,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub value: Value,
    pub kind: SymbolKind,
    /// That of a device, at the value.
    pub page: Option<u16>,
    pub is_in_macro: bool,
    pub span: Span,
}

pub struct Symbol<'s> {
    pub name: &'s [u8],
    /// Where the part starts that it has as a local label or a member, with its dot.
    pub tail: Option<u32>,
    pub definition: Option<Definition>,
    /// An expression names it.
    pub is_used: bool,
    earlier: Option<Definition>,
    was_used: bool,
    relies_on_earlier: bool,
    relies_on_earlier_use: bool,
}

impl Symbol<'_> {
    fn has_moved(&self) -> bool {
        let meaning = |definition: Option<Definition>| {
            definition.map(|Definition { value, kind, page, is_in_macro, .. }| (value, kind, page, is_in_macro))
        };
        (self.relies_on_earlier && meaning(self.earlier) != meaning(self.definition))
            || (self.relies_on_earlier_use && self.was_used != self.is_used)
    }

    /// Where it is defined, or was in the pass before.
    pub fn place(&self) -> Option<Span> {
        self.definition.or(self.earlier).map(|definition| definition.span)
    }
}

pub struct Symbols<'s> {
    sources: &'s Sources,
    ids: HashMap<&'s [u8], SymbolId>,
    pub all: IndexVec<SymbolId, Symbol<'s>>,
    name_bytes: u64,
}

impl<'s> Symbols<'s> {
    pub fn new(sources: &'s Sources) -> Self {
        Self { sources, ids: HashMap::default(), all: IndexVec::new(), name_bytes: 0 }
    }

    #[inline]
    pub fn id_of(&mut self, name: &[u8]) -> SymbolId {
        self.ids.get(name).copied().unwrap_or_else(|| {
            self.name_bytes += name.len() as u64;
            let name = self.sources.keep(name.to_vec());
            let id = self.all.push(blank_symbol(name));
            self.ids.insert(name, id);
            id
        })
    }

    pub fn is_defined(&self, name: &[u8]) -> bool {
        self.ids.get(name).is_some_and(|&id| self.all[id].definition.is_some())
    }

    /// Those that this pass has defined.
    pub fn defined(&self) -> impl Iterator<Item = (&Symbol<'s>, Definition)> {
        self.all.iter().filter_map(|symbol| Some((symbol, symbol.definition?)))
    }

    pub fn check_count(&self, span: Span) -> Result<()> {
        NAMES.check(self.all.len() as u64, span)?;
        NAME_BYTES.check(self.name_bytes, span)
    }

    /// Its definition above, or else its last one.
    #[inline]
    pub fn definition(&mut self, id: SymbolId) -> Option<Definition> {
        let symbol = &mut self.all[id];
        symbol.relies_on_earlier |= symbol.definition.is_none();
        symbol.definition.or(symbol.earlier)
    }

    /// Anywhere in the program.
    pub fn is_used(&mut self, id: SymbolId) -> bool {
        let symbol = &mut self.all[id];
        symbol.relies_on_earlier_use |= !symbol.is_used;
        symbol.is_used || symbol.was_used
    }

    pub fn define(&mut self, id: SymbolId, new: Definition) -> Result<()> {
        let symbol = &mut self.all[id];
        match &mut symbol.definition {
            None => symbol.definition = Some(new),
            Some(old) if old.kind == SymbolKind::Variable && new.kind == SymbolKind::Variable => {
                *old = Definition { span: old.span, ..new };
            }
            Some(old) => {
                let error = Diagnostic::defined_twice(&quoted(symbol.name), new.span, old.span);
                return Err(match new.kind {
                    SymbolKind::Label if new.is_in_macro => {
                        error.help("in a macro, start it with `.`, or name it after `LOCAL`")
                    }
                    SymbolKind::Label | SymbolKind::Structure => error,
                    _ => error.help("a name that changes gets each of its values with `=`"),
                });
            }
        }
        Ok(())
    }

    /// One that this pass has had wrong.
    pub fn first_moved(&self) -> Option<&Symbol<'s>> {
        self.all.iter().find(|symbol| symbol.has_moved())
    }

    pub fn start_next_pass(&mut self) {
        for symbol in &mut self.all {
            *symbol = Symbol { earlier: symbol.definition, was_used: symbol.is_used, ..blank_symbol(symbol.name) };
        }
    }
}

fn blank_symbol(name: &[u8]) -> Symbol<'_> {
    Symbol {
        name,
        tail: None,
        definition: None,
        is_used: false,
        earlier: None,
        was_used: false,
        relies_on_earlier: false,
        relies_on_earlier_use: false,
    }
}
