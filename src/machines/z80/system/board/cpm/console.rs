//! CP/M's ways to read the console. A call that has to wait for the user is made again.

use crate::machines::z80::system::board::Served;
use crate::machines::z80::system::cpu::Processor;
use crate::target::system::{Input, Stop, World};

const READY: u8 = 0xff;
const CONTROL_C: u8 = 0x03;
const BACKSPACE: u8 = 0x08;
const CONTROL_U: u8 = 0x15;
const CONTROL_X: u8 = 0x18;
const DELETE: u8 = 0x7f;

#[derive(Clone, Default)]
pub struct Console {
    /// What has been typed of a line.
    line: Vec<u8>,
    /// The last line ended with a carriage return, so a line feed just after it is no second line.
    follows_return: bool,
}

impl Console {
    pub fn status(&self, processor: &mut Processor, world: &mut dyn World) -> Served<u8> {
        match world.peek_input() {
            Input::Byte(_) => Ok(READY),
            Input::Ended if processor.poll_in_vain(world) => Err(Stop::Ended(0)),
            Input::Ended | Input::NotYet => Ok(0),
        }
    }

    pub fn take_key(&mut self, world: &mut dyn World) -> Served<u8> {
        loop {
            let key = match world.take_input() {
                Input::Byte(key) => key,
                Input::NotYet => return Err(Stop::Waiting),
                Input::Ended => return Err(Stop::Ended(0)),
            };
            if !std::mem::take(&mut self.follows_return) || key != b'\n' {
                return Ok(key);
            }
        }
    }

    /// 0 if no key waits.
    pub fn take_if_ready(&mut self, processor: &mut Processor, world: &mut dyn World) -> Served<u8> {
        if self.status(processor, world)? == READY { self.take_key(world) } else { Ok(0) }
    }

    pub fn take_and_echo(&mut self, world: &mut dyn World) -> Served<u8> {
        let key = self.take_key(world)?;
        if key >= b' ' || b"\r\n\t\x08".contains(&key) {
            world.print(key);
        }
        Ok(key)
    }

    /// The buffer has its room in its first byte, and gets the length in its second.
    pub fn read_line(&mut self, buffer: u16, processor: &mut Processor, world: &mut dyn World) -> Served {
        let room = usize::from(processor.peek(buffer));
        while self.line.len() < room {
            match self.take_key(world) {
                Ok(key @ (b'\r' | b'\n')) => {
                    self.follows_return = key == b'\r';
                    break;
                }
                Ok(CONTROL_C) if self.line.is_empty() => return Err(Stop::Ended(0)),
                Ok(BACKSPACE | DELETE) => self.rub_out(1, world),
                Ok(CONTROL_U | CONTROL_X) => self.rub_out(room, world),
                Ok(key) => {
                    self.line.push(key);
                    world.print(key);
                }
                // The input's last line may lack its end.
                Err(Stop::Ended(_)) if !self.line.is_empty() => break,
                Err(stop) => return Err(stop),
            }
        }
        world.print(b'\r');
        let line = std::mem::take(&mut self.line);
        processor.poke_all(buffer.wrapping_add(1), &[&[line.len() as u8], &line[..]].concat());
        Ok(())
    }

    fn rub_out(&mut self, most: usize, world: &mut dyn World) {
        for _ in self.line.drain(self.line.len().saturating_sub(most)..) {
            [BACKSPACE, b' ', BACKSPACE].into_iter().for_each(|byte| world.print(byte));
        }
    }
}
