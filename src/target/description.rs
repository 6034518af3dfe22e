//! What a file holds, in one shape for every machine's formats, as far as it could be read.

use std::borrow::Cow;

use crate::source::limits::Limit;

const SIZE: Limit = Limit { max: 512 << 20, unit: "bytes in a description" };
/// What a value counts for, beside its text.
const VALUE_BYTES: usize = size_of::<Value>();

/// Absent if the file is of none of a machine's kinds.
pub type Describe = for<'f> fn(&'f [u8]) -> Option<Description<'f>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value<'f> {
    /// There is none, or it could not be read.
    Absent,
    Flag(bool),
    Count(i64),
    /// A number that reads best in hex.
    Address(i64),
    Text(Cow<'f, [u8]>),
}

impl<'f> From<&'f [u8]> for Value<'f> {
    fn from(text: &'f [u8]) -> Self {
        Self::Text(text.into())
    }
}

impl<'f> From<&'f str> for Value<'f> {
    fn from(text: &'f str) -> Self {
        text.as_bytes().into()
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into_bytes().into())
    }
}

impl<'f, T: Into<Value<'f>>> From<Option<T>> for Value<'f> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, T::into)
    }
}

#[derive(Clone, Copy)]
pub enum Topic {
    Sections,
    Symbols,
    Relocations,
}

impl Topic {
    pub const NAMES: [&str; 3] = ["sections", "symbols", "relocations"];
}

#[derive(Default)]
pub struct Table<'f> {
    pub columns: Vec<&'static str>,
    pub rows: Vec<Vec<Value<'f>>>,
}

#[derive(Default)]
pub struct Description<'f> {
    /// As people call it.
    pub kind: &'static str,
    /// Its name among the target's formats.
    pub format: &'static str,
    pub header: Vec<(&'static str, Value<'f>)>,
    /// One for each [`Topic`].
    pub tables: [Table<'f>; 3],
    pub members: Vec<Description<'f>>,
    /// The first that was found.
    pub fault: Option<String>,
    size: u64,
}

impl<'f> Description<'f> {
    /// Keeps all that `read` has added, also if it fails.
    pub fn of(kind: &'static str, format: &'static str, read: impl FnOnce(&mut Self) -> Result<(), String>) -> Self {
        let mut description = Self { kind, format, ..Self::default() };
        let outcome = read(&mut description);
        description.tolerate(outcome);
        description
    }

    /// Notes a fault that reading can go on from.
    pub fn tolerate<T>(&mut self, result: Result<T, String>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(fault) => {
                self.fault.get_or_insert(fault);
                None
            }
        }
    }

    /// Every row of a topic has the same columns.
    pub fn add<const COUNT: usize>(
        &mut self,
        topic: Topic,
        row: [(&'static str, Value<'f>); COUNT],
    ) -> Result<(), String> {
        let size_of =
            |(_, value): &(_, Value)| VALUE_BYTES + if let Value::Text(text) = value { text.len() } else { 0 };
        self.grow(row.iter().map(size_of).sum::<usize>() as u64)?;
        let table = &mut self.tables[topic as usize];
        if table.columns.is_empty() {
            table.columns.extend(row.iter().map(|&(column, _)| column));
        }
        table.rows.push(row.into_iter().map(|(_, value)| value).collect());
        Ok(())
    }

    pub fn add_member(&mut self, member: Self) -> Result<(), String> {
        self.grow(member.size + size_of::<Self>() as u64)?;
        if let Some(fault) = &member.fault {
            self.fault.get_or_insert_with(|| format!("in member {}, {fault}", self.members.len() + 1));
        }
        self.members.push(member);
        Ok(())
    }

    /// Records share their strings, so a description can be far larger than its file.
    fn grow(&mut self, bytes: u64) -> Result<(), String> {
        self.size += bytes;
        if SIZE.allows(self.size) { Ok(()) } else { Err(format!("it is {SIZE}")) }
    }
}
