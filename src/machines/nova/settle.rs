//! The last pass: every task gets its value, and every word that holds an address gets its relocation.

use foldhash::HashSet;

use super::aout::SymbolKind;
use super::assembly::{Assembly, Subject, Task, Work};
use super::directive::other_cpu_hint;
use super::entry::EntryPoint;
use super::instruction::{FAR_ADVICE, MODE, REACH, ZERO_PAGE, excess, numeric_address};
use super::isa::{self, INDIRECT, INDIRECT_WORD, RELATIVE};
use super::item::{Item, Items, Prefix, Type, definition};
use super::keywords::near_keyword_hint;
use super::memory::{Segment, ZERO_PAGE_WORDS};
use super::{auto_index, traps};
use crate::object::{Anchor, Location, Node, Quantity, SymbolId, Value, Visibility};
use crate::source::{Diagnostic, Place, Result, Span, quoted};

const MOST_KEYWORD_HINTS: usize = 20;

pub struct Relocation {
    pub at: Location,
    pub kind: SymbolKind,
    pub subject: Subject,
    pub is_byte_pointer: bool,
    pub span: Span,
}

#[derive(Default)]
pub struct Settled {
    /// In source order. Unless the output is relocatable, only those of undefined names.
    pub relocations: Vec<Relocation>,
    pub entry: EntryPoint,
    /// The undefined globals that have been an instruction's address.
    pub zero_page_names: HashSet<SymbolId>,
}

impl Settled {
    #[inline]
    pub fn kind_of(&self, place: Option<Location>, symbol: Option<SymbolId>) -> SymbolKind {
        match place {
            Some(place) => SymbolKind::Label(Segment::of(place)),
            None if symbol.is_some_and(|it| self.zero_page_names.contains(&it)) => SymbolKind::ZeroPageUndefined,
            None => SymbolKind::Undefined,
        }
    }
}

struct Settler<'a, 's> {
    assembly: &'a mut Assembly<'s>,
    settled: Settled,
    is_relocatable: bool,
}

impl Assembly<'_> {
    /// A global that nobody defines is allowed only in an output that `is_relocatable`.
    pub fn settle(&mut self, is_relocatable: bool) -> Settled {
        self.scope.adopt_orphans(&mut self.memory.module);
        let symbols = self.memory.module.symbols.iter_enumerated();
        let unknown = symbols.filter(|(_, it)| it.value == Value::Undefined && it.visibility == Visibility::Private);
        self.refuse_undefined(unknown.map(|(id, symbol)| (id, symbol.span)).collect());
        self.overflows(Diagnostic::error).into_iter().for_each(|error| self.diagnostics.push(error));
        for (end, error) in std::mem::take(&mut self.open_ends) {
            if self.memory.length(Segment::Text) > end {
                self.diagnostics.push(error);
            }
        }
        let tasks = std::mem::take(&mut self.tasks);
        let mut settler = Settler { assembly: self, settled: Settled::default(), is_relocatable };
        for task in &tasks {
            let done = settler.perform(task);
            settler.assembly.diagnostics.report(done);
        }
        let settled = settler.settled;
        if !is_relocatable {
            let mut seen = HashSet::default();
            let imports = settled.relocations.iter().filter(|relocation| relocation.kind.is_undefined());
            let uses = imports.filter_map(|it| Some((it.subject.symbol?, it.span))).filter(|&(id, _)| seen.insert(id));
            self.refuse_undefined(uses.collect());
        }
        settled
    }

    fn refuse_undefined(&mut self, mut uses: Vec<(SymbolId, Span)>) {
        // A hint costs a look at every name.
        let mut turns = 0..MOST_KEYWORD_HINTS;
        uses.retain(|&(id, span)| {
            let (place, module) = (self.place(span), &self.memory.module);
            let (name, is_among_first) = (module.symbols[id].name, turns.next().is_some());
            let hint = other_cpu_hint(name).or_else(|| is_among_first.then(|| near_keyword_hint(name, module))?);
            let is_ordinary = hint.is_none() && matches!(place, Place::Span(_));
            if !is_ordinary {
                let error = Diagnostic::error(place, format!("{} is not defined", quoted(name)));
                self.diagnostics.push(error.maybe_help(hint));
                self.memory.module.symbols[id].value = Value::Failed;
            }
            is_ordinary
        });
        self.memory.module.fail_undefined(uses, &mut self.diagnostics);
    }
}

impl Settler<'_, '_> {
    #[inline]
    fn perform(&mut self, task: &Task) -> Result<()> {
        let bits = match task.work {
            Work::Words { prefix, value, count } => return self.words(task, prefix, value, count),
            Work::Address { value, mode } => self.address(task, value, mode)?,
            Work::Operand { slot, value } => slot.bits(self.absolute(slot.what, value, task.span)?, task.span)?,
            Work::Entry(label) => return self.settled.entry.name(self.assembly, task, label),
            Work::Move { from, to, symbol, is_byte_pointer } => {
                let distance = self.assembly.memory.address_of(to).wrapping_sub(from);
                let (kind, symbol) = (SymbolKind::Label(Segment::of(to)), symbol.map(|it| self.definition(it)));
                let is_zero_page = Segment::of(to) == Segment::Zero;
                self.relocate(task, task.at, kind, symbol, is_byte_pointer);
                self.add(task, distance, is_zero_page, symbol, is_byte_pointer)?;
                // Only its source could tell a bootstrap, so a page zero that has not moved is not judged again.
                let is_as_assembled = distance == 0 && Segment::of(task.at) == Segment::Zero;
                if is_zero_page && !is_byte_pointer && !is_as_assembled {
                    auto_index::check_linked(self.assembly, task, symbol);
                }
                return Ok(());
            }
            Work::Import { symbol, is_zero_page, is_byte_pointer } => {
                return self.import(task, self.definition(symbol), is_zero_page, is_byte_pointer);
            }
            Work::ExpectInZeroPage(symbol) => return self.expect_in_zero_page(task, self.definition(symbol)),
        };
        self.assembly.memory.change(task.at, |word| word | bits);
        Ok(())
    }

    fn definition(&self, symbol: SymbolId) -> SymbolId {
        definition(&self.assembly.memory.module, symbol)
    }

    #[inline]
    fn item(&mut self, value: Quantity, span: Span) -> Result<Item> {
        let module = &self.assembly.memory.module;
        let nodes = match value {
            Quantity::Known(number) => return Ok(Item::absolute(number)),
            Quantity::Later(expr) => module.exprs.nodes(expr),
        };
        // Most expressions are one label.
        if let [Node::Symbol(label)] = *nodes
            && let Value::At(place) = module.symbols[label].value
        {
            return Ok(Item::address(Anchor::Label(label), Some(place)));
        }
        let items = &mut Items { module, undefined: |global, _| Ok(global) };
        self.assembly.evaluator.evaluate(module, nodes, span, items)
    }

    fn absolute(&mut self, what: &str, value: Quantity, span: Span) -> Result<i64> {
        self.item(value, span)?.as_absolute(what, &self.assembly.memory.module, span)
    }

    /// An undefined name counts as 0.
    #[inline]
    fn value_of(&self, item: &Item) -> i64 {
        let address = item.place.map_or(0, |place| self.assembly.memory.address_of(place));
        item.number.wrapping_add(i64::from(address) * item.of_type as i64)
    }

    #[inline]
    fn relocate(
        &mut self,
        task: &Task,
        at: Location,
        kind: SymbolKind,
        symbol: Option<SymbolId>,
        is_byte_pointer: bool,
    ) {
        let subject = Subject { file: task.file, symbol };
        if self.is_relocatable || kind.is_undefined() {
            self.settled.relocations.push(Relocation { at, kind, subject, is_byte_pointer, span: task.span });
        }
    }

    fn words(&mut self, task: &Task, prefix: Prefix, value: Quantity, count: u32) -> Result<()> {
        let item = self.item(value, task.span)?.after(prefix, &self.assembly.memory.module, task.span)?;
        let (word, kind) = (self.value_of(&item) as u16, self.settled.kind_of(item.place, item.label()));
        if prefix == Prefix::Indirect {
            auto_index::check(self.assembly, task, &item, word & !INDIRECT_WORD);
        }
        for at in (0..count).map(|index| Location { offset: task.at.offset + index, ..task.at }) {
            self.assembly.memory.change(at, |_| word);
            if item.of_type != Type::Absolute {
                self.relocate(task, at, kind, item.label(), item.of_type == Type::BytePointer);
            }
        }
        Ok(())
    }

    /// The mode and the displacement.
    #[inline]
    fn address(&mut self, task: &Task, value: Quantity, mode: Option<Quantity>) -> Result<u16> {
        let (item, span) = (self.item(value, task.span)?, task.span);
        let refuse = |this: &Self, why: &str| {
            Diagnostic::error(span, format!("{} {why}", item.describe(&this.assembly.memory.module)))
        };
        let (segment, own_segment) = (item.place.map(Segment::of), Segment::of(task.at));
        let (bits, displacement, range) = match (item.of_type, mode, segment) {
            (Type::Absolute, _, _) => {
                let mode = mode.map_or(Ok(0), |mode| self.absolute(MODE.what, mode, span))?;
                let bits = numeric_address(item.number, mode, span)?;
                if bits & !0xff == RELATIVE {
                    traps::check_jump(self.assembly, task, &item);
                }
                return Ok(bits);
            }
            (Type::BytePointer, _, _) => return Err(refuse(self, "cannot be an instruction's address")),
            (_, Some(_), _) => return Err(refuse(self, "takes no mode").help("only a number is a displacement")),
            (_, _, None | Some(Segment::Zero)) => {
                self.settled.zero_page_names.extend(item.label().filter(|_| segment.is_none()));
                self.relocate(task, task.at, self.settled.kind_of(item.place, item.label()), item.label(), false);
                (0, self.value_of(&item), ZERO_PAGE)
            }
            (_, _, Some(segment)) if segment == own_segment => {
                (RELATIVE, self.value_of(&item).wrapping_sub(self.assembly.memory.address_of(task.at).into()), REACH)
            }
            (_, _, Some(segment)) => {
                let why = format!("is in {}, out of reach of an instruction in {}", segment.name(), own_segment.name());
                return Err(refuse(self, &why).help(FAR_ADVICE));
            }
        };
        let Some(excess) = excess(displacement, &range) else {
            if item.anchor == Some(Anchor::Here) && item.place == Some(task.at) {
                traps::check_jump(self.assembly, task, &item);
            }
            if bits == 0 && self.assembly.memory.word_at(task.at) & INDIRECT != 0 {
                auto_index::check(self.assembly, task, &item, displacement as u16);
            }
            return Ok(bits | u16::from(displacement as u8));
        };
        let (what, displacement) = (if bits == 0 { "address" } else { "distance" }, displacement as i16);
        if bits == 0 && self.assembly.memory.length(Segment::Zero) > ZERO_PAGE_WORDS {
            return Err(Diagnostic::already_reported());
        }
        let why = format!(
            "is out of reach by {excess}: the {what} is {displacement}, and must be from {} to {}",
            range.start(),
            range.end()
        );
        Err(refuse(self, &why).help(FAR_ADVICE))
    }

    fn import(&mut self, task: &Task, symbol: SymbolId, is_zero_page: bool, is_byte_pointer: bool) -> Result<()> {
        let place = match self.assembly.memory.module.symbols[symbol].value {
            Value::Failed => return Ok(()),
            value => value.location(),
        };
        let kind = if is_zero_page && place.is_none() {
            SymbolKind::ZeroPageUndefined
        } else {
            self.settled.kind_of(place, Some(symbol))
        };
        self.relocate(task, task.at, kind, Some(symbol), is_byte_pointer);
        let address = place.map_or(0, |place| self.assembly.memory.address_of(place));
        // A name outside page zero has an error of its own.
        let is_in_page_zero = kind == SymbolKind::Label(Segment::Zero);
        self.add(task, address, is_zero_page && is_in_page_zero, Some(symbol), is_byte_pointer)?;
        if is_in_page_zero && !is_byte_pointer {
            auto_index::check_linked(self.assembly, task, Some(symbol));
        }
        Ok(())
    }

    /// An a.out does not say which words are instructions, so any that looks like one in mode 0 must stay one.
    fn add(
        &mut self,
        task: &Task,
        amount: u32,
        is_zero_page: bool,
        symbol: Option<SymbolId>,
        is_byte_pointer: bool,
    ) -> Result<()> {
        let memory = &mut self.assembly.memory;
        let word = memory.word_at(task.at);
        memory.change(task.at, |word| word.wrapping_add((amount as u16) << u8::from(is_byte_pointer)));
        let is_instruction = is_zero_page && !is_byte_pointer && isa::addresses_page_zero(word);
        let Some(excess) = excess(i64::from(word as u8) + i64::from(amount), &ZERO_PAGE).filter(|_| is_instruction)
        else {
            return Ok(());
        };
        let name = symbol.map_or("an address".into(), |symbol| quoted(memory.module.symbols[symbol].name));
        let message = format!("an instruction's use of {name} is outside page zero by {excess}");
        Err(Diagnostic::error(self.assembly.place(task.span), message))
    }

    fn expect_in_zero_page(&mut self, task: &Task, id: SymbolId) -> Result<()> {
        let symbol = &self.assembly.memory.module.symbols[id];
        match symbol.value.location().map(Segment::of) {
            None => _ = self.settled.zero_page_names.insert(id),
            Some(Segment::Zero) => {}
            Some(segment) => {
                let (name, segment) = (quoted(symbol.name), segment.name());
                let message =
                    format!("{name} is an instruction's address, so it must be in page zero, but is in {segment}");
                return Err(Diagnostic::error(self.assembly.place(task.span), message).help(FAR_ADVICE));
            }
        }
        Ok(())
    }
}
