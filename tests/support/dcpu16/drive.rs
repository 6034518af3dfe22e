//! The M35FD floppy drive.

use super::{A, B, C, Cpu, Device, Identity, X, Y, words_of};

const SECTORS: u16 = 1440;
const SECTORS_PER_TRACK: u16 = 18;
const SECTOR_WORDS: u16 = 512;
const CYCLES_PER_SECTOR: u64 = 1668;
const CYCLES_PER_TRACK: u64 = 240;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    NoMedia,
    Ready,
    Protected,
    Busy,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Error {
    #[default]
    None,
    Busy,
    NoMedia,
    Protected,
    Ejected,
    BadSector,
}

pub struct Disk {
    pub words: Vec<u16>,
    pub is_protected: bool,
    /// Any transfer of these fails.
    pub bad_sectors: Vec<u16>,
}

impl Disk {
    /// `image` is high byte first, and may be short.
    pub fn new(image: &[u8]) -> Self {
        let mut words = words_of(image);
        words.resize(usize::from(SECTORS) * usize::from(SECTOR_WORDS), 0);
        Self { words, is_protected: false, bad_sectors: Vec::new() }
    }
}

struct Transfer {
    is_write: bool,
    sector: u16,
    address: u16,
    /// The cycle at which it is done.
    end: u64,
}

#[derive(Default)]
pub struct Drive {
    /// Every sector whose reading was started, in order.
    pub reads: Vec<u16>,
    disk: Option<Disk>,
    transfer: Option<Transfer>,
    track: u16,
    error: Error,
    message: u16,
    /// As the last interrupt told of them.
    announced: (State, Error),
}

impl Drive {
    pub fn holding(disk: Disk) -> Self {
        Self { disk: Some(disk), ..Self::default() }
    }

    pub fn eject(&mut self) -> Option<Disk> {
        if self.transfer.take().is_some() {
            self.error = Error::Ejected;
        }
        self.disk.take()
    }

    fn state(&self) -> State {
        match &self.disk {
            None => State::NoMedia,
            Some(_) if self.transfer.is_some() => State::Busy,
            Some(disk) if disk.is_protected => State::Protected,
            Some(_) => State::Ready,
        }
    }

    fn start(&mut self, is_write: bool, cpu: &Cpu) -> Result<(), Error> {
        let sector = cpu.registers[X];
        let address = cpu.registers[Y];
        match self.state() {
            State::NoMedia => return Err(Error::NoMedia),
            State::Busy => return Err(Error::Busy),
            State::Protected if is_write => return Err(Error::Protected),
            _ if sector >= SECTORS => return Err(Error::BadSector),
            _ => {}
        }
        let tracks = std::mem::replace(&mut self.track, sector / SECTORS_PER_TRACK).abs_diff(self.track);
        let end = cpu.cycles + u64::from(tracks) * CYCLES_PER_TRACK + CYCLES_PER_SECTOR;
        self.transfer = Some(Transfer { is_write, sector, address, end });
        self.reads.extend((!is_write).then_some(sector));
        Ok(())
    }

    fn finish(&mut self, Transfer { is_write, sector, address, .. }: Transfer, cpu: &mut Cpu) {
        let disk = self.disk.as_mut().expect("ejecting ends a transfer");
        let words = &mut disk.words[usize::from(sector) * usize::from(SECTOR_WORDS)..][..SECTOR_WORDS.into()];
        if disk.bad_sectors.contains(&sector) {
            self.error = Error::BadSector;
        } else if is_write {
            words.copy_from_slice(&cpu.load(address, SECTOR_WORDS));
        } else {
            cpu.store(address, words);
        }
    }
}

impl Device for Drive {
    fn identity(&self) -> Identity {
        Identity { id: 0x4fd5_24c5, version: 0x000b, maker: 0x1eb3_7e91 }
    }

    fn command(&mut self, cpu: &mut Cpu) {
        match cpu.registers[A] {
            0 => {
                cpu.registers[B] = self.state() as u16;
                cpu.registers[C] = std::mem::take(&mut self.error) as u16;
                self.announced.1 = Error::None;
            }
            1 => {
                self.message = cpu.registers[X];
                self.announced = (self.state(), self.error);
            }
            command @ (2 | 3) => {
                let started = self.start(command == 3, cpu);
                cpu.registers[B] = started.is_ok().into();
                self.error = started.err().unwrap_or(self.error);
            }
            _ => {}
        }
    }

    fn advance(&mut self, cpu: &mut Cpu) {
        if let Some(transfer) = self.transfer.take_if(|transfer| transfer.end <= cpu.cycles) {
            self.finish(transfer, cpu);
        }
        let now = (self.state(), self.error);
        if std::mem::replace(&mut self.announced, now) != now {
            cpu.signal(self.message);
        }
    }
}
