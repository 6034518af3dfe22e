//! The inside of a program, the same for every machine: what listings, maps and the language server read.

use std::ops::Range;

use super::{AreaUse, CycleRange, Style};
use crate::object::{Address, Content, Transcript, Unit};
use crate::source::Span;

/// A fill may be a gigabyte, and its first bytes say all there is to say.
pub const FILL_KEPT: usize = 64;

#[derive(Clone, Debug)]
pub struct DebugInfo {
    pub unit: Unit,
    /// How many addresses the program may fill.
    pub memory: u64,
    /// In the order of the source, module by module.
    pub lines: Vec<Emitted>,
    pub sections: Vec<Extent>,
    pub names: Vec<Name>,
    /// In the order given. Empty after an error that leaves the sizes in doubt.
    pub areas: Vec<AreaUse>,
    /// Otherwise the addresses come from a trial link of what is to be an object or a library.
    pub is_final: bool,
    pub style: Style,
    pub claims: Vec<Claim>,
    /// The room of variables, on a machine whose sections do not show where that ends.
    pub reserved: Vec<Range<Address>>,
    /// Empty unless the job asks for a listing. Its counts of statements are indices into `lines`.
    pub transcript: Transcript,
}

/// What one statement put in the program.
#[derive(Clone, Debug)]
pub struct Emitted {
    pub span: Span,
    pub address: Address,
    /// As they are in the output, short of those that are omitted.
    pub bytes: Vec<u8>,
    /// How many bytes are cut from the middle of a long fill: a multiple of [`FILL_KEPT`], with at least that many
    /// left.
    pub omitted: usize,
    pub content: Content,
    /// An index into [`DebugInfo::sections`].
    pub section: usize,
    pub phase: Option<Phase>,
}

/// The two addresses of what is loaded in one place and runs in another, as under `PHASE`.
#[derive(Clone, Copy, Debug)]
pub struct Phase {
    pub load: Address,
    pub run: Address,
}

/// Says whose memory starts at an address, where no statement may: that of an object, or reserved room.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub span: Span,
    /// An index into [`DebugInfo::sections`].
    pub section: usize,
    pub address: Address,
}

impl Emitted {
    pub fn run_address(&self) -> Address {
        self.phase.map_or(self.address, |phase| phase.run)
    }

    /// In address units.
    pub fn size(&self, unit: Unit) -> u64 {
        unit.count(self.bytes.len() + self.omitted) as u64
    }
}

#[derive(Clone, Debug)]
pub struct Extent {
    pub name: Vec<u8>,
    pub address: Address,
    /// In address units.
    pub size: u64,
}

impl Extent {
    pub fn end(&self) -> Address {
        self.address + self.size
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Label,
    Constant,
    Macro,
}

impl NameKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Label => "label",
            Self::Constant => "constant",
            Self::Macro => "macro",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Name {
    /// In full, with any scope.
    pub name: Vec<u8>,
    pub kind: NameKind,
    /// Absent for a macro, for a label that is not in the program, and after an error.
    pub value: Option<i64>,
    /// For a label, an index into [`DebugInfo::sections`].
    pub section: Option<usize>,
    /// This span and those of the uses cover the name as it is spelt there, and no more.
    pub definition: Span,
    pub uses: Vec<Span>,
    /// It belongs to another label or to one call of a macro, and so starts no routine.
    pub is_local: bool,
    /// For a routine that has a known count. Filled only on request.
    pub cycles: Option<CycleRange>,
    /// For a label of code that runs elsewhere. Some languages count such a label as a constant.
    pub phase: Option<Phase>,
}

impl Name {
    /// Whether it names a place in the program, whatever its language calls it.
    pub fn is_label(&self) -> bool {
        self.kind == NameKind::Label || self.phase.is_some()
    }

    pub fn of_macro(name: &[u8], definition: Span, uses: Vec<Span>) -> Self {
        Self {
            name: name.to_vec(),
            kind: NameKind::Macro,
            value: None,
            section: None,
            definition,
            uses,
            is_local: false,
            cycles: None,
            phase: None,
        }
    }
}
