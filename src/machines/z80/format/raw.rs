//! An object's fields as they lie in the file. Every read of outside bytes goes through [`Words`].

use std::cell::Cell;

use super::codes::{LOCAL, NONE, OBJECT_SIGNATURE, PUBLIC};
use crate::source::quoted;
use crate::syntax::simd::length_before;

/// What is wrong with a file.
pub type Checked<T> = Result<T, String>;

/// Records share strings, so they may name far more text than the file has; but not more than this.
const TEXT_FOR_EACH_BYTE: usize = 64;
const TEXT_ALLOWANCE: usize = 4 << 20;
/// The header's word for `-IXIY`. z88dk 2.3 and 2.4 write 2 for `-IXIY-soft`, which links with code that is not
/// swapped.
const SWAPPED: i32 = 1;

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub struct Words<'s>(&'s [u8]);

impl<'s> Words<'s> {
    pub fn at(file: &'s [u8], offset: i32) -> Checked<Self> {
        let rest = usize::try_from(offset).ok().and_then(|offset| file.get(offset..));
        rest.map(Self).ok_or_else(|| format!("the offset {offset} is outside the file"))
    }

    #[inline]
    pub fn bytes(&mut self, count: i32) -> Checked<&'s [u8]> {
        let count = usize::try_from(count).map_err(|_| format!("a size is {count}"))?;
        self.0.split_off(..count).ok_or_else(|| "the file is cut short".to_owned())
    }

    #[inline]
    pub fn word(&mut self) -> Checked<i32> {
        self.words().map(|[word]| word)
    }

    #[inline]
    pub fn words<const COUNT: usize>(&mut self) -> Checked<[i32; COUNT]> {
        let (words, _) = self.bytes(4 * COUNT as i32)?.as_chunks();
        Ok(std::array::from_fn(|index| i32::from_le_bytes(words[index])))
    }
}

/// Gives the words after the signature.
pub fn check_signature<'s>(file: &'s [u8], signature: &[u8; 8], what: &str) -> Checked<Words<'s>> {
    match file.split_first_chunk::<8>() {
        Some((found, rest)) if found == signature => Ok(Words(rest)),
        Some((found, _)) if found[..6] == signature[..6] => {
            Err(format!("it has version {}, and only version 18 can be read", quoted(&found[6..])))
        }
        _ => Err(format!("it does not start as a z88dk {what} does")),
    }
}

#[derive(Default)]
pub struct Strings<'s> {
    offsets: &'s [[u8; 4]],
    text: &'s [u8],
    allowance: Cell<usize>,
}

impl<'s> Strings<'s> {
    pub fn at(file: &'s [u8], offset: i32) -> Checked<Self> {
        let mut words = Words::at(file, offset)?;
        let [count, size] = words.words()?;
        let (offsets, _) = words.bytes(count.saturating_mul(4))?.as_chunks();
        Ok(Self {
            offsets,
            text: words.bytes(size)?,
            allowance: Cell::new(TEXT_FOR_EACH_BYTE * file.len() + TEXT_ALLOWANCE),
        })
    }

    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    #[inline]
    pub fn get(&self, index: i32) -> Checked<&'s [u8]> {
        let offset =
            self.offsets.get(index as usize).ok_or_else(|| format!("the string {index} is outside the table"))?;
        let rest = self.text.get(u32::from_le_bytes(*offset) as usize..).unwrap_or_default();
        let length = length_before(rest, &[0]);
        if length == rest.len() {
            return Err(format!("the string {index} runs past the table's end"));
        }
        let left = self.allowance.get().checked_sub(length).ok_or("its records name far more text than it holds")?;
        self.allowance.set(left);
        Ok(&rest[..length])
    }
}

pub struct RawObject<'s> {
    file: &'s [u8],
    pub cpu: i32,
    pub swaps_ix_iy: bool,
    /// Of the module name, expressions, symbols, externs and sections.
    offsets: [i32; 5],
    pub strings: Strings<'s>,
}

/// Names are indices into the strings, here and below.
pub struct RawRecord {
    pub range: i32,
    pub file: i32,
    pub line: i32,
    pub section: i32,
    pub statement: i32,
    pub patch: i32,
    pub size: i32,
    pub target: i32,
    pub text: i32,
}

pub struct RawSymbol {
    pub is_public: bool,
    pub kind: i32,
    pub section: i32,
    pub value: i32,
    pub name: i32,
    pub file: i32,
    pub line: i32,
}

pub struct RawSection<'s> {
    pub name: i32,
    pub origin: i32,
    pub alignment: i32,
    pub bytes: &'s [u8],
}

impl<'s> RawObject<'s> {
    pub fn new(file: &'s [u8]) -> Checked<Self> {
        Self::salvage(file).and_then(|(object, strings)| strings.map(|()| object))
    }

    /// If the strings cannot be read, this gives their fault, and an object that has none.
    pub fn salvage(file: &'s [u8]) -> Checked<(Self, Checked<()>)> {
        let [cpu, swap, offsets @ .., strings] = check_signature(file, OBJECT_SIGNATURE, "object")?.words::<8>()?;
        let mut object = Self { file, cpu, swaps_ix_iy: swap == SWAPPED, offsets, strings: Strings::default() };
        match Strings::at(file, strings) {
            Ok(strings) => object.strings = strings,
            Err(fault) => return Ok((object, Err(fault))),
        }
        Ok((object, Ok(())))
    }

    pub fn module_name(&self) -> Checked<&'s [u8]> {
        self.strings.get(Words::at(self.file, self.offsets[0])?.word()?)
    }

    /// The items of a part. `read` takes an item's first word, and reads the rest. An error ends the list.
    #[inline]
    fn list<T>(
        &self,
        part: usize,
        end: i32,
        read: impl Fn(i32, &mut Words<'s>) -> Checked<T>,
    ) -> impl Iterator<Item = Checked<T>> {
        let mut rest = (self.offsets[part] != NONE).then(|| Words::at(self.file, self.offsets[part]));
        std::iter::from_fn(move || {
            let item = rest.take()?.and_then(|mut words| {
                let first = words.word()?;
                let item = (first != end).then(|| read(first, &mut words)).transpose()?;
                rest = Some(Ok(words));
                Ok(item)
            });
            item.transpose()
        })
    }

    pub fn records(&self) -> impl Iterator<Item = Checked<RawRecord>> {
        self.list(1, 0, |range, words| {
            let [file, line, section, statement, patch, size, target, text] = words.words()?;
            Ok(RawRecord { range, file, line, section, statement, patch, size, target, text })
        })
    }

    pub fn symbols(&self) -> impl Iterator<Item = Checked<RawSymbol>> {
        self.list(2, 0, |scope, words| {
            let [kind, section, value, name, file, line] = words.words()?;
            let symbol = RawSymbol { is_public: scope == PUBLIC, kind, section, value, name, file, line };
            if [LOCAL, PUBLIC].contains(&scope) {
                Ok(symbol)
            } else {
                Err(format!("a symbol has the unknown scope {scope}"))
            }
        })
    }

    pub fn public_names(&self) -> impl Iterator<Item = Checked<&'s [u8]>> {
        let publics = self.symbols().filter(|symbol| !matches!(symbol, Ok(RawSymbol { is_public: false, .. })));
        publics.map(|symbol| self.strings.get(symbol?.name))
    }

    pub fn externs(&self) -> impl Iterator<Item = Checked<&'s [u8]>> {
        self.list(3, 0, |name, _| self.strings.get(name))
    }

    pub fn sections(&self) -> impl Iterator<Item = Checked<RawSection<'s>>> {
        self.list(4, NONE, |length, words| {
            let [name, origin, alignment] = words.words()?;
            let bytes = words.bytes(length)?;
            let _padding = words.bytes(-length & 3)?;
            Ok(RawSection { name, origin, alignment, bytes })
        })
    }
}
