//! How a provider lists and writes records. The gate plans from this, and knows no provider by name.

/// The default is the cautious one, for a provider of which nothing is known.
#[allow(clippy::struct_excessive_bools, reason = "a row of a table of independent facts")]
#[derive(Debug)]
pub struct Behaviour {
    /// For how long a listing may show the zone as it was, or only part of it.
    pub lag_seconds: u8,
    /// Whether the deletions and creations of one name in one call happen together or not at all.
    pub is_atomic: bool,
    /// Whether it keeps set identifiers. Otherwise they are ignored.
    pub has_sets: bool,
    /// Whether it lists each string of a TXT record without quotes, and reads a value as a zone file would.
    pub has_bare_text: bool,
    /// Whether it drops a CNAME beside a record of another type, or the reverse, and reports success.
    pub drops_conflicts: bool,
    /// Whether it drops writes outside the domain filter, ownership records included.
    pub filters_writes: bool,
    /// Types that it writes and never lists.
    pub unlisted_types: &'static [&'static str],
    /// Options that it acts on and never lists.
    pub unlisted_options: &'static [&'static str],
    /// Options whose value is a list with commas, in no fixed order.
    pub unordered_options: &'static [&'static str],
    /// All sets of one name and type must use the same one of these.
    pub routing_policies: &'static [RoutingPolicy],
}

#[derive(Debug, PartialEq, Eq)]
pub struct RoutingPolicy {
    /// A set that has one of these options uses the policy.
    pub options: &'static [&'static str],
    /// Whether two sets must differ in those options.
    pub is_exclusive: bool,
}

impl Behaviour {
    pub(super) const UNKNOWN: Self = Self {
        lag_seconds: 5,
        is_atomic: false,
        has_sets: true,
        has_bare_text: false,
        drops_conflicts: false,
        filters_writes: false,
        unlisted_types: &[],
        unlisted_options: &[],
        unordered_options: &[],
        routing_policies: &[],
    };
    pub(super) const WITHOUT_SETS: Self = Self { has_sets: false, ..Self::UNKNOWN };

    /// In milliseconds.
    pub fn lag(&self) -> i64 {
        i64::from(self.lag_seconds) * 1000
    }

    pub fn lists(&self, record_type: &str) -> bool {
        !self.unlisted_types.contains(&record_type)
    }
}
