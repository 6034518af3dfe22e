use crate::support::Sandbox;

#[test]
fn an_unknown_ending_asks_for_the_target() {
    assert!(Sandbox::new().fail("polyasm build a.s", 2).contains("--target"));
}

#[test]
fn targets_lists_formats_endings_and_warnings() {
    let list = Sandbox::new().succeed("polyasm targets");
    for part in ["uxn", "rom (.rom), raw (.bin), ihex (.hex), srec (.srec)", ".tal", "unused-label"] {
        assert!(list.contains(part), "{part} is missing from:\n{list}");
    }
}

#[test]
fn an_allowed_warning_is_silent() {
    let output = Sandbox::new().write("in.tal", "01 @spare").run("polyasm build in.tal --allow unused-label");
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
