//! What older versions of external-dns did without being asked, as read from their code, in the flags of v0.22.

use super::{draft::Draft, variables::Given};
use crate::dialect::Dialect;

/// The minor version and the patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32);

#[derive(Debug, thiserror::Error)]
#[error("is not a version of external-dns, such as v0.18.0")]
pub struct VersionError;

impl std::str::FromStr for Version {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        let rest = text.trim().trim_start_matches(['v', 'V']).strip_prefix("0.").ok_or(VersionError)?;
        let mut numbers = rest.split(['.', '-', '+', '_']).map(str::parse);
        let minor = numbers.next().and_then(Result::ok).ok_or(VersionError)?;
        Ok(Self(minor, numbers.next().and_then(Result::ok).unwrap_or(u32::MAX)))
    }
}

impl Version {
    /// The last with the annotation prefix and the policy that most installations rely on.
    pub(super) const ASSUMED: Self = Self(21, 0);

    pub(super) fn of_image(image: &str) -> Option<Self> {
        let tag = image.split('@').next()?.rsplit_once(':').and_then(|(_, tag)| tag.parse().ok());
        let of_openshift = || match crate::dialect::Image::identify(image, None) {
            Ok(image) if image.dialect == Dialect::V014 => Some(Self(14, 2)),
            Err(crate::dialect::ImageError::Unsupported { minor, .. }) => Some(Self(minor, u32::MAX)),
            _ => None,
        };
        tag.or_else(of_openshift)
    }
}

/// A switch, the version in which its default changed, and the flag with which it matters.
const FORMER_SWITCHES: [(&str, Version, &str, Option<&str>); 5] = [
    ("no-exclude-unschedulable", Version(15, 1), "source", Some("node")),
    ("ignore-non-host-network-pods", Version(16, 0), "source", Some("pod")),
    ("expose-internal-ipv6", Version(17, 0), "source", Some("node")),
    ("force-default-targets", Version(18, 0), "default-targets", None),
    ("traefik-enable-legacy", Version(19, 0), "source", Some("traefik-proxy")),
];

pub(super) fn modernise(draft: &mut Draft<'_>, dialect: Dialect) {
    let (old, version) = (&mut draft.old, draft.version);
    let text = |value: &str| Some(Given::Text(value.into()));
    if version < Version(13, 5) && !old.has("managed-record-types") {
        ["A", "CNAME"].into_iter().for_each(|kind| old.add("managed-record-types", text(kind)));
    }
    if dialect == Dialect::V014 {
        return;
    }
    if old.take_switch("traefik-disable-legacy") == Some(true) {
        old.add("no-traefik-enable-legacy", None);
    }
    for (switch, since, flag, value) in FORMER_SWITCHES {
        let matters =
            old.flags.iter().any(|has| has.name == flag && value.is_none_or(|value| has.value == text(value)));
        if version < since && matters && !old.mentions(switch.trim_start_matches("no-")) {
            old.add(switch, None);
        }
    }
    let made_pointers = old.take_switch("rfc2136-create-ptr") == Some(true);
    if made_pointers {
        let types: &[&str] = if old.has("managed-record-types") { &["PTR"] } else { &["A", "AAAA", "CNAME", "PTR"] };
        types.iter().for_each(|kind| old.add("managed-record-types", text(kind)));
        old.add("create-ptr", None);
    }
    // Both are all that v0.22 does.
    old.take_switch("txt-new-format-only");
    let speaks_v6 = old.take("pihole-api-version").pop() == text("6");
    let provider = old.text("provider").unwrap_or_default().to_owned();
    if version < Version(22, 0) && provider == "pihole" && !speaks_v6 {
        draft.differs("the operand speaks only the API of Pi-hole 6; upgrade an older server first");
    }
    if version < Version(22, 0) && provider == "aws" {
        draft.remark("v0.22 adds an ownership record for each Route 53 alias; the aliases do not change");
    }
    if made_pointers {
        draft.remark(
            "PTR records from before the move have no ownership record, so they stay as they are and read Unowned",
        );
    }
    if version < Version(12, 0) {
        draft.remark("v0.22 adds an ownership record with the type in its name for each record");
    }
}
