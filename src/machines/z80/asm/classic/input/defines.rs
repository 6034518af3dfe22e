//! The names that stand for text.

use std::rc::Rc;

use foldhash::HashMap;

use super::name_filter::NameFilter;
use crate::program::Name;
use crate::source::Span;
use crate::syntax::Token;

#[derive(Clone)]
pub enum Define<'s> {
    Text(Rc<[Token<'s>]>),
    Array(Rc<Vec<Vec<Token<'s>>>>),
}

struct Entry<'s> {
    define: Define<'s>,
    span: Span,
    /// An index into the notes.
    note: Option<usize>,
}

pub struct Defines<'s> {
    entries: HashMap<&'s [u8], Entry<'s>>,
    filter: NameFilter,
    pub longest_name: usize,
    /// Present if debug information is wanted.
    pub notes: Option<Vec<Name>>,
}

impl<'s> Defines<'s> {
    pub fn new(wants_notes: bool) -> Self {
        Self {
            entries: HashMap::default(),
            filter: NameFilter::default(),
            longest_name: 0,
            notes: wants_notes.then(Vec::new),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    fn entry(&self, name: &[u8]) -> Option<&Entry<'s>> {
        if self.filter.may_have(name) { self.entries.get(name) } else { None }
    }

    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<&Define<'s>> {
        self.entry(name).map(|entry| &entry.define)
    }

    pub fn place_of(&self, name: &[u8]) -> Option<Span> {
        self.entry(name).map(|entry| entry.span)
    }

    /// Says whether the name is a define.
    pub fn note_use(&mut self, name: &Token) -> bool {
        let Some(&Entry { note, .. }) = self.entry(name.text) else { return false };
        if let Some((notes, note)) = self.notes.as_mut().zip(note) {
            notes[note].uses.push(name.span);
        }
        true
    }

    pub fn set(&mut self, name: &Token<'s>, define: Define<'s>) {
        let note = match self.entry(name.text) {
            Some(&Entry { note, .. }) => {
                self.note_use(name);
                note
            }
            None => self.notes.as_mut().map(|notes| {
                notes.push(Name::of_macro(name.text, name.span, Vec::new()));
                notes.len() - 1
            }),
        };
        self.filter.add(name.text);
        self.longest_name = self.longest_name.max(name.text.len());
        self.entries.insert(name.text, Entry { define, span: name.span, note });
    }

    pub fn remove(&mut self, name: &Token) {
        self.note_use(name);
        self.entries.remove(name.text);
    }

    pub fn clear(&mut self) {
        self.entries = HashMap::default();
    }
}
