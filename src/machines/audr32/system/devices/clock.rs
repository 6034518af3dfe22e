//! The clock: a calendar, and an interrupt every so many milliseconds.

use super::{Awaited, TICK_CYCLES};
use crate::machines::audr32::system::CYCLES_PER_SECOND;
use crate::target::system::{Calendar, World};

const SET_INTERVAL: u32 = 0;
const GET_SECONDS: u32 = 1;
const GET_MILLISECONDS: u32 = 2;
const SET_SECONDS: u32 = 3;
const SET_MILLISECONDS: u32 = 4;
/// The year since 1900, the month from 0, the day, the hour, the minute and the second follow each other.
const GET_YEAR: u32 = 5;
const GET_MONTH: u32 = 6;
const GET_SECOND: u32 = 10;
const SLEEP: u32 = 11;

#[derive(Clone, Default)]
pub struct Clock {
    /// What a command takes and gives.
    pub value: u32,
    /// In milliseconds. 0 is the same as 1.
    pub interval: u32,
    elapsed: u32,
    /// Once the program has set the time: what its two counts would have been at the start of the run.
    own_time: Option<OwnTime>,
    /// The calendar's time at the start of the run.
    start: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct OwnTime {
    seconds: u32,
    milliseconds: u32,
}

impl Clock {
    /// Says whether the interrupt is due.
    pub fn tick(&mut self) -> bool {
        self.elapsed += 1;
        let is_due = self.elapsed >= self.interval;
        if is_due {
            self.elapsed = 0;
        }
        is_due
    }

    /// For the device registers: the time now, and that of the start.
    pub fn times(&mut self, now: u64, world: &mut dyn World) -> [u32; 2] {
        let start = *self.start.get_or_insert_with(|| world.calendar(0).timestamp as u32);
        let time = match self.own_time {
            Some(own) => own.milliseconds.wrapping_add((now / TICK_CYCLES) as u32),
            None => start.wrapping_add((now / CYCLES_PER_SECOND) as u32),
        };
        [time, start]
    }

    pub fn command(&mut self, command: u32, now: u64, world: &mut dyn World) -> Option<Awaited> {
        let seconds = now / CYCLES_PER_SECOND;
        let milliseconds = (now / TICK_CYCLES) as u32;
        let calendar = match self.own_time {
            Some(own) => Calendar::at(own.seconds.wrapping_add(seconds as u32).into(), 0),
            None => world.calendar(seconds),
        };
        match command {
            SET_INTERVAL => {
                self.interval = self.value;
                self.elapsed = 0;
            }
            GET_SECONDS => self.value = calendar.timestamp as u32,
            GET_MILLISECONDS => {
                let of_calendar = (calendar.timestamp as u32).wrapping_mul(1000);
                self.value = self.own_time.map_or(of_calendar, |own| own.milliseconds.wrapping_add(milliseconds));
            }
            SET_SECONDS => self.own_time.get_or_insert_default().seconds = self.value.wrapping_sub(seconds as u32),
            SET_MILLISECONDS => {
                self.own_time.get_or_insert_default().milliseconds = self.value.wrapping_sub(milliseconds)
            }
            GET_YEAR => self.value = u32::from(calendar.year).wrapping_sub(1900),
            GET_MONTH..=GET_SECOND => {
                let Calendar { month, day, hour, minute, second, .. } = calendar;
                self.value = [month - 1, day, hour, minute, second][(command - GET_MONTH) as usize].into();
            }
            SLEEP if self.value > 0 => return Some(Awaited::Cycle(now + u64::from(self.value) * TICK_CYCLES)),
            _ => {}
        }
        None
    }
}
