//! The date that a calendar device shows.

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::host::Environment;
use crate::source::{Diagnostic, Place, Result};
use crate::target::system::Calendar;

const VARIABLE: &str = "SOURCE_DATE_EPOCH";

#[derive(Clone, Copy)]
pub enum Clock {
    /// It starts at this many seconds after 1970, in UTC, and follows the machine's own time.
    Fixed(i64),
    /// It stands at the start of 1970.
    Stopped,
    Real(fn() -> LocalTime),
}

pub struct LocalTime {
    pub timestamp: i64,
    /// Seconds east of UTC.
    pub offset: i32,
    pub is_summer_time: bool,
}

impl Clock {
    /// `SOURCE_DATE_EPOCH` makes a run repeatable.
    pub fn choose(environment: &dyn Environment, now: fn() -> LocalTime) -> Result<Self> {
        let Some(text) = environment.variable(VARIABLE).filter(|text| !text.is_empty()) else { return Ok(Self::Real(now)) };
        let seconds = text.to_str().and_then(|text| text.parse().ok());
        let seconds = seconds.filter(|&seconds| Timestamp::from_second(seconds).is_ok());
        seconds.map(Self::Fixed).ok_or_else(|| Diagnostic::error(Place::Nowhere, format!("{VARIABLE} is no number of seconds")))
    }

    pub fn read(self, machine_seconds: u64) -> Calendar {
        let in_utc = |timestamp| LocalTime { timestamp, offset: 0, is_summer_time: false };
        let LocalTime { timestamp, offset, is_summer_time } = match self {
            Self::Fixed(start) => in_utc(start.saturating_add_unsigned(machine_seconds)),
            Self::Stopped => in_utc(0),
            Self::Real(now) => now(),
        };
        let zone = TimeZone::fixed(Offset::from_seconds(offset).unwrap_or(Offset::UTC));
        let time = zone.to_datetime(Timestamp::from_second(timestamp).unwrap_or(Timestamp::MAX));
        Calendar {
            timestamp,
            year: time.year() as u16,
            month: time.month() as u8,
            day: time.day() as u8,
            hour: time.hour() as u8,
            minute: time.minute() as u8,
            second: time.second() as u8,
            weekday: time.weekday().to_sunday_zero_offset() as u8,
            day_of_year: time.day_of_year() as u16 - 1,
            is_summer_time,
        }
    }
}
