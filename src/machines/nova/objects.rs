//! An a.out into the program, and the program into an a.out.

use foldhash::HashMap;

use super::aout::{AOut, Entry, SYMBOL_NUMBERS, Symbol, SymbolKind};
use super::assembly::{Assembly, Task, Work};
use super::item::definition;
use super::memory::Segment;
use super::scope::Listed;
use super::settle::{Relocation, Settled};
use crate::object::{Location, SymbolId, Value, Visibility};
use crate::source::{ChainId, Diagnostic, FileId, Span, counted, quoted};

impl<'s> Assembly<'s> {
    pub fn append_object(&mut self, object: &AOut<'s>, file: FileId, is_all_global: bool) {
        self.objects.push(file);
        let span = Span::start_of(file, ChainId::ROOT);
        let starts = Segment::ALL.map(|segment| self.memory.end_of(segment));
        let moved = |segment: Segment, offset| segment.at(starts[segment as usize].offset + offset);
        if object.is_located {
            self.hold_page_zero(object, span);
        }
        for (segment, image) in Segment::STORED.into_iter().zip(&object.images) {
            image.iter().for_each(|&word| self.memory.emit(segment, word));
        }
        self.memory.fill(Segment::Bss, object.bss_words.into(), 0);
        starts.into_iter().for_each(|start| self.memory.claim(start, span, None));

        // Each symbol of the object takes one place in the list.
        let (first_listed, first_symbol) = (self.scope.list.len(), self.memory.module.symbols.next_idx());
        for symbol in &object.symbols {
            let value = match symbol.kind {
                SymbolKind::File => {
                    self.scope.add_file(symbol.name, moved(Segment::Text, symbol.value).offset);
                    continue;
                }
                SymbolKind::Label(segment) => Value::At(moved(segment, symbol.value)),
                SymbolKind::Undefined | SymbolKind::ZeroPageUndefined => Value::Undefined,
            };
            let id = self.memory.module.add_symbol(symbol.name, value, span);
            if symbol.is_global || is_all_global {
                self.memory.module.symbols[id].visibility = Visibility::Public;
            }
            self.list(id, first_symbol);
        }
        self.defer_entries(object, first_listed, span, moved);
    }

    /// The object's `.loc` has given true addresses only if its words are the first of page zero.
    fn hold_page_zero(&mut self, object: &AOut, span: Span) {
        let start = self.memory.length(Segment::Zero);
        let is_last_label = |symbol: &Symbol| {
            symbol.kind == SymbolKind::Label(Segment::Zero) && symbol.value == object.length(Segment::Zero)
        };
        // A label may follow the last word.
        let length = object.length(Segment::Zero) + u32::from(object.symbols.iter().any(is_last_label));
        self.located.add(start..start + length);
        if start > 0 {
            let distance = counted(start.into(), "word");
            let message =
                format!("this object has a `.loc` in page zero, and earlier inputs would move it by {distance}");
            let error = Diagnostic::error(self.place(span), message);
            self.diagnostics.push(error.help("put it first among the inputs, or give its source in its place"));
        }
    }

    fn defer_entries(
        &mut self,
        object: &AOut,
        first_listed: usize,
        span: Span,
        moved: impl Fn(Segment, u32) -> Location,
    ) {
        let name =
            |number: usize| if let Listed::Name(id) = self.scope.list[first_listed + number] { Some(id) } else { None };
        let mut defer = |at, number, work| self.tasks.push(Task { at, span, file: first_listed + number, work });
        for (segment, entries) in Segment::STORED.into_iter().zip(&object.entries) {
            for &Entry { offset, symbol: number, kind, is_byte_pointer } in entries {
                let work = match (kind, name(number)) {
                    (SymbolKind::Label(target), symbol) => {
                        Work::Move { from: object.start(target), to: moved(target, 0), symbol, is_byte_pointer }
                    }
                    (_, symbol) => Work::Import {
                        symbol: symbol.expect("the reader refuses a file symbol here"),
                        is_zero_page: kind == SymbolKind::ZeroPageUndefined,
                        is_byte_pointer,
                    },
                };
                defer(moved(segment, offset.into()), number, work);
            }
        }
        // These come last, since the entries already tell which uses were before the object's first instruction.
        let text = moved(Segment::Text, 0);
        for (number, symbol) in object.symbols.iter().enumerate() {
            if let Some(id) = name(number).filter(|_| symbol.kind == SymbolKind::ZeroPageUndefined) {
                defer(text, number, Work::ExpectInZeroPage(id));
            }
        }
        if object.names_entry {
            defer(moved(Segment::Text, object.entry_address - object.start(Segment::Text)), 0, Work::Entry(None));
        }
    }

    pub fn make_object(&mut self, settled: &Settled, stack_pages: u8, entry_address: u32) -> AOut<'s> {
        let (symbols, numbers) = self.number_symbols(settled);
        let mut entries: [Vec<Entry>; 3] = Default::default();
        for &Relocation { at, kind, subject, is_byte_pointer, span } in &settled.relocations {
            let named = subject.symbol.and_then(|symbol| numbers.of_name.get(&symbol).copied());
            let symbol = named.unwrap_or(numbers.of_place[subject.file]);
            if symbol >= SYMBOL_NUMBERS && kind.is_undefined() {
                let name = quoted(symbols[symbol].name);
                let message = format!(
                    "the undefined name {name} is symbol {symbol}, and an a.out can refer only to the first {SYMBOL_NUMBERS}"
                );
                self.diagnostics
                    .push(Diagnostic::error(self.place(span), message).help("name it earlier, with `.glob`"));
            }
            entries[Segment::of(at) as usize].push(Entry { offset: at.offset as u16, symbol, kind, is_byte_pointer });
        }
        entries.iter_mut().for_each(|entries| entries.sort_by_key(|entry| entry.offset));
        let images = Segment::STORED.map(|segment| self.memory.words(segment));
        AOut {
            stack_pages,
            entry_address,
            names_entry: settled.entry.named().is_some(),
            is_located: self.located.has_loc(),
            images,
            entries,
            bss_words: self.memory.length(Segment::Bss),
            symbols,
        }
    }

    /// The list, with each symbol at the earliest of its places.
    fn number_symbols(&self, settled: &Settled) -> (Vec<Symbol<'s>>, Numbers) {
        let (module, mut symbols, mut numbers) = (&self.memory.module, Vec::new(), Numbers::default());
        for &listed in &self.scope.list {
            numbers.of_place.push(symbols.len());
            symbols.push(match listed {
                Listed::File { path, text_before } => {
                    Symbol { name: path, kind: SymbolKind::File, is_global: false, value: text_before }
                }
                Listed::Name(id) => {
                    let id = definition(module, id);
                    if *numbers.of_name.entry(id).or_insert(symbols.len()) < symbols.len() {
                        continue;
                    }
                    let (symbol, place) = (&module.symbols[id], module.symbols[id].value.location());
                    let (kind, value) = (settled.kind_of(place, Some(id)), place.map_or(0, |place| place.offset));
                    Symbol { name: symbol.name, kind, is_global: symbol.visibility == Visibility::Public, value }
                }
            });
        }
        (symbols, numbers)
    }
}

/// The numbers that symbols have in an a.out.
#[derive(Default)]
struct Numbers {
    of_name: HashMap<SymbolId, usize>,
    /// For each place of the list that is a file's.
    of_place: Vec<usize>,
}
