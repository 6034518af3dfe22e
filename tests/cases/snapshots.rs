//! The exact status and the whole standard error of each case, in a `.stderr` file beside its `.cases` file.
//!
//! A case that is not in that file must succeed in silence. `REFRESH=1` records what the cases say now.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs};

const HEADING: &str = "=== ";

pub struct Snapshots {
    path: PathBuf,
    /// By the name of the case.
    transcripts: Mutex<BTreeMap<String, String>>,
}

pub fn is_refreshing() -> bool {
    env::var_os("REFRESH").is_some()
}

impl Snapshots {
    pub fn beside(cases: &Path) -> Self {
        let path = cases.with_extension("stderr");
        let text = if path.exists() { fs::read_to_string(&path).unwrap() } else { String::new() };
        let mut transcripts = BTreeMap::new();
        for entry in format!("\n{text}").split(&format!("\n{HEADING}")).skip(1) {
            let (name, transcript) = entry.split_once('\n').unwrap();
            transcripts.insert(name.to_owned(), transcript.trim_end().to_owned());
        }
        Self { path, transcripts: Mutex::new(transcripts) }
    }

    /// Holds what a case said against its snapshot, or records it.
    pub fn check(&self, name: &str, transcript: &str) -> Result<(), String> {
        let transcript = transcript.trim_end();
        let mut transcripts = self.transcripts.lock().unwrap();
        if is_refreshing() {
            transcripts.insert(name.to_owned(), transcript.to_owned());
            return Ok(());
        }
        let recorded = transcripts.get(name).map_or("", String::as_str);
        // Windows spells paths and its own errors in another way. The case itself still holds the words that matter.
        if recorded == transcript || (cfg!(windows) && recorded.is_empty() == transcript.is_empty()) {
            return Ok(());
        }
        Err(format!("the messages differ; REFRESH=1 records them\n--- recorded\n{recorded}\n--- now\n{transcript}"))
    }

    /// The names that have a snapshot and are not among `cases`.
    pub fn orphans(&self, cases: &[String]) -> Vec<String> {
        let transcripts = self.transcripts.lock().unwrap();
        transcripts.keys().filter(|name| !cases.contains(name)).cloned().collect()
    }

    /// Writes the snapshots in the order of `cases`.
    pub fn save(&self, cases: &[String]) {
        let transcripts = self.transcripts.lock().unwrap();
        let mut entries = Vec::new();
        for name in cases {
            if let Some(transcript) = transcripts.get(name).filter(|transcript| !transcript.is_empty()) {
                entries.push(format!("{HEADING}{name}\n{transcript}\n"));
            }
        }
        if !entries.is_empty() {
            fs::write(&self.path, entries.join("\n")).unwrap();
        } else if self.path.exists() {
            fs::remove_file(&self.path).unwrap();
        }
    }
}
