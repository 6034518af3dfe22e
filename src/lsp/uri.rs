//! `file:` URIs and paths.

use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    // On Windows, the path starts with its drive.
    let path = if cfg!(windows) { path.trim_start_matches('/') } else { path };
    Some(Vec::from_iter(percent_decode_str(path)).into_path_buf_lossy())
}

/// `path` is absolute.
pub fn from_path(path: &Path) -> Uri {
    let path = path.as_os_str().as_encoded_bytes();
    let path = if cfg!(windows) { &[b"/", &*path.replace(r"\\?\", "").replace(r"\", "/")].concat() } else { path };
    format!("file://{}", percent_encode(path, ESCAPED)).parse().expect("all that a URI cannot hold is escaped")
}
