//! Labels without names: those of lambdas in braces, and of anonymous blocks in brackets.
//!
//! The two ends of a block share one label. One end defines it, and the other uses it.

use super::labels::{LabelId, LabelName, Labels};
use crate::machines::uxn::asm::context::Input;
use crate::machines::uxn::asm::instruction::Form;
use crate::source::Result;

/// What one end of an anonymous block does with the block's label.
#[derive(Clone, Copy)]
pub enum Action {
    Define,
    Refer(Form),
    /// Pushes its value on the special stack.
    Push,
}

impl Action {
    /// The action that the byte after a bracket asks for.
    pub fn of(byte: u8) -> Option<Self> {
        match byte {
            b'@' => Some(Self::Define),
            b'\\' => Some(Self::Push),
            b'&' => Some(Self::Refer(Form::Call)),
            b',' | b'.' | b';' | b':' | b'?' | b'!' => Form::of_rune(byte).map(Self::Refer),
            _ => None,
        }
    }
}

/// The blocks that are open, the innermost last. Braces and brackets nest apart from each other.
#[derive(Default)]
pub struct Blocks {
    lambdas: Vec<LabelId>,
    anonymous: Vec<LabelId>,
    /// How many of each kind have been opened. A symbol file names their labels by these numbers.
    lambda_count: u32,
    anonymous_count: u32,
}

impl Blocks {
    pub fn open_lambda(&mut self, labels: &mut Labels) -> LabelId {
        let label = labels.add(LabelName::Lambda(self.lambda_count));
        self.lambda_count += 1;
        self.lambdas.push(label);
        label
    }

    pub fn close_lambda(&mut self, input: &mut Input) -> Result<LabelId> {
        self.lambdas.pop().ok_or_else(|| input.fault("closes a lambda, but none is open"))
    }

    pub fn open_anonymous(&mut self, labels: &mut Labels) -> LabelId {
        let label = labels.add(LabelName::Anonymous(self.anonymous_count));
        self.anonymous_count += 1;
        self.anonymous.push(label);
        label
    }

    pub fn close_anonymous(&mut self, input: &mut Input) -> Result<LabelId> {
        self.anonymous.pop().ok_or_else(|| input.fault("closes a block, but none is open"))
    }
}
