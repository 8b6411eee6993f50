//! The changes that need confirming.

use serde::{Deserialize, Serialize};

use crate::resource::{CONFIRM, Confirmations, Context, RegistryType, Report, Rule, scope::Scope};

const ORPHANS: &str = "orphans the existing records: they keep resolving but are never updated or deleted";
const RENAMES: &str =
    "has the gate rewrite the ownership of each record that it knows; any other with the old ownership is left alone";
const SWEEPS: &str = "deletes every record in its domains that no source asks for, whoever made it";

/// The values whose change orphans, deletes or exposes records.
#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Guarded {
    owner: String,
    txt_prefix: String,
    /// As written. A default that follows the provider is part of moving to that provider.
    wildcard: Option<String>,
    default_wildcard: String,
    annotation_prefix: String,
    /// Whether it has a list or a selector at all.
    scoped: bool,
    /// Whether those leave out a namespace that the operator manages, and whether they never can.
    #[serde(default)]
    narrow: bool,
    #[serde(skip)]
    open: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    gate: Option<Gate>,
    #[serde(default, skip_serializing_if = "Marking::is_usual")]
    marking: Marking,
}

/// The rest of the registry.
#[derive(Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
#[serde(default)]
struct Marking {
    kind: RegistryType,
    suffix: String,
    /// `SECRET/KEY`.
    encryption: Option<String>,
    sweeps: bool,
}

impl Marking {
    fn is_usual(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq)]
enum Gate {
    On,
    Purging,
}

/// A change that needs confirming: its field, its new value, and what it does.
type Change = (&'static str, String, &'static str);

const FIELDS: [&str; 11] = [
    "registry.type",
    "policy",
    "registry.txtSuffix",
    "registry.encryption",
    "registry.ownerID",
    "registry.txtPrefix",
    "registry.wildcardReplacement",
    "source.annotationPrefix",
    "source.namespaces",
    "safety",
    "safety.purge",
];

impl Guarded {
    pub fn of(cx: &Context<'_>) -> Self {
        let (spec, scope) = (cx.spec, Scope::of(&cx.spec.source));
        Self {
            owner: spec.owner_id(cx.name).into_owned(),
            txt_prefix: spec.txt_prefix().into(),
            wildcard: spec.registry.as_ref().and_then(|registry| registry.wildcard_replacement.clone()),
            default_wildcard: spec.provider.traits().wildcard_replacement.into(),
            annotation_prefix: spec.source.annotation_prefix().into(),
            scoped: scope.is_some(),
            narrow: scope.as_ref().is_some_and(|scope| scope.is_narrower_than(cx.settings.ceiling.as_ref())),
            open: scope.is_none_or(|scope| !scope.is_narrower_than(None)),
            gate: spec
                .has_gate()
                .then(|| if spec.is_purging() && !spec.is_dry_run() { Gate::Purging } else { Gate::On }),
            marking: Marking {
                kind: spec.registry_kind(),
                suffix: spec.txt_suffix().into(),
                encryption: spec.encryption_key().map(|(secret, key)| format!("{secret}/{key}")),
                sweeps: spec.sweeps(),
            },
        }
    }

    fn wildcard(&self) -> &str {
        self.wildcard.as_ref().unwrap_or(&self.default_wildcard)
    }

    /// A new resource can take over records, so a purge, or a sweep with no registry, must be confirmed too.
    pub fn check_new(cx: &Context<'_>, annotation: &str, report: &mut Report) {
        if cx.spec.is_purging() || cx.spec.sweeps() {
            let mut harmless = Self { gate: None, ..Self::of(cx) };
            if cx.spec.sweeps() {
                (harmless.marking.kind, harmless.marking.sweeps) = (RegistryType::TXT, false);
            }
            Self::of(cx).check(&harmless, annotation.into(), report);
        }
    }

    /// Whether an entry of the confirm annotation is about one of these values.
    pub fn guards(entry: &str) -> bool {
        Confirmations::parse(entry).is_some_and(|(field, _)| FIELDS.contains(&field))
    }

    /// Whether the entry confirms a change since `old`, or one that had been made by then.
    pub fn uses_up(&self, old: &Self, entry: &str) -> bool {
        let Some((field, value)) = Confirmations::parse(entry) else { return false };
        let was_made = match field {
            "registry.type" => format!("{:?}", old.marking.kind) == value,
            "policy" => old.marking.sweeps,
            "registry.txtSuffix" => old.marking.suffix == value,
            "registry.encryption" => old.marking.encryption.as_deref().unwrap_or("off") == value,
            "registry.ownerID" => old.owner == value,
            "registry.txtPrefix" => old.txt_prefix == value,
            "registry.wildcardReplacement" => old.wildcard() == value,
            "source.annotationPrefix" => old.annotation_prefix == value,
            "source.namespaces" => !old.scoped,
            "safety" => old.gate.is_none(),
            "safety.purge" => old.gate == Some(Gate::Purging),
            _ => false,
        };
        was_made || self.changes(old).iter().any(|change| (change.0, change.1.as_str()) == (field, value))
    }

    /// Refuses each change since `old` that the annotation does not confirm.
    pub fn check(&self, old: &Self, confirmed: Confirmations<'_>, report: &mut Report) {
        let changes = self.changes(old);
        let annotation = changes.iter().map(|(field, value, _)| confirmed.suggestion(field, value));
        let annotation = annotation.collect::<Vec<_>>().join(",");
        for (field, value, effect) in changes {
            if confirmed.has(field, &value) {
                report.warn(format_args!("spec.{field}"), format!("this confirmed change {effect}"));
            } else {
                let used = if confirmed.has_spent(field, &value) { ", and its confirmation has been used" } else { "" };
                let message =
                    format!("this change {effect}{used}; to go ahead, add the annotation {CONFIRM}: \"{annotation}\"");
                report.refuse_as(Rule::Guarded, format_args!("spec.{field}"), message);
            }
        }
    }

    fn changes(&self, old: &Self) -> Vec<Change> {
        let (was, now, kind) = (&old.marking, &self.marking, format!("{:?}", self.marking.kind));
        let kind_effect = match now.kind {
            _ if now.sweeps => SWEEPS,
            RegistryType::None => {
                "takes every record in its domains for its own, and overwrites those that a source asks for"
            }
            RegistryType::DynamoDB if was.kind == RegistryType::TXT => {
                "moves ownership into the table, with no way back"
            }
            _ => ORPHANS,
        };
        let renames = self.gate.and(old.gate).is_some() && [was.kind, now.kind] == [RegistryType::TXT; 2];
        let unless_renamed = |effect| if renames { RENAMES } else { effect };
        let changes = [
            (was.kind != now.kind, "registry.type", kind.as_str(), kind_effect),
            (was.kind == now.kind && now.sweeps && !was.sweeps, "policy", "Sync", SWEEPS),
            (was.suffix != now.suffix, "registry.txtSuffix", &now.suffix, unless_renamed(ORPHANS)),
            (
                was.encryption != now.encryption,
                "registry.encryption",
                now.encryption.as_deref().unwrap_or("off"),
                unless_renamed(if was.encryption.is_some() {
                    ORPHANS
                } else {
                    "keeps existing records from being updated or deleted, as their ownership records are not encrypted"
                }),
            ),
            (old.owner != self.owner, "registry.ownerID", self.owner.as_str(), unless_renamed(ORPHANS)),
            // A suffix takes the prefix's place, which is one change.
            (
                old.txt_prefix != self.txt_prefix && now.suffix.is_empty(),
                "registry.txtPrefix",
                &self.txt_prefix,
                unless_renamed(ORPHANS),
            ),
            (
                old.wildcard != self.wildcard && old.wildcard() != self.wildcard(),
                "registry.wildcardReplacement",
                self.wildcard(),
                unless_renamed("orphans the wildcard records"),
            ),
            (
                old.annotation_prefix != self.annotation_prefix,
                "source.annotationPrefix",
                &self.annotation_prefix,
                "deletes or retargets the records that came from annotations with the old prefix",
            ),
            (
                (old.scoped && !self.scoped) || (old.narrow && self.open),
                "source.namespaces",
                "*",
                "publishes every namespace",
            ),
            (
                old.gate.is_some() && self.gate.is_none(),
                "safety",
                "off",
                "lets external-dns delete and change records at once, ends the pins and deletes the journal",
            ),
            (
                old.gate != self.gate && self.gate == Some(Gate::Purging),
                "safety.purge",
                "true",
                "deletes every record that the resource owns, except protected ones",
            ),
        ];
        let made = changes.into_iter().filter(|(is_changed, ..)| *is_changed);
        made.map(|(_, field, value, effect)| (field, value.into(), effect)).collect()
    }
}
