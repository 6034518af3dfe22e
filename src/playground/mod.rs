//! What the page in `playground/` calls. It is no part of the library's API, and changes with that page.
//!
//! Each answer that has parts is JSON, whose shapes `playground/src/toolchain/types.ts` repeats. An error is a text for
//! the user.

mod editor;
mod inspection;
mod keys;
mod project;
mod session;
mod testing;

use serde_json::json;

pub use self::editor::Editor;
pub use self::project::Project;
pub use self::session::Session;
use crate::machines::TARGETS;
use crate::target::Target;

/// Each machine, with its choices.
pub fn catalogue() -> String {
    let describe = |target: &&Target| {
        let formats = target.all_formats().map(|format| json!({ "name": format.name, "ending": format.ending }));
        json!({
            "name": target.name,
            "cpus": target.cpus,
            "dialects": Vec::from_iter(target.dialects.iter().map(|dialect| dialect.name)),
            "formats": Vec::from_iter(formats),
        })
    };
    json!(Vec::from_iter(TARGETS.iter().map(describe))).to_string()
}
