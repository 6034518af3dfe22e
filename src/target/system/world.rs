//! What lies outside a running system: the console, a folder of files and the calendar.

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::host::{Environment, Folder};
use crate::source::{Diagnostic, Place, Result};

pub trait World {
    /// To standard output, byte for byte.
    fn print(&mut self, byte: u8);

    /// To standard error.
    fn print_error(&mut self, byte: u8);

    /// The next byte of input, which stays the next. From a pipe this waits for it, so that a run does not depend on
    /// how fast its input comes.
    fn peek_input(&mut self) -> Input;

    fn take_input(&mut self) -> Input;

    /// Whether a person types the input, and so means each key for the moment at which it comes.
    fn is_typed(&self) -> bool {
        false
    }

    /// How often the program has printed, taken input or changed a file. A loop that adds to this is not idle.
    fn effects(&self) -> u64;

    /// The only files that the program may touch. A name that it may not use fails as a missing file does.
    fn folder(&mut self) -> &mut dyn Folder;

    /// The date and time. Where those are fixed, `seconds` of the machine's own time are added.
    fn calendar(&mut self, seconds: u64) -> Calendar;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Byte(u8),
    /// The user has typed nothing more, so far.
    NotYet,
    Ended,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Calendar {
    /// Since the start of 1970, in UTC.
    pub timestamp: i64,
    pub year: u16,
    /// From 1.
    pub month: u8,
    /// From 1.
    pub day: u8,
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
    /// 0 is Sunday.
    pub weekday: u8,
    /// From 0.
    pub day_of_year: u16,
    pub is_summer_time: bool,
}

impl Calendar {
    /// The timestamp in `SOURCE_DATE_EPOCH`, which makes a build or a run repeatable.
    pub fn pinned_time(environment: &dyn Environment) -> Result<Option<i64>> {
        const VARIABLE: &str = "SOURCE_DATE_EPOCH";
        let Some(text) = environment.variable(VARIABLE).filter(|text| !text.is_empty()) else { return Ok(None) };
        let seconds = text.to_str().and_then(|text| text.parse().ok());
        match seconds.filter(|&seconds| Timestamp::from_second(seconds).is_ok()) {
            None => Err(Diagnostic::error(Place::Nowhere, format!("{VARIABLE} is no number of seconds"))),
            seconds => Ok(seconds),
        }
    }

    /// In winter, in a zone that lies `offset` seconds east of UTC.
    pub fn at(timestamp: i64, offset: i32) -> Self {
        let zone = TimeZone::fixed(Offset::from_seconds(offset).unwrap_or(Offset::UTC));
        let time = zone.to_datetime(Timestamp::from_second(timestamp).unwrap_or(Timestamp::MAX));
        Self {
            timestamp,
            year: time.year() as u16,
            month: time.month() as u8,
            day: time.day() as u8,
            hour: time.hour() as u8,
            minute: time.minute() as u8,
            second: time.second() as u8,
            weekday: time.weekday().to_sunday_zero_offset() as u8,
            day_of_year: time.day_of_year() as u16 - 1,
            is_summer_time: false,
        }
    }
}
