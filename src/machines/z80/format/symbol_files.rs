//! The `.map`, `.sym` and `.def` files. z88dk's tools and debuggers parse them, so every column is theirs.

use super::order;
use crate::machines::z80::object::{Details, Object, ValueKind};
use crate::object::{Module, SymbolId, Value, Visibility};

const NAME_COLUMNS: usize = 31;

pub struct Entry<'a> {
    name: &'a [u8],
    value: i32,
    kind: ValueKind,
    is_public: bool,
    /// Absent for the linker's own symbols.
    origin: Option<Origin<'a>>,
}

#[derive(Clone, Copy)]
struct Origin<'a> {
    module: &'a [u8],
    section: &'a [u8],
    file: &'a [u8],
    line: i32,
}

/// Sorted, with one entry for each name of each module.
pub struct SymbolList<'a> {
    entries: Vec<Entry<'a>>,
    order: Vec<usize>,
}

/// The symbols that a module's object lists. `details` is absent for the linker's own module.
pub fn entries<'a>(
    module: &'a Module,
    details: Option<&'a Details>,
    mut value_of: impl FnMut(SymbolId) -> (i64, ValueKind),
) -> impl Iterator<Item = Entry<'a>> {
    let is_listed = move |id: SymbolId| details.is_none_or(|details| details.facts[id].is_stored);
    module.symbols.iter_enumerated().filter(move |&(id, symbol)| is_listed(id) && symbol.is_defined_here()).map(
        move |(id, symbol)| {
            let origin = details.map(|details| {
                let facts = details.facts[id];

                Origin {
                    module: details.homes.get(id).unwrap_or(&details.name),
                    section: module.sections[facts.section].name,
                    file: &details.files[facts.line.file as usize],
                    line: facts.line.number,
                }
            });
            let (value, kind) = value_of(id);
            Entry {
                name: symbol.name,
                value: value as i32,
                kind,
                is_public: symbol.visibility == Visibility::Public,
                origin,
            }
        },
    )
}

impl<'a> SymbolList<'a> {
    pub fn new(entries: Vec<Entry<'a>>) -> Self {
        let mut keys = Vec::new();
        let mut ends = vec![0];
        for entry in &entries {
            keys.extend_from_slice(entry.name);
            if let Some(origin) = entry.origin {
                keys.push(b'@');
                keys.extend_from_slice(origin.module);
            }
            ends.push(keys.len());
        }
        let key = |index: usize| &keys[ends[index]..ends[index + 1]];
        let mut order: Vec<_> = order::by_name(entries.len(), |index| (0, key(index))).collect();
        order.dedup_by(|later, kept| {
            // Of equal keys the last is shown.
            let is_repeat = key(*later) == key(*kept);
            *kept = if is_repeat { *later } else { *kept };
            is_repeat
        });
        Self { entries, order }
    }

    fn sorted(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.order.iter().map(|&index| &self.entries[index])
    }

    /// With offsets for addresses.
    pub fn before_linking(object: &'a Object) -> Self {
        let value_of = |id: SymbolId| match object.module.symbols[id].value {
            Value::Constant(value) => (value, ValueKind::Constant),
            Value::At(location) => (location.offset.into(), ValueKind::Address),
            _ => (0, ValueKind::Mixed),
        };
        Self::new(entries(&object.module, Some(&object.details), value_of).collect())
    }

    pub fn map(&self) -> Vec<u8> {
        self.table(true)
    }

    pub fn sym(&self) -> Vec<u8> {
        self.table(false)
    }

    fn table(&self, names_modules: bool) -> Vec<u8> {
        let mut text = Vec::new();
        for entry in self.sorted() {
            entry.write_assignment(&mut text);
            text.extend_from_slice(match entry.kind {
                ValueKind::Constant => b" ; const, ",
                ValueKind::Address => b" ; addr, ",
                ValueKind::Mixed => b" ; comput, ",
            });
            text.extend_from_slice(if entry.is_public { b"public, " } else { b"local, " });
            let Some(Origin { module, section, file, line }) = entry.origin else {
                text.extend_from_slice(b"def, , ,\n");
                continue;
            };
            for field in [if names_modules { module } else { b"" }, section, file] {
                text.extend_from_slice(b", ");
                text.extend_from_slice(field);
            }
            text.push(b':');
            text.extend_from_slice(itoa::Buffer::new().format(line).as_bytes());
            text.push(b'\n');
        }
        text
    }

    /// Source that defines the public names.
    pub fn definitions(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for entry in self.sorted().filter(|entry| entry.is_public && entry.origin.is_some()) {
            text.extend_from_slice(b"DEFC ");
            entry.write_assignment(&mut text);
            text.push(b'\n');
        }
        text
    }
}

impl<'a> Entry<'a> {
    /// For a program that has no modules and no sections.
    pub fn new(name: &'a [u8], value: i32, kind: ValueKind, file: &'a [u8], line: i32) -> Self {
        Self { name, value, kind, is_public: false, origin: Some(Origin { module: b"", section: b"", file, line }) }
    }

    fn write_assignment(&self, text: &mut Vec<u8>) {
        text.extend_from_slice(self.name);
        text.resize(text.len() + NAME_COLUMNS.saturating_sub(self.name.len()), b' ');
        text.extend_from_slice(b" = $");
        // A negative value has all sixteen digits.
        let value = i64::from(self.value) as u64;
        let digits = (value | 0x1000).ilog2() / 4 + 1;
        text.extend((0..digits).rev().map(|place| b"0123456789ABCDEF"[(value >> (4 * place)) as usize & 15]));
    }
}
