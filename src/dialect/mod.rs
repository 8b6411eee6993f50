//! What each version of external-dns accepts.

pub mod flags;
mod functions;
mod image;

use std::fmt;

pub use image::{Image, ImageError};

#[derive(Clone, Copy, Debug, serde::Deserialize, serde::Serialize, PartialEq, Eq)]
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
