//! Renaming a symbol, without ever changing the program.
//!
//! Scopes, macros and pasted names make it hard to be sure from the index alone. So the edits are tried first: each
//! build that they touch is run on the new text, and must give the same bytes and no more messages. Text that the
//! assembler skips escapes that test, so a doubtful word there refuses the rename.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use serde::Deserialize;
use serde_json::{Value, json};

use super::navigation::{Found, symbols_at};
use crate::lsp::build::Build;
use crate::lsp::files::Unsaved;
use crate::lsp::index::Symbol;
use crate::lsp::page::Page;
use crate::lsp::protocol::{AtPosition, Range, TextEdit};
use crate::lsp::workspace::Workspace;
use crate::object::Address;
use crate::program::{DebugInfo, Emitted};
use crate::source::{Span, quoted};

/// For each file, a build that has read it and the words to replace.
type Edits<'w> = BTreeMap<&'w Path, (&'w Build, BTreeSet<(u32, u32)>)>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    #[serde(flatten)]
    at: AtPosition,
    new_name: String,
}

pub fn prepare(workspace: &Workspace, at: AtPosition) -> Option<Range> {
    workspace.cursors(&at).find_map(|(Page { build, index, .. }, cursor)| {
        let word = index.word_near(cursor, build)?;
        index.symbols_at(word).next()?;
        build.range(word)
    })
}

pub fn rename(workspace: &Workspace, params: Params) -> Result<Value, String> {
    let all = symbols_at(workspace, &params.at);
    let stem = new_stem(*all.first().ok_or("there is no name here")?, &params.new_name)?;
    let mut edits = Edits::new();
    for &found in &all {
        let build = found.page.build;
        refuse_doubts(found, &stem)?;
        for (mention, path) in found.symbol.mentions.iter().filter_map(|&mention| Some((mention, build.path(mention)?)))
        {
            let (_, words) = edits.entry(path).or_insert((build, BTreeSet::new()));
            words.insert((mention.start, mention.end));
        }
    }
    let unsaved = applied(&edits, &stem, workspace.documents.unsaved());
    for build in workspace.builds().filter(|build| edits.keys().any(|path| build.reads(path))) {
        compare(build, &Build::new(build.goal.clone(), unsaved.clone(), &workspace.documents))?;
    }
    let changes = edits.into_iter().map(|(path, (build, words))| {
        let ranges =
            words.into_iter().filter_map(|(start, end)| build.range(build.span(path, start as usize..end as usize)?));
        (
            workspace.documents.uri_of(path),
            Vec::from_iter(ranges.map(|range| TextEdit { range, new_text: stem.clone() })),
        )
    });
    Ok(json!({ "changes": BTreeMap::from_iter(changes) }))
}

fn definition(symbol: &Symbol) -> Result<Span, String> {
    symbol.definition.ok_or_else(|| format!("{} is not defined by that name in any source", quoted(&symbol.stem)))
}

/// The user may repeat the name's scope, or leave out the mark of a local name.
fn new_stem(Found { page, symbol }: Found, typed: &str) -> Result<String, String> {
    let scope = page.index.name(symbol).name.strip_suffix(&symbol.stem[..]).and_then(|scope| scope.to_str().ok());
    let stem =
        scope.and_then(|scope| typed.strip_prefix(scope)).filter(|_| typed.contains(['/', '@'])).unwrap_or(typed);
    let mark = [".", "@"].into_iter().find(|mark| symbol.stem.starts_with_str(mark) && !stem.starts_with(mark));
    let stem = [mark.unwrap_or_default(), stem].concat();
    match (page.index.vocabulary.words)(stem.as_bytes(), definition(symbol)?)[..] {
        [word] if word.range() == (0..stem.len()) => Ok(stem),
        _ => Err(format!("{} is not a name", quoted(typed))),
    }
}

fn refuse_doubts(Found { page, symbol }: Found, new_stem: &str) -> Result<(), String> {
    let Page { build, index, .. } = page;
    definition(symbol)?;
    if build.is_cut_short() {
        return Err("an error stops the build before it has read all of the source".into());
    }
    let is_doubtful = |word: &&Span| [&symbol.stem, new_stem.as_bytes()].contains(&build.sources.spelling(**word));
    let Some(&word) = index.strays.iter().find(is_doubtful) else { return Ok(()) };
    let spelling = quoted(build.sources.spelling(word));
    let position = build.sources.position(word);
    Err(format!("{spelling} is also at {position}, where the build does not show what it means"))
}

fn applied(edits: &Edits, stem: &str, mut unsaved: Unsaved) -> Unsaved {
    for (&path, (build, words)) in edits {
        let Some(file) = build.span(path, 0..0) else { continue };
        let old = build.sources.text(file.file);
        let mut new = Vec::new();
        let mut copied = 0;
        for &(start, end) in words {
            new.extend([&old[copied..start as usize], stem.as_bytes()].concat());
            copied = end as usize;
        }
        new.extend(&old[copied..]);
        unsaved.insert(path.to_owned(), Arc::new(new));
    }
    unsaved
}

fn content(line: &Emitted) -> (Address, &[u8], usize) {
    (line.address, &line.bytes, line.omitted)
}

fn debug_info(build: &Build) -> Option<&DebugInfo> {
    build.index()?.debug_info.as_ref()
}

fn compare(before: &Build, after: &Build) -> Result<(), String> {
    let messages = |build: &Build| Vec::from_iter(build.messages.iter().map(|fault| fault.message.clone()));
    let old = messages(before);
    let new = messages(after);
    if new.len() > old.len() {
        let old = BTreeSet::from_iter(old);
        let fresh = new.iter().find(|&message| !old.contains(message)).unwrap_or(&new[0]);
        return Err(format!("after this rename: {fresh}"));
    }
    let is_same =
        |(old, new): (&DebugInfo, &DebugInfo)| old.lines.iter().map(content).eq(new.lines.iter().map(content));
    if !debug_info(before).zip(debug_info(after)).is_some_and(is_same) {
        return Err("this rename would change the program".into());
    }
    Ok(())
}
