//! `polyasm dap`, over pipes.

mod client;
mod machines;
mod past;
mod protocol;
mod sources;
