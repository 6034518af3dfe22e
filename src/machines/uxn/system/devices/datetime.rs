//! The Datetime device.

use crate::target::system::Calendar;

pub const DEVICE: u8 = 0xc0;

pub fn read(port: u8, now: Calendar) -> Option<u8> {
    let [year_high, year_low] = now.year.to_be_bytes();
    let [day_of_year_high, day_of_year_low] = now.day_of_year.to_be_bytes();
    let ports = [
        year_high,
        year_low,
        now.month.saturating_sub(1),
        now.day,
        now.hour,
        now.minute,
        now.second,
        now.weekday,
        day_of_year_high,
        day_of_year_low,
        now.is_summer_time.into(),
    ];
    ports.get(usize::from(port - DEVICE)).copied()
}
