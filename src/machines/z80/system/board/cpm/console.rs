//! CP/M's ways to read the console. A call that has to wait for the user is made again.
//!
//! Many programs look for a key while they work, in case the user wants to stop them, and drop any that they find. From a
//! pipe they would find the next command. So once a program has shown that it waits for keys with a call of its own, a
//! look finds nothing after a line's end or after the program has printed, until it waits again.

use crate::machines::z80::system::board::Served;
use crate::machines::z80::system::cpu::Processor;
use crate::target::system::{Input, Stop, World};

const READY: u8 = 0xff;
/// After so many looks with nothing printed between them, a program counts as waiting.
const LOOKS_OF_A_WAIT: u32 = 1 << 16;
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
    /// A look has told the program of the next key.
    is_announced: bool,
    /// The program has waited for a key that no look had told it of.
    has_waited: bool,
    has_ended_line: bool,
    /// The world's count of effects after the last key and its echo, and at the last look.
    effects_at_key: u64,
    effects_at_look: u64,
    quiet_looks: u32,
}

impl Console {
    pub fn status(&mut self, processor: &mut Processor, world: &mut dyn World) -> Served<u8> {
        match world.peek_input() {
            Input::Byte(_) => {
                self.is_announced = self.is_announced || !self.holds_back(processor, world);
                Ok(if self.is_announced { READY } else { 0 })
            }
            Input::Ended if processor.poll_in_vain(world) => Err(Stop::Ended(0)),
            Input::Ended | Input::NotYet => Ok(0),
        }
    }

    fn holds_back(&mut self, processor: &mut Processor, world: &dyn World) -> bool {
        let effects = world.effects();
        let is_quiet = std::mem::replace(&mut self.effects_at_look, effects) == effects;
        self.quiet_looks = if is_quiet { self.quiet_looks + 1 } else { 0 };
        let is_at_work = self.has_waited && (self.has_ended_line || effects != self.effects_at_key);
        is_at_work && !world.is_typed() && self.quiet_looks < LOOKS_OF_A_WAIT && !processor.poll_in_vain(world)
    }

    pub fn take_key(&mut self, world: &mut dyn World) -> Served<u8> {
        loop {
            let key = match world.take_input() {
                Input::Byte(key) => key,
                Input::NotYet => return Err(Stop::Waiting),
                Input::Ended => return Err(Stop::Ended(0)),
            };
            let ends_last_line = self.follows_return && key == b'\n';
            self.follows_return = false;
            if !ends_last_line {
                self.has_waited |= !self.is_announced;
                self.is_announced = false;
                self.has_ended_line = matches!(key, b'\r' | b'\n');
                self.effects_at_key = world.effects();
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
            self.effects_at_key = world.effects();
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
