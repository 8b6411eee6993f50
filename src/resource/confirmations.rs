//! The confirm annotation: a comma-separated list of `field=value`. Each entry confirms one change.
//!
//! To confirm the same change again, an entry ends in `;2`, `;3` and so on. No guarded value can hold a semicolon.

#[derive(Clone, Copy, Default)]
pub struct Confirmations<'a> {
    pub annotation: &'a str,
    /// The entries that have been used, from the status.
    pub spent: &'a [String],
}

impl<'a> From<&'a str> for Confirmations<'a> {
    fn from(annotation: &'a str) -> Self {
        Self { annotation, spent: &[] }
    }
}

impl<'a> Confirmations<'a> {
    /// The field and the value of an entry.
    pub fn parse(entry: &str) -> Option<(&str, &str)> {
        let (field, value) = entry.split_once('=')?;
        let field = field.trim();
        let field = field.strip_prefix("spec.").or_else(|| field.strip_prefix("status.")).unwrap_or(field);
        Some((field, value.split(';').next()?.trim()))
    }

    pub fn entries(self) -> impl Iterator<Item = &'a str> {
        self.annotation.split(',').map(str::trim).filter(|entry| !entry.is_empty())
    }

    fn is_spent(self, entry: &str) -> bool {
        self.spent.iter().any(|spent| spent == entry)
    }

    pub fn values(self, field: &str) -> impl Iterator<Item = &'a str> {
        let fresh = self.entries().filter(move |entry| !self.is_spent(entry)).filter_map(Self::parse);
        fresh.filter_map(move |(named, value)| (named == field).then_some(value))
    }

    pub fn has(self, field: &str, value: &str) -> bool {
        self.values(field).any(|confirmed| confirmed == value)
    }

    pub fn has_spent(self, field: &str, value: &str) -> bool {
        self.spent.iter().any(|entry| Self::parse(entry) == Some((field, value)))
    }

    /// An entry that would confirm this change.
    pub fn suggestion(self, field: &str, value: &str) -> String {
        let present = self.entries().find(|entry| Self::parse(entry) == Some((field, value)) && !self.is_spent(entry));
        let earlier = self.spent.iter().filter(|entry| Self::parse(entry) == Some((field, value)));
        let count = earlier.map(|entry| entry.rsplit(';').next().and_then(|n| n.parse().ok()).unwrap_or(1_u32)).max();
        match (present, count) {
            (Some(entry), _) => entry.into(),
            (None, Some(count)) => format!("{field}={value};{}", count.wrapping_add(1)),
            (None, None) => format!("{field}={value}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spent_entry_confirms_nothing_and_its_successor_does() {
        let mut entry = "safety.purge=true".to_owned();
        for next in ["safety.purge=true;2", "safety.purge=true;3"] {
            assert!(Confirmations::from(entry.as_str()).has("safety.purge", "true"));
            let used = Confirmations { annotation: &format!("plan=1, {entry}"), spent: &[entry.clone()] };
            assert!(!used.has("safety.purge", "true") && used.has("plan", "1"));
            entry = used.suggestion("safety.purge", "true");
            assert_eq!(entry, next);
        }
    }
}
