//! The small languages that a resource holds, judged as the program that will read them does.

pub mod host_template;
pub mod names;
pub mod pattern;
pub mod quantity;
pub mod selector;
pub mod selector_text;
pub mod template;
mod template_definitions;
mod template_words;
mod unicode_classes;
