//! The end of a source: what the assembler settles itself, and what it leaves to the linker.
//!
//! The rules are z88dk's to the letter, odd as some are, since they decide the bytes of an object file.

use foldhash::HashMap;

use super::symbols::Scope;
use super::values::{Bounded, Reading, decimal, unphase_jump, within};
use super::{Assembled, Assembler};
use crate::machines::z80::checks;
use crate::machines::z80::expression::{GRAMMAR, ValueKind, rename, store_number};
use crate::machines::z80::isa::{Class, Usage};
use crate::machines::z80::object::{Origin, Record, Target, section_of};
use crate::machines::z80::range::{Operand, Slot};
use crate::object::{Address, Evaluator, FaultKind, ModuleId, Node, SymbolId, Value, Visibility};
use crate::source::{Diagnostic, Span, near_name_hint, quoted};

/// Each round may settle a single link of a chain. What is left after these is as good to the linker.
const SETTLING_STEPS: usize = 10_000_000;

impl<'s> Assembler<'_, 's> {
    pub fn finish(mut self) -> Assembled<'s> {
        let mut records = std::mem::take(&mut self.object.details.records);
        if !self.diagnostics.has_fatal_error() {
            self.conditions
                .unclosed()
                .chain(self.group.map(|it| it.unclosed()))
                .for_each(|it| self.diagnostics.push(it));
            self.resolve_ambiguities(&mut records);
            self.check_names(&records);
            self.settle_assignments(&records);
            self.check_cycles(&records);
            self.check_bounds();
            self.check_brackets();
            self.check_spellings();
            self.move_hops(&mut records);
            let mut index = 0..;
            let mut constants = Vec::new();
            records.retain_mut(|record| self.is_left_to_linker(index.next().unwrap_or(0), record, &mut constants));
            self.check_constants(&constants);
            self.replace_retired_names(&mut records);
        }
        self.object.details.records = records;
        self.choose_stored_symbols();
        self.text_macros.restore_written_names(&mut self.diagnostics);
        if let Some(notes) = &mut self.object.module.notes {
            notes.macros = self
                .macros
                .iter()
                .map(|(_, it)| it.note.clone())
                .chain(self.text_macros.notes.drain().map(|(_, it)| it))
                .collect();
            notes.macros.sort_by_key(|note| (note.name, note.definition.start));
        }
        let listing = self.listing.take().map(|listing| {
            let sections = self.provisional_bytes();
            listing.print(&self.object.details, &sections)
        });
        Assembled { object: self.object, listing, diagnostics: self.diagnostics }
    }

    fn reading(&mut self, record: &Record) -> Reading {
        Reading::of(
            self.object.module.exprs.nodes(record.expr),
            record.section,
            &self.object,
            &mut self.values.calculator,
        )
    }

    fn names_in(&self, record: &Record) -> impl Iterator<Item = SymbolId> {
        self.object.module.exprs.nodes(record.expr).iter().filter_map(|node| node.symbol())
    }

    /// Puts `new`, which is spelt `spelling`, for a symbol in a record's nodes and text.
    fn replace_name(&mut self, record: &mut Record, (old, old_name): (SymbolId, &[u8]), new: Node, spelling: &[u8]) {
        self.object
            .module
            .exprs
            .nodes_mut(record.expr)
            .iter_mut()
            .filter(|node| **node == Node::Symbol(old))
            .for_each(|node| *node = new);
        let text = rename(self.object.details.text_of(record), record.span, |name| {
            (name == old_name).then(|| spelling.to_vec())
        });
        record.text = self.object.details.add_text(&text);
    }

    fn resolve_ambiguities(&mut self, records: &mut [Record]) {
        let mut meanings = HashMap::default();
        for (stand_in, ambiguity) in std::mem::take(&mut self.symbols.ambiguities) {
            let own = self.defined_symbol(ambiguity.own);
            if own.is_some() && ambiguity.is_settled {
                let message = format!("{} is not defined above, and its value is needed here", quoted(ambiguity.own));
                self.diagnostics.push(Diagnostic::error(ambiguity.span, message));
            }
            let meaning = own.unwrap_or(ambiguity.previous);
            self.symbols.states[meaning].is_mentioned = true;
            self.object.module.note_use(meaning, ambiguity.span);
            meanings.insert(stand_in, meaning);
        }
        if meanings.is_empty() {
            return;
        }
        let symbols = &self.object.module.symbols;
        let names: HashMap<_, _> =
            meanings.iter().map(|(&stand_in, &meaning)| (symbols[stand_in].name, symbols[meaning].name)).collect();
        for record in records {
            let mut has_changed = false;
            for node in self.object.module.exprs.nodes_mut(record.expr) {
                if let Some(&meaning) = node.symbol().and_then(|symbol| meanings.get(&symbol)) {
                    *node = Node::Symbol(meaning);
                    has_changed = true;
                }
            }
            if has_changed {
                let text = rename(self.object.details.text_of(record), record.span, |name| {
                    names.get(name).map(|name| name.to_vec())
                });
                record.text = self.object.details.add_text(&text);
            }
        }
    }

    pub fn near_symbol(&self, name: &[u8]) -> Option<String> {
        let symbols = self.object.module.symbols.iter().zip(&self.symbols.states);
        let known = symbols
            .filter(|(symbol, _)| !symbol.name.starts_with(b"__autolabel_"))
            .filter(|(symbol, state)| !state.is_retired && (symbol.is_defined_here() || state.scope != Scope::Local));
        self.diagnostics.wants_hints().then(|| near_name_hint(name, known.map(|(symbol, _)| symbol.name))).flatten()
    }

    fn check_names(&mut self, records: &[Record]) {
        let is_undefined = |symbol: SymbolId, scope| {
            self.symbols.states[symbol].scope == scope && self.object.module.symbols[symbol].value == Value::Undefined
        };
        for id in self.object.module.symbols.indices().filter(|&symbol| is_undefined(symbol, Scope::Public)) {
            let symbol = &self.object.module.symbols[id];
            let error = Diagnostic::error(
                symbol.span,
                format!("{} is declared public, but is not defined", quoted(symbol.name)),
            );
            self.diagnostics.push(error.maybe_help(self.near_symbol(symbol.name)));
        }
        for record in records {
            let names = self.object.module.exprs.nodes(record.expr).iter().filter_map(|node| node.symbol());
            for symbol in names.filter(|&symbol| is_undefined(symbol, Scope::Local)) {
                self.diagnostics.push(self.not_defined(symbol, record.span));
            }
        }
    }

    #[cold]
    fn not_defined(&self, symbol: SymbolId, span: Span) -> Diagnostic {
        let name = self.object.module.symbols[symbol].name;
        let error = Diagnostic::error(self.sources.narrow(span, name), format!("{} is not defined", quoted(name)));
        if self.diagnostics.wants_hints()
            && let Some(explained) = self.explain_local(symbol, error.clone())
        {
            return explained;
        }
        error.help(self.near_symbol(name).unwrap_or_else(|| "a name from another module needs `EXTERN`".into()))
    }

    /// Gives a value to the deferred names that z88dk does. Its cursor, a section, moves as records are tried.
    fn settle_assignments(&mut self, records: &[Record]) {
        let assignment = |record: &'_ Record| {
            if let Target::Symbol(symbol) = record.target { Some((symbol, record.clone())) } else { None }
        };
        let (mut open, mut cursor, mut steps) =
            (Vec::from_iter(records.iter().filter_map(assignment)), self.sections.current, 0);
        while steps < SETTLING_STEPS {
            let before = open.len();
            open.retain(|(symbol, record)| {
                let nodes = self.object.module.exprs.nodes(record.expr);
                steps += nodes.len();
                let reading = Reading::of(nodes, cursor, &self.object, &mut self.values.calculator);
                let is_deferred = |name: SymbolId| matches!(self.object.module.symbols[name].value, Value::Computed(_));
                let is_simple = nodes.len() == 1 || !(reading.has_address || self.names_in(record).any(is_deferred));
                if !(reading.is_in_section && is_simple) {
                    return true;
                }
                cursor = record.section;
                let value = match (reading.unknown, reading.value, nodes[0]) {
                    (None, Ok(value), _) if !reading.has_address => {
                        Value::Constant(self.narrowed(value, || record.span))
                    }
                    (None, _, Node::Here(at)) => Value::At(at),
                    (None, _, Node::Symbol(label)) if reading.has_address => self.object.module.symbols[label].value,
                    _ => return true,
                };
                let is_elsewhere = value.location().is_some_and(|at| section_of(at) != record.section);
                if !is_elsewhere {
                    self.object.module.symbols[*symbol].value = value;
                    self.symbols.states[*symbol].is_mentioned = true;
                }
                is_elsewhere
            });
            if open.len() == before {
                break;
            }
        }
    }

    fn check_cycles(&mut self, records: &[Record]) {
        let modules = self.object.module.alone();
        let mut evaluator = Evaluator::new(modules, &GRAMMAR.arithmetic);
        for record in records {
            if let Target::Symbol(symbol) = record.target
                && let Err(fault) = evaluator
                    .evaluate_nodes(ModuleId::new(0), &[Node::Symbol(symbol)], |_, at| Some(Address(at.offset.into())))
                && let FaultKind::Cycle(_) = fault.kind
            {
                self.diagnostics.push(fault.diagnose(modules, record.span, &self.diagnostics));
            }
        }
    }

    fn check_bounds(&mut self) {
        for Bounded { expr, span, bounds } in std::mem::take(&mut self.values.bounded) {
            let nodes = self.object.module.exprs.nodes(expr);
            let reading = Reading::of(nodes, self.sections.current, &self.object, &mut self.values.calculator);
            let (None, ValueKind::Constant, Ok(value)) = (reading.unknown, reading.kind, reading.value) else {
                continue;
            };
            match within(value, bounds.tolerated.clone(), &quoted(self.sources.spelling(span)), span, decimal) {
                Ok(_) if !bounds.proper.contains(&value) => {
                    let message = format!("the value is {value}, but {}", bounds.meaning);
                    self.diagnostics.push(Diagnostic::named(&checks::ODD_VALUE, span, message));
                }
                Err(error) => self.diagnostics.push(error.help(bounds.meaning)),
                _ => {}
            }
        }
    }

    /// Judges what the linker will not: words, and offsets that an object cannot tell from plain bytes.
    fn check_constants(&mut self, records: &[Record]) {
        let mut evaluator = Evaluator::new(self.object.module.alone(), &GRAMMAR.arithmetic);
        let mut messages = Vec::new();
        for record in records {
            // With no addresses, only this source's constants give a value.
            if let Ok(value) = evaluator.evaluate(ModuleId::new(0), record.expr, |_, _| None) {
                messages.extend(self.judge(record, value));
            }
        }
        self.diagnostics.extend(messages);
    }

    fn judge(&self, record: &Record, value: i64) -> Option<Diagnostic> {
        let slot = record.slot().filter(|slot| !slot.takes(value))?;
        let operand = Operand::of(record, &self.object.details, self.object.module.alone(), ModuleId::new(0));
        slot.judge(value, &Operand { has_phased_label: self.has_phased_label(operand.nodes), ..operand }, self.sources)
    }

    /// Otherwise the record has been dealt with here. One that is left but may be a constant is copied to `constants`.
    fn is_left_to_linker(&mut self, index: usize, record: &mut Record, constants: &mut Vec<Record>) -> bool {
        let class = match record.target {
            Target::Symbol(symbol) => return matches!(self.object.module.symbols[symbol].value, Value::Computed(_)),
            Target::Field(class) => class,
        };
        let (reading, is_relative) = (self.reading(record), class.field().is_relative);
        let is_phased = is_relative && self.sections.phased_jumps.contains(&index);
        let is_patched = match reading.kind {
            _ if reading.unknown.is_some() || !reading.is_in_section => false,
            kind if is_phased || !is_relative => kind == ValueKind::Constant,
            // A jump to a number takes it for an offset, unless the source speaks of real addresses.
            ValueKind::Constant => {
                let has_origin = matches!(self.object.details.placements[record.section].origin, Origin::At(_));
                let is_too_far = || {
                    class
                        .field()
                        .store(reading.value.unwrap_or(0), address_of_field(record, class), &mut [0; 4])
                        .is_err()
                };
                let may_be_address = has_origin || (self.options.origin.is_some() && is_too_far());
                !may_be_address && !self.names_in(record).any(|name| self.symbols.states[name].is_phased)
            }
            _ => true,
        };
        if is_patched {
            self.patch(record, class, &reading);
        } else if is_phased {
            unphase_jump(record, &mut self.object);
        } else if !reading.has_address && !is_relative {
            let is_plain_byte = Slot { class, usage: record.usage }.is_byte() && record.usage == Usage::Value;
            let may_miss = match reading.unknown {
                None => reading.value.is_ok_and(|value| !Slot { class, usage: record.usage }.takes(value)),
                Some(name) => matches!(self.object.module.symbols[name].value, Value::Computed(_)),
            };
            constants.extend((may_miss && !is_plain_byte).then(|| record.clone()));
        }
        !is_patched
    }

    fn patch(&mut self, record: &Record, class: Class, reading: &Reading) {
        // A word that holds a distance between labels is no constant of the source.
        if let Ok(value) = reading.value
            && (!reading.has_address || Slot { class, usage: record.usage }.is_byte())
        {
            self.diagnostics.extend(self.judge(record, value));
        }
        let bytes = &mut self.object.module.sections[record.section].bytes[record.patch as usize..];
        match reading.value.map(|value| class.field().store(value, address_of_field(record, class), bytes)) {
            Ok(Ok(())) => {}
            Ok(Err(miss)) => self.diagnostics.push(miss.diagnose_at(record.span, self.sources)),
            Err(reason) => self.diagnostics.push(Diagnostic::error(record.span, reason)),
        }
    }

    /// A record is text, so a use above an `UNDEFINE` needs another spelling: the value, or a name of its own.
    fn replace_retired_names(&mut self, records: &mut [Record]) {
        let retired = self.symbols.states.iter_enumerated().filter(|(_, state)| state.is_retired);
        let old_names: HashMap<_, _> = retired.map(|(id, _)| (id, self.object.module.symbols[id].name)).collect();
        if old_names.is_empty() {
            return;
        }
        for (&id, &name) in &old_names {
            self.object.module.symbols[id].name =
                self.sources.keep([name, format!("__before_{}", id.index()).as_bytes()].concat());
        }
        for record in records {
            let used: std::collections::BTreeSet<_> =
                self.names_in(record).filter(|id| old_names.contains_key(id)).collect();
            for id in used {
                let (symbol, mut spelling) = (&self.object.module.symbols[id], Vec::new());
                let node = if let Value::Constant(value) = symbol.value {
                    store_number(value, &mut spelling);
                    Node::Number(value)
                } else {
                    spelling.extend_from_slice(symbol.name);
                    self.symbols.states[id].is_mentioned = true;
                    Node::Symbol(id)
                };
                self.replace_name(record, (id, old_names[&id]), node, &spelling);
            }
        }
    }

    fn choose_stored_symbols(&mut self) {
        let (symbols, facts) = (&mut self.object.module.symbols, &mut self.object.details.facts);
        for ((symbol, facts), state) in symbols.iter_mut().zip(facts).zip(&self.symbols.states) {
            let is_declared = state.scope != Scope::Local;
            facts.is_stored = match symbol.value {
                Value::Undefined => is_declared && state.is_mentioned,
                Value::Computed(_) => true,
                Value::At(_) if !state.is_retired => true,
                _ => is_declared || state.is_mentioned || state.is_phased,
            };
            if is_declared {
                symbol.visibility = Visibility::Public;
            }
        }
    }

    /// For the listing: the bytes with each record's value, were labels offsets and all else unknown 0.
    fn provisional_bytes(&mut self) -> Vec<Vec<u8>> {
        let mut sections: Vec<_> = self.object.module.sections.iter().map(|section| section.bytes.clone()).collect();
        for record in self.object.details.records.clone() {
            if let (Target::Field(class), Ok(value)) = (record.target, self.reading(&record).value) {
                let bytes = &mut sections[record.section.index()][record.patch as usize..];
                _ = class.field().store(value, Address(class.field().addend), bytes);
            }
        }
        sections
    }
}

/// As the source sees it: an offset, or an address under `PHASE`.
fn address_of_field(record: &Record, class: Class) -> Address {
    Address(i64::from(record.statement) + i64::from(record.size) - class.size() as i64)
}
