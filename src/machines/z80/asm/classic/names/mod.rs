//! From a name as it is written to its symbol.
//!
//! Every kind of scope is spelt into the full name, so that one table holds all symbols:
//!
//! | written | full name |
//! | --- | --- |
//! | `name` in the module `m` | `m.name` |
//! | `.x` under the owner `o` | `o.x` |
//! | `.x` in call number 7 of any macro | `7>x`, or `7.5>x` within call 5 |
//! | `name`, which is number 7 of those after `LOCAL` | `7>>name` |
//! | the third label `1` | `1:3` |

mod symbols;

use bstr::ByteSlice;
use foldhash::HashMap;

pub use self::symbols::{Definition, SymbolId, SymbolKind, Symbols};
use crate::source::{Sources, Span};
use crate::syntax::Token;

const NO_OWNER: &[u8] = b"_";

/// How many calls and private names there are at some point.
#[derive(Clone, Copy)]
pub struct Scope {
    calls: usize,
    privates: usize,
}

pub struct Names<'s> {
    pub symbols: Symbols<'s>,
    /// Present if debug information is wanted.
    pub uses: Option<Vec<(SymbolId, Span)>>,
    /// A name that is not defined may yet be further down.
    pub is_first_pass: bool,
    /// The open modules, each with its dot.
    module_path: Vec<u8>,
    module_starts: Vec<usize>,
    /// If there is none, local names belong to the module's [`NO_OWNER`].
    owner: Option<SymbolId>,
    /// The numbers of the open calls.
    calls: Vec<u32>,
    call_count: u32,
    /// The names after `LOCAL`, in order, each with the number that it has hidden.
    privates: Vec<(&'s [u8], Option<u32>)>,
    private_numbers: HashMap<&'s [u8], u32>,
    private_count: u32,
    /// How often each number has been a label.
    numbered: HashMap<&'s [u8], u32>,
    /// From the pass before: the symbol of each local name that only one owner has.
    only_locals: HashMap<&'s [u8], Option<SymbolId>>,
    relies_on_only_locals: bool,
    spelling: Vec<u8>,
}

impl<'s> Names<'s> {
    pub fn new(sources: &'s Sources, wants_uses: bool) -> Self {
        Self { is_first_pass: true, ..Self::with_symbols(Symbols::new(sources), wants_uses) }
    }

    fn with_symbols(symbols: Symbols<'s>, wants_uses: bool) -> Self {
        Self {
            symbols,
            uses: wants_uses.then(Vec::new),
            is_first_pass: false,
            module_path: Vec::new(),
            module_starts: Vec::new(),
            owner: None,
            calls: Vec::new(),
            call_count: 0,
            privates: Vec::new(),
            private_numbers: HashMap::default(),
            private_count: 0,
            numbered: HashMap::default(),
            only_locals: HashMap::default(),
            relies_on_only_locals: false,
            spelling: Vec::new(),
        }
    }

    pub fn for_next_pass(mut self) -> Self {
        let only_locals = self.find_only_locals();
        self.symbols.start_next_pass();
        Self { only_locals, ..Self::with_symbols(self.symbols, self.uses.is_some()) }
    }

    pub fn were_right(&self) -> bool {
        self.symbols.first_moved().is_none()
            && (!self.relies_on_only_locals || self.find_only_locals() == self.only_locals)
    }

    fn find_only_locals(&self) -> HashMap<&'s [u8], Option<SymbolId>> {
        let mut locals = HashMap::default();
        for (id, symbol) in self.symbols.all.iter_enumerated().filter(|(_, symbol)| symbol.definition.is_some()) {
            if let Some(tail) = symbol.tail {
                locals.entry(&symbol.name[tail as usize..]).and_modify(|only| *only = None).or_insert(Some(id));
            }
        }
        locals
    }

    // Scopes

    pub fn open_module(&mut self, name: &[u8]) {
        self.module_starts.push(self.module_path.len());
        self.module_path.extend([name, b"."].concat());
        self.owner = None;
    }

    /// Nothing if none is open.
    pub fn close_module(&mut self) -> Option<()> {
        self.module_path.truncate(self.module_starts.pop()?);
        self.owner = None;
        Some(())
    }

    pub fn module_path(&self) -> &[u8] {
        &self.module_path
    }

    pub fn scope(&self) -> Scope {
        Scope { calls: self.calls.len(), privates: self.privates.len() }
    }

    pub fn open_call(&mut self) {
        self.calls.push(self.call_count);
        self.call_count += 1;
    }

    pub fn is_in_macro(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn make_private(&mut self, name: &'s [u8]) {
        let hidden = self.private_numbers.insert(name, self.private_count);
        self.privates.push((name, hidden));
        self.private_count += 1;
    }

    #[inline]
    pub fn return_to(&mut self, scope: Scope) {
        self.calls.truncate(scope.calls);
        while self.privates.len() > scope.privates {
            match self.privates.pop().expect("it is not empty") {
                (name, Some(hidden)) => self.private_numbers.insert(name, hidden),
                (name, None) => self.private_numbers.remove(name),
            };
        }
    }

    // Definitions

    /// The symbol that a definition of `name` makes here.
    pub fn claim(&mut self, name: &'s [u8], becomes_owner: bool) -> SymbolId {
        if name[0].is_ascii_digit() {
            let count = self.numbered.entry(without_leading_zeros(name)).or_insert(0);
            *count += 1;
            let count = *count;
            return self.numbered_label(name, count);
        }
        let id = self.candidate(name, 0).expect("every name has one");
        let local = name.strip_prefix(b"@").unwrap_or(name);
        let symbol = &mut self.symbols.all[id];
        if !local.starts_with(b".") {
            if becomes_owner {
                self.owner = Some(id);
            }
        } else if let Some(owner) = symbol.name.strip_suffix(local) {
            symbol.tail = Some(owner.len() as u32);
        }
        id
    }

    /// The symbol `parent.member`.
    pub fn claim_member(&mut self, parent: SymbolId, member: &[u8]) -> SymbolId {
        let parent = self.symbols.all[parent].name;
        let id = self.symbols.id_of(&[parent, b".", member].concat());
        self.symbols.all[id].tail = Some(parent.len() as u32);
        id
    }

    // Uses

    /// The definition that an expression means by `name`. It counts as used.
    #[inline]
    pub fn use_name(&mut self, name: &Token<'s>) -> Option<Definition> {
        let Some((id, definition)) = self.resolve(name.text) else {
            // `IFUSED` may be waiting to define it.
            self.each_candidate(name.text, |symbols, id| {
                symbols.all[id].is_used = true;
                None::<()>
            });
            return None;
        };
        self.symbols.all[id].is_used = true;
        self.note_mention(id, name.span);
        Some(definition)
    }

    pub fn note_mention(&mut self, id: SymbolId, span: Span) {
        if let Some(uses) = &mut self.uses {
            uses.push((id, span));
        }
    }

    /// The definition that an expression would mean by `name`, which does not count as used.
    pub fn find(&mut self, name: &[u8]) -> Option<Definition> {
        self.resolve(name).map(|(_, definition)| definition)
    }

    #[inline]
    pub fn resolve(&mut self, name: &[u8]) -> Option<(SymbolId, Definition)> {
        self.each_candidate(name, |symbols, id| Some((id, symbols.definition(id)?))).or_else(|| {
            // pasmo has no owners.
            self.relies_on_only_locals |= name[0] == b'.';
            let id = (*self.only_locals.get(name)?)?;
            Some((id, self.symbols.definition(id)?))
        })
    }

    pub fn find_above(&mut self, name: &[u8]) -> Option<(SymbolId, Definition)> {
        self.each_candidate(name, |symbols, id| Some((id, symbols.all[id].definition?)))
    }

    /// Whether an expression anywhere names what a definition of `name` would make here.
    pub fn is_used(&mut self, name: &[u8]) -> bool {
        self.each_candidate(name, |symbols, id| {
            let is_used = symbols.is_used(id);
            (is_used || symbols.definition(id).is_some()).then_some(is_used)
        }) == Some(true)
    }

    /// The first answer that `visit` gives, from the nearest candidate on.
    #[inline]
    fn each_candidate<T>(
        &mut self,
        name: &[u8],
        mut visit: impl FnMut(&mut Symbols, SymbolId) -> Option<T>,
    ) -> Option<T> {
        (0..).map_while(|rank| self.candidate(name, rank).map(|id| visit(&mut self.symbols, id))).flatten().next()
    }

    /// The symbols that `name` may mean, the nearest at rank 0.
    #[inline]
    fn candidate(&mut self, name: &[u8], rank: usize) -> Option<SymbolId> {
        if !self.private_numbers.is_empty()
            && let Some(&number) = self.private_numbers.get(name)
        {
            return (rank == 0)
                .then(|| self.id_of_parts(&[itoa::Buffer::new().format(number).as_bytes(), b">>", name]));
        }
        match name {
            [b'0'..=b'9', ..] => (rank == 0).then(|| self.numbered_neighbour(name)),
            [b'.', ..] => self.local(name, rank),
            [b'@', local @ ..] if local.starts_with(b".") => self.local(local, rank + self.calls.len().min(1)),
            [b'@', bare @ ..] => (rank == 0).then(|| self.symbols.id_of(bare)),
            _ if self.module_path.is_empty() => (rank == 0).then(|| self.symbols.id_of(name)),
            _ if rank == 0 => Some(self.in_module(&[name])),
            _ => (rank == 1).then(|| self.symbols.id_of(name)),
        }
    }

    /// Those of the open calls come first, and then the owner's.
    fn local(&mut self, name: &[u8], rank: usize) -> Option<SymbolId> {
        Some(match (self.calls.len().checked_sub(rank)?, self.owner) {
            (0, Some(owner)) => self.id_of_parts(&[self.symbols.all[owner].name, name]),
            (0, None) => self.in_module(&[NO_OWNER, name]),
            (open, _) => {
                self.spelling.clear();
                for &call in self.calls[..open].iter().rev() {
                    self.spelling.extend(itoa::Buffer::new().format(call).bytes().chain([b'.']));
                }
                self.spelling.pop();
                self.spelling.push(b'>');
                self.spelling.extend(&name[1..]);
                self.symbols.id_of(&self.spelling)
            }
        })
    }

    /// `1_B` or `1_F`, with or without its `_`.
    fn numbered_neighbour(&mut self, name: &[u8]) -> SymbolId {
        let digits = name.trim_end_with(|character| !character.is_ascii_digit());
        let passed = self.numbered.get(without_leading_zeros(digits)).copied().unwrap_or(0);
        self.numbered_label(digits, passed + u32::from(name.ends_with(b"f") || name.ends_with(b"F")))
    }

    fn numbered_label(&mut self, digits: &[u8], occurrence: u32) -> SymbolId {
        self.id_of_parts(&[without_leading_zeros(digits), b":", itoa::Buffer::new().format(occurrence).as_bytes()])
    }

    fn in_module(&mut self, parts: &[&[u8]]) -> SymbolId {
        self.spelling.clone_from(&self.module_path);
        parts.iter().for_each(|part| self.spelling.extend_from_slice(part));
        self.symbols.id_of(&self.spelling)
    }

    fn id_of_parts(&mut self, parts: &[&[u8]]) -> SymbolId {
        self.spelling.clear();
        parts.iter().for_each(|part| self.spelling.extend_from_slice(part));
        self.symbols.id_of(&self.spelling)
    }
}

fn without_leading_zeros(digits: &[u8]) -> &[u8] {
    digits.trim_start_with(|digit| digit == '0')
}
