//! The options, one word at a time.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use bstr::ByteSlice;

use crate::host::normalised_path;
use crate::machines::z80::{Cpu, FloatFormat, LinkOptions, ListingStyle, Options, Placing, TARGET, is_name, m4};
use crate::source::quoted;
use crate::syntax::digits_value;
use crate::target::Define;

pub struct Tape {
    pub flag: &'static str,
    pub ending: &'static str,
    /// The first is the default.
    origins: RangeInclusive<u32>,
}

impl Tape {
    pub fn check(&self, origin: u32) -> Result<(), String> {
        let flag = self.flag;
        let lowest = self.origins.start();
        let highest = self.origins.end();
        let refusal = || format!("the origin {origin} is not for `{flag}`, which takes {lowest} to {highest}");
        self.origins.contains(&origin).then_some(()).ok_or_else(refusal)
    }
}

static TAPES: [Tape; 2] = [
    Tape { flag: "+zx", ending: "tap", origins: 23760..=65535 },
    Tape { flag: "+zx81", ending: "P", origins: 16514..=16514 },
];

pub struct Settings {
    pub options: Options,
    pub link: LinkOptions,
    pub origin: Option<u32>,
    pub links: bool,
    pub tape: Option<&'static Tape>,
    pub library: Option<PathBuf>,
    pub is_for_every_cpu: bool,
    pub output: Option<PathBuf>,
    pub output_folder: Option<PathBuf>,
    pub keeps_fresh_objects: bool,
    pub wants_symbols: bool,
    pub is_verbose: bool,
    pub m4_arguments: Vec<OsString>,
    splits: bool,
    is_relocatable: bool,
}

/// What an option leaves for the caller to do.
pub enum Effect {
    None,
    Help,
    Version,
    SearchLibrary(PathBuf),
}

impl Settings {
    pub fn new() -> Self {
        Self {
            options: Options::new(Cpu::Z80),
            link: LinkOptions::default(),
            origin: None,
            links: false,
            tape: None,
            library: None,
            is_for_every_cpu: false,
            output: None,
            output_folder: None,
            keeps_fresh_objects: false,
            wants_symbols: false,
            is_verbose: false,
            m4_arguments: Vec::new(),
            splits: false,
            is_relocatable: false,
        }
    }

    pub fn take(&mut self, word: &[u8]) -> Result<Effect, String> {
        let options = &mut self.options;
        let link = &mut self.link;
        match word {
            b"-h" | b"--help" | b"-?" => return Ok(Effect::Help),
            b"--version" => return Ok(Effect::Version),
            b"-v" | b"-vv" => self.is_verbose = true,
            b"-b" => self.links = true,
            b"-d" => self.keeps_fresh_objects = true,
            b"-s" => self.wants_symbols = true,
            b"-l" => options.listing = Some(ListingStyle::Plain),
            b"-m" => link.wants_map = true,
            b"-g" => link.wants_definitions = true,
            b"-debug" => {
                link.wants_map = true;
                options.labels_lines = true;
            }
            b"-R" => self.is_relocatable = true,
            b"-reloc-info" | b"--reloc-info" => link.wants_relocations = true,
            b"-split-bin" => self.splits = true,
            b"-IXIY" | b"-IXIY-soft" => (options.mode.swaps_ix_iy, options.marks_swap) = (true, word == b"-IXIY"),
            b"-no-synth" => options.mode.has_synthetics = false,
            b"-opt-speed" => options.mode.prefers_speed = true,
            b"-ucase" => options.folds_case = true,
            b"-raw-strings" => options.has_raw_strings = true,
            _ if let Some(tape) = TAPES.iter().find(|tape| tape.flag.as_bytes() == word) => {
                self.tape = Some(tape);
                self.links = true;
                self.origin = Some(*tape.origins.start());
                options.float_format = FloatFormat::named(&word[1..])?;
            }
            _ => return self.take_valued(word).map_err(|reason| format!("{}: {reason}", quoted(word))),
        }
        Ok(Effect::None)
    }

    fn take_valued(&mut self, word: &[u8]) -> Result<Effect, String> {
        let flags = ["-m4", "-float", "-I", "-D", "-m", "-f", "-L", "-l", "-x", "-O", "-o", "-r"];
        let flag = flags.into_iter().find(|flag| word.starts_with(flag.as_bytes())).ok_or("unknown option")?;
        let value = match &word[flag.len()..] {
            b"" | b"=" => return Err(format!("a value must be joined to the option, as in `{flag}=VALUE`")),
            [b'=', value @ ..] | value => value,
        };
        let path = || normalised_path(&value.to_path_lossy());
        match flag {
            "-m4" => self.m4_arguments.extend(m4::split_arguments(value)?),
            "-float" => self.options.float_format = FloatFormat::named(value)?,
            "-I" => self.options.include_path.push(path()),
            "-D" => self.define(value)?,
            "-m" => {
                self.is_for_every_cpu = value == b"*";
                let cpu = if self.is_for_every_cpu { Some(Cpu::Z80) } else { value.to_str().ok().and_then(Cpu::named) };
                self.options.mode.cpu =
                    cpu.ok_or_else(|| format!("unknown CPU; choose from: {}", TARGET.cpus.join(", ")))?;
            }
            "-f" => self.options.filler = number(value)?.try_into().map_err(|_| "the filler is 0 to 255")?,
            "-L" => self.link.library_path.push(path()),
            "-l" => return Ok(Effect::SearchLibrary(path())),
            "-x" => self.library = Some(path()),
            "-O" => self.output_folder = Some(path()),
            "-o" => self.output = Some(path()),
            _ => self.origin = Some(number(value)?.try_into().map_err(|_| "the origin cannot be negative")?),
        }
        Ok(Effect::None)
    }

    fn define(&mut self, text: &[u8]) -> Result<(), String> {
        let (name, value) = text.split_once_str("=").unwrap_or((text, b"1"));
        if !is_name(name) {
            return Err(format!("{} is not a name", quoted(name)));
        }
        let define = Define { name: name.to_str_lossy().into(), value: number(value)? };
        match self.options.defines.iter().find(|earlier| earlier.name == define.name) {
            Some(earlier) if earlier.value != define.value => {
                return Err(format!("it has the value {} already", earlier.value));
            }
            Some(_) => {}
            None => self.options.defines.push(define),
        }
        Ok(())
    }

    /// Settles what depends on several options.
    pub fn finish(&mut self) -> Result<(), String> {
        self.options.listing =
            self.options.listing.map(|plain| if self.is_verbose { ListingStyle::WithExpansions } else { plain });
        self.link.placing = match (self.is_relocatable, self.tape, self.splits) {
            (true, ..) => Placing::Relocatable,
            (_, Some(_), _) => Placing::OneFile,
            (.., true) => Placing::Split,
            _ => Placing::ByOrigins,
        };
        match (self.tape, self.origin) {
            _ if self.is_for_every_cpu && self.keeps_fresh_objects => {
                Err("`-m*` cannot go with `-d`: an object is for one CPU".into())
            }
            (Some(tape), Some(origin)) => tape.check(origin),
            _ => Ok(()),
        }
    }
}

fn number(text: &[u8]) -> Result<i64, String> {
    let (signs, magnitude) = text.split_at(text.iter().take_while(|byte| b"+-".contains(byte)).count());
    let value = match magnitude {
        [b'$', digits @ ..] | [b'0', b'x' | b'X', digits @ ..] => digits_value(digits, 16),
        [b'0'..=b'9', .., b'h' | b'H'] => digits_value(&magnitude[..magnitude.len() - 1], 16),
        _ => digits_value(magnitude, 10),
    };
    let is_negative = signs.iter().filter(|&&sign| sign == b'-').count() % 2 == 1;
    let value =
        value.ok().filter(|&value| value <= i32::MAX.into()).map(|value| if is_negative { -value } else { value });
    value.ok_or_else(|| format!("{} is not a number of up to 31 bits, in decimal or as $1f, 0x1f or 1fh", quoted(text)))
}
