//! The TXT records that mark DNS records as one resource's own.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Spec, launch::Arguments};

pub const DEFAULT_TXT_PREFIX: &str = "external-dns-";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Registry {
    /// The id written into ownership records. Two instances with one id over one zone delete each other's records.
    /// Default: external-dns-NAME, or external-dns-NAME_CLUSTER when the operator has a cluster name; stored on create.
    #[serde(rename = "ownerID")]
    pub owner_id: Option<String>,
    /// What is put before a record's name to name its ownership record. With the default, a record at a zone's apex
    /// or with a first label over 44 characters gets none; "%{record_type}.external-dns." has neither limit.
    /// Default: external-dns-, stored on create.
    pub txt_prefix: Option<String>,
    /// What stands for the * of a wildcard in the name of its ownership record. Default: any for Azure, else none.
    pub wildcard_replacement: Option<String>,
}

impl Spec {
    /// An absent field means the OpenShift operator's value, whatever the cluster's name is.
    pub fn owner_id(&self, name: &str) -> Cow<'_, str> {
        match self.registry.as_ref().and_then(|registry| registry.owner_id.as_deref()) {
            Some(owner) => owner.into(),
            None => super::operand_name(name).into(),
        }
    }

    pub fn txt_prefix(&self) -> &str {
        self.registry.as_ref().and_then(|registry| registry.txt_prefix.as_deref()).unwrap_or(DEFAULT_TXT_PREFIX)
    }

    /// Empty when there is none.
    pub fn wildcard_replacement(&self) -> &str {
        let written = self.registry.as_ref().and_then(|registry| registry.wildcard_replacement.as_deref());
        written.unwrap_or(self.provider.traits().wildcard_replacement)
    }

    pub fn configure_registry(&self, name: &str, args: &mut Arguments) {
        args.flag("registry", "txt");
        args.flag("txt-owner-id", self.owner_id(name));
        args.flag("txt-prefix", self.txt_prefix());
        args.flags("txt-wildcard-replacement", Some(self.wildcard_replacement()).filter(|text| !text.is_empty()));
    }
}
