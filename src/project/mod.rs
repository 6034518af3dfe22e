//! From settings to a request, and from a request to files and diagnostics. Nothing here prints or writes.

mod allow_variable;
mod analysis;
mod defines;
mod flags;
mod memory;
mod patterns;
mod request;
mod resolve;
mod run_settings;
mod settings;

pub use allow_variable::allow_from_environment;
pub use analysis::Analysis;
pub use flags::{Flags, parse_words};
pub use request::{Outcome, Request};
pub use resolve::{Project, Purpose, find_project_file};
pub use run_settings::RunSettings;
pub use settings::Settings;
