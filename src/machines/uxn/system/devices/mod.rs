//! Varvara's devices. Each has 16 of the 256 ports, which are plain memory unless it says otherwise. A port that holds a
//! short acts when its second byte is written. The Audio devices are silent, and so are only memory.

mod console;
mod datetime;
mod file;
mod input;
mod ports;
mod screen;
mod system;

use self::console::Console;
use self::file::File;
use self::input::Inputs;
use self::ports::Ports;
use self::screen::Screen;
use super::cpu::Cpu;
use super::memory::{Expansion, Ram};
use super::varvara::CYCLES_PER_SECOND;
use crate::target::system::{Event, Input, Picture, Stop, World};

/// The bits of a port's number that choose the device.
const DEVICE: u8 = 0xf0;
const FRAMES_PER_SECOND: u64 = 60;

/// All that a device can reach.
pub struct Bus<'a> {
    pub cpu: &'a mut Cpu,
    pub ram: Ram<'a>,
    pub world: &'a mut dyn World,
}

/// What follows a vector.
pub enum Next {
    Vector(u16),
    Stop(Stop),
}

/// A copy is cheap: it shares the pixels and the expanded memory until they are written.
#[derive(Clone)]
pub struct Devices {
    ports: Ports,
    expansion: Expansion,
    console: Console,
    screen: Screen,
    inputs: Inputs,
    files: [File; 2],
    /// Somebody counts or shows frames.
    has_frames: bool,
    frames: u64,
    /// The last vector was the screen's.
    is_in_frame: bool,
}

impl Devices {
    pub fn new(expansion: Expansion, arguments: &[Vec<u8>], has_frames: bool) -> Self {
        let mut ports = Ports::new();
        let console = Console::new(arguments, &mut ports);
        Self {
            ports,
            expansion,
            console,
            screen: Screen::new(),
            inputs: Inputs::default(),
            files: file::DEVICES.map(File::new),
            has_frames,
            frames: 0,
            is_in_frame: false,
        }
    }

    pub fn read(&self, port: u8, cpu: &Cpu, cycles: u64, world: &mut dyn World) -> u8 {
        let computed = match port & DEVICE {
            system::DEVICE => system::read(port, cpu),
            screen::DEVICE => self.screen.read(port),
            datetime::DEVICE => {
                // The wait for a frame takes time, but no cycles.
                let seconds = (cycles / CYCLES_PER_SECOND).max(self.frames / FRAMES_PER_SECOND);
                datetime::read(port, world.calendar(seconds))
            }
            _ => None,
        };
        computed.unwrap_or(self.ports[port])
    }

    /// Gives a measure of the work that it took, in bytes.
    pub fn write(&mut self, port: u8, byte: u8, bus: &mut Bus) -> usize {
        self.ports[port] = byte;
        match port & DEVICE {
            system::DEVICE => system::write(port, &self.ports, &mut self.expansion, bus),
            console::DEVICE => console::write(port, byte, bus.world),
            screen::DEVICE => self.screen.write(port, &mut self.ports, bus.ram.bytes),
            device if device == file::DEVICES[0] => self.files[0].write(port, &mut self.ports, bus),
            device if device == file::DEVICES[1] => self.files[1].write(port, &mut self.ports, bus),
            _ => 0,
        }
    }

    /// Chooses the next vector, now that none runs: the user's events first, then the console's input, and then a frame.
    pub fn next(&mut self, world: &mut dyn World) -> Next {
        self.inputs.finish_vector(&mut self.ports);
        if self.ports[system::STATE] != 0 {
            return Next::Stop(Stop::Ended(self.status()));
        }
        if std::mem::take(&mut self.is_in_frame) {
            return self.finish_frame();
        }
        if let Some(vector) = self.inputs.next_vector(&mut self.ports) {
            return Next::Vector(vector);
        }
        let input = self.console.next_input(&mut self.ports, world);
        if let Input::Byte(_) = input {
            return Next::Vector(self.ports.short(console::VECTOR));
        }
        let is_listening = input == Input::NotYet || input::has_vector(&self.ports);
        match self.ports.short(screen::VECTOR) {
            vector @ 1.. if self.has_frames => {
                self.is_in_frame = true;
                Next::Vector(vector)
            }
            // A program that draws only in answer to its user still needs its screen shown.
            _ if self.has_frames && is_listening && self.uses_screen() => self.finish_frame(),
            _ if input == Input::NotYet => Next::Stop(Stop::Waiting),
            _ => Next::Stop(Stop::Ended(self.status())),
        }
    }

    fn finish_frame(&mut self) -> Next {
        self.frames += 1;
        Next::Stop(Stop::Frame)
    }

    /// How much memory a copy may come to keep to itself.
    pub fn bytes_held(&self) -> usize {
        self.screen.pixel_count() + self.expansion.bytes_used()
    }

    pub fn status(&self) -> u8 {
        self.ports[system::STATE] & 0x7f
    }

    pub fn picture(&self) -> Picture {
        self.screen.picture(system::palette(&self.ports))
    }

    /// Keys and the mouse come only with a screen, so to listen for them is to use it.
    pub fn uses_screen(&self) -> bool {
        self.screen.is_used() || input::has_vector(&self.ports)
    }

    pub fn queue(&mut self, event: Event) {
        self.inputs.queue(event);
    }
}
