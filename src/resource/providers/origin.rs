//! Everything but a Secret's content that decides what the operand's copy of it holds.

use std::fmt;

use super::{Credentials, MINTED_SECRET, ProviderType, SecretData, SecretError};
use crate::resource::{Context, Platform};

/// It is stored in annotations as `PROVIDER[+WorkloadIdentity][+ClientID]/SECRET`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub provider: ProviderType,
    pub keyless: bool,
    pub account_names_client: bool,
    pub minted: bool,
    pub secret: String,
}

impl Origin {
    pub fn of(cx: &Context<'_>, secret: &str) -> Self {
        let provider = &cx.spec.provider;
        Self {
            provider: provider.kind,
            keyless: provider.is_keyless(),
            account_names_client: provider.is_keyless() && provider.block().account_names_client(cx.spec),
            minted: provider.credentials(cx.platform) == Credentials::Minted,
            secret: secret.into(),
        }
    }

    /// `None` for the form of a later release.
    pub fn parse(text: &str) -> Option<Self> {
        let (marks, secret) = text.split_once('/')?;
        let origin = Self {
            provider: *ProviderType::ALL.iter().find(|kind| marks.split('+').next() == Some(&format!("{kind:?}")))?,
            keyless: marks.contains("+WorkloadIdentity"),
            account_names_client: marks.contains("+ClientID"),
            minted: secret == MINTED_SECRET,
            secret: secret.into(),
        };
        (origin.to_string() == text).then_some(origin)
    }

    pub fn copy(&self, platform: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        self.provider.empty_block().copy_credentials(self, platform, source)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let identity = if self.keyless { "+WorkloadIdentity" } else { "" };
        let client = if self.account_names_client { "+ClientID" } else { "" };
        write!(f, "{:?}{identity}{client}/{}", self.provider, self.secret)
    }
}
