//! Named errors and warnings, and the levels that a user gives them.
//!
//! A check is about source that has a reading, which is not what its writer meant or may not be. So the code that finds
//! one pushes the diagnostic and goes on with that reading, whatever the level. An error then only withholds the
//! output.

use super::{Diagnostic, Place, Severity, near_name_hint, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    /// A warning that is off until it is asked for.
    Advice,
}

impl Level {
    pub fn severity(self) -> Severity {
        if self == Self::Error { Severity::Error } else { Severity::Warning }
    }
}

/// A kind of message, by whose name `--allow`, `--warn` and `--deny` know it.
#[derive(Debug, PartialEq, Eq)]
pub struct Check {
    pub name: &'static str,
    /// Its level if the user gives none.
    pub level: Level,
    /// What draws it, in the Markdown of the machine's page.
    pub cause: &'static str,
}

/// Declares a machine's checks, and the list `ALL` from which `polyasm targets` and the machine's page are made.
/// A row's comment is its cause. A check that several machines share is named after `shared`.
macro_rules! checks {
    ($($(#[doc = $cause:literal])+ $level:ident $item:ident = $name:literal;)* $(shared $($shared:path),+;)?) => {
        $(pub static $item: $crate::source::Check = $crate::source::Check {
            name: $name,
            level: $crate::source::Level::$level,
            cause: concat!($($cause),+).trim_ascii_start(),
        };)*
        pub static ALL: &[&$crate::source::Check] = &[$(&$item,)* $($(&$shared),+)?];
    };
}
pub(crate) use checks;

/// What `--allow`, `--warn`, `--deny` and `POLYASM_ALLOW` ask for. A name wins over `all`. Denying wins over allowing,
/// and allowing over warning.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    pub allowed: Vec<String>,
    pub warned: Vec<String>,
    pub denied: Vec<String>,
}

impl Levels {
    const ALL: &str = "all";

    /// Every check at its own level.
    pub const DEFAULT: &Self = &Self { allowed: Vec::new(), warned: Vec::new(), denied: Vec::new() };

    /// Nothing if the check is off.
    pub fn of(&self, check: &Check) -> Option<Severity> {
        let by_name = |names: &[String]| names.iter().any(|name| name == check.name);
        let by_all = |names: &[String]| names.iter().any(|name| name == Self::ALL);
        let is_off = check.level == Level::Advice && !by_name(&self.warned) && !by_all(&self.warned);
        if by_name(&self.denied) {
            Some(Severity::Error)
        } else if by_name(&self.allowed) || is_off {
            None
        } else if by_all(&self.denied) {
            Some(Severity::Error)
        } else if by_name(&self.warned) {
            Some(Severity::Warning)
        } else {
            (!by_all(&self.allowed)).then_some(check.level.severity())
        }
    }

    /// A warning if `name`, which came from `setting`, is none of `known`. It has no name of its own, so that
    /// `--deny all` cannot fail a script that has outlived a check.
    pub fn warn_if_unknown(setting: &str, name: &str, known: &[&Check]) -> Option<Diagnostic> {
        let names = || known.iter().map(|check| check.name).chain([Self::ALL]);
        if names().any(|known| known == name) {
            return None;
        }
        let message = format!("{setting} names {}, which is no check here", quoted(name));
        let help = near_name_hint(name.as_bytes(), names()).unwrap_or("`polyasm targets` lists the checks".into());
        Some(Diagnostic::warning(Place::Nowhere, message).help(help))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    checks! {
        /// It cannot be done
        /// as written.
        Error WRONG = "wrong";
        /// It looks like a slip.
        Warning ODD = "odd";
        /// It could be better.
        Advice DULL = "dull";
    }

    const ERROR: Option<Severity> = Some(Severity::Error);
    const WARNING: Option<Severity> = Some(Severity::Warning);

    fn levels_under(allowed: &[&str], warned: &[&str], denied: &[&str]) -> Vec<Option<Severity>> {
        let owned = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        let levels = Levels { allowed: owned(allowed), warned: owned(warned), denied: owned(denied) };
        ALL.iter().map(|check| levels.of(check)).collect()
    }

    #[test]
    fn a_name_wins_over_all_and_denying_over_allowing() {
        assert_eq!(levels_under(&[], &[], &[]), [ERROR, WARNING, None]);
        assert_eq!(levels_under(&["all"], &[], &[]), [None, None, None]);
        assert_eq!(levels_under(&["wrong"], &[], &["all"]), [None, ERROR, None]);
        assert_eq!(levels_under(&["all", "odd"], &[], &["odd"]), [None, ERROR, None]);
    }

    #[test]
    fn advice_is_off_until_it_is_asked_for() {
        assert_eq!(levels_under(&[], &["all"], &[]), [ERROR, WARNING, WARNING]);
        assert_eq!(levels_under(&[], &[], &["dull"]), [ERROR, WARNING, ERROR]);
        assert_eq!(levels_under(&[], &["dull"], &["all"]), [ERROR, ERROR, ERROR]);
        assert_eq!(levels_under(&["dull"], &["dull", "wrong"], &[]), [WARNING, WARNING, None]);
        assert_eq!(levels_under(&["all"], &["dull"], &[]), [None, None, WARNING]);
    }

    #[test]
    fn the_lines_of_a_comment_make_one_cause() {
        assert_eq!(WRONG.cause, "It cannot be done as written.");
    }
}
