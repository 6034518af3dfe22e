//! Expanded memory: data that follows the program in the ROM, and may reach far beyond the first 64 KiB.
//!
//! While the source is read, its tokens only add items to a list. The list is laid out afterwards, a block at a time,
//! because a block's rule needs its size, its size needs its sub-assemblies, and those may use the labels of earlier
//! blocks. A sub-assembly may add items of its own, so the list can grow while it is walked.

use std::ops::Range;

use super::assembly::Assembly;
use super::debug_info::Emission;
use super::labels::{Definition, Origin};
use super::memory::{PAGE, RESET};
use super::{limits, opcode};
use crate::source::{self, Diagnostic, Result, Span};

const LAST_ADDRESS: u64 = u32::MAX as u64;

pub struct Item<'s> {
    pub span: Span,
    pub piece: Piece<'s>,
}

pub enum Piece<'s> {
    File(&'s [u8]),
    /// The emissions are empty unless the job asks for debug information.
    Assembled(Vec<u8>, Vec<Emission>),
    /// An index into the run's sub-assemblies, until that one is assembled.
    SubAssembly(usize),
    Padding(u16),
    Label(&'s [u8]),
    Block(Rule),
}

impl Piece<'_> {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::File(bytes) => bytes,
            Self::Assembled(bytes, _) => bytes,
            _ => &[],
        }
    }

    fn size(&self) -> u64 {
        if let Self::Padding(size) = *self { size.into() } else { self.bytes().len() as u64 }
    }
}

/// Where a block may go.
#[derive(Clone, Copy)]
pub enum Rule {
    At(u64),
    BeginAligned(u64),
    WithinPages(u64),
    OnPage(u64),
    EndAligned(u64),
    WithinAligned(u64),
}

impl Rule {
    /// The first address from `at` on that suits a block of `size` bytes, or else what is wrong.
    fn place(self, at: u64, size: u64) -> Result<u64, String> {
        let page = u64::from(PAGE);
        let fit = |boundary: u64, room: u64| match size {
            _ if size > room => Err(format!("has room for {room:x} bytes, and its block has {size:x}")),
            _ if at % boundary + size > room => Ok(at.next_multiple_of(boundary)),
            _ => Ok(at),
        };
        match self {
            Self::At(address) if at > address => Err(format!("is too low: the data before it reaches {at:04x}")),
            Self::At(address) => Ok(address),
            Self::OnPage(number) if at / page > number => {
                Err(format!("is too low: the data before it reaches page {:x}", at / page))
            }
            Self::OnPage(number) => Ok(at.max(number * page)),
            Self::BeginAligned(unit) => Ok(at.next_multiple_of(unit)),
            Self::EndAligned(unit) => Ok((at + size).next_multiple_of(unit) - size),
            Self::WithinPages(count) => fit(page, count * page),
            Self::WithinAligned(unit) => fit(unit, unit),
        }
    }
}

/// Where the items went.
pub struct Expanded {
    /// One for each item that was placed. For a block, that before its rule.
    pub addresses: Vec<u64>,
    /// The addresses of the ROM that hold them.
    pub range: Range<u64>,
}

impl Expanded {
    /// The whole ROM.
    pub fn image(&self, conventional: &[u8], items: &[Item]) -> Vec<u8> {
        let offset = |address: u64| (address - u64::from(RESET)) as usize;
        let mut image = vec![0; offset(self.range.end)];
        image[..conventional.len()].copy_from_slice(conventional);
        for (&address, bytes) in self.addresses.iter().zip(items.iter().map(|item| item.piece.bytes())) {
            image[offset(address)..][..bytes.len()].copy_from_slice(bytes);
        }
        image
    }
}

impl<'s> Assembly<'_, 's> {
    pub fn add_item(&mut self, piece: Piece<'s>) -> Result<()> {
        let span = self.input.span();
        self.run.items.push(Item { span, piece });
        self.run.count_entry(span)
    }

    /// `\*name`
    pub fn add_item_label(&mut self, name: &'s [u8]) -> Result<()> {
        self.add_item(Piece::Label(name))?;
        self.refuse_inline("a label")
    }

    /// `\A` to `\F`
    pub fn add_block(&mut self, letter: u8, operand: &[u8]) -> Result<()> {
        let number = opcode::number(operand).filter(|&number| number <= LAST_ADDRESS);
        let number = number.ok_or("needs a hex number after its letter, of at most ffffffff");
        let unit = match *operand {
            [digit @ b'0'..=b'9'] => Ok(1 << (digit - b'0')),
            [digit @ b'a'..=b'u'] => Ok(1 << (digit - b'a' + 10)),
            _ => Err("needs a power of two after its letter: one of `0` to `9` and `a` to `u`"),
        };
        let rule = match letter {
            b'A' => number.map(Rule::At),
            b'B' => unit.map(Rule::BeginAligned),
            b'C' => number.map(Rule::WithinPages),
            b'D' => number.map(Rule::OnPage),
            b'E' => unit.map(Rule::EndAligned),
            _ => unit.map(Rule::WithinAligned),
        };
        self.add_item(Piece::Block(rule.unwrap_or(Rule::BeginAligned(1))))?;
        rule.map(drop).map_err(|predicate| self.fault(predicate))
    }

    /// `[^`
    pub fn open_inline(&mut self) -> Result<()> {
        self.refuse_inline("another")?;
        let (address, lowest) = (self.memory.address(), self.memory.length().max(RESET));
        self.inline = Some((address, self.input.span()));
        if address < lowest {
            // What the block holds would fail for the same reason.
            self.memory.seek(lowest);
            let error = self.fault(format!("stands at {address:04x}, below {lowest:04x}"));
            return Err(error.help("its tokens are assembled in place, so it needs free memory above the zero page"));
        }
        Ok(())
    }

    /// `]^`
    pub fn close_inline(&mut self) -> Result<()> {
        let (start, opening) = self.inline.take().ok_or_else(|| self.fault("has no `[^` before it"))?;
        let end = self.memory.address();
        if end < start || end > PAGE {
            let place = if end < start { "before its `[^`" } else { "past the end of memory" };
            return Err(self.fault(format!("stands at {end:04x}, {place}")).note(opening, "the block opens here"));
        }
        limits::ASSEMBLED_BYTES.spend(&mut self.run.spent.assembled_bytes, (end - start).into(), opening)?;
        let piece = Piece::Assembled(self.memory.cut(start), self.owners.take(start..end));
        self.add_item(piece)
    }

    /// The bytes of `[^ ]^` move, so nothing may hold on to their address.
    #[inline]
    pub fn refuse_inline(&mut self, what: &str) -> Result<()> {
        let Some((_, opening)) = self.inline else { return Ok(()) };
        Err(self.fault(format!("is inside a `[^ ]^` block, which cannot hold {what}")).note(opening, "it opens here"))
    }

    /// Absent if there are no items.
    pub fn lay_out_items(&mut self) -> Option<Expanded> {
        self.run.items.first()?;
        let start = self.memory.end().max(RESET).into();
        let (mut expanded, mut at, mut scope) =
            (Expanded { addresses: Vec::new(), range: start..start }, start, self.scope);
        while expanded.addresses.len() < self.run.items.len() && !self.run.is_stopped {
            let block = self.assemble_block(expanded.addresses.len(), &mut scope);
            if !self.run.is_stopped {
                let placed = self.place_block(block, &mut at, &mut expanded);
                self.run.report(placed);
            }
        }
        Some(expanded)
    }

    /// Assembles the sub-assemblies of the block that starts with item `first`, and gives the indices of its items.
    fn assemble_block(&mut self, first: usize, scope: &mut &'s [u8]) -> Range<usize> {
        let mut index = first;
        while let Some(item) = self.run.items.get(index).filter(|_| !self.run.is_stopped) {
            match item.piece {
                Piece::Block(_) if index > first => break,
                Piece::Label(name) => *scope = self.run.dialect.scope_of(name),
                Piece::SubAssembly(number) => self.run.items[index].piece = self.sub_assemble(number, item.span, scope),
                _ => {}
            }
            index += 1;
        }
        first..index
    }

    fn place_block(&mut self, block: Range<usize>, at: &mut u64, expanded: &mut Expanded) -> Result<()> {
        let size = self.run.items[block.clone()].iter().map(|item| item.piece.size()).sum();
        for index in block {
            let (&Item { span, ref piece }, address) = (&self.run.items[index], *at);
            let end = address + piece.bytes().len() as u64;
            *at += piece.size();
            let placed = match *piece {
                Piece::Block(rule) => rule
                    .place(address, size)
                    .map(|start| *at = start)
                    .map_err(|predicate| Diagnostic::error(span, self.about(span, &predicate))),
                Piece::Label(name) => self.define_item_label(name, address, span),
                _ => Ok(()),
            };
            self.run.report(placed);
            if *at > LAST_ADDRESS {
                return Err(Diagnostic::fatal(
                    span,
                    self.about(span, &format!("reaches {at:x}, above {LAST_ADDRESS:x}")),
                ));
            }
            source::limits::OUTPUT_SIZE.check(end - u64::from(RESET), span)?;
            expanded.addresses.push(address);
            expanded.range.end = end;
        }
        Ok(())
    }

    fn define_item_label(&mut self, name: &'s [u8], address: u64, token: Span) -> Result<()> {
        let span = Span { start: token.end - name.len() as u32, ..token };
        let (low, high) = (self.labels.intern(name), self.labels.intern(self.run.sources.keep([name, b"^"].concat())));
        let first = self.define(low, Definition { value: address as u16, origin: Origin::Item(high), span });
        first.and(self.define(high, Definition { value: (address >> 16) as u16, origin: Origin::ItemPage, span }))
    }
}
