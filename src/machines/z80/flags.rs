//! The Z80 family's own flags of `polyasm build`.

use std::path::PathBuf;

use super::asm::z88dk::{Options, m4};
use super::asm::{FloatFormat, classic};
use super::format::COM_ORIGIN;
use super::isa::{Cpu, Mode};
use super::link::{Classic, LinkOptions, Placing};
use super::{CLASSIC, COM, STREAM, TARGET, Z80};
use crate::target::{BadSetting, Choices, Configure, Format, Keys, Machine, Target};

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "z80")]
pub struct Flags {
    /// Search DIR for libraries
    #[arg(short = 'L', long, value_name = "DIR")]
    library_dir: Vec<PathBuf>,
    /// Search a library for undefined names
    #[arg(short, long, value_name = "LIB")]
    library: Vec<PathBuf>,
    /// The format of FLOAT [default: genmath]
    #[arg(long, value_name = "FORMAT", value_parser = parse_float_format)]
    float: Option<FloatFormat>,
    /// Exchange IX and IY
    #[arg(long)]
    swap_ixiy: bool,
    /// Exchange IX and IY, but link with code that does not
    #[arg(long)]
    swap_ixiy_soft: bool,
    /// Refuse synthetic instructions
    #[arg(long)]
    no_synth: bool,
    /// Turn jr into jp
    #[arg(long)]
    opt_speed: bool,
    /// Fold names to upper case
    #[arg(long)]
    ucase: bool,
    /// Read a backslash in quotes as itself
    #[arg(long)]
    raw_strings: bool,
    /// Add a label for each source line, for debuggers
    #[arg(long)]
    debug: bool,
    /// Write a file for each section
    #[arg(long)]
    split_bin: bool,
    /// Put a header first that relocates the program to wherever it is loaded
    #[arg(long)]
    relocatable: bool,
    /// Add TEXT to the arguments of m4, which expands FILE.m4
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    m4: Vec<String>,
}

fn parse_float_format(name: &str) -> Result<FloatFormat, String> {
    FloatFormat::named(name.as_bytes())
}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.search_path("library-dir", &mut self.library_dir);
        keys.searched_names("library", &mut self.library);
        keys.value("float", &mut self.float, parse_float_format);
        keys.switch("swap-ixiy", &mut self.swap_ixiy);
        keys.switch("swap-ixiy-soft", &mut self.swap_ixiy_soft);
        keys.switch("no-synth", &mut self.no_synth);
        keys.switch("opt-speed", &mut self.opt_speed);
        keys.switch("ucase", &mut self.ucase);
        keys.switch("raw-strings", &mut self.raw_strings);
        keys.switch("debug", &mut self.debug);
        keys.switch("split-bin", &mut self.split_bin);
        keys.switch("relocatable", &mut self.relocatable);
        keys.list("m4", &mut self.m4, |text| Ok(text.to_owned()));
    }

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, BadSetting> {
        let cpu = Cpu::named(choices.cpu.unwrap_or(TARGET.cpus[0])).expect("the CPU is one of the target's");
        let origin = choices.origin.or((*choices.format == COM).then_some(COM_ORIGIN));
        let filler = choices.memory_map.filler as u8;
        if choices.dialect == Some(CLASSIC) {
            return self
                .configure_classic(classic::Settings { cpu, origin: origin.unwrap_or(0), filler }, choices.format);
        }
        if *choices.format == STREAM {
            return Err(BadSetting::new("format", "the format `stream` needs `--dialect classic`"));
        }
        if self.swap_ixiy && self.swap_ixiy_soft {
            return Err(BadSetting::flag("swap-ixiy", "cannot go with --swap-ixiy-soft"));
        }
        if self.relocatable && self.split_bin {
            return Err(BadSetting::flag("relocatable", "cannot go with --split-bin"));
        }
        if self.relocatable && !choices.memory_map.areas.is_empty() {
            return Err(BadSetting::flag(
                "relocatable",
                "cannot go with memory areas, since such a program has no addresses",
            ));
        }
        if choices.origin.is_some_and(|origin| i32::try_from(origin).is_err()) {
            return Err(BadSetting::flag("origin", "must be below 0x80000000"));
        }
        let swaps_ix_iy = self.swap_ixiy || self.swap_ixiy_soft;
        let options = Options {
            mode: Mode { cpu, swaps_ix_iy, has_synthetics: !self.no_synth, prefers_speed: self.opt_speed },
            marks_swap: self.swap_ixiy,
            filler,
            float_format: self.float.unwrap_or(FloatFormat::DEFAULT),
            folds_case: self.ucase,
            has_raw_strings: self.raw_strings,
            labels_lines: self.debug,
            ..Options::new(cpu)
        };
        let placing = match (self.relocatable, self.split_bin) {
            (true, _) => Placing::Relocatable,
            (_, true) => Placing::Split,
            _ => Placing::ByOrigins,
        };
        let link = LinkOptions { placing, library_path: self.library_dir.clone(), ..LinkOptions::default() };
        let m4_arguments =
            m4::split_arguments(self.m4.join(" ").as_bytes()).map_err(|why| BadSetting::new("m4", why))?;
        Ok(Box::new(Z80 { options, link, libraries: self.library.clone(), origin, m4_arguments }))
    }
}

impl Flags {
    fn configure_classic(&self, settings: classic::Settings, format: &Format) -> Result<Box<dyn Machine>, BadSetting> {
        let flags_of_z88dk = [
            ("library-dir", !self.library_dir.is_empty()),
            ("library", !self.library.is_empty()),
            ("float", self.float.is_some()),
            ("swap-ixiy", self.swap_ixiy),
            ("swap-ixiy-soft", self.swap_ixiy_soft),
            ("no-synth", self.no_synth),
            ("opt-speed", self.opt_speed),
            ("ucase", self.ucase),
            ("raw-strings", self.raw_strings),
            ("debug", self.debug),
            ("split-bin", self.split_bin),
            ("relocatable", self.relocatable),
            ("m4", !self.m4.is_empty()),
        ];
        if let Some((flag, _)) = flags_of_z88dk.into_iter().find(|&(_, is_given)| is_given) {
            return Err(BadSetting::flag(flag, "is a flag of the dialect `z88dk`, and the dialect is `classic`"));
        }
        if !format.is_program() {
            let message = format!("the dialect `classic` links nothing, and so has no format `{}`", format.name);
            return Err(BadSetting::new("format", message));
        }
        if settings.origin > u16::MAX.into() {
            return Err(BadSetting::flag("origin", "must be below 0x10000"));
        }
        Ok(Box::new(Classic(settings)))
    }
}
