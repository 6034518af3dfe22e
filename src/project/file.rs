//! `polyasm.toml`. Its keys are the flags of [`Settings`](super::Settings), so each setting is defined once.

use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Command};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::flag::{Given, key_of, value_name};
use crate::source::{ChainId, Diagnostic, Diagnostics, Result, Sources, Span, near_name_hint, quoted};

pub const PROJECT_FILE: &str = "polyasm.toml";

/// The nearest one in or above `folder`, which is absolute, as a path from there.
pub fn find_project_file(folder: &Path, sources: &Sources) -> Option<PathBuf> {
    let steps_up = folder.ancestors().position(|folder| sources.is_file(&folder.join(PROJECT_FILE)))?;
    Some(std::iter::repeat_n("..", steps_up).chain([PROJECT_FILE]).collect())
}

/// The keys that are sound, in the file's order.
pub(super) fn read<'c>(path: &Path, flags: &'c Command, diagnostics: &mut Diagnostics) -> Vec<Given<'c>> {
    let Some((table, start)) = diagnostics.report(parse(path, diagnostics.sources())) else { return Vec::new() };
    let reader = Reader { flags, start, folder: path.parent().unwrap_or(Path::new("")) };
    let mut entries = Vec::from_iter(&table);
    entries.sort_by_key(|(key, _)| key.span().start);
    let entry = |(key, value): (&Spanned<DeString>, _)| reader.entry(key.get_ref(), start.at(key.span()), value);
    entries.into_iter().filter_map(|it| diagnostics.report(entry(it))).flatten().collect()
}

fn parse<'s>(path: &Path, sources: &'s Sources) -> Result<(DeTable<'s>, Span)> {
    let file = sources.read_input(path)?;
    sources.refuse_wide_text(file)?;
    let start = Span::start_of(file, ChainId::ROOT);
    let text = str::from_utf8(sources.text(file))
        .map_err(|error| Diagnostic::error(start.at(error.valid_up_to()..error.valid_up_to()), "this is not UTF-8"))?;
    let table = DeTable::parse(text)
        .map_err(|error| Diagnostic::error(start.at(error.span().unwrap_or_default()), error.message()))?;
    Ok((table.into_inner(), start))
}

struct Reader<'c, 'p> {
    flags: &'c Command,
    start: Span,
    folder: &'p Path,
}

impl<'c> Reader<'c, '_> {
    /// Nothing for a switch that is off, or an empty list.
    fn entry(&self, key: &str, span: Span, value: &Spanned<DeValue>) -> Result<Option<Given<'c>>> {
        let Some(flag) = self.flags.get_arguments().find(|flag| key_of(flag) == key) else {
            let hint = near_name_hint(key.as_bytes(), self.flags.get_arguments().map(key_of));
            let help = hint.unwrap_or_else(|| "the keys are `sources` and the long flags of `polyasm build`".into());
            return Err(Diagnostic::error(span, format!("unknown key {}", quoted(key.as_bytes()))).help(help));
        };
        let given = |values| Given { flag, values, key: Some(span) };
        let values: Vec<_> = match (flag.get_action(), value.get_ref()) {
            (ArgAction::SetTrue, &DeValue::Boolean(is_on)) => return Ok(is_on.then(|| given(Vec::new()))),
            (ArgAction::SetTrue, _) => return Err(self.wrong_type(flag, value, "`true` or `false`")),
            (ArgAction::Append, DeValue::Array(items)) => {
                items.iter().map(|it| self.value(flag, it)).collect::<Result<_>>()?
            }
            _ => vec![self.value(flag, value)?],
        };
        Ok((!values.is_empty()).then(|| given(values)))
    }

    fn value(&self, flag: &Arg, value: &Spanned<DeValue>) -> Result<OsString> {
        let span = self.start.at(value.span());
        let text = match value.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map_err(|_| Diagnostic::error(span, "this number is too large"))?
                .to_string(),
            _ => return Err(self.wrong_type(flag, value, "a string or a number")),
        };
        check(flag, &text).map_err(|reason| {
            Diagnostic::error(span, format!("{} is no value for `{}`", quoted(&text), key_of(flag))).maybe_help(reason)
        })?;
        Ok(self.rebased(flag, text))
    }

    fn wrong_type(&self, flag: &Arg, value: &Spanned<DeValue>, wanted: &str) -> Diagnostic {
        let message = format!("`{}` takes {wanted}, not this {}", key_of(flag), value.get_ref().type_str());
        Diagnostic::error(self.start.at(value.span()), message)
    }

    /// With each path in it led through the file's folder. A search for a library or a loader starts there anyway.
    fn rebased(&self, flag: &Arg, text: String) -> OsString {
        let joined = |path: &str| if path.is_empty() { OsString::new() } else { self.folder.join(path).into() };
        match value_name(flag) {
            "FILE" | "DIR" if text != "-" => joined(&text),
            "FILE[,FILE...]" => Vec::from_iter(text.split(',').map(joined)).join(",".as_ref()),
            _ => text.into(),
        }
    }
}

/// Lets the flag's own parser judge one value. An error holds its reason, if it gives one.
fn check(flag: &Arg, text: &str) -> Result<(), Option<String>> {
    let alone = Arg::new("value").value_parser(flag.get_value_parser().clone());
    let error = match Command::new("").arg(alone).try_get_matches_from(["", "--", text]) {
        Ok(_) => return Ok(()),
        Err(error) => error,
    };
    let choices = Vec::from_iter(flag.get_possible_values().iter().map(|it| it.get_name().to_owned()));
    Err(match error.kind() {
        ErrorKind::InvalidValue if !choices.is_empty() => Some(format!("choose from: {}", choices.join(", "))),
        _ => error.source().map(ToString::to_string),
    })
}
