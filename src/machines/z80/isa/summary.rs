//! What a mnemonic does on one CPU, for an editor. `tables/summaries.txt` has the words.

use super::cpu::{Cpu, CpuSet, Model};
use super::text::Text;
use crate::target::Summary;

const TABLE: &str = include_str!("tables/summaries.txt");

/// The spellings of each condition, and when it holds.
const CONDITIONS: &[(&str, &str)] = &[
    ("z eq", "the zero flag is set"),
    ("nz ne", "the zero flag is clear"),
    ("c ltu", "the carry is set"),
    ("nc geu", "the carry is clear"),
    ("m", "the sign flag is set"),
    ("p", "the sign flag is clear"),
    ("pe", "the parity is even"),
    ("po", "the parity is odd"),
    ("v of", "there was an overflow"),
    ("nv", "there was no overflow"),
    ("lo", "the flag L/V is set"),
    ("lz", "the flag L/V is clear"),
    ("k x5", "the flag K is set"),
    ("nk nx5", "the flag K is clear"),
    ("gtu", "a comparison without sign has found greater"),
    ("leu", "a comparison without sign has found less or equal"),
    ("gt", "a comparison with sign has found greater"),
    ("ge", "a comparison with sign has found greater or equal"),
    ("lt", "a comparison with sign has found less"),
    ("le", "a comparison with sign has found less or equal"),
];

pub fn summarize(mnemonic: &[u8], cpu: Cpu) -> Option<Summary> {
    let parts = TABLE.split("\n[").skip(1).filter_map(|part| part.split_once(']'));
    let mut own = parts.filter(|(heading, _)| CpuSet::parse(Text::new(heading)).meets(cpu.as_set()));
    let summary = own.find_map(|(_, rows)| Summary::find(rows, mnemonic)).or_else(|| conditional(mnemonic))?;
    Some(Summary { flags: with_names_of_flags(&summary.flags, cpu), ..summary })
}

/// Such as `jnz` or `c_geu`.
fn conditional(mnemonic: &[u8]) -> Option<Summary> {
    let mnemonic = mnemonic.to_ascii_lowercase();
    let (verb, rest) = match mnemonic.split_first()? {
        (b'j', rest) => ("Jumps to the address", rest),
        (b'c', rest) => ("Calls the address", rest),
        (b'r', rest) => ("Returns", rest),
        _ => return None,
    };
    let condition = rest.strip_prefix(b"_").unwrap_or(rest);
    let (_, cause) = CONDITIONS.iter().find(|(names, _)| names.split(' ').any(|name| name.as_bytes() == condition))?;
    Some(Summary { effect: format!("{verb} if {cause}."), flags: "none".into() })
}

/// Spells out each set such as `{ZC}`.
fn with_names_of_flags(text: &str, cpu: Cpu) -> String {
    let spell_set = |letters: &str| {
        let names = Vec::from_iter(letters.chars().filter_map(|letter| name_of_flag(letter, cpu)));
        if names.is_empty() { "none".to_owned() } else { names.join(" ") }
    };
    let parts = text.split(['{', '}']).enumerate();
    parts.map(|(index, part)| if index % 2 == 1 { spell_set(part) } else { part.to_owned() }).collect()
}

/// Nothing if the CPU lacks it.
fn name_of_flag(letter: char, cpu: Cpu) -> Option<&'static str> {
    let names = match cpu.model {
        Model::Gbz80 => ["", "Z", "H", "", "N", "C"],
        _ if cpu.is_intel() => ["S", "Z", "AC", "P", "", "CY"],
        _ if cpu.is_rabbit() => ["S", "Z", "", "L/V", "", "C"],
        _ => ["S", "Z", "H", "P/V", "N", "C"],
    };
    Some(names["SZHVNC".find(letter)?]).filter(|name| !name.is_empty())
}
