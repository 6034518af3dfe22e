//! The verdicts as JUnit's XML, which build servers read.

use std::fmt::Write;

use quick_xml::escape::escape;

use crate::source::escaped;

/// A test file with its tests.
pub struct Suite {
    pub path: String,
    /// What kept its tests from running.
    pub error: Option<String>,
    pub cases: Vec<TestCase>,
}

pub struct TestCase {
    pub name: String,
    /// Its messages, if it has failed.
    pub failure: Option<String>,
}

impl Suite {
    pub fn failures(&self) -> usize {
        self.cases.iter().filter(|case| case.failure.is_some()).count()
    }
}

pub fn junit_report(suites: &[Suite]) -> Vec<u8> {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    _ = writeln!(xml, "<testsuites {}>", totals(suites));
    for suite in suites {
        let path = text(&suite.path);
        _ = writeln!(xml, r#"  <testsuite name="{path}" {}>"#, totals(std::slice::from_ref(suite)));
        for case in &suite.cases {
            add_case(&mut xml, &case.name, suite, "failure", case.failure.as_deref());
        }
        if let Some(error) = &suite.error {
            add_case(&mut xml, &suite.path, suite, "error", Some(error));
        }
        xml += "  </testsuite>\n";
    }
    (xml + "</testsuites>\n").into_bytes()
}

/// `tag` is the element that holds any messages.
fn add_case(xml: &mut String, name: &str, suite: &Suite, tag: &str, messages: Option<&str>) {
    _ = write!(xml, r#"    <testcase name="{}" classname="{}""#, text(name), text(&suite.path));
    let Some(messages) = messages else {
        *xml += "/>\n";
        return;
    };
    let lines = Vec::from_iter(messages.trim_end().split('\n').map(text));
    _ = writeln!(xml, "><{tag} message=\"{}\">{}</{tag}></testcase>", lines[0], lines.join("\n"));
}

/// A file that has errors counts as one test.
fn totals(suites: &[Suite]) -> String {
    let errors = suites.iter().filter(|suite| suite.error.is_some()).count();
    let tests = errors + suites.iter().map(|suite| suite.cases.len()).sum::<usize>();
    let failures: usize = suites.iter().map(Suite::failures).sum();
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#)
}

/// XML has no way to hold most control characters, or the last two of Unicode's first plane.
fn text(line: &str) -> String {
    escape(escaped(line.as_bytes()).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}
