use crate::source::Warning;

pub const EMPTY_ROM: Warning = Warning("empty-rom");
pub const GLUED_BRACKET: Warning = Warning("glued-bracket");
pub const GLUED_COMMENT: Warning = Warning("glued-comment");
pub const LABEL_PAST_END: Warning = Warning("label-past-end");
pub const OVERWRITE: Warning = Warning("overwrite");
pub const UNMATCHED_EXPORT: Warning = Warning("unmatched-export");
pub const UNUSED_LABEL: Warning = Warning("unused-label");

pub const ALL: &[&Warning] =
    &[&EMPTY_ROM, &GLUED_BRACKET, &GLUED_COMMENT, &LABEL_PAST_END, &OVERWRITE, &UNMATCHED_EXPORT, &UNUSED_LABEL];
