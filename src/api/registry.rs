//! The TXT records that mark DNS records as one resource's own.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Dialect, Report, Spec, launch::Launch, report::quoted, syntax::names};

pub(super) const DEFAULT_TXT_PREFIX: &str = "external-dns-";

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

    pub fn configure_registry(&self, name: &str, launch: &mut Launch) {
        launch.flag("registry", "txt");
        launch.flag("txt-owner-id", self.owner_id(name));
        launch.flag("txt-prefix", self.txt_prefix());
        launch.flags("txt-wildcard-replacement", Some(self.wildcard_replacement()).filter(|text| !text.is_empty()));
    }
}

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let Some(registry) = &cx.spec.registry else { return };
    if let Some(owner) = &registry.owner_id {
        report.check("spec.registry.ownerID", check_owner_id(owner));
    }
    match registry.txt_prefix.as_deref() {
        // Only v0.14 also writes an ownership record without the type in its name.
        Some("") if cx.dialect() == Dialect::V014 && cx.spec.record_types().contains(&"CNAME") => {
            report.warn("spec.registry.txtPrefix", "without a prefix, an ownership record can clash with a CNAME");
        }
        Some(prefix) if names::domain(&format!("{}x", prefix.replace("%{record_type}", "cname"))).is_err() => {
            let message = "cannot begin a DNS name; use letters, digits, hyphens, underscores, dots and %{record_type}";
            report.refuse("spec.registry.txtPrefix", format!("{} {message}", quoted(prefix)));
        }
        Some(prefix) if prefix.rsplit('.').next().is_some_and(|label| label.len() > 32) => {
            report.warn(
                "spec.registry.txtPrefix",
                "shares 63 characters with each name's first label; a name that does not fit is not owned",
            );
        }
        _ => {}
    }
    let replacement = cx.spec.wildcard_replacement();
    if !replacement.is_empty() && (replacement.contains('.') || names::domain(replacement).is_err()) {
        let message = format!("{} is not one DNS label; use a word such as any", quoted(replacement));
        report.refuse("spec.registry.wildcardReplacement", message);
    }
}

/// external-dns escapes nothing in the record, and one TXT string holds 255 bytes with the object's name.
fn check_owner_id(owner: &str) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_graphic() && !",=\"\\;".contains(c);
    if (1..=160).contains(&owner.len()) && owner.chars().all(allowed) {
        return Ok(());
    }
    Err(format!(
        "external-dns would not recognise its own records with the id {}; \
         use 1 to 160 ASCII characters without spaces, quotes, backslashes, commas, semicolons or =",
        quoted(owner)
    ))
}
