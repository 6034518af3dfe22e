//! The M35FD floppy drive. A sector moves all at once, when the time for its seek and its transfer is over.

use super::Identity;
use crate::machines::dcpu16::format::disk::{SECTOR_WORDS, SECTORS};
use crate::machines::dcpu16::isa::words_in;
use crate::machines::dcpu16::system::cpu::{A, B, C, Cpu, X, Y};
use crate::target::system::Disk;

pub(super) const IDENTITY: Identity = Identity { id: 0x4fd5_24c5, version: 0x000b, maker: 0x1eb3_7e91 };

const POLL: u16 = 0;
const SET_MESSAGE: u16 = 1;
const READ: u16 = 2;
const WRITE: u16 = 3;

const SECTORS_PER_TRACK: u16 = 18;
const CYCLES_PER_SECTOR: u64 = 1668;
const CYCLES_PER_TRACK: u64 = 240;

/// No disk is write-protected or ejected, so those states and errors never arise.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    NoMedia = 0,
    Ready = 1,
    Busy = 3,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Error {
    None = 0,
    Busy = 1,
    NoMedia = 2,
    BadSector = 5,
}

#[derive(Clone, Copy)]
struct Transfer {
    is_write: bool,
    sector: usize,
    address: u16,
    /// The cycle at which it is done.
    end: u64,
}

#[derive(Clone)]
pub struct Drive {
    pub disk: Option<Disk>,
    transfer: Option<Transfer>,
    track: u16,
    /// The last since the previous poll.
    error: Error,
    message: u16,
}

impl Drive {
    pub fn holding(disk: Option<Disk>) -> Self {
        Self { disk, transfer: None, track: 0, error: Error::None, message: 0 }
    }

    pub fn command(&mut self, cpu: &mut Cpu, now: u64) {
        match cpu[A] {
            POLL => {
                cpu[B] = self.state() as u16;
                cpu[C] = std::mem::replace(&mut self.error, Error::None) as u16;
            }
            SET_MESSAGE => self.message = cpu[X],
            READ | WRITE => {
                let before = (self.state(), self.error);
                let started = self.start_transfer(cpu, now);
                cpu[B] = started.is_ok().into();
                self.error = started.err().unwrap_or(self.error);
                if (self.state(), self.error) != before {
                    cpu.signal(self.message);
                }
            }
            _ => {}
        }
    }

    fn state(&self) -> State {
        match (&self.disk, self.transfer) {
            (None, _) => State::NoMedia,
            (_, None) => State::Ready,
            (_, Some(_)) => State::Busy,
        }
    }

    fn start_transfer(&mut self, cpu: &Cpu, now: u64) -> Result<(), Error> {
        let disk = self.disk.as_ref().ok_or(Error::NoMedia)?;
        if self.transfer.is_some() {
            return Err(Error::Busy);
        }
        let sector = usize::from(cpu[X]);
        if sector >= disk.sector_count().min(SECTORS as usize) {
            return Err(Error::BadSector);
        }
        let track = cpu[X] / SECTORS_PER_TRACK;
        let seek = u64::from(self.track.abs_diff(track)) * CYCLES_PER_TRACK;
        let end = now + seek + CYCLES_PER_SECTOR;
        self.track = track;
        self.transfer = Some(Transfer { is_write: cpu[A] == WRITE, sector, address: cpu[Y], end });
        Ok(())
    }

    /// Gives the cycle at which a transfer that is still under way will end.
    pub fn advance(&mut self, cpu: &mut Cpu) -> Option<u64> {
        if self.transfer?.end <= cpu.tracker.cycles {
            self.finish_transfer(cpu);
        }
        self.transfer.map(|transfer| transfer.end)
    }

    pub fn finish_transfer(&mut self, cpu: &mut Cpu) {
        let Some((Transfer { is_write, sector, address, .. }, disk)) = self.transfer.take().zip(self.disk.as_mut())
        else {
            return;
        };
        if is_write {
            let words = (0..SECTOR_WORDS as u16).map(|offset| cpu.peek(address.wrapping_add(offset)));
            disk.write(sector, words.flat_map(u16::to_be_bytes).collect());
        } else {
            let bytes = disk.read(sector).expect("a transfer starts only for a sector of the disk");
            cpu.poke_all(address, words_in(bytes));
        }
        cpu.signal(self.message);
    }

    pub fn may_interrupt(&self) -> bool {
        self.transfer.is_some() && self.message != 0
    }
}
