//! An object or a library, for `polyasm inspect`.

use super::codes::{ADDRESS, ASSIGNMENT, CONSTANT, DEFERRED, LIBRARY_SIGNATURE, NONE, OBJECT_SIGNATURE, ORIGIN_SPLIT};
use super::library::members;
use super::raw::{Checked, RawObject, RawRecord, RawSection, RawSymbol};
use super::read::check_object;
use crate::machines::z80::isa::{Class, Cpu};
use crate::machines::z80::{LIBRARY, OBJECT};
use crate::target::description::Value::{Absent, Address, Count, Flag};
use crate::target::description::{Description, Topic, Value};

/// The letters of a signature, before its version.
const LETTERS: usize = 6;

pub fn describe(file: &[u8]) -> Option<Description<'_>> {
    match file.get(..LETTERS)? {
        letters if OBJECT_SIGNATURE.starts_with(letters) => Some(object(file)),
        letters if LIBRARY_SIGNATURE.starts_with(letters) => Some(library(file)),
        _ => None,
    }
}

fn version(file: &[u8]) -> (&'static str, Value<'_>) {
    let digits = file.get(LETTERS..OBJECT_SIGNATURE.len()).and_then(|digits| str::from_utf8(digits).ok());
    ("version", digits.and_then(|digits| digits.parse().ok()).map(Count).into())
}

fn library(file: &[u8]) -> Description<'_> {
    Description::of("z88dk library", LIBRARY.name, |description| {
        let mut found = Vec::new();
        description.tolerate(members(file, &mut found));
        description.header = vec![version(file), ("members", Count(found.len() as i64))];
        found.into_iter().try_for_each(|member| description.add_member(object(member)))
    })
}

fn object(file: &[u8]) -> Description<'_> {
    Description::of("z88dk object", OBJECT.name, |description| {
        description.header.push(version(file));
        let (raw, strings) = RawObject::salvage(file)?;
        description.tolerate(strings);
        let module = description.tolerate(raw.module_name());
        let cpu = Cpu::numbered(raw.cpu).map(Cpu::name);
        description.header.extend([
            ("module", module.into()),
            ("cpu", cpu.into()),
            ("swap_ixiy", Flag(raw.swaps_ix_iy)),
        ]);
        // Each part has its own offset, so a fault in one does not hide the others.
        let mut reader = Reader { raw: &raw, description };
        let parts = [
            raw.sections().try_for_each(|section| reader.section(section?)),
            raw.symbols().try_for_each(|symbol| reader.symbol(symbol?)),
            raw.externs().try_for_each(|name| reader.external(name?)),
            raw.records().try_for_each(|record| reader.record(record?)),
        ];
        parts.into_iter().collect::<Checked<()>>()?;
        if description.fault.is_some() { Ok(()) } else { check_object(file) }
    })
}

struct Reader<'a, 'f> {
    raw: &'a RawObject<'f>,
    description: &'a mut Description<'f>,
}

impl<'f> Reader<'_, 'f> {
    fn string(&mut self, index: i32) -> Value<'f> {
        self.description.tolerate(self.raw.strings.get(index)).into()
    }

    fn section(&mut self, section: RawSection) -> Checked<()> {
        let has_address = ![NONE, ORIGIN_SPLIT].contains(&section.origin);
        let row = [
            ("name", self.string(section.name)),
            ("address", has_address.then_some(Address(section.origin.into())).into()),
            ("size", Count(section.bytes.len() as i64)),
            ("alignment", Count(section.alignment.into())),
            ("own_file", Flag(section.origin != NONE)),
        ];
        self.description.add(Topic::Sections, row)
    }

    fn symbol(&mut self, symbol: RawSymbol) -> Checked<()> {
        let kinds = [(CONSTANT, "constant"), (ADDRESS, "address"), (DEFERRED, "deferred")];
        let row = [
            ("name", self.string(symbol.name)),
            ("scope", if symbol.is_public { "public" } else { "local" }.into()),
            ("kind", kinds.iter().find(|(code, _)| *code == symbol.kind).map(|&(_, kind)| kind).into()),
            ("section", self.string(symbol.section)),
            ("value", if symbol.kind == DEFERRED { Absent } else { Address(symbol.value.into()) }),
            ("file", self.string(symbol.file)),
            ("line", Count(symbol.line.into())),
        ];
        self.description.add(Topic::Symbols, row)
    }

    fn external(&mut self, name: &'f [u8]) -> Checked<()> {
        let [section, value, file, line] = ["section", "value", "file", "line"].map(|column| (column, Absent));
        let scope = ("scope", "extern".into());
        let kind = ("kind", "undefined".into());
        self.description.add(Topic::Symbols, [("name", name.into()), scope, kind, section, value, file, line])
    }

    fn record(&mut self, record: RawRecord) -> Checked<()> {
        let is_assignment = record.range == ASSIGNMENT;
        let row = [
            ("section", self.string(record.section)),
            ("offset", Address(record.patch.into())),
            ("kind", Class::numbered(record.range).map(kind).or(is_assignment.then_some("assignment")).into()),
            ("expression", self.string(record.text)),
            ("defines", if is_assignment { self.string(record.target) } else { Absent }),
            ("file", self.string(record.file)),
            ("line", Count(record.line.into())),
        ];
        self.description.add(Topic::Relocations, row)
    }
}

fn kind(class: Class) -> &'static str {
    match class {
        Class::J8 => "relative8",
        Class::J16 => "relative16",
        Class::U8 => "byte",
        Class::S8 => "signed-byte",
        Class::H8 => "high-page",
        Class::U16 => "word",
        Class::U16Be => "word-high-first",
        Class::U24 => "pointer24",
        Class::S32 => "long",
        Class::U8To16 => "byte-to-16",
        Class::S8To16 => "signed-byte-to-16",
        Class::U8To24 => "byte-to-24",
        Class::S8To24 => "signed-byte-to-24",
    }
}
