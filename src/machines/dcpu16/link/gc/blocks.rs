//! The units that stay or go, and the marking of those that stay.

use std::ops::Range;

use crate::machines::dcpu16::link::sequence::Sequence;

/// A block starts at each module's first statement and at each global label.
pub struct Blocks {
    /// The index of each one's first statement, and then the count of statements.
    starts: Vec<usize>,
    of_statement: Vec<u32>,
}

impl Blocks {
    pub fn new(sequence: &Sequence) -> Self {
        let statements = &sequence.statements;
        let mut has_global_label = vec![false; statements.len()];
        for (position, _, label) in sequence.labels() {
            has_global_label[position] |= label.is_global();
        }
        let mut starts = Vec::new();
        let mut of_statement = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            if index == 0 || has_global_label[index] || statements[index - 1].at.module != statement.at.module {
                starts.push(index);
            }
            of_statement.push(starts.len() as u32 - 1);
        }
        starts.push(statements.len());
        Self { starts, of_statement }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn statements(&self, block: usize) -> Range<usize> {
        self.starts[block]..self.starts[block + 1]
    }

    pub fn holding(&self, statement: usize) -> usize {
        self.of_statement[statement] as usize
    }

    pub fn covering(&self, statements: Range<usize>) -> Range<usize> {
        if statements.is_empty() { 0..0 } else { self.holding(statements.start)..self.holding(statements.end - 1) + 1 }
    }
}

/// Which blocks are live. Long runs are kept again and again, so a live block points past its live neighbours.
pub struct Marks {
    /// A block that is not marked points at itself. So does the one more at the end.
    onward: Vec<usize>,
    new: Vec<usize>,
}

impl Marks {
    pub fn new(count: usize) -> Self {
        Self { onward: (0..=count).collect(), new: Vec::new() }
    }

    pub fn is_live(&self, block: usize) -> bool {
        self.onward[block] != block
    }

    pub fn keep(&mut self, blocks: Range<usize>) {
        let mut block = blocks.start;
        while block < blocks.end {
            if self.is_live(block) {
                self.onward[block] = self.onward[self.onward[block]];
            } else {
                self.onward[block] = block + 1;
                self.new.push(block);
            }
            block = self.onward[block];
        }
    }

    /// Gives each live block once.
    pub fn next_new(&mut self) -> Option<usize> {
        self.new.pop()
    }
}
