//! Which external-dns an image holds. An unknown flag is fatal to it, so this must never be a guess.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// v0.14, which is also OpenShift's build.
    V014,
    /// v0.22 and later.
    V022,
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::V014 => "v0.14",
            Self::V022 => "v0.22",
        })
    }
}

#[derive(Clone, Debug)]
pub struct Image {
    pub reference: String,
    pub dialect: Dialect,
    /// It may have flags that the dialect's table lacks.
    pub newer_than_table: bool,
}

/// Their tags are product versions, which say nothing of the external-dns inside.
const OPENSHIFT_REPOSITORIES: [(&str, u32); 3] = [
    ("quay.io/external-dns-operator/external-dns", 14),
    ("edo/external-dns-rhel8", 13),
    ("edo/external-dns-rhel9", 14),
];

impl Image {
    pub const DEFAULT: &str = "registry.k8s.io/external-dns/external-dns:v0.22.0";
    pub const DEFAULT_LEGACY: &str = "quay.io/external-dns-operator/external-dns:latest";

    /// Tells the dialect from the repository or the tag, or else from `version`.
    pub fn identify(reference: &str, version: Option<&str>) -> Result<Self, String> {
        let name = reference.split('@').next().unwrap_or_default();
        let (repository, tag) = name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((name, ""));
        let minor = if let Some((_, minor)) = OPENSHIFT_REPOSITORIES.iter().find(|known| repository.ends_with(known.0))
        {
            *minor
        } else if let Some(minor) = minor_version(tag) {
            minor
        } else {
            let version = version.ok_or_else(|| {
                format!(
                    "cannot tell which external-dns the image {reference} holds; \
                     use a tag such as v0.22.0, or set --externaldns-version to v0.14 or v0.22"
                )
            })?;
            minor_version(version).ok_or_else(|| format!("--externaldns-version={version} is not like v0.22"))?
        };
        let dialect = match minor {
            14 => Dialect::V014,
            22.. => Dialect::V022,
            _ => {
                return Err(format!(
                    "the image {reference} holds external-dns v0.{minor}; use v0.14, or v0.22 or later"
                ));
            }
        };
        Ok(Self { reference: reference.into(), dialect, newer_than_table: minor > 22 })
    }
}

/// The 22 of `v0.22.0-rc1`. Other major versions are more likely a distributor's numbering.
fn minor_version(tag: &str) -> Option<u32> {
    tag.trim_start_matches('v').strip_prefix("0.")?.split(['.', '-']).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_image_decides_before_the_flag() {
        for (image, version, dialect, newer) in [
            (Image::DEFAULT, Some("v0.14"), Dialect::V022, false),
            (Image::DEFAULT_LEGACY, None, Dialect::V014, false),
            ("registry.redhat.io/edo/external-dns-rhel9@sha256:ab", None, Dialect::V014, false),
            ("mirror:5000/edo/external-dns-rhel9:1.3.7", None, Dialect::V014, false),
            ("mirror:5000/dns:0.24.1-r2@sha256:ab", None, Dialect::V022, true),
            ("mirror:5000/dns", Some("0.14.2"), Dialect::V014, false),
        ] {
            let found = Image::identify(image, version).unwrap();
            assert_eq!((found.dialect, found.newer_than_table), (dialect, newer), "{image}");
        }
    }

    #[test]
    fn an_unknown_or_unsupported_version_is_an_error() {
        for (image, version, cause) in [
            ("dns:latest", None, "set --externaldns-version"),
            ("dns:v0.18.0", Some("v0.22"), "holds external-dns v0.18"),
            ("dns", Some("new"), "is not like v0.22"),
        ] {
            assert!(Image::identify(image, version).unwrap_err().contains(cause), "{image}");
        }
    }
}
