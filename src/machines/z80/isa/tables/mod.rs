//! The instruction tables, read at compile time and indexed by mnemonic.
//!
//! A row is `PATTERN | ENCODING | CYCLES | MARKS`, and the first row that fits a statement is used.
//!
//! - **Pattern.** Small letters stand for themselves. Words in capitals are classes from classes.txt, with a
//!   digit if one is used twice.
//! - **Encoding.** Bytes are hex, plus multiples of the codes of classes; a value's name stands for its bytes.
//!   After `=` comes the instruction that this is another spelling of, and after `>` the steps of a synthetic one.
//!   There `RP.HI` is the member of `HI` with the code that `RP` has, `N:W` is a byte made into a word, `end-1` is the
//!   last step, and `@ldi` is a support routine.
//! - **Cycles** are the Z80's: if a branch is taken, `/`, if it is not. Other CPUs have theirs in `timing.rs`.
//! - **Marks** name the prefixes that the row takes; see [`Takes`].
//!
//! A line in `[ ]` names the CPUs of the rows below it, from left to right: `~` before those whose strict form lacks
//! them, `!` before those where only the strict form has them, and `-` to take some away.

mod group;
mod notation;
mod row;

use self::group::GROUPS;
pub use self::group::Group;
use self::notation::Pattern;
pub use self::row::{
    Body, Change, Field, MNEMONIC, OPERANDS, Piece, Row, Slot, Step, StepMnemonic, StepOperand, Timing,
};
use super::cpu::CpuSet;
use super::form::Form;
use super::prefix::Takes;
use super::text::{List, Run, Text};
use crate::syntax::{Keyword, KeywordMap};

/// A CPU's own encodings come first, so that they win over synthetics.
const SOURCES: &[&str] = &[
    include_str!("z80.txt"),
    include_str!("undocumented.txt"),
    include_str!("z80n.txt"),
    include_str!("ez80.txt"),
    include_str!("r800.txt"),
    include_str!("gbz80.txt"),
    include_str!("kc160.txt"),
    include_str!("rabbit.txt"),
    include_str!("rabbit4000.txt"),
    include_str!("rabbit6000.txt"),
    include_str!("intel.txt"),
    include_str!("spellings.txt"),
    include_str!("synthetic.txt"),
];

const MNEMONICS: usize = 512;
const ENTRIES: usize = 2048;

/// A row, as one of its mnemonics sees it.
#[derive(Clone, Copy)]
pub struct Entry {
    row: u16,
    /// The mnemonic's place in its class, and its code there.
    place: u8,
    pub code: u8,
}

impl Entry {
    const fn of(row: u16) -> Self {
        Self { row, place: 0, code: 0 }
    }

    #[inline]
    pub fn row(self) -> &'static Row {
        &TABLE.rows.items[usize::from(self.row)]
    }
}

pub struct Table {
    rows: List<Row, 1024>,
    pub pieces: List<Piece, 1792>,
    pub steps: List<Step, 640>,
    /// Those of one mnemonic are neighbours, in the order of their rows.
    entries: List<Entry, ENTRIES>,
    by_mnemonic: KeywordMap<Run, { 2 * MNEMONICS }>,
}

#[allow(long_running_const_eval)]
pub static TABLE: Table = {
    let nothing = Run { start: 0, end: 0 };
    let no_operand = StepOperand::Form(Form::ABSENT);
    let mut table = Table {
        rows: List::new(Row {
            cpus: CpuSet::EMPTY,
            operands: [Group::ABSENT; _],
            primes: 0,
            takes: Takes::NOTHING,
            body: Body::Bytes(nothing),
            timing: Timing::Unknown,
        }),
        pieces: List::new(Piece::Byte(0)),
        steps: List::new(Step { mnemonic: StepMnemonic::Word(Keyword::NONE), operands: [no_operand; _], primes: 0 }),
        entries: List::new(Entry::of(0)),
        by_mnemonic: KeywordMap::new(&[]),
    };
    let mut index = Index::new();
    let mut source = 0;
    while source < SOURCES.len() {
        table.read(Text::new(SOURCES[source]), &mut index);
        source += 1;
    }
    index.store_in(&mut table);
    table
};

/// The rows that a statement which starts with `mnemonic` might fit.
#[inline]
pub fn entries(mnemonic: Keyword) -> &'static [Entry] {
    TABLE.by_mnemonic.get(mnemonic).map_or(&[], |run| TABLE.entries.run(run))
}

/// In no useful order.
pub fn all_mnemonics() -> impl Iterator<Item = Keyword> {
    TABLE.by_mnemonic.iter().map(|(mnemonic, _)| mnemonic)
}

/// Each row with each of its mnemonics, as the tables list them.
pub fn rows_in_order() -> impl Iterator<Item = (Keyword, &'static Row)> {
    let mut all: Vec<_> =
        all_mnemonics().flat_map(|word| entries(word).iter().map(move |entry| (word, entry))).collect();
    all.sort_unstable_by_key(|(_, entry)| (entry.row, entry.place));
    all.into_iter().map(|(word, entry)| (word, entry.row()))
}

impl Table {
    const fn read(&mut self, mut text: Text, index: &mut Index) {
        let mut cpus = CpuSet::EMPTY;
        while let Some(mut line) = text.next_line() {
            if line.strip_prefix(b"[") {
                cpus = CpuSet::parse(line.cut(b']'));
                continue;
            }
            let pattern = Pattern::parse(line.cut(b'|'));
            let body = self.read_body(line.cut(b'|'), &pattern);
            let timing = read_timing(line.cut(b'|'));
            let takes = Takes::parse(line);
            index.add_all(&pattern, self.rows.len as u16);
            self.rows.push(Row { cpus, operands: pattern.operands, primes: pattern.primes, takes, body, timing });
        }
    }

    const fn read_body(&mut self, mut text: Text, pattern: &Pattern) -> Body {
        let is_alias = text.strip_prefix(b"= ");
        if is_alias || text.strip_prefix(b"> ") {
            let start = self.steps.len;
            while let Some(step) = text.next(b';') {
                self.steps.push(pattern.step(step));
            }
            let steps = self.steps.since(start);
            return if is_alias { Body::Alias(steps) } else { Body::Synthetic(steps) };
        }
        let start = self.pieces.len;
        while let Some(item) = text.next(b' ') {
            pattern.pieces(item, &mut self.pieces);
        }
        Body::Bytes(self.pieces.since(start))
    }
}

const fn read_timing(mut text: Text) -> Timing {
    match (text.cut(b'/').number(10), text.number(10)) {
        (Some(taken), Some(not_taken)) => Timing::Branches { taken, not_taken },
        (Some(cycles), None) => Timing::Fixed(cycles),
        (None, _) => Timing::Unknown,
    }
}

/// The entries in the order of their rows, before a counting sort gathers each mnemonic's.
struct Index {
    numbers: KeywordMap<usize, { 2 * MNEMONICS }>,
    /// By number, each mnemonic with its count of entries.
    mnemonics: List<(Keyword, u16), MNEMONICS>,
    entries: List<(usize, Entry), ENTRIES>,
}

impl Index {
    const fn new() -> Self {
        Self {
            numbers: KeywordMap::new(&[]),
            mnemonics: List::new((Keyword::NONE, 0)),
            entries: List::new((0, Entry::of(0))),
        }
    }

    const fn add_all(&mut self, pattern: &Pattern, row: u16) {
        match pattern.mnemonic {
            StepMnemonic::Word(word) => self.add(word, Entry::of(row)),
            StepMnemonic::Twin { group, .. } => {
                let Run { start, end } = group.run();
                let mut place = 0;
                while start + place < end {
                    let member = &GROUPS.members.items[(start + place) as usize];
                    self.add(member.word, Entry { row, place: place as u8, code: member.code });
                    place += 1;
                }
            }
        }
    }

    const fn add(&mut self, mnemonic: Keyword, entry: Entry) {
        let number = if let Some(number) = self.numbers.get(mnemonic) {
            number
        } else {
            self.numbers.insert(mnemonic, self.mnemonics.len);
            self.mnemonics.push((mnemonic, 0));
            self.mnemonics.len - 1
        };
        self.mnemonics.items[number].1 += 1;
        self.entries.push((number, entry));
    }

    const fn store_in(&self, table: &mut Table) {
        let mut places = [0; MNEMONICS];
        let mut start = 0;
        let mut index = 0;
        while index < self.mnemonics.len {
            let (mnemonic, count) = self.mnemonics.items[index];
            table.by_mnemonic.insert(mnemonic, Run { start, end: start + count });
            places[index] = start as usize;
            start += count;
            index += 1;
        }
        while table.entries.len < self.entries.len {
            let (number, entry) = self.entries.items[table.entries.len];
            table.entries.items[places[number]] = entry;
            places[number] += 1;
            table.entries.len += 1;
        }
    }
}
