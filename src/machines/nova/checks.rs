//! The Nova's named errors and warnings.

crate::source::checks! {
    /// The segment is already longer than `.loc` asks.
    Warning BACKWARD_LOC = "backward-loc";
    shared crate::syntax::checks::TEXT_AS_VALUE, crate::syntax::checks::STRAY_QUOTE;
}
