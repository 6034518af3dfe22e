//! An `mf` file, for `polyasm inspect`.

use super::mf::{HEADER_BYTES, Header};
use crate::machines::audr32::MF;
use crate::target::description::Value::{Address, Count};
use crate::target::description::{Description, Topic};

pub fn describe(file: &[u8]) -> Option<Description<'_>> {
    let header = Header::read(file)?;
    Some(Description::of("Audr32 mf file", MF.name, |description| read(&header, file.len(), description)))
}

fn read(header: &Header, length: usize, description: &mut Description) -> Result<(), String> {
    let address = |field: Option<u32>| field.map(|value| Address(value.into())).into();
    description.header =
        vec![("entry", address(header.entry)), ("base", address(header.base)), ("size", Count(length as i64))];
    let base = header.base.ok_or_else(|| format!("it ends within its header, which has {HEADER_BYTES} bytes"))?;
    for (name, bytes) in [("header", 0..HEADER_BYTES), ("program", HEADER_BYTES..length)] {
        let start = Address(i64::from(base) + bytes.start as i64);
        let size = Count(bytes.len() as i64);
        description.add(Topic::Sections, [("name", name.into()), ("address", start), ("size", size)])?;
    }
    description.add(Topic::Symbols, [("name", "main".into()), ("value", address(header.entry))])?;
    match header.reserved {
        Some(reserved @ 1..) => Err(format!("its reserved field is {reserved:#x}, not 0")),
        _ => Ok(()),
    }
}
