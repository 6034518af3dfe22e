//! Expanded memory: data that follows the program in the ROM, and may reach far beyond the first 64 KiB.
//!
//! While the source is read, its tokens only add items to a list. The items fall into blocks, each with a rule for
//! where it may go. The list is laid out afterwards, one block at a time: a block's rule needs its size, its size needs
//! its sub-assemblies, and those may use the labels of earlier blocks.

mod items;
mod layout;
mod rule;
mod sub_assemblies;

pub use self::items::{Item, Items, Piece};
pub use self::layout::Layout;
pub use self::sub_assemblies::{SubAssembly, SubAssemblyId};
