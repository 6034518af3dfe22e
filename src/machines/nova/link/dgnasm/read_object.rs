//! An a.out among the inputs. Its words are appended as they are, and its relocation entries become tasks.

use crate::machines::nova::asm::dgnasm::Options;
use crate::machines::nova::asm::dgnasm::assembly::Assembly;
use crate::machines::nova::asm::dgnasm::assembly::located::Located;
use crate::machines::nova::asm::dgnasm::assembly::memory::Memory;
use crate::machines::nova::asm::dgnasm::assembly::places::Places;
use crate::machines::nova::asm::dgnasm::assembly::symbol_list::{Listed, SymbolList};
use crate::machines::nova::asm::dgnasm::assembly::task::{ObjectWork, Task, Work};
use crate::machines::nova::format::aout::{AOut, Entry, Symbol, SymbolKind};
use crate::machines::nova::isa::memory_map::Section;
use crate::object::{Location, Module, Value, Visibility};
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Result, Span, counted};

pub fn append<'s>(
    object: &AOut<'s>,
    file: FileId,
    options: &Options,
    assembly: &mut Assembly<'s>,
    diagnostics: &mut Diagnostics,
) {
    let Assembly { memory, symbol_list, tasks, located, .. } = assembly;
    let input = ObjectInput {
        object,
        span: Span::start_of(file, ChainId::ROOT),
        starts: Section::ALL.map(|section| memory.length(section)),
        first_listed: symbol_list.as_slice().len(),
    };
    if object.is_located {
        diagnostics.report(input.hold_page_zero(located, &options.places));
    }
    input.add_words(memory);
    input.add_symbols(&mut memory.module, symbol_list, options, diagnostics);
    input.add_tasks(symbol_list, tasks);
}

/// An object, and where its parts go in the program.
struct ObjectInput<'a, 's> {
    object: &'a AOut<'s>,
    span: Span,
    /// The offset of its first word in each section.
    starts: [u32; 4],
    /// The index of its first symbol in the symbol list. Each of its symbols takes one place there.
    first_listed: usize,
}

impl<'s> ObjectInput<'_, 's> {
    /// Where a word of the object lies in the program.
    fn moved(&self, section: Section, offset: u32) -> Location {
        section.at(self.starts[section as usize] + offset)
    }

    /// The object's `.loc` has given true addresses only if its words are the first of page zero.
    fn hold_page_zero(&self, located: &mut Located, places: &Places) -> Result<()> {
        let start = self.starts[Section::Zero as usize];
        let words = self.object.length(Section::Zero);
        let follows_last_word =
            |symbol: &Symbol| symbol.kind == SymbolKind::Label(Section::Zero) && symbol.value == words;
        let length = words + u32::from(self.object.symbols.iter().any(follows_last_word));
        located.add(start..start + length);
        if start == 0 {
            return Ok(());
        }
        let distance = counted(start.into(), "word");
        let message = format!("this object has a `.loc` in page zero, and earlier inputs would move it by {distance}");
        Err(Diagnostic::error(places.of(self.span), message)
            .help("put it first among the inputs, or give its source in its place"))
    }

    fn add_words(&self, memory: &mut Memory) {
        for (section, image) in Section::STORED.into_iter().zip(&self.object.images) {
            for &word in image {
                memory.emit(section, word);
            }
        }
        memory.fill(Section::Bss, self.object.bss_words.into(), 0);
        for section in Section::ALL {
            memory.claim(self.moved(section, 0), self.span, None);
        }
    }

    fn add_symbols(
        &self,
        module: &mut Module<'s>,
        list: &mut SymbolList<'s>,
        options: &Options,
        diagnostics: &mut Diagnostics,
    ) {
        let first_symbol = module.symbols.next_idx();
        for symbol in &self.object.symbols {
            let value = match symbol.kind {
                SymbolKind::File => {
                    list.add_file(symbol.name, self.moved(Section::Text, symbol.value).offset);
                    continue;
                }
                SymbolKind::Label(section) => Value::At(self.moved(section, symbol.value)),
                SymbolKind::Undefined | SymbolKind::ZeroPageUndefined => Value::Undefined,
            };
            let id = module.add_symbol(symbol.name, value, self.span);
            if symbol.is_global || options.is_all_global {
                module.symbols[id].visibility = Visibility::Public;
            }
            diagnostics.report(list.add_name(id, first_symbol, module, &options.places));
        }
    }

    fn add_tasks(&self, list: &SymbolList, tasks: &mut Vec<Task>) {
        let object = self.object;
        let name = |number: usize| match list.as_slice()[self.first_listed + number] {
            Listed::Name(id) => Some(id),
            Listed::File { .. } => None,
        };
        let task = |at, number: usize, work| Task { at, span: self.span, file: self.first_listed + number, work };
        for (section, entries) in Section::STORED.into_iter().zip(&object.entries) {
            for &Entry { offset, symbol: number, kind, is_byte_pointer } in entries {
                let work = match (kind, name(number)) {
                    (SymbolKind::Label(target), symbol) => ObjectWork::Move {
                        from: object.start(target),
                        to: self.moved(target, 0),
                        symbol,
                        is_byte_pointer,
                    },
                    (_, symbol) => ObjectWork::Import {
                        symbol: symbol.expect("the reader refuses a file symbol here"),
                        is_zero_page: kind == SymbolKind::ZeroPageUndefined,
                        is_byte_pointer,
                    },
                };
                tasks.push(task(self.moved(section, offset.into()), number, Work::Object(work)));
            }
        }
        // These come last, since the entries already tell which uses were before the object's first instruction.
        for (number, symbol) in object.symbols.iter().enumerate() {
            if let Some(id) = name(number).filter(|_| symbol.kind == SymbolKind::ZeroPageUndefined) {
                tasks.push(task(self.moved(Section::Text, 0), number, Work::Object(ObjectWork::ExpectInZeroPage(id))));
            }
        }
        if object.names_entry {
            let entry = self.moved(Section::Text, object.entry_address - object.start(Section::Text));
            tasks.push(task(entry, 0, Work::Entry(None)));
        }
    }
}
