//! A 48K ZX Spectrum, without contention and without sound.

mod keyboard;
mod screen;

use self::keyboard::Keyboard;
use super::{FLOATING, Served, go_back};
use crate::machines::z80::system::cpu::registers::IY;
use crate::machines::z80::system::cpu::{Exit, Ports, Processor, Reading};
use crate::target::system::{Screen, Stop, Tracker, World, mark};

pub const CYCLES_PER_SECOND: u64 = 3_500_000;
pub const FRAME_CYCLES: u64 = 69_888;
/// For so long at the start of a frame, the interrupt can be taken.
const INTERRUPT_CYCLES: u64 = 32;

pub const ROM_SIZE: usize = 0x4000;
/// Above the screen, the printer's buffer, the ROM's variables and its channels.
pub const FIRST_FREE: u16 = 0x5ccb;
/// The ROM counts on IY pointing at its variables.
const VARIABLES: u16 = 0x5c3a;
/// The original ROM takes some 90 frames to test the memory and set its variables up.
const FRAMES_TO_START: u64 = 150;

const PRINT: u32 = 0x0010;
const INTERRUPT: u32 = 0x0038;
const CLEAR_SCREEN: u32 = 0x0daf;
const OPEN_CHANNEL: u32 = 0x1601;

const WHITE: u8 = 7;

#[derive(Clone)]
pub struct Spectrum {
    pub keyboard: Keyboard,
    border: u8,
    pub has_used_screen: bool,
    next_interrupt: u64,
}

/// The keyboard and the border answer at every even port.
pub fn is_own_port(port: u16) -> bool {
    port & 1 == 0
}

impl Spectrum {
    fn new() -> Self {
        Self { keyboard: Keyboard::default(), border: WHITE, has_used_screen: false, next_interrupt: FRAME_CYCLES }
    }

    /// Leaves the machine as BASIC does when it calls a program.
    pub fn install(processor: &mut Processor, rom: Option<&[u8]>) -> Self {
        processor.rom_end = ROM_SIZE as u32;
        match rom {
            Some(rom) => start_rom(rom, processor),
            None => {
                processor.memory[..ROM_SIZE].fill(FLOATING);
                processor.tracker.add_marks(0..ROM_SIZE as u32, mark::TRAP);
                screen::clear(&mut processor.memory);
            }
        }
        processor.tracker.add_marks(0..FIRST_FREE.into(), mark::SET);
        let registers = processor.registers();
        registers.set_word(IY, VARIABLES);
        registers.interrupt_page = 0x3f;
        registers.interrupt_mode = 1;
        registers.takes_interrupts = true;
        Self::new()
    }

    /// Takes the interrupt if it is due. Gives the cycle at which to look again.
    pub fn attend(&mut self, processor: &mut Processor) -> u64 {
        let now = processor.tracker.cycles;
        if now == 0 && processor.state.registers.pc == 0 {
            self.keyboard.wait_for_reset();
        }
        if now < self.next_interrupt {
            return self.next_interrupt;
        }
        let state = &processor.state;
        let is_raised = now % FRAME_CYCLES < INTERRUPT_CYCLES;
        let is_open = state.registers.takes_interrupts && state.shielded_at != processor.tracker.instructions;
        if is_raised && !is_open {
            return now + 1;
        }
        let has_handler = state.registers.interrupt_mode == 2 || processor.tracker.marks(INTERRUPT) & mark::TRAP == 0;
        if is_raised && has_handler {
            processor.interrupt();
        }
        self.has_used_screen = self.has_used_screen || !screen::is_clear(&processor.memory);
        self.next_interrupt = (now + 1).next_multiple_of(FRAME_CYCLES);
        self.next_interrupt
    }

    /// After `halt`.
    pub fn wait_for_interrupt(&self, processor: &mut Processor) {
        processor.tracker.cycles = processor.tracker.cycles.max(self.next_interrupt);
    }

    pub fn set_border(&mut self, value: u8) {
        self.border = value & 7;
        self.has_used_screen |= self.border != WHITE;
    }

    pub fn screen(&self, processor: &Processor) -> Screen {
        screen::draw(&processor.memory, self.border, processor.tracker.cycles / FRAME_CYCLES)
    }
}

/// The few routines that most programs need, for a machine that has no ROM.
pub fn stand_in_for_rom(processor: &mut Processor, world: &mut dyn World) -> Served {
    let registers = processor.registers();
    match registers.pc {
        PRINT => world.print(registers.a()),
        INTERRUPT => registers.takes_interrupts = true,
        CLEAR_SCREEN | OPEN_CHANNEL => {}
        address => {
            let help = "polyasm has no Spectrum ROM; `--rom FILE` supplies one";
            return Err(Stop::unsupported("the ROM's routine at", address, Some(help)));
        }
    }
    go_back(processor)
}

/// Runs a ROM from its reset, since its routines need the variables that it then sets up.
fn start_rom(rom: &[u8], processor: &mut Processor) {
    struct NobodyThere;

    impl Ports for NobodyThere {
        fn input(&mut self, _port: u16, _processor: &Processor) -> Reading {
            Reading::Byte(FLOATING)
        }

        fn output(&mut self, _port: u16, _value: u8) {}
    }

    processor.memory[..ROM_SIZE].copy_from_slice(rom);
    let cells = processor.tracker.cell_count();
    processor.tracker.add_marks(0..cells, mark::SET);
    let mut spectrum = Spectrum::new();
    while processor.tracker.cycles < FRAMES_TO_START * FRAME_CYCLES {
        let until = spectrum.attend(processor);
        match processor.run(&mut NobodyThere, until) {
            Exit::Halted => spectrum.wait_for_interrupt(processor),
            Exit::Paused | Exit::Spun => {}
            _ => break,
        }
    }
    screen::clear_pixels(&mut processor.memory);
    processor.tracker = Tracker::new(cells as usize);
    processor.state.shielded_at = u64::MAX;
    let in_use = (0..1 << 16).filter(|&cell| processor.memory[cell as usize] != 0);
    processor.tracker.add_marks(in_use, mark::SET);
}
