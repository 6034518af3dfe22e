//! The addresses of the items, and the ROM that they make.

use std::ops::Range;

use super::items::{Item, Piece};
use super::rule::LAST_ADDRESS;
use crate::machines::uxn::asm::context::Context;
use crate::machines::uxn::asm::names::{Definition, Labels, Origin};
use crate::machines::uxn::isa::RESET;
use crate::source::limits::OUTPUT_SIZE;
use crate::source::{Diagnostic, Result, Span};

pub struct Layout {
    /// One for each item that has been placed. The start of a block has the address from before its rule was applied.
    addresses: Vec<u64>,
    /// The addresses that the ROM holds. Padding at the end lies outside them.
    range: Range<u64>,
    /// Where the next item goes.
    next: u64,
}

impl Layout {
    pub fn starting_at(address: u32) -> Self {
        let start = address.into();
        Self { addresses: Vec::new(), range: start..start, next: start }
    }

    /// How many items have been placed.
    pub fn placed(&self) -> usize {
        self.addresses.len()
    }

    pub fn addresses(&self) -> &[u64] {
        &self.addresses
    }

    pub fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    /// Places the next block, whose sub-assemblies have been assembled, and defines its labels. An error is fatal.
    pub fn place_block<'s>(
        &mut self,
        block: &[Item<'s>],
        labels: &mut Labels<'s>,
        context: &mut Context<'s>,
    ) -> Result<()> {
        let size = block.iter().map(|item| item.piece.size()).sum();
        for &Item { span, ref piece } in block {
            let address = self.next;
            self.next += piece.size();
            match *piece {
                Piece::Block(rule) => match rule.place(address, size) {
                    Ok(start) => self.next = start,
                    Err(fault) => context.reporter.fail(Diagnostic::error(span, context.reporter.about(span, &fault))),
                },
                Piece::Label(name) => {
                    let defined = define_labels(name, address, span, labels, context);
                    context.reporter.report(defined);
                }
                _ => {}
            }
            if self.next > LAST_ADDRESS {
                let fault = format!("reaches {:x}, above {LAST_ADDRESS:x}", self.next);
                return Err(Diagnostic::fatal(span, context.reporter.about(span, &fault)));
            }
            let end = address + piece.bytes().len() as u64;
            OUTPUT_SIZE.check(end - u64::from(RESET), span)?;
            self.addresses.push(address);
            self.range.end = end;
        }
        Ok(())
    }

    /// The whole ROM: the program, and then the items.
    pub fn image(&self, program: &[u8], items: &[Item]) -> Vec<u8> {
        let offset = |address: u64| (address - u64::from(RESET)) as usize;
        let mut image = vec![0; offset(self.range.end)];
        image[..program.len()].copy_from_slice(program);
        for (&address, item) in self.addresses.iter().zip(items) {
            let bytes = item.piece.bytes();
            image[offset(address)..][..bytes.len()].copy_from_slice(bytes);
        }
        image
    }
}

/// `\*name` defines `name` as the low 16 bits of the address, and `name^` as the high ones.
fn define_labels<'s>(
    name: &'s [u8],
    address: u64,
    token: Span,
    labels: &mut Labels<'s>,
    context: &mut Context<'s>,
) -> Result<()> {
    let span = Span { start: token.end - name.len() as u32, ..token };
    let offset = labels.intern(name);
    let page = labels.intern(context.reporter.sources().keep([name, b"^"].concat()));
    let low_bits = Definition { value: address as u16, origin: Origin::Item { page }, span };
    let high_bits = Definition { value: (address >> 16) as u16, origin: Origin::ItemPage, span };
    let offset_defined = labels.define(offset, low_bits, &mut context.budget);
    let page_defined = labels.define(page, high_bits, &mut context.budget);
    offset_defined.and(page_defined)
}
