//! The rules of `spec.tenants`.

use super::selector;
use crate::{
    names::domains::DomainFilter,
    resource::{
        Context, Limit, NAMESPACE_PLACEHOLDER, RegistryType, Report, Spec, Tenant,
        domains::covers,
        scope::{self, Names},
    },
    syntax::{names, text::listed},
};

const FIELD: &str = "spec.tenants";
/// The entries are one argument of the sidecar, and the kernel bounds that.
const MOST_BYTES: usize = 100_000;
/// The records that these yield do not tell which object asked for them.
const UNTRACEABLE_FLAGS: [&str; 4] = ["--fqdn-target-template", "--target-template", "--create-ptr", "--compatibility"];

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let (spec, Some(tenants)) = (cx.spec, &cx.spec.tenants) else { return };
    if tenants.is_empty() {
        return report.refuse(FIELD, "is empty, so no namespace could publish; add an entry, or leave the field out");
    }
    if serde_json::to_vec(tenants).is_ok_and(|json| json.len() > MOST_BYTES) {
        let message = format!("is over {MOST_BYTES} bytes as JSON; use namespaceSelector and {NAMESPACE_PLACEHOLDER}");
        return report.refuse(FIELD, message);
    }
    if !spec.has_gate() {
        report.refuse(FIELD, "needs the gate; remove safety.enabled, and use the registry TXT");
    }
    if spec.registry_kind() == RegistryType::None {
        report.refuse(FIELD, "needs ownership records, which tell who holds a name; use the registry TXT");
    }
    for kind in spec.source.types().into_iter().filter(|kind| !kind.traits().traceable) {
        let message =
            format!("the source {kind} does not tell which namespace asks for a name; give it its own resource");
        report.refuse(FIELD, message);
    }
    for (index, argument) in spec.extra_args.iter().enumerate() {
        if let Some(flag) = UNTRACEABLE_FLAGS.iter().find(|flag| argument.trim().starts_with(**flag)) {
            let message =
                format!("with {flag}, a record does not tell which namespace asks for it; remove it, or tenants");
            report.refuse(format_args!("spec.extraArgs[{index}]"), message);
        }
    }
    let filter = DomainFilter::new(&spec.domains, spec.provider.block().served_zones());
    for (index, tenant) in tenants.iter().enumerate() {
        check_namespaces(tenant, &format!("{FIELD}[{index}]"), spec, report);
        if let Some(written) = &tenant.max_deletions {
            report.check(format_args!("{FIELD}[{index}].maxDeletions"), Limit::parse(written));
        }
        check_domains(tenant, &format!("{FIELD}[{index}].domains"), (spec, &filter), report);
    }
    if !spec.selects_tenants() {
        let covered: Names = tenants.iter().filter_map(Tenant::listed).flatten().collect();
        let read = scope::normalise(spec.source.namespaces.as_deref().unwrap_or_default());
        if !read.is_subset(&covered) {
            report.warn(
                FIELD,
                format!("no entry has {}, which then publishes nothing", listed(read.difference(&covered))),
            );
        }
    }
}

fn check_namespaces(tenant: &Tenant, field: &str, spec: &Spec, report: &mut Report) {
    if let Some(selector) = &tenant.namespace_selector {
        selector::check(selector, &format!("{field}.namespaceSelector"), report);
    } else if tenant.namespaces.is_none() {
        report.refuse(field, "names no namespace; give namespaces or a namespaceSelector");
    }
    let Some(list) = &tenant.namespaces else { return };
    if list.is_empty() {
        report.refuse(format_args!("{field}.namespaces"), "is empty, which never means all; name a namespace");
    }
    let read = spec.source.namespaces.as_deref().map(scope::normalise);
    for (index, name) in list.iter().enumerate().flat_map(|(i, entry)| scope::pieces(entry).map(move |name| (i, name)))
    {
        let field = format_args!("{field}.namespaces[{index}]");
        if report.check(field, names::namespace(&name)).is_some()
            && read.as_ref().is_some_and(|read| !read.contains(&name))
        {
            report.warn(field, format!("{name} is not in spec.source.namespaces, so it is not read"));
        }
    }
}

fn check_domains(tenant: &Tenant, field: &str, (spec, filter): (&Spec, &DomainFilter), report: &mut Report) {
    if tenant.domains.is_empty() {
        report.refuse(field, "is empty; name a domain");
    }
    for (index, domain) in tenant.domains.iter().map(|domain| names::normal_domain(domain)).enumerate() {
        let (field, filled) =
            (format_args!("{field}[{index}]"), domain.replacen(NAMESPACE_PLACEHOLDER, "namespace", 1));
        if let Some(parent) = domain.strip_prefix("*.") {
            report.refuse(field, format!("a domain covers every name below it; write {parent}"));
        } else if filled.contains(['{', '}']) {
            report.refuse(field, format!("the only placeholder is {NAMESPACE_PLACEHOLDER}, at most once"));
        } else if report.check(field, names::domain(&filled)).is_some()
            && let Some((_, cause)) = filter.obstacle(&format!("name.{filled}"))
        {
            let written = spec.domains.iter().filter_map(|filter| filter.name.as_deref()).map(names::normal_domain);
            if !written.chain(filter.zones.iter().cloned()).any(|narrower| covers(&filled, &narrower)) {
                report.warn(field, format!("its names are not published: {cause}"));
            }
        }
    }
}

/// What an edit may take from the tenants.
pub(super) fn withdrawn(old: &Spec, new: &Spec) -> Option<&'static str> {
    let after = new.tenants.as_ref()?;
    let Some(before) = &old.tenants else { return Some("records that no entry allows") };
    let domains = |tenants: &[Tenant]| tenants.iter().flat_map(Tenant::plain_domains).collect::<Names>();
    let (had, has) = (domains(before), domains(after));
    let is_carved_out = has.difference(&had).any(|new| had.iter().any(|old| covers(old, new)));
    let is_kept = |old: &Tenant| {
        after.iter().any(|new| {
            new.namespace_selector == old.namespace_selector
                && new.listed().is_none_or(|new| old.listed().is_some_and(|old| old.is_subset(&new)))
                && old.plain_domains().iter().all(|domain| new.plain_domains().contains(domain))
        })
    };
    (is_carved_out || !before.iter().all(is_kept)).then_some("records that their namespace may no longer have")
}
