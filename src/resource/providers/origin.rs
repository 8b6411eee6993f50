//! Everything but a Secret's content that decides what the operand's copy of it holds.

use std::fmt;

use super::{Credentials, Keys, MINTED_SECRET, ProviderType, SecretData, SecretError};
use crate::resource::{Context, Platform};

/// It is stored in annotations as `PROVIDER[+WorkloadIdentity][+ClientID][+OURS=THEIRS]../SECRET`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub provider: ProviderType,
    pub keyless: bool,
    pub account_names_client: bool,
    pub minted: bool,
    pub secret: String,
    pub keys: Keys,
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
            keys: provider.block().secret().map(|secret| secret.keys.clone()).unwrap_or_default(),
        }
    }

    /// `None` for the form of a later release.
    pub fn parse(text: &str) -> Option<Self> {
        let (marks, secret) = text.split_once('/')?;
        let marks: Vec<&str> = marks.split('+').collect();
        let keys = marks.iter().filter_map(|mark| mark.split_once('='));
        let origin = Self {
            provider: *ProviderType::ALL.iter().find(|kind| marks[0] == format!("{kind:?}"))?,
            keyless: marks.contains(&"WorkloadIdentity"),
            account_names_client: marks.contains(&"ClientID"),
            minted: secret == MINTED_SECRET,
            secret: secret.into(),
            keys: keys.map(|(ours, theirs)| (ours.into(), theirs.into())).collect(),
        };
        (origin.to_string() == text).then_some(origin)
    }

    pub fn copy(&self, platform: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        let copy = self.provider.empty_block().copy_credentials(self, platform, &self.renamed(source)?);
        copy.map_err(|fault| fault.in_terms_of(&self.keys))
    }

    /// The user's Secret with our names for its keys.
    fn renamed(&self, source: &SecretData) -> Result<SecretData, SecretError> {
        let forms = self.provider.traits().secret_forms;
        // Whatever `keys` names decides the form, so a Secret may hold both a token and a key.
        let chosen = forms.iter().find(|form| form.iter().any(|key| self.keys.contains_key(*key)));
        let is_kept = |key: &str| self.keys.is_empty() || chosen.is_some_and(|form| form.contains(&key));
        let mut data = source.clone();
        data.retain(|key, _| is_kept(key));
        for (ours, theirs) in &self.keys {
            data.insert(ours.clone(), source.get(theirs).ok_or_else(|| SecretError::Missing(theirs.clone()))?.clone());
        }
        Ok(data)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let identity = if self.keyless { "+WorkloadIdentity" } else { "" };
        let client = if self.account_names_client { "+ClientID" } else { "" };
        write!(f, "{:?}{identity}{client}", self.provider)?;
        self.keys.iter().try_for_each(|(ours, theirs)| write!(f, "+{ours}={theirs}"))?;
        write!(f, "/{}", self.secret)
    }
}
