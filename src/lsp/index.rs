//! Which words of the source mean which symbol.
//!
//! The debug information says where each name was used, but not always where it was typed:
//!
//! - A scoped name is spelt only in part. That part, its last word, is its *stem*.
//! - A macro's argument is used at the parameter, and typed in the call.
//! - The assembler never sees a skipped branch, a macro that nobody calls, or the rest of a faulty line.
//!
//! So the index first lists every word of every source. The debug information claims most of them. A word that is left
//! over goes to the symbol with that stem, if there is only one.

use std::cell::OnceCell;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::build::Build;
use super::footprint::Footprint;
use super::outline::Outline;
use crate::program::{DebugInfo, Name};
use crate::project::{Analysis, Request};
use crate::source::{FileId, Span};
use crate::target::Vocabulary;
use crate::target::decoder::Decoder;

/// An argument that stands further along its line than this many words is left over, since each use searches them all.
const ARGUMENTS_SEARCHED: usize = 64;

/// The names that share a definition: a macro's label has one for each call, a header's constant one for each module.
pub struct Symbol {
    /// Indices into [`DebugInfo::names`].
    names: Vec<usize>,
    pub stem: Vec<u8>,
    /// Absent if it comes from a flag or an object.
    pub definition: Option<Span>,
    /// In order, with the definition.
    pub mentions: Vec<Span>,
}

pub struct Index {
    pub vocabulary: Vocabulary,
    pub debug_info: Option<DebugInfo>,
    pub symbols: Vec<Symbol>,
    /// The words that belong to no symbol.
    pub strays: Vec<Span>,
    words: Words,
    /// Each mention with the index of its symbol, in order.
    meanings: Vec<(Span, usize)>,
    analysis: Option<Analysis>,
    // These wait for a question that needs them.
    outlines: HashMap<FileId, OnceCell<Outline>>,
    footprint: OnceCell<Footprint>,
    decoder: OnceCell<Option<Box<dyn Decoder>>>,
}

impl Index {
    pub fn new(build: &Build, request: &Request) -> Self {
        let linked = request.link_for_editor(&build.sources);
        let vocabulary = request.machine.vocabulary();
        let mut index = Self {
            words: Words::of(build, &vocabulary),
            vocabulary,
            debug_info: None,
            symbols: Vec::new(),
            strays: Vec::new(),
            meanings: Vec::new(),
            analysis: request.analysis.map(|analysis| analysis.of(&linked)),
            outlines: build.source_files().map(|start| (start.file, OnceCell::new())).collect(),
            footprint: OnceCell::new(),
            decoder: OnceCell::new(),
        };
        index.claim(linked.debug_info.as_ref().map_or(&[], |debug_info| &debug_info.names), build);
        index.adopt_strays(build);
        for (number, symbol) in index.symbols.iter_mut().enumerate() {
            symbol.mentions.sort_unstable_by_key(order);
            symbol.mentions.dedup();
            index.meanings.extend(symbol.mentions.iter().map(|&word| (word, number)));
        }
        index.meanings.sort_by_key(|(word, _)| order(word));
        Self { debug_info: linked.debug_info, ..index }
    }

    fn claim(&mut self, names: &[Name], build: &Build) {
        let mut by_definition = HashMap::default();
        for (number, name) in names.iter().enumerate() {
            let (stem, definition) = self.stem_and_definition(name, build);
            let known = definition.map(|definition| *by_definition.entry(definition).or_insert(self.symbols.len()));
            let at = known.unwrap_or(self.symbols.len());
            if at == self.symbols.len() {
                let mentions = Vec::from_iter(definition);
                self.symbols.push(Symbol { names: Vec::new(), stem: stem.to_vec(), definition, mentions });
            }
            self.symbols[at].names.push(number);
            self.symbols[at].mentions.extend(name.uses.iter().flat_map(|&span| self.words.typed(stem, span, build)));
        }
    }

    fn stem_and_definition<'a>(&self, name: &'a Name, build: &'a Build) -> (&'a [u8], Option<Span>) {
        let last_word = (self.vocabulary.words)(&name.name, name.definition).pop();
        let stem = last_word.map_or(&name.name[..], |word| &name.name[word.range()]);
        // A machine may have made the full name in a way that its own language cannot spell.
        let spelt = || {
            let word = self.words.within(build.place(name.definition)?).last()?;
            name.name.contains_str(build.sources.spelling(*word)).then_some(*word)
        };
        match self.words.typed(stem, name.definition, build).first().copied().or_else(spelt) {
            Some(word) => (build.sources.spelling(word), Some(word)),
            None => (stem, None),
        }
    }

    fn adopt_strays(&mut self, build: &Build) {
        let claimed: HashSet<Span> = self.symbols.iter().flat_map(|symbol| &symbol.mentions).copied().collect();
        let mut owners = HashMap::default();
        for (number, symbol) in self.symbols.iter().enumerate() {
            // A stem that several share has no owner.
            owners.entry(symbol.stem.clone()).and_modify(|owner| *owner = None).or_insert(Some(number));
        }
        let keywords = HashSet::from_iter(self.vocabulary.keywords().map(|word| word.as_bytes().to_ascii_lowercase()));
        owners.retain(|stem, _| !keywords.contains(&stem.to_ascii_lowercase()));
        for &word in self.words.0.iter().filter(|word| !claimed.contains(word)) {
            match owners.get(build.sources.spelling(word)) {
                Some(&Some(owner)) => self.symbols[owner].mentions.push(word),
                _ => self.strays.push(word),
            }
        }
    }

    /// At least one.
    pub fn names(&self, symbol: &Symbol) -> impl Iterator<Item = &Name> {
        symbol.names.iter().filter_map(|&number| self.debug_info.as_ref()?.names.get(number))
    }

    pub fn name(&self, symbol: &Symbol) -> &Name {
        self.names(symbol).next().expect("a symbol is made from a name")
    }

    /// The word under the cursor, or else the one that ends there.
    pub fn word_at(&self, cursor: Span) -> Option<Span> {
        let word = *self.words.0[..self.words.0.partition_point(|word| order(word) <= order(&cursor))].last()?;
        (word.file == cursor.file && cursor.start <= word.end).then_some(word)
    }

    /// The word that the cursor is on, or on whose rune or mark it is.
    pub fn word_near(&self, cursor: Span, build: &Build) -> Option<Span> {
        let after = &build.sources.text(cursor.file)[cursor.start as usize..];
        let marks = after.iter().take(2).take_while(|byte| byte.is_ascii_punctuation()).count() as u32;
        (0..=marks).find_map(|step| self.word_at(Span { start: cursor.start + step, ..cursor }))
    }

    /// A word in a macro may mean another symbol at each call.
    pub fn symbols_at(&self, word: Span) -> impl Iterator<Item = &Symbol> {
        let rest = &self.meanings[self.meanings.partition_point(|(other, _)| order(other) < order(&word))..];
        rest.iter().take_while(move |(other, _)| order(other) == order(&word)).map(|&(_, number)| &self.symbols[number])
    }

    pub fn words_within(&self, place: Span) -> &[Span] {
        self.words.within(place)
    }

    /// `file` is one of [`Build::source_files`].
    pub fn outline(&self, file: Span, build: &Build) -> &Outline {
        self.outlines[&file.file].get_or_init(|| Outline::new(file, self, build))
    }

    pub fn footprint(&self, build: &Build) -> Option<&Footprint> {
        let debug_info = self.debug_info.as_ref()?;
        Some(self.footprint.get_or_init(|| Footprint::new(debug_info, build)))
    }

    pub fn decoder(&self) -> Option<&dyn Decoder> {
        self.decoder.get_or_init(|| self.analysis?.decoder()).as_deref()
    }
}

fn order(span: &Span) -> (usize, u32) {
    (span.file.index(), span.start)
}

/// The [places](Build::place) of every word of the sources, in order.
struct Words(Vec<Span>);

impl Words {
    fn of(build: &Build, vocabulary: &Vocabulary) -> Self {
        let mut files = Vec::from_iter(build.source_files());
        files.sort_unstable_by_key(order);
        Self(files.into_iter().flat_map(|file| (vocabulary.words)(build.sources.text(file.file), file)).collect())
    }

    /// Those that overlap `place`.
    fn within(&self, place: Span) -> &[Span] {
        let first = self.0.partition_point(|word| (word.file.index(), word.end) <= order(&place));
        let count = self.0[first..].partition_point(|word| word.file == place.file && word.start < place.end);
        &self.0[first..first + count]
    }

    /// Where `stem` was typed for its use at `span`: there, or else in the nearest call that led there.
    fn typed(&self, stem: &[u8], span: Span, build: &Build) -> Vec<Span> {
        let sources = &build.sources;
        let words = |span| build.place(span).map_or(&[][..], |place| self.within(place));
        if let Some(&word) = words(span).iter().rfind(|&&word| sources.spelling(word).eq_ignore_ascii_case(stem)) {
            return vec![word];
        }
        let arguments = build.arguments_behind(span).map(words);
        let is_stem = |word: &Span| sources.spelling(*word) == stem;
        let mut found =
            arguments.map(|words| Vec::from_iter(words.iter().copied().take(ARGUMENTS_SEARCHED).filter(is_stem)));
        found.find(|found| !found.is_empty()).unwrap_or_default()
    }
}
