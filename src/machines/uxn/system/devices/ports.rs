//! The 256 bytes that `DEI` and `DEO` address.

use std::ops::{Index, IndexMut};

#[derive(Clone)]
pub struct Ports([u8; 256]);

impl Ports {
    pub fn new() -> Self {
        Self([0; 256])
    }

    pub fn short(&self, port: u8) -> u16 {
        u16::from_be_bytes([self[port], self[port + 1]])
    }

    pub fn set_short(&mut self, port: u8, short: u16) {
        [self[port], self[port + 1]] = short.to_be_bytes();
    }
}

impl Index<u8> for Ports {
    type Output = u8;

    fn index(&self, port: u8) -> &u8 {
        &self.0[usize::from(port)]
    }
}

impl IndexMut<u8> for Ports {
    fn index_mut(&mut self, port: u8) -> &mut u8 {
        &mut self.0[usize::from(port)]
    }
}
