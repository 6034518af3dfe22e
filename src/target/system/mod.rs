//! All that the engine knows of a running machine: a CPU, and the system round it.
//!
//! A [`System`] knows no source and calls no operating system. It reaches its console and its files through a [`World`],
//! and tells a [`Tracker`] what it does. Its state is plain data, so a test can go back to it thousands of times.

mod boot;
pub mod checks;
mod disk;
mod dispatch;
pub mod font;
pub mod mark;
mod probe;
mod saved;
mod screen;
mod tracker;
mod watch;
mod world;

use std::path::Path;

pub use self::boot::Boot;
pub use self::disk::Disk;
pub(crate) use self::dispatch::dispatch;
pub use self::probe::{Aim, Guard, Use};
pub use self::saved::{Origin, Saved};
pub use self::screen::{Character, Colour, Event, Key, Picture, Screen};
pub use self::tracker::{Arrival, Checkpoint, Tracker};
pub use self::watch::{CallTree, Counts, Finding, Frame, Watch};
pub use self::world::{Calendar, Input, World};
use super::{Format, Keys, Target};
use crate::object::{Address, ByteOrder, Unit};
use crate::program::{Output, Program};
use crate::source::{Diagnostics, Result};

/// A machine's own flags of `polyasm run`, which clap fills in from the command line.
pub trait Equip: Sync {
    fn target(&self) -> &'static Target;

    /// The names that `--system` takes.
    fn systems(&self) -> &'static [&'static str];

    /// Names each flag as a key of `polyasm.toml`.
    fn fill_in(&mut self, keys: &mut Keys);

    /// The files that these flags have a run write, such as a disk or a punched tape.
    fn written_files(&self) -> Vec<&Path> {
        Vec::new()
    }

    /// A finished program, for `--image`. `format` is one of the machine's own. An error says why the file is none.
    fn decode(&self, file: &[u8], format: &Format, cpu: &'static str, origin: Option<u32>) -> Result<Program, String>;

    /// Loads the program, and leaves the CPU at its entry. Warnings go to `diagnostics`, whose sources read a ROM.
    fn boot(&self, boot: &Boot, diagnostics: &mut Diagnostics) -> Result<Box<dyn System>>;
}

/// Why [`System::run`] has come back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The cycles are used up.
    Paused,
    /// A frame has ended, on a system whose frames are [`Frames::Reported`].
    Frame,
    /// The program waits for a key that the user has yet to type. The next run asks again.
    Waiting,
    /// The program has ended, with this status.
    Ended(u8),
    /// The CPU has come to a cell with [`mark::STOP`], and has not run it.
    Reached,
    Fault(Fault),
}

impl Stop {
    /// For a call or a device that we lack. `kind` says what the number is of.
    pub fn unsupported(kind: &str, number: u32, help: Option<&'static str>) -> Self {
        Self::Fault(Fault::UnsupportedCall { what: format!("{kind} {number} ({number:#04x})"), help })
    }
}

/// A fault of the instruction that the tracker has seen last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The text goes on from "illegal instruction: ", as in "division by zero".
    IllegalInstruction(String),
    /// The CPU has come to this address, which nothing loaded or wrote.
    RunsOff(Address),
    /// The text goes on from "unsupported call: ", as in "BDOS function 105 (0x69)".
    UnsupportedCall { what: String, help: Option<&'static str> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frames {
    /// The system has no frames, and refuses `--frames`.
    None,
    /// A frame is a sixtieth of a second.
    Sixtieths,
    Cycles(u64),
    /// Each ends with [`Stop::Frame`].
    Reported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// As expressions spell it.
    pub name: &'static str,
    pub bits: u32,
    pub role: Role,
}

impl Register {
    #[inline]
    pub fn mask(&self) -> u32 {
        u32::MAX >> (u32::BITS - self.bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A test fills it with junk, and a trace shows its changes. Together these cover each such bit once.
    General,
    /// Another name for some bits of a general register, such as `h` in `hl`, or a flag.
    Part,
    /// It stays sane in a test, and a trace shows its changes: a stack pointer, or the state of interrupts.
    Control,
    /// It changes with every instruction: the program counter, or the Z80's `r`.
    Counter,
}

/// What never changes about a system.
#[derive(Clone, Copy, Debug)]
pub struct Properties {
    pub unit: Unit,
    pub byte_order: ByteOrder,
    pub registers: &'static [Register],
    pub cycles_per_second: u64,
    pub frames: Frames,
    /// How many bits a [`System::push`] takes.
    pub push_bits: u32,
    /// To how many consecutive addresses a routine may return. More than one, and a test has the name `skipped`.
    pub return_places: u32,
}

impl Properties {
    #[inline]
    pub fn unit_bits(&self) -> u32 {
        u8::BITS * self.unit.bytes() as u32
    }
}

/// What coverage needs to know of an instruction, whether it has run or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// In address units, and at least 1.
    pub size: u32,
    /// Running it calls [`Tracker::branch`].
    pub is_conditional: bool,
}

/// How a terminal hands over what is typed for the console.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// It echoes, and lets the user edit each line.
    Lines,
    /// A key at a time, since the program echoes for itself.
    Keys { enter: u8 },
}

pub trait System: Send + Sync {
    fn properties(&self) -> Properties;

    fn tracker(&self) -> &Tracker;

    fn tracker_mut(&mut self) -> &mut Tracker;

    /// Runs whole instructions for as long as the tracker's cycles are below `until`. The loop is compiled twice: with
    /// the tracker's watchers, for when it [has them](Tracker::is_watched), and without.
    fn run(&mut self, world: &mut dyn World, until: u64) -> Stop;

    /// The tracker's number for the unit of memory at an address. Nothing if there is no memory there.
    fn cell_of(&self, address: Address) -> Option<u32> {
        u32::try_from(address.0).ok().filter(|&cell| cell < self.tracker().cell_count())
    }

    fn address_of(&self, cell: u32) -> Address {
        Address(cell.into())
    }

    /// Reads a unit of memory, with no effect on any device or check.
    fn peek(&self, cell: u32) -> u16;

    /// Writes one, even to a ROM, and calls [`Tracker::poke`].
    fn poke(&mut self, cell: u32, unit: u16);

    /// By its index in [`Properties::registers`].
    fn register(&self, index: usize) -> u32;

    fn set_register(&mut self, index: usize, value: u32);

    /// Whether the system needs a general register as it has set it, so that a test must put no junk there.
    fn reserves(&self, _register: &Register) -> bool {
        false
    }

    /// The address of the next instruction.
    fn program_counter(&self) -> Address;

    /// How deep the stack of calls is now, as [`Tracker::call`] counts it.
    fn stack_depth(&self) -> u32;

    /// The machine's usual push. On Uxn, that is a byte on the working stack.
    fn push(&mut self, value: u32);

    /// Calls a routine in the machine's own way, at no cost in cycles, and wakes a CPU that has halted.
    fn call(&mut self, routine: Address, return_to: Address);

    /// How many cells, from the first, a return address can name.
    fn reach(&self) -> u32 {
        self.tracker().cell_count()
    }

    /// The working stack and the return stack, bottom first, on a machine that keeps them outside memory.
    fn stacks(&self) -> Option<[&[u8]; 2]> {
        None
    }

    fn shape_at(&self, cell: u32) -> Shape;

    fn duplicate(&self) -> Box<dyn System>;

    /// All of its state but the tracker and the cells of memory, which are the same on every system.
    fn save(&self) -> Saved;

    /// `saved` comes from this system, or from a duplicate.
    fn restore(&mut self, saved: &Saved);

    /// Takes over the disks and the punched tape of a `later` state. What is written there is never undone.
    fn keep_media(&mut self, _later: &Saved) {}

    /// The screen as it looks now, if the system has one.
    fn screen(&self) -> Option<Screen> {
        None
    }

    /// Whether the program has used the screen, so that a terminal should show it.
    fn uses_screen(&self) -> bool {
        false
    }

    /// What is printed at the end of a run that no terminal has shown: a screen of characters, as text.
    fn parting_text(&self) -> Vec<u8> {
        Vec::new()
    }

    fn typing(&self) -> Typing {
        Typing::Keys { enter: b'\n' }
    }

    /// A key or the mouse, while a terminal shows the screen. Typed text does not come through the [`World`] then.
    fn handle(&mut self, _event: Event) {}

    /// What the [written files](Equip::written_files) are to hold now. A disk that has not changed is left out.
    fn written_files(&self) -> Vec<Output> {
        Vec::new()
    }
}

impl dyn System + '_ {
    /// In the order of [`Properties::registers`].
    pub fn register_values(&self) -> Vec<u32> {
        (0..self.properties().registers.len()).map(|index| self.register(index)).collect()
    }
}
