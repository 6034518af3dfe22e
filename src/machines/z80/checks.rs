//! The Z80 family's named errors and warnings.

crate::source::checks! {
    /// An operand that can only be a value is in brackets, as in `cp (5)`.
    Warning BRACKETED_VALUE = "bracketed-value";
    /// `-R`, `+zx` or `+zx81` overrides a section's origin.
    Warning IGNORED_ORIGIN = "ignored-origin";
    /// A number loses all but its low 32 bits.
    Warning LONG_NUMBER = "long-number";
    /// `ALIGN` pads the offset, and the section's `ORG` makes the address miss.
    Warning MISSED_ALIGNMENT = "missed-alignment";
    /// A word such as that in `nop :` defines a label.
    Warning MNEMONIC_AS_LABEL = "mnemonic-as-label";
    /// The Next's DMA lacks a feature that a `DMA.` directive asks for.
    Warning UNSUPPORTED_DMA = "unsupported-dma";
    /// A value does not fit its byte, displacement or field.
    Warning VALUE_RANGE = "value-range";
}
