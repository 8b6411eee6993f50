//! How a provider lists and writes records. The gate plans from this, and knows no provider by name.

use super::{Calls, MX_TARGETS, RecordOption};

#[derive(Debug)]
#[allow(clippy::struct_excessive_bools, reason = "independent facts")]
pub struct Behaviour {
    /// For how long a listing may show the zone as it was, or only part of it.
    pub lag_seconds: u8,
    pub order: Order,
    pub errors: Errors,
    pub sets: Sets,
    pub text: Text,
    pub zones: Zones,
    /// Whether it drops a CNAME beside a record of another type, or the reverse, and reports success.
    pub drops_conflicts: bool,
    /// Whether it drops writes outside the domain filter, ownership records included.
    pub filters_writes: bool,
    /// Whether an asterisk may stand anywhere but as the first label, as in the ownership name of a wildcard.
    pub takes_inner_asterisk: bool,
    /// Whether it signs in only as it starts, so that only a restart renews its session.
    pub signs_in_once: bool,
    pub unsupported_types: &'static [&'static str],
    /// Types that it writes and never lists.
    pub unlisted_types: &'static [&'static str],
    /// Types of which it writes only the first value.
    pub single_value_types: &'static [&'static str],
    /// The options of a record that it acts on. It ignores any other. `None` if they are not known.
    pub options: Option<&'static [RecordOption]>,
    /// All sets of one name and type must use the same one of these.
    pub routing_policies: &'static [RoutingPolicy],
    pub calls: Calls,
}

/// How it applies the deletions and the creations of one name in one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Together, or not at all.
    Atomic,
    DeletionsFirst,
    /// A record that makes way for another needs a call of its own.
    CreationsFirst,
}

/// What it does about a record that it cannot write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errors {
    /// The call fails, and other names in it may not be written.
    FailCall,
    /// It writes the other names, and then the call fails.
    FailName,
    /// It writes the other names, and reports success.
    Logged,
}

/// What becomes of a set identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sets {
    Kept,
    Dropped,
    /// The first write of one shows it.
    Unknown,
}

/// How it takes and lists a TXT value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Text {
    AsTyped,
    /// As in a zone file: quoted strings of at most 255 bytes.
    Quoted,
    /// The same, with escapes in octal.
    QuotedOctal,
    /// It takes the quoted form, and lists each string bare, as a value of its own.
    ListedBare,
    /// It keeps one value of one string, and serves any quotes as part of that.
    OneString,
    /// It takes one as typed, and lists it under a relative name as `absoluteName=NAME|txt=VALUE|`.
    InProperties,
}

/// How its zones can be learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zones {
    /// The spec or its domain filter names exactly those.
    Named,
    /// It lists the NS records of each.
    ByNameServers,
    /// Only by the records in them. Any NS records that it lists delegate a name, perhaps to these servers of its own.
    Unnamed { own_servers: &'static [&'static str] },
    /// A domain filter may be wider than its zones, and NS records may be of either kind.
    Unknown,
}

#[derive(Debug, PartialEq, Eq)]
pub struct RoutingPolicy {
    /// A set that has one of these options uses the policy.
    pub options: &'static [&'static str],
    /// Whether two sets must differ in those options.
    pub is_exclusive: bool,
}

impl Behaviour {
    /// The cautious one, for a provider of which nothing is known.
    pub(super) const UNKNOWN: Self = Self {
        lag_seconds: 5,
        order: Order::CreationsFirst,
        errors: Errors::FailCall,
        sets: Sets::Unknown,
        text: Text::AsTyped,
        zones: Zones::Unknown,
        drops_conflicts: false,
        filters_writes: false,
        takes_inner_asterisk: true,
        signs_in_once: false,
        unsupported_types: &[],
        unlisted_types: &[],
        single_value_types: &[],
        options: None,
        routing_policies: &[],
        calls: Calls::UNKNOWN,
    };
    pub(super) const WITHOUT_SETS: Self = Self { sets: Sets::Dropped, ..Self::UNKNOWN };

    /// In milliseconds.
    pub fn lag(&self) -> i64 {
        i64::from(self.lag_seconds) * 1000
    }

    pub fn lists(&self, record_type: &str) -> bool {
        !self.unlisted_types.contains(&record_type)
    }

    pub fn option(&self, name: &str) -> Option<&'static RecordOption> {
        self.options?.iter().find(|option| option.matches(name))
    }

    /// Whether this is an MX record, and it lists no priority.
    pub fn hides_priority(&self, record_type: &str) -> bool {
        record_type == "MX" && self.option(MX_TARGETS).is_some()
    }

    pub fn lists_option(&self, name: &str) -> bool {
        self.option(name).is_none_or(|option| option.is_listed)
    }
}
