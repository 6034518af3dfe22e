//! What the sources of one call share: the tokens of their headers, and the encodings that they have looked up.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::header::HeaderTokens;
use crate::host::Host;
use crate::machines::z80::asm::z88dk::lexer::Lexer;
use crate::machines::z80::isa::Searches;
use crate::source::FileId;

/// Tokens take far more room than text, so only this much text is kept as tokens.
const MOST_BYTES: usize = 2 << 20;

/// The sources have the same options, so a file gives all of them the same tokens.
pub struct Shared<'s> {
    headers: Mutex<Kept<'s>>,
    /// Those that sources have left, in the mode of the options.
    spare_searches: Mutex<Vec<Searches>>,
    shortest_file_with_known_lines: usize,
}

#[derive(Default)]
struct Kept<'s> {
    /// With nothing for a file that has been included only once.
    by_file: HashMap<FileId, Option<Arc<HeaderTokens<'s>>>>,
    bytes: usize,
}

impl<'s> Shared<'s> {
    pub fn new(host: &Host) -> Self {
        // A short file has too few lines twice. But the test cases and a fuzzer make only short ones.
        let is_forced = cfg!(fuzzing) || host.environment.variable("POLYASM_TEST_KNOWN_LINES").is_some();
        Self {
            headers: Mutex::default(),
            spare_searches: Mutex::default(),
            shortest_file_with_known_lines: if is_forced { 0 } else { 8 << 10 },
        }
    }

    /// Whether it pays to look the lines of `text` up among the known lines.
    pub fn wants_known_lines(&self, text: &[u8]) -> bool {
        text.len() >= self.shortest_file_with_known_lines
    }

    /// Those of an earlier source, if one has ended.
    pub fn take_searches(&self) -> Searches {
        self.spare_searches.lock().expect("no thread panics with the lock held").pop().unwrap_or_default()
    }

    pub fn leave_searches(&self, searches: Searches) {
        self.spare_searches.lock().expect("no thread panics with the lock held").push(searches);
    }

    /// Notes that a file is included, and gives its tokens if they are worth keeping.
    pub fn include(&self, lexer: Lexer<'s>) -> Option<Arc<HeaderTokens<'s>>> {
        let Kept { by_file, bytes } = &mut *self.headers.lock().expect("no thread panics with the lock held");
        let Some(header) = by_file.get_mut(&lexer.file.file) else {
            by_file.insert(lexer.file.file, None);
            return None;
        };
        if header.is_none() && *bytes + lexer.text.len() <= MOST_BYTES {
            *bytes += lexer.text.len();
            *header = Some(Arc::new(HeaderTokens::new(lexer)));
        }
        header.clone()
    }
}
