//! The Nova's own flags of `polyasm build`.

use super::{AOUT, Cpu, DG, MOST_STACK_PAGES, Nova, Reading, TARGET};
use crate::target::{BadSetting, Choices, Configure, Keys, Machine, Target};

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "nova")]
pub struct Flags {
    /// Leave the memory from 256 to 1024 N for a stack [default: the most that an object asks for]
    #[arg(long, value_name = "N", value_parser = parse_stack_pages)]
    pub stack_pages: Option<u8>,
    /// Make every label global
    #[arg(long)]
    pub all_global: bool,
    /// Turn instructions that the CPU lacks into traps; the CPU is then nova by default
    #[arg(long)]
    pub trap_missing: bool,
}

fn parse_stack_pages(text: &str) -> Result<u8, String> {
    let pages = text.parse().ok().filter(|&pages| pages <= MOST_STACK_PAGES);
    pages.ok_or_else(|| format!("it is a decimal number from 0 to {MOST_STACK_PAGES}"))
}

impl Flags {
    fn refuse_for_dg(&self, choices: &Choices) -> Result<(), BadSetting> {
        const CLASH: &str = "cannot go with the dialect `dg`";
        if *choices.format == AOUT {
            return Err(BadSetting::new(
                "format",
                format!("the format `aout` {CLASH}: an a.out has no absolute words"),
            ));
        }
        let (flag, why) = if self.stack_pages.is_some() {
            ("stack-pages", "make room with --origin or `.BLK`")
        } else if self.all_global {
            ("all-global", "offer each name with `.ENT`")
        } else if self.trap_missing {
            ("trap-missing", "each instruction is one word there")
        } else {
            return Ok(());
        };
        Err(BadSetting::flag(flag, &format!("{CLASH}: {why}")))
    }
}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.value("stack-pages", &mut self.stack_pages, parse_stack_pages);
        keys.switch("all-global", &mut self.all_global);
        keys.switch("trap-missing", &mut self.trap_missing);
    }

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, BadSetting> {
        let reading = match choices.dialect {
            None => Reading::Unchosen,
            Some(name) if name == DG.name => Reading::Dg,
            Some(_) => Reading::Dgnasm,
        };
        if reading == Reading::Dg {
            self.refuse_for_dg(choices)?;
        }
        if choices.origin.is_some() && *choices.format == AOUT {
            return Err(BadSetting::flag(
                "origin",
                "cannot go with the format `aout`, whose text always follows the stack",
            ));
        }
        let cpu = choices.cpu.and_then(Cpu::named);
        let nova = Nova { reading, cpu, origin: choices.origin, flags: self.clone() };
        nova.text_start(self.stack_pages.unwrap_or(0)).map_err(|why| BadSetting::new("origin", why))?;
        Ok(Box::new(nova))
    }
}
