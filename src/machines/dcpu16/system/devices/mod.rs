//! The devices that `hwn` counts, `hwq` names and `hwi` commands.

mod clock;
mod display;
mod drive;
mod keyboard;

use self::clock::Clock;
use self::display::Display;
use self::drive::Drive;
use self::keyboard::Keyboard;
use super::cpu::{A, Cpu, Y};
use crate::program::Output;
use crate::target::system::{Disk, Event, Fault, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Display,
    Keyboard,
    Clock,
    Drive,
}

/// What `hwq` reports.
#[derive(Default)]
struct Identity {
    id: u32,
    version: u16,
    maker: u32,
}

/// What has come of a command.
pub enum Reply {
    Done,
    /// It has held the processor up for so many cycles.
    Took(u32),
    /// The program does nothing but ask for a key, and its input has ended.
    WaitsInVain,
}

#[derive(Clone)]
enum Device {
    Display(Display),
    Keyboard(Keyboard),
    Clock(Clock),
    Drive(Drive),
}

/// In the order of their numbers. Of several of a kind, the first is the one that the user sees, types on or loads.
#[derive(Clone)]
pub struct Devices {
    list: Vec<Device>,
}

impl Devices {
    pub fn new(models: &[Model], mut disk: Option<Disk>) -> Self {
        let list = models.iter().map(|model| match model {
            Model::Display => Device::Display(Display::default()),
            Model::Keyboard => Device::Keyboard(Keyboard::default()),
            Model::Clock => Device::Clock(Clock::default()),
            Model::Drive => Device::Drive(Drive::holding(disk.take())),
        });
        Self { list: list.collect() }
    }

    pub fn restore(&mut self, earlier: &Self) {
        self.list.clone_from(&earlier.list);
    }

    pub fn keep_disks(&mut self, later: &Self) {
        for pair in self.list.iter_mut().zip(&later.list) {
            if let (Device::Drive(drive), Device::Drive(later)) = pair {
                drive.disk.clone_from(&later.disk);
            }
        }
    }

    fn disks(&self) -> impl Iterator<Item = &Disk> {
        self.list.iter().filter_map(|device| if let Device::Drive(drive) = device { drive.disk.as_ref() } else { None })
    }

    pub fn bytes_written(&self) -> usize {
        self.disks().map(Disk::bytes_written).sum()
    }

    pub fn count(&self) -> u16 {
        self.list.len().try_into().unwrap_or(u16::MAX)
    }

    /// Many a search for a device starts one too high, so a number that is too large just gives zeros.
    pub fn identify(&self, number: u16, cpu: &mut Cpu) {
        let Identity { id, version, maker } = match self.list.get(usize::from(number)) {
            Some(Device::Display(_)) => display::IDENTITY,
            Some(Device::Keyboard(_)) => keyboard::IDENTITY,
            Some(Device::Clock(_)) => clock::IDENTITY,
            Some(Device::Drive(_)) => drive::IDENTITY,
            None => Identity::default(),
        };
        let words = [id as u16, (id >> 16) as u16, version, maker as u16, (maker >> 16) as u16];
        cpu.registers[A..=Y].copy_from_slice(&words);
    }

    /// Carries out the command in A, at the cycle `now`. A device ignores a command that it does not know.
    pub fn command(&mut self, number: u16, cpu: &mut Cpu, world: &mut dyn World, now: u64) -> Result<Reply, Fault> {
        match self.list.get_mut(usize::from(number)) {
            Some(Device::Display(display)) => return Ok(display.command(cpu)),
            Some(Device::Keyboard(keyboard)) => return Ok(keyboard.command(cpu, world, now)),
            Some(Device::Clock(clock)) => clock.command(cpu, now),
            Some(Device::Drive(drive)) => drive.command(cpu, now),
            None => {
                let what = format!("device {number} ({number:#x})");
                let help = "the devices count from 0, in the order of --devices; by default that is \
                            lem1802,keyboard,clock,m35fd";
                return Err(Fault::UnsupportedCall { what, help: Some(help) });
            }
        }
        Ok(Reply::Done)
    }

    /// Catches up with the processor, and gives the cycle at which there will be more to do.
    pub fn advance(&mut self, cpu: &mut Cpu, world: &mut dyn World, is_cpu_idle: bool) -> u64 {
        let events = self.list.iter_mut().filter_map(|device| match device {
            Device::Display(_) => None,
            Device::Keyboard(keyboard) => keyboard.advance(cpu, world, is_cpu_idle),
            Device::Clock(clock) => clock.advance(cpu),
            Device::Drive(drive) => drive.advance(cpu),
        });
        events.min().unwrap_or(u64::MAX)
    }

    /// Whether one may yet raise an interrupt, with no further command.
    pub fn may_interrupt(&self, world: &mut dyn World) -> bool {
        self.list.iter().any(|device| match device {
            Device::Display(_) => false,
            Device::Keyboard(keyboard) => keyboard.may_interrupt(world),
            Device::Clock(clock) => clock.may_interrupt(),
            Device::Drive(drive) => drive.may_interrupt(),
        })
    }

    /// A drive goes on when the processor has halted, so the last sector that was written is not lost.
    pub fn finish_transfers(&mut self, cpu: &mut Cpu) {
        for device in &mut self.list {
            if let Device::Drive(drive) = device {
                drive.finish_transfer(cpu);
            }
        }
    }

    pub fn handle(&mut self, event: Event, cpu: &mut Cpu) {
        for device in &mut self.list {
            if let Device::Keyboard(keyboard) = device {
                return keyboard.handle(event, cpu);
            }
        }
    }

    pub fn display(&self) -> Option<&Display> {
        self.list.iter().find_map(|device| if let Device::Display(display) = device { Some(display) } else { None })
    }

    pub fn changed_disks(&self) -> Vec<Output> {
        self.disks().filter_map(Disk::changed_file).collect()
    }
}
