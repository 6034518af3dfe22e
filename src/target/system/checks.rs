//! The warnings of `polyasm run --check` and `polyasm test`.

crate::source::checks! {
    /// The CPU runs on from code into a labelled statement of data, as after a missing `ret`.
    Warning RUNS_DATA = "runs-data";
    /// The program reads memory that nothing loaded or wrote, outside the system's own.
    Warning READS_UNSET = "reads-unset";
    /// A push overwrites code. On Uxn, a stack wraps upward.
    Warning STACK_OVERFLOW = "stack-overflow";
    /// On Uxn, a stack wraps downward.
    Warning STACK_UNDERFLOW = "stack-underflow";
    /// A routine returns to a value that it pushed and forgot, and no code is there.
    Warning UNBALANCED_RETURN = "unbalanced-return";
    /// The program writes to a ROM area.
    Warning WRITES_ROM = "writes-rom";
}
