//! The Console device. Its vector is given the arguments and then standard input, a byte at a time.

use std::sync::Arc;

use super::Ports;
use crate::target::system::{Input, World};

pub const DEVICE: u8 = 0x10;
pub const VECTOR: u8 = 0x10;
const READ: u8 = 0x12;
const TYPE: u8 = 0x17;
const WRITE: u8 = 0x18;
const ERROR: u8 = 0x19;

/// What the port `type` says of a byte.
#[derive(Clone, Copy)]
pub enum Type {
    Input = 1,
    Argument = 2,
    BetweenArguments = 3,
    /// Of the arguments, or of the input.
    End = 4,
}

#[derive(Clone)]
pub struct Console {
    arguments: Arc<[(u8, Type)]>,
    delivered: usize,
    has_ended: bool,
}

impl Console {
    pub fn new(arguments: &[Vec<u8>], ports: &mut Ports) -> Self {
        // By this the first vector knows whether to wait for any.
        ports[TYPE] = u8::from(!arguments.is_empty());
        let mut bytes = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            bytes.extend(argument.iter().map(|&byte| (byte, Type::Argument)));
            bytes.push((b'\n', if index + 1 == arguments.len() { Type::End } else { Type::BetweenArguments }));
        }
        Self { arguments: bytes.into(), delivered: 0, has_ended: false }
    }

    /// Puts the next byte in the ports. A program without a vector takes no input, so for it that has ended.
    pub fn next_input(&mut self, ports: &mut Ports, world: &mut dyn World) -> Input {
        if self.has_ended || ports.short(VECTOR) == 0 {
            return Input::Ended;
        }
        if let Some(&(byte, kind)) = self.arguments.get(self.delivered) {
            self.delivered += 1;
            return deliver(byte, kind, ports);
        }
        match world.take_input() {
            Input::Byte(byte) => deliver(byte, Type::Input, ports),
            Input::NotYet => Input::NotYet,
            Input::Ended => {
                self.has_ended = true;
                deliver(0, Type::End, ports)
            }
        }
    }
}

pub fn deliver(byte: u8, kind: Type, ports: &mut Ports) -> Input {
    ports[READ] = byte;
    ports[TYPE] = kind as u8;
    Input::Byte(byte)
}

pub fn write(port: u8, byte: u8, world: &mut dyn World) -> usize {
    match port {
        WRITE => world.print(byte),
        ERROR => world.print_error(byte),
        _ => return 0,
    }
    1
}
