//! What a listing and a write cost in calls to a provider's API, and how many calls it allows.

#[derive(Debug)]
pub struct Calls {
    /// Before each listing and each write.
    pub to_find_zones: usize,
    /// To list a zone that fits one page.
    pub per_zone: usize,
    /// Records in one page of a listing, and the flag that sets this.
    pub page_size: usize,
    pub page_flag: Option<&'static str>,
    /// Whether each write lists every zone first.
    pub lists_before_write: bool,
    /// Records in one call that writes.
    pub batch_size: usize,
    pub limit: Option<RateLimit>,
    /// Whether that limit is for a whole account, so that a resource's gates share it.
    pub is_shared: bool,
    /// Where each record takes a call: the limit on records written, and the same again on records deleted.
    pub record_limit: Option<RateLimit>,
}

#[derive(Clone, Copy, Debug)]
pub struct RateLimit {
    pub calls: u32,
    pub seconds: u32,
}

impl Calls {
    /// For a server of one's own.
    pub(super) const UNLIMITED: Self = Self {
        to_find_zones: 1,
        per_zone: 1,
        page_size: usize::MAX,
        page_flag: None,
        lists_before_write: false,
        batch_size: usize::MAX,
        limit: None,
        is_shared: false,
        record_limit: None,
    };
    /// For a provider with no published limit.
    pub(super) const UNKNOWN: Self =
        Self { limit: Some(RateLimit { calls: 300, seconds: 60 }), is_shared: true, ..Self::UNLIMITED };
}
