//! The list of what goes into expanded memory. The main file and its sub-assemblies all add to the same one.

use super::rule::Rule;
use super::sub_assemblies::{SubAssemblies, SubAssembly, SubAssemblyId};
use crate::machines::uxn::asm::context::Context;
use crate::machines::uxn::asm::memory::Chunk;
use crate::source::{Result, Span};

pub struct Item<'s> {
    pub span: Span,
    pub piece: Piece<'s>,
}

pub enum Piece<'s> {
    /// `\^path`
    File(&'s [u8]),
    /// `[^ ... ]^`, or a sub-assembly that has been assembled.
    Assembled(Chunk),
    /// `^path`, until it is assembled.
    SubAssembly(SubAssembly),
    /// Zeros from the command `x`. They are in the ROM only if another item follows them.
    Padding(u16),
    /// `\*name`
    Label(&'s [u8]),
    /// The start of a block.
    Block(Rule),
}

impl Piece<'_> {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::File(bytes) => bytes,
            Self::Assembled(chunk) => &chunk.bytes,
            _ => &[],
        }
    }

    /// How many addresses it takes.
    pub fn size(&self) -> u64 {
        if let Self::Padding(size) = *self { size.into() } else { self.bytes().len() as u64 }
    }
}

#[derive(Default)]
pub struct Items<'s> {
    list: Vec<Item<'s>>,
    sub_assemblies: SubAssemblies,
}

impl<'s> Items<'s> {
    pub fn all(&self) -> &[Item<'s>] {
        &self.list
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Adds an item for the current token.
    pub fn add(&mut self, piece: Piece<'s>, context: &mut Context) -> Result<()> {
        let span = context.input.span();
        self.list.push(Item { span, piece });
        context.budget.count_entries(1, span)
    }

    /// `\A` to `\F`. A block with a bad rule starts all the same, so that its items do not overfill the one before.
    pub fn add_block(&mut self, letter: u8, operand: &[u8], context: &mut Context) -> Result<()> {
        let rule = Rule::parse(letter, operand);
        self.add(Piece::Block(rule.unwrap_or(Rule::ANYWHERE)), context)?;
        match rule {
            Ok(_) => Ok(()),
            Err(predicate) => Err(context.input.fault(predicate)),
        }
    }

    /// `^path`, which stands at `address` in the main file or in the sub-assembly `parent`.
    pub fn add_sub_assembly(
        &mut self,
        path: &[u8],
        address: u32,
        parent: Option<SubAssemblyId>,
        context: &mut Context,
    ) -> Result<()> {
        let file = context.input.find_file(path)?;
        let id = self.sub_assemblies.add(file, parent, context)?;
        self.add(Piece::SubAssembly(SubAssembly { id, file, base: address as u16 }), context)
    }

    /// Replaces a sub-assembly with its bytes.
    pub fn set_assembled(&mut self, index: usize, chunk: Chunk) {
        self.list[index].piece = Piece::Assembled(chunk);
    }
}
