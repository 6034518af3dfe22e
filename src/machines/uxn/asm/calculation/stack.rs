//! The special stack, which holds 16-bit values while a program is assembled. Sub-assemblies use the same one.

use crate::machines::uxn::asm::context::Input;
use crate::machines::uxn::isa::spelling;
use crate::source::{Edit, Result};

#[derive(Default)]
pub struct SpecialStack {
    values: Vec<u16>,
}

impl SpecialStack {
    pub fn push(&mut self, value: u16) {
        self.values.push(value);
    }

    /// After an error it pushes 1, so that the token which pops the value does not fail too, even if it divides by it.
    pub fn push_or_stand_in(&mut self, value: Result<u16>) -> Result<()> {
        self.push(*value.as_ref().unwrap_or(&1));
        value?;
        Ok(())
    }

    /// `\hex`
    pub fn push_number(&mut self, digits: &[u8], input: &mut Input) -> Result<()> {
        let value = match spelling::number(digits) {
            Some(number) => number.try_into().map_err(|_| input.fault("is too large").help("the most is ffff")),
            None => {
                let lower = digits.to_ascii_lowercase();
                let edit = spelling::number(&lower).map(|_| Edit::respell(digits, lower));
                Err(input.fault("is not a number").help("write hex digits, in lower case").fix(edit))
            }
        };
        self.push_or_stand_in(value)
    }

    #[inline]
    pub fn pop(&mut self, input: &mut Input) -> Result<u16> {
        match self.values.pop() {
            Some(value) => Ok(value),
            None => Err(input.fault("takes a value from the special stack, which is empty")),
        }
    }

    /// What the command `D` prints.
    pub fn describe(&self) -> String {
        match self.values.last() {
            Some(top) => format!("the special stack has depth {:x} and top {top:04x}", self.values.len()),
            None => "the special stack has depth 0".to_owned(),
        }
    }
}
