//! The date that a calendar device shows.

use crate::host::Environment;
use crate::source::Result;
use crate::target::system::Calendar;

#[derive(Clone, Copy)]
pub enum Clock {
    /// It starts at this many seconds after 1970, in UTC, and follows the machine's own time.
    Fixed(i64),
    Real(fn() -> Calendar),
}

impl Clock {
    /// `SOURCE_DATE_EPOCH` makes a run repeatable.
    pub fn choose(environment: &dyn Environment, now: fn() -> Calendar) -> Result<Self> {
        Ok(Calendar::pinned_time(environment)?.map_or(Self::Real(now), Self::Fixed))
    }

    pub fn read(self, machine_seconds: u64) -> Calendar {
        match self {
            Self::Fixed(start) => Calendar::at(start.saturating_add_unsigned(machine_seconds), 0),
            Self::Real(now) => now(),
        }
    }
}
