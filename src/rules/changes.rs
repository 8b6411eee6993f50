//! What an edit does to existing records: which of them it deletes, and which it leaves behind.

use super::{Guarded, extra_args, review::Facts, tenants};
use crate::{
    resource::{
        Confirmations, Context, Policy, Report, Spec,
        domains::{FilterType, Side, covers},
        scope::Scope,
        sources::{HostnameAnnotation, Source, SourceType},
    },
    syntax::{
        selector,
        text::{listed, narrowed},
    },
};

pub(super) fn check(
    old: &Context<'_>,
    new: &Context<'_>,
    confirmed: Confirmations<'_>,
    facts: &dyn Facts,
    report: &mut Report,
) {
    Guarded::of(new).check(&Guarded::of(old), confirmed, report);
    let consequence = match new.spec.policy() {
        Policy::Sync if new.spec.has_gate() => "will be deleted once you approve that",
        Policy::Sync => "will be deleted",
        Policy::UpsertOnly | Policy::CreateOnly => "stay in DNS and are no longer updated",
    };
    for (field, records) in
        lost_sources(old.spec, new.spec).into_iter().chain(lost_namespaces(old.spec, new.spec, facts))
    {
        report.warn(field, format!("{records} {consequence}"));
    }
    if let Some(records) = tenants::withdrawn(old.spec, new.spec) {
        report.warn("spec.tenants", format!("{records} {consequence}"));
    } else if old.spec.tenants.is_some() && new.spec.tenants.is_none() {
        report.warn("spec.tenants", "from now on, any namespace can add its address to any name");
    }
    for (field, records) in abandoned(old.spec, new.spec) {
        report.warn(field, format!("{records} stay in DNS and are no longer managed"));
    }
    match (old.spec.policy() == Policy::Sync, new.spec.policy() == Policy::Sync) {
        (false, true) => report.warn("spec.policy", "owned records whose source is already gone will be deleted"),
        (true, false) => report.warn("spec.policy", "from now on, records stay in DNS when their source goes"),
        (true, true) if old.spec.is_dry_run() && !new.spec.is_dry_run() => {
            report.warn("spec.dryRun", "the changes logged so far, deletions included, will now be made");
        }
        _ => {}
    }
    let [before, after] =
        [old, new].map(|cx| cx.spec.provider.builtin_block().map_or(&[][..], |builtin| &builtin.args));
    for (field, before, after) in [
        ("spec.extraArgs", &*old.spec.extra_args, &*new.spec.extra_args),
        ("spec.provider.builtin.args", before, after),
    ] {
        for flag in extra_args::changed_filters(before, after) {
            report.warn(field, format!("changing {flag} can delete records or leave them behind"));
        }
    }
    let reach =
        |spec: &Spec| (spec.domains.clone(), spec.zones.clone(), spec.record_types.clone(), spec.provider.clone());
    if old.spec.sweeps() && new.spec.sweeps() && reach(old.spec) != reach(new.spec) {
        report.warn("spec.registry.type", "with None, any record that this edit brings within reach will be deleted");
    }
}

type Loss = (&'static str, String);

/// The records that external-dns will still see in DNS, but no longer want.
fn lost_sources(old: &Spec, new: &Spec) -> Vec<Loss> {
    let (old, new) = (&old.source, &new.source);
    let selection =
        |old, new| selector::adds_terms(old, new).then(|| "objects that the new filter does not match".to_owned());
    let dropped_templates: Vec<_> = old.fqdn_template.iter().filter(|t| !new.fqdn_template.contains(t)).collect();
    let (mut dropped_aliases, aliases) = (old.annotation_aliases(), new.annotation_aliases());
    dropped_aliases.retain(|alias| !aliases.contains(alias) && alias != new.annotation_prefix());
    let annotations = (old.hostname_annotation, new.hostname_annotation);
    [
        ("spec.source.type", narrowed(&old.types(), &new.types(), "the source")),
        ("spec.source.labelFilter", selection(old.label_filter.as_ref(), new.label_filter.as_ref())),
        ("spec.source.annotationFilter", selection(old.annotation_filter.as_ref(), new.annotation_filter.as_ref())),
        (
            "spec.source.annotationPrefixAliases",
            (!dropped_aliases.is_empty()).then(|| format!("annotations under {}", listed(dropped_aliases))),
        ),
        (
            "spec.source.fqdnTemplate",
            (!dropped_templates.is_empty()).then(|| format!("the template {}", listed(dropped_templates))),
        ),
        (
            "spec.source.hostnameAnnotation",
            match annotations {
                (HostnameAnnotation::Allow, HostnameAnnotation::Ignore) => Some("hostname annotations".into()),
                (HostnameAnnotation::Ignore, HostnameAnnotation::Allow) if !old.fqdn_template.is_empty() => {
                    Some("the template, for objects that have a hostname annotation,".into())
                }
                _ => None,
            },
        ),
    ]
    .into_iter()
    .chain(SourceType::ALL.iter().flat_map(|kind| (kind.traits().dropped)(old, new)))
    .filter_map(|(field, origin)| Some((field, format!("records from {}", origin?))))
    .collect()
}

fn lost_namespaces(old: &Spec, new: &Spec, facts: &dyn Facts) -> Vec<Loss> {
    let gateways = |source: &Source| Scope::of_gateways(source).or_else(|| Scope::of(source));
    let (has_gate, old, new) = (new.has_gate(), &old.source, &new.source);
    let by_selector = old.namespaces == new.namespaces;
    let field = if by_selector { "spec.source.namespaceSelector" } else { "spec.source.namespaces" };
    let mut scopes = vec![(field, "the namespaces", Scope::of(old), Scope::of(new))];
    if old.gateway_namespaces() != new.gateway_namespaces() {
        scopes.push(("spec.source.gateway.namespaces", "routes of Gateways in", gateways(old), gateways(new)));
    }
    scopes
        .into_iter()
        .filter_map(|(field, origin, old, new)| {
            let after = facts.chosen(Some(&new?))?;
            let before = facts.chosen(old.as_ref())?;
            let lost: Vec<_> = before.difference(&after).collect();
            // With nothing left and no gate, external-dns is stopped, so its records last until a namespace joins.
            let delay = if after.is_empty() && !has_gate { ", once any namespace is chosen again," } else { "" };
            (!lost.is_empty()).then(|| (field, format!("records from {origin} {}{delay}", listed(lost))))
        })
        .collect()
}

/// The records that external-dns will no longer see at all.
fn abandoned(old: &Spec, new: &Spec) -> Vec<Loss> {
    let (was, now) = (Side::of(old, FilterType::Include), Side::of(new, FilterType::Include));
    let mut kept: Vec<&str> = now.entries().collect();
    kept.extend(was.names.iter().filter(|name| now.names.iter().any(|wider| covers(wider, name))).map(String::as_str));
    let (old_exclusions, new_exclusions) = (Side::of(old, FilterType::Exclude), Side::of(new, FilterType::Exclude));
    let excluded: Vec<_> =
        new_exclusions.entries().filter(|e| !old_exclusions.entries().any(|old| old == *e)).collect();
    let (from, to) = (old.provider.block(), new.provider.block());
    let provider = if old.provider.kind == new.provider.kind {
        from.location().filter(|was| Some(was) != to.location().as_ref())
    } else {
        Some(old.provider.label())
    };
    let visibility = |public: Option<bool>| public.map(|public| if public { "public" } else { "private" });
    [
        ("spec.domains", narrowed(&was.entries().collect::<Vec<_>>(), &kept, "domains")),
        ("spec.domains", (!excluded.is_empty()).then(|| format!("domains {}", listed(excluded)))),
        ("spec.zones", narrowed(&old.zone_ids(), &new.zone_ids(), "zones")),
        ("spec.provider", narrowed(&from.served_zones(), &to.served_zones(), "zones")),
        (
            "spec.provider",
            narrowed(
                visibility(from.public_zones()).as_slice(),
                visibility(to.public_zones()).as_slice(),
                "zones that are",
            ),
        ),
        ("spec.provider", provider),
    ]
    .into_iter()
    .filter_map(|(field, place)| Some((field, format!("records in {}", place?))))
    .chain(
        narrowed(&old.record_types(), &new.record_types(), "records of type")
            .filter(|_| old.record_types != new.record_types)
            .map(|records| ("spec.recordTypes", records)),
    )
    .collect()
}
