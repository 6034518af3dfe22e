//! The keyboard. It queues a stroke when a key comes up, unless the program asks for presses.

use std::collections::VecDeque;

use super::{AX, R8, R9, R10};
use crate::machines::audr32::system::cpu::Cpu;
use crate::target::system::{Event, Input, Key, Stop, World};

/// The characters of the scan codes from 1 on, without and with shift. Zeros fill the gaps.
const PLAIN: &[u8] = b"abcdefghijklmnopqrstuvwxyz1234567890\0\x1b\x08\t -=[]\\\0;'`,./";
const SHIFTED: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ!@#$%^&*()\0\0\0\0\0_+{}|\0:\"~<>?";
const NO_KEY: u8 = 0;
const ENTER: u8 = 0x50;
const RELEASED: u8 = 0x80;
const MOST_STROKES: usize = 2048;

/// What `r10` asks of the service.
const LOOK: u8 = 1;
const TAKE: u8 = 2;
const CONFIGURE: u8 = 3;

/// The settings, of which `ax` chooses one.
const CLEAR: u8 = 1;
const ONLY_PRESSES: u8 = 2;
const ONLY_RELEASES: u8 = 3;

#[derive(Clone, Copy, Default)]
pub struct Stroke {
    pub scan_code: u8,
    character: u8,
}

#[derive(Clone)]
pub struct Keyboard {
    strokes: VecDeque<Stroke>,
    queues_presses: bool,
    queues_releases: bool,
    /// How many strokes have had no interrupt yet.
    unannounced: usize,
}

impl Keyboard {
    pub fn new() -> Self {
        Self { strokes: VecDeque::new(), queues_presses: false, queues_releases: true, unannounced: 0 }
    }

    /// `int 0x16`.
    pub fn serve(&mut self, cpu: &mut Cpu, world: &mut dyn World) -> Result<(), Stop> {
        let stroke = match cpu.registers[R10] as u8 {
            LOOK => {
                let next = self.look(cpu, world)?;
                cpu.registers.zero = next.is_none();
                next.unwrap_or_default()
            }
            TAKE => self.take(cpu, world)?,
            CONFIGURE => {
                self.configure(cpu.registers[AX] as u8, cpu.registers[R8] != 0);
                return Ok(());
            }
            _ => return Ok(()),
        };
        cpu.registers[R8] = stroke.scan_code.into();
        cpu.registers[R9] = stroke.character.into();
        Ok(())
    }

    fn configure(&mut self, setting: u8, is_on: bool) {
        match setting {
            CLEAR => self.strokes.clear(),
            ONLY_PRESSES => {
                self.queues_presses = true;
                self.queues_releases = !is_on;
            }
            ONLY_RELEASES => {
                self.queues_presses = !is_on;
                self.queues_releases = true;
            }
            _ => {}
        }
    }

    fn look(&mut self, cpu: &mut Cpu, world: &mut dyn World) -> Result<Option<Stroke>, Stop> {
        let Cpu { registers, memory, .. } = cpu;
        let has_ended = self.strokes.is_empty() && self.type_next(world) == Input::Ended;
        if has_ended && memory.tracker.poll_in_vain(world, (registers, &memory.bytes)) {
            return Err(Stop::Ended(0));
        }
        Ok(self.strokes.front().copied())
    }

    /// Zeros if none waits.
    pub fn take(&mut self, cpu: &mut Cpu, world: &mut dyn World) -> Result<Stroke, Stop> {
        self.look(cpu, world)?;
        Ok(self.strokes.pop_front().unwrap_or_default())
    }

    fn type_next(&mut self, world: &mut dyn World) -> Input {
        let input = world.take_input();
        if let Input::Byte(character) = input {
            self.queue(stroke_of(character), true);
            self.queue(stroke_of(character), false);
        }
        input
    }

    /// Gives a byte if an interrupt is due. A key is typed once the last is taken, or if the program `waits` for one.
    pub fn type_for_interrupt(&mut self, waits: bool, world: &mut dyn World) -> Input {
        self.unannounced = self.unannounced.min(self.strokes.len());
        let is_ready = self.strokes.is_empty() || (waits && self.unannounced == 0);
        let input = if is_ready { self.type_next(world) } else { Input::NotYet };
        let Some(rest) = self.unannounced.checked_sub(1) else { return input };
        self.unannounced = rest;
        Input::Byte(0)
    }

    pub fn may_interrupt(&self, world: &mut dyn World) -> bool {
        if self.strokes.is_empty() { world.peek_input() != Input::Ended } else { self.unannounced > 0 }
    }

    pub fn handle(&mut self, event: Event) {
        let (Event::Press(key) | Event::Release(key)) = event else { return };
        let with_code = |scan_code| Stroke { scan_code, character: 0 };
        let stroke = match key {
            Key::Character(character) => stroke_of(character),
            Key::Enter => stroke_of(b'\n'),
            Key::Backspace => stroke_of(8),
            Key::Tab => stroke_of(b'\t'),
            Key::Escape => with_code(0x26),
            Key::Insert => with_code(0x42),
            Key::Home => with_code(0x43),
            Key::Delete => with_code(0x45),
            Key::Right => with_code(0x48),
            Key::Left => with_code(0x49),
            Key::Down => with_code(0x4a),
            Key::Up => with_code(0x4b),
            Key::Control => with_code(0x60),
            Key::Shift => with_code(0x61),
            Key::Alt => with_code(0x62),
        };
        self.queue(stroke, event == Event::Press(key));
    }

    fn queue(&mut self, stroke: Stroke, is_press: bool) {
        let is_wanted = if is_press { self.queues_presses } else { self.queues_releases };
        if is_wanted && self.strokes.len() < MOST_STROKES {
            let scan_code = if is_press { stroke.scan_code } else { stroke.scan_code | RELEASED };
            self.strokes.push_back(Stroke { scan_code, ..stroke });
            self.unannounced += 1;
        }
    }
}

fn stroke_of(character: u8) -> Stroke {
    let code_in = |keys: &[u8]| keys.iter().position(|&key| key == character).map(|index| index as u8 + 1);
    let scan_code = match character {
        0 => NO_KEY,
        b'\n' | b'\r' => ENTER,
        _ => code_in(PLAIN).or_else(|| code_in(SHIFTED)).unwrap_or(NO_KEY),
    };
    Stroke { scan_code, character }
}
