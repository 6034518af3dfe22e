//! Intel HEX and Motorola S-records. Both count bytes, so word A of a 16-bit machine is at 2A.

mod decode;
mod encode;

pub use decode::RecordFormat;
use encode::{intel_hex, s_records};
