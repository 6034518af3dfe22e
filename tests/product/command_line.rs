use crate::support::Sandbox;

#[test]
fn an_unknown_ending_asks_for_the_target() {
    assert!(Sandbox::new().fail("polyasm build a.s", 2).contains("--target"));
}
