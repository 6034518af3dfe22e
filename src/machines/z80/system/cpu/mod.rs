//! One CPU for the whole family.
//!
//! A table says which first bytes of an instruction mean what they do on the Z80, and so holds most of what sets the
//! relatives apart. The loop is compiled with and without the watchers, and with and without the eZ80's 24 bits.
//!
//! Each page of opcodes is a module of functions over a [`Step`], which has the registers, memory and the stack:
//! [`base`] has no prefix, [`bits`] has `CB`, [`indexed`] has `DD` and `FD`, and [`extended`] has `ED`. The rest are the
//! relatives' own.

mod alu;
mod base;
mod bits;
mod block;
mod extended;
mod ez80;
mod flow;
mod game_boy;
mod indexed;
mod intel;
mod next;
mod opcodes;
pub mod registers;
mod step;
mod views;

pub use self::alu::CARRY;
use self::opcodes::{Opcode, Operation};
use self::registers::Registers;
use self::step::Step;
pub use self::views::RegisterViews;
use crate::machines::z80::isa::{Cpu, Model};
use crate::target::system::{Arrival, Tracker, World};

/// The models that run.
pub const MODELS: [Model; 9] = {
    use Model::*;
    [Z80, Z80n, Z180, Ez80, Ez80Z80, R800, I8080, I8085, Gbz80]
};

/// What lies behind `in` and `out`.
pub trait Ports {
    fn input(&mut self, port: u16, processor: &Processor) -> Reading;

    fn output(&mut self, port: u16, value: u8);
}

pub enum Reading {
    Byte(u8),
    /// The program has looked for a key after the end of its input, and goes on with this.
    InVain(u8),
    /// The instruction is to be tried again, when the user has typed something.
    NotYet,
    /// It waits for input that has ended.
    Ended,
}

/// Why the CPU has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Paused,
    /// The cell at PC is not for the CPU to run.
    Arrived(Arrival),
    Halted,
    /// An instruction has jumped to itself.
    Spun,
    /// The program has returned from its entry, or waits for input that has ended.
    Ended,
    PolledInVain,
    /// It has come to `ED FE`, and [`Processor::has_traps`].
    Trap,
    /// PC stays at an instruction that has read a port too early.
    Waiting,
    /// PC stays at an instruction whose first so many bytes mean nothing.
    Illegal(u8),
}

/// The state between two instructions, without memory.
#[derive(Clone, Copy)]
pub struct State {
    pub registers: Registers,
    /// The stack pointer at which a return to address 0 ends the program.
    pub entry_stack: Option<u32>,
    /// No interrupt is taken while the count of instructions is this, as just after `ei`.
    pub shielded_at: u64,
}

#[derive(Clone)]
pub struct Processor {
    pub cpu: Cpu,
    opcodes: [Opcode; 256],
    pub state: State,
    pub memory: Box<[u8]>,
    /// Writes below this address are lost.
    pub rom_end: u32,
    /// `ED FE` calls the system, as z88dk's test programs expect.
    pub has_traps: bool,
    pub tracker: Tracker,
}

/// Runs `$body` with a [`Step`] between two instructions, where speed does not matter.
macro_rules! with_step {
    ($processor:expr, $step:ident => $body:expr) => {
        if $processor.cpu.is_ez80() {
            let $step = &mut Step::<true, true>::new($processor);
            $body
        } else {
            let $step = &mut Step::<true, false>::new($processor);
            $body
        }
    };
}

impl Processor {
    pub fn new(cpu: Cpu) -> Self {
        let size = if cpu.is_ez80() { 1 << 24 } else { 1 << 16 };
        let flags = if cpu.model == Model::I8080 { intel::ALWAYS_SET } else { 0 };
        let registers = Registers { flags, is_adl: cpu.is_adl(), ..Registers::default() };
        Self {
            cpu,
            opcodes: opcodes::table(cpu),
            state: State { registers, entry_stack: None, shielded_at: u64::MAX },
            memory: vec![0; size].into(),
            rom_end: 0,
            has_traps: false,
            tracker: Tracker::new(size),
        }
    }

    /// Runs for as long as the tracker's cycles are below `until`.
    pub fn run(&mut self, ports: &mut dyn Ports, until: u64) -> Exit {
        match (self.tracker.is_watched(), self.cpu.is_ez80()) {
            (false, false) => self.run_loop::<false, false>(ports, until),
            (false, true) => self.run_loop::<false, true>(ports, until),
            (true, false) => self.run_loop::<true, false>(ports, until),
            (true, true) => self.run_loop::<true, true>(ports, until),
        }
    }

    #[inline(never)]
    fn run_loop<const WATCHED: bool, const WIDE: bool>(&mut self, ports: &mut dyn Ports, until: u64) -> Exit {
        while self.tracker.cycles < until {
            let start = self.state.registers.pc;
            match self.tracker.arrive::<WATCHED>(start) {
                Arrival::Run => {}
                other => return Exit::Arrived(other),
            }
            let mut step = Step::<WATCHED, WIDE>::new(self);
            let outcome = base::execute(&mut step, ports);
            match outcome {
                Ok(()) => step.finish(),
                Err(exit @ (Exit::Waiting | Exit::Illegal(_))) => {
                    self.state.registers.pc = start;
                    self.tracker.pass();
                    return exit;
                }
                Err(exit) => {
                    step.finish();
                    return exit;
                }
            }
        }
        Exit::Paused
    }

    /// Without a table of timings, a cycle is a whole instruction.
    pub fn cycles_per_second(&self) -> u64 {
        if self.cpu.has_timing() { 4_000_000 } else { 1_000_000 }
    }

    pub fn registers(&mut self) -> &mut Registers {
        &mut self.state.registers
    }

    pub fn peek(&self, address: u16) -> u8 {
        self.memory[usize::from(address)]
    }

    pub fn peek_word(&self, address: u16) -> u16 {
        u16::from_le_bytes([self.peek(address), self.peek(address.wrapping_add(1))])
    }

    /// The bytes of the first 64 KiB from `start` on, round their end and up to `start` again.
    pub fn bytes_from(&self, start: u16) -> impl Iterator<Item = u8> {
        (0..=u16::MAX).map(move |offset| self.peek(start.wrapping_add(offset)))
    }

    /// Writes to the first 64 KiB from outside the CPU, as a routine of the system does.
    pub fn poke_all(&mut self, start: u16, bytes: &[u8]) {
        for (offset, &byte) in (0..=u16::MAX).zip(bytes) {
            let address = start.wrapping_add(offset);
            if self.tracker.admits_write(address.into()) {
                self.memory[usize::from(address)] = byte;
                self.tracker.poke(address.into());
            }
        }
    }

    pub fn push(&mut self, value: u32) {
        with_step!(self, step => step.push(value));
    }

    pub fn stack_depth(&self) -> u32 {
        let registers = &self.state.registers;
        let mask = if registers.is_adl { step::LONG } else { step::SHORT };
        registers.pairs[registers.stack()].wrapping_neg() & mask
    }

    /// As `ret` does, but at no cost. Says whether the program goes on.
    pub fn return_from_routine(&mut self) -> bool {
        with_step!(self, step => flow::ret(step).is_ok())
    }

    /// Takes a maskable interrupt while the data bus reads FF, which makes mode 0 the same as mode 1.
    pub fn interrupt(&mut self) {
        let registers = self.state.registers;
        let (routine, cycles) = match registers.interrupt_mode {
            2 => (self.peek_word(registers.interrupt_page << 8 | 0xff), 19),
            _ => (0x38, 13),
        };
        self.registers().takes_interrupts = false;
        self.registers().fetches = registers.fetches.wrapping_add(1);
        with_step!(self, step => flow::call(step, routine.into()));
        if self.cpu.has_timing() {
            self.tracker.cycles += cycles;
        }
    }

    /// Whether the instruction at a cell may or may not jump.
    pub fn is_conditional(&self, cell: u32) -> bool {
        let mut opcodes = self.memory[cell as usize..].iter().take(2).map(|&byte| self.opcodes[usize::from(byte)]);
        opcodes.find(|opcode| opcode.operation != Operation::Suffix).is_some_and(|opcode| opcode.is_conditional)
    }

    /// The program has looked for a key, and has found none. Says whether it is only waiting.
    pub fn poll_in_vain(&mut self, world: &dyn World) -> bool {
        let registers = Registers { fetches: 0, ..self.state.registers };
        self.tracker.poll_in_vain(world, (registers, &self.memory))
    }
}
