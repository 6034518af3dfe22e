//! An `mf` file, for `polyasm inspect`.

use super::MF;
use super::driver::{MF_HEADER_BYTES, MF_MAGIC};
use crate::target::description::Value::{Address, Count};
use crate::target::description::{Description, Topic};

pub fn describe(file: &[u8]) -> Option<Description<'_>> {
    let mut fields = file.as_chunks().0.iter().map(|&field| i64::from(u32::from_be_bytes(field)));
    fields.next().filter(|&magic| magic == i64::from(MF_MAGIC))?;
    let [reserved, entry, base] = [(); 3].map(|()| fields.next());
    Some(Description::of("Audr32 mf file", MF.name, |it| {
        let size = Count(file.len() as i64);
        it.header = vec![("entry", entry.map(Address).into()), ("base", base.map(Address).into()), ("size", size)];
        let base = base.ok_or_else(|| format!("it ends within its header, which has {MF_HEADER_BYTES} bytes"))?;
        for (name, start, end) in [("header", 0, MF_HEADER_BYTES), ("program", MF_HEADER_BYTES, file.len())] {
            let (address, size) = (Address(base + start as i64), Count((end - start) as i64));
            it.add(Topic::Sections, [("name", name.into()), ("address", address), ("size", size)])?;
        }
        it.add(Topic::Symbols, [("name", "main".into()), ("value", entry.map(Address).into())])?;
        reserved.filter(|&field| field != 0).map_or(Ok(()), |it| Err(format!("its reserved field is {it:#x}, not 0")))
    }))
}
