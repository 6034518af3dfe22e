//! Shell completions and the manual page, both from the definition of the command line.

use std::io::Write;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use super::dropin;

pub fn completions(shell: Shell, mut definition: Command) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition, "polyasm", &mut script);
    script
}

/// One page, with a section for each command. `check` has the flags of `build`.
pub fn page(definition: Command) -> Vec<u8> {
    let whole = Man::new(definition.clone());
    let mut roff = Vec::new();
    let mut write = || {
        whole.render_title(&mut roff)?;
        whole.render_name_section(&mut roff)?;
        whole.render_synopsis_section(&mut roff)?;
        for command in definition.get_subcommands() {
            let name = command.get_name();
            let about = command.get_about().unwrap_or_default();
            roff.extend(format!(".SH \"polyasm {name}\"\n{about}.\n").bytes());
            if let Some(drop_in) = dropin::find(name.as_ref()) {
                roff.extend(verbatim(drop_in.usage).bytes());
            } else if name != "check" && command.get_arguments().next().is_some() {
                let mut options = Vec::new();
                Man::new(command.clone()).render_options_section(&mut options)?;
                roff.extend(bstr::ByteSlice::replace(options.as_slice(), ".SH ", ".SS "));
            }
        }
        let examples = definition.get_after_help().unwrap_or_default().to_string();
        write!(roff, ".SH EXAMPLES\n{}", verbatim(examples.trim_start_matches("Examples:\n")))
    };
    write().expect("a vector takes any bytes");
    roff
}

fn verbatim(text: &str) -> String {
    format!(".PP\n.nf\n{}\n.fi\n", text.trim_end().replace('-', r"\-"))
}
