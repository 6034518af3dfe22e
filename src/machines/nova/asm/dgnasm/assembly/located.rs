//! The parts of page zero that were given their addresses on purpose.

use std::ops::Range;

#[derive(Default)]
pub struct Located {
    /// Each runs from an input's first `.loc` to the end of its page zero.
    stretches: Vec<Range<u32>>,
    /// From the first instruction to the last. A program in page zero, such as a bootstrap, is laid out word by word.
    code: Option<Range<u32>>,
}

impl Located {
    pub fn add(&mut self, addresses: Range<u32>) {
        self.stretches.push(addresses);
    }

    pub fn add_instruction(&mut self, address: u32) {
        self.code.get_or_insert(address..address).end = address;
    }

    pub fn has_loc(&self) -> bool {
        !self.stretches.is_empty()
    }

    pub fn is_below_loc(&self, address: u32) -> bool {
        self.stretches.iter().any(|stretch| stretch.contains(&address))
    }

    pub fn is_amid_code(&self, address: u32) -> bool {
        self.code.as_ref().is_some_and(|code| code.contains(&address))
    }
}
