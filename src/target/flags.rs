//! A machine's own flags of `polyasm build`, and the values that flags take.

use clap::ValueEnum;

use super::{Format, Keys, Machine, Target};
use crate::link::areas::MemoryMap;
use crate::source::Sources;

/// A struct of flags, which clap fills in from the command line.
pub trait Configure {
    fn target(&self) -> &'static Target;

    /// Names each flag as a key of `polyasm.toml`, which fills in what the command line has left open.
    fn fill_in(&mut self, keys: &mut Keys);

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, BadSetting>;
}

/// A setting that a machine refuses.
pub struct BadSetting {
    /// Its name as a flag and as a key, so that a message can point into `polyasm.toml`.
    pub name: &'static str,
    pub message: String,
}

impl BadSetting {
    pub fn new(name: &'static str, message: impl Into<String>) -> Self {
        Self { name, message: message.into() }
    }

    /// With a message that is the flag and then `predicate`.
    pub fn flag(name: &'static str, predicate: &str) -> Self {
        Self::new(name, format!("--{name} {predicate}"))
    }
}

/// The shared flags whose meaning is the machine's to judge.
pub struct Choices<'a> {
    /// One of the target's, if the user has chosen.
    pub cpu: Option<&'static str>,
    /// The same, or the one that the first input's ending means.
    pub dialect: Option<&'static str>,
    pub format: &'static Format,
    pub origin: Option<u32>,
    pub memory_map: &'a MemoryMap,
    /// For the project's folder, and for files that a flag names.
    pub sources: &'a Sources,
}

/// Decimal, or hex after `0x`: a number as flags take it.
pub fn parse_flag_number<T: TryFrom<i128>>(text: &str) -> Result<T, String> {
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (digits, radix) = match magnitude.strip_prefix("0x").or(magnitude.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None => (magnitude, 10),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(format!("`{text}` is not a decimal number, or a hex one after `0x`"));
    }
    let value = i128::from_str_radix(digits, radix).ok().and_then(|value| T::try_from(sign * value).ok());
    value.ok_or_else(|| format!("{text} is out of range"))
}

/// One of the names that the flag of an enum takes.
pub fn parse_choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    T::from_str(text, false).map_err(|_| {
        let choices = T::value_variants().iter().filter_map(T::to_possible_value);
        format!("choose from: {}", Vec::from_iter(choices.map(|choice| choice.get_name().to_owned())).join(", "))
    })
}
