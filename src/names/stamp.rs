//! external-dns merges the targets of all objects that ask for one name, unless their set identifiers differ. So the
//! view puts each object's own name before its set identifier, and the gate reads it and takes it off.

const ORDINARY: &str = "gate:";
/// On a TXT record whose one target is the JSON of a record that external-dns would drop.
const WRAPPED: &str = "gate-wrapped:";
/// No object's name has it.
const END: char = '|';

pub struct Stamp<'a> {
    pub source: &'a str,
    pub set_identifier: &'a str,
    pub is_wrapped: bool,
}

impl<'a> Stamp<'a> {
    pub fn text(&self) -> String {
        format!("{}{}{END}{}", if self.is_wrapped { WRAPPED } else { ORDINARY }, self.source, self.set_identifier)
    }

    pub fn parse(text: &'a str) -> Option<Self> {
        let (source, set_identifier) = text.strip_prefix(ORDINARY).or(text.strip_prefix(WRAPPED))?.split_once(END)?;
        Some(Self { source, set_identifier, is_wrapped: text.starts_with(WRAPPED) })
    }
}
