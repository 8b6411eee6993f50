//! The small languages that a resource holds, judged as the program that will read them does.

pub mod digest;
pub mod hash;
pub mod names;
pub(crate) mod packed;
pub mod pattern;
pub mod quantity;
pub mod selector;
pub mod selector_text;
pub mod template;
pub(crate) mod text;
