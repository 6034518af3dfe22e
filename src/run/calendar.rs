//! The date that a calendar device shows.

use jiff::Timestamp;

use crate::host::Environment;
use crate::source::{Diagnostic, Place, Result};
use crate::target::system::Calendar;

const VARIABLE: &str = "SOURCE_DATE_EPOCH";

#[derive(Clone, Copy)]
pub enum Clock {
    /// It starts at this many seconds after 1970, in UTC, and follows the machine's own time.
    Fixed(i64),
    Real(fn() -> Calendar),
}

impl Clock {
    /// `SOURCE_DATE_EPOCH` makes a run repeatable.
    pub fn choose(environment: &dyn Environment, now: fn() -> Calendar) -> Result<Self> {
        let Some(text) = environment.variable(VARIABLE).filter(|text| !text.is_empty()) else {
            return Ok(Self::Real(now));
        };
        let seconds = text.to_str().and_then(|text| text.parse().ok());
        let seconds = seconds.filter(|&seconds| Timestamp::from_second(seconds).is_ok());
        seconds
            .map(Self::Fixed)
            .ok_or_else(|| Diagnostic::error(Place::Nowhere, format!("{VARIABLE} is no number of seconds")))
    }

    pub fn read(self, machine_seconds: u64) -> Calendar {
        match self {
            Self::Fixed(start) => Calendar::at(start.saturating_add_unsigned(machine_seconds), 0),
            Self::Real(now) => now(),
        }
    }
}
