//! What follows from the description of each provider and source, so that a new one needs no test of its own to be
//! checked, and no edit of the chart or the reference.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
};

use external_dns_operator::{
    dialect::{Dialect, flags},
    render::{self, Coverage},
    resource::{
        Context, Spec,
        launch::{Launch, Variable},
        providers::{ProviderType, SecretData, builtin::CATALOG},
        sources::{self, Access, Reach, SourceType},
    },
    rules,
};
use harness::{Json, read, repository, resources};
use serde_json::{Value, json};

use crate::{V014, V022, copy_of, generated::assert_current, in_context, settings, spec};

/// Calls `check` under each dialect that has the source, once the spec is admitted there and gives only arguments that it knows.
fn assert_runs(spec: &Spec, check: impl Fn(&Context<'_>)) {
    for image in [V014, V022].into_iter().skip(usize::from(spec.source.kind.traits().since == Dialect::V022)) {
        in_context(spec, &settings(image), |cx| {
            let errors = rules::validate(cx).errors;
            assert!(errors.is_empty(), "{errors:?}");
            for argument in render::arguments(cx, &Coverage::default()).concat() {
                let (name, value) = flags::split(&argument);
                let is_known = flags::find(cx.dialect(), name).is_ok_and(|flag| flag.accepts(value).is_ok());
                assert!(is_known, "{:?} does not take {argument}", cx.dialect());
            }
            check(cx);
        });
    }
}

#[test]
fn each_providers_sample_runs_with_the_copy_of_its_secret() {
    for kind in ProviderType::ALL {
        let (block, secret) = resources::sample(kind.traits().manual.sample, "keys");
        let secret: SecretData =
            secret.as_object().unwrap().iter().map(|(key, value)| (key.clone(), value.text().into())).collect();
        assert_runs(&spec(&json!({"provider": {"type": kind, kind.field(): block}})), |cx| {
            assert_eq!(cx.spec.provider.named_secret(), Some("keys"), "{kind:?}");
            let copy = copy_of(cx, &secret).unwrap();
            let launch = Launch::of(cx).provider;
            let variables = launch.env.iter().filter_map(|(_, variable)| match variable {
                Variable::Credential(key) => Some(*key),
                Variable::Text(_) => None,
            });
            assert!(!copy.is_empty(), "{kind:?}");
            for key in variables.chain(launch.file.map(|file| file.key)) {
                assert!(copy.contains_key(key), "the copy for {kind:?} lacks {key}");
            }
        });
    }
}

#[test]
fn each_source_runs_with_roles_that_the_chart_has() {
    for kind in SourceType::ALL {
        assert_runs(&spec(&json!({"source": {"type": kind, "hostnameAnnotation": "Allow"}})), |cx| {
            let needed = cx.spec.source.access(cx.dialect());
            assert!(!needed.is_empty() && needed.iter().all(|access| kind.traits().roles.contains(access)), "{kind}");
            assert!(!cx.spec.source.kinds(cx.dialect()).is_empty(), "{kind}");
        });
    }
}

/// A role's entry in the chart's file.
fn role_entry(access: &Access) -> String {
    let by_group = |suffix: &str| {
        let groups = access.resources.iter().map(sources::ApiResource::group).collect::<BTreeSet<_>>().into_iter().map(
            |group| {
                let of_group = access.resources.iter().filter(|resource| resource.group() == group);
                let plurals: Vec<_> = of_group.map(|resource| [resource.plural, suffix].concat()).collect();
                format!("{}: [{}]", if group.is_empty() { "\"\"" } else { group }, plurals.join(", "))
            },
        );
        groups.collect::<Vec<_>>().join(", ")
    };
    let lines = [
        Some(format!("{}:\n", access.role)),
        (access.reach == Reach::Cluster).then(|| "  clusterScoped: true\n".into()),
        Some(format!("  reads: {{{}}}\n", by_group(""))),
        (access.verbs != ["list", "watch"]).then(|| format!("  verbs: [{}]\n", access.verbs.join(", "))),
        access.updates_status.then(|| format!("  updates: {{{}}}\n", by_group("/status"))),
    ];
    lines.into_iter().flatten().collect()
}

#[test]
fn the_charts_source_roles() {
    let mut entries = BTreeMap::new();
    for access in sources::roles() {
        let first = entries.entry(access.role).or_insert_with(|| role_entry(access));
        assert_eq!(*first, role_entry(access), "two roles have one name");
    }
    let heading = "# Made from src/resource/sources by `make generate`.\n\
                   # What each ClusterRole external-dns-source-NAME covers, by API group. Unless given, its verbs are list and watch.\n";
    let text = heading.to_owned() + &entries.into_values().collect::<String>();
    assert_current("charts/external-dns-operator/files/source-roles.yaml", &text);
}

/// The name of a provider or a source, linked to its plainest example if it has any.
fn linked(section: &str, kind: &Value) -> String {
    let folder = format!("examples/{section}s");
    let names = std::fs::read_dir(repository(&folder)).unwrap().map(|entry| entry.unwrap().file_name());
    let files = names.map(|name| format!("{folder}/{}", name.display())).filter(|file| {
        harness::yaml_documents(&read(repository(file))).iter().any(|object| object["spec"][section]["type"] == *kind)
    });
    let plainest = files.min_by_key(|file| (file.len(), file.clone()));
    plainest.map_or(kind.text().into(), |file| format!("[{}](../{file})", kind.text()))
}

fn provider_table() -> String {
    let mut table = "| Provider | Secret keys | `zones` holds | Operand |\n|---|---|---|---|\n".to_owned();
    for kind in ProviderType::ALL {
        let (name, manual) = (linked("provider", &json!(kind)), &kind.traits().manual);
        let operand = if kind.traits().legacy_only { "v0.14" } else { "Either" };
        writeln!(table, "| {name} | {} | {} | {operand} |", manual.secret_keys, manual.zone_ids).unwrap();
    }
    table
}

fn builtin_table() -> String {
    let mut table = "| Name | Needs | `zones` | Dry run | Operand |\n|---|---|---|---|---|\n".to_owned();
    for entry in CATALOG {
        let (name, yes_or_no) = (entry.traits.name, |holds| if holds { "Yes" } else { "No" });
        let is_in = |dialect| flags::find(dialect, "--provider").unwrap().values().any(|known| known == name);
        assert!(is_in(Dialect::V014), "{name} needs another word for its operand");
        let mut needs: Vec<String> =
            entry.needs.iter().map(|choices| format!("`{}`", choices.join("` or `"))).collect();
        needs.extend(entry.file.map(|(flag, _)| format!("the file of `{flag}`")));
        let [zones, dry_run] = [entry.traits.honours_zone_ids, entry.traits.honours_dry_run].map(yes_or_no);
        let operand = if is_in(Dialect::V022) { "Either" } else { "v0.14" };
        writeln!(table, "| `{name}` | {} | {zones} | {dry_run} | {operand} |", needs.join(", ")).unwrap();
    }
    table
}

fn source_table() -> String {
    let mut table =
        "| Source | May read, in its namespaces | May read, cluster-wide | Operand |\n|---|---|---|---|\n".to_owned();
    for kind in SourceType::ALL {
        let [namespaced, cluster_wide] = [false, true].map(|cluster_wide| {
            let roles = kind.traits().roles.iter().filter(|access| (access.reach == Reach::Cluster) == cluster_wide);
            let names = roles.flat_map(|access| access.resources).map(|resource| {
                let status = if resource.takes_status_updates() { ", and writes their status" } else { "" };
                format!("`{}`{status}", resource.plural)
            });
            Vec::from_iter(names.collect::<BTreeSet<_>>()).join(", ")
        });
        let operand = if kind.traits().since == Dialect::V022 { "v0.22" } else { "Either" };
        writeln!(table, "| {} | {namespaced} | {cluster_wide} | {operand} |", linked("source", &json!(kind))).unwrap();
    }
    table
}

#[test]
fn the_provider_and_source_reference() {
    let providers = vec![("Providers", provider_table()), ("Builtin providers", builtin_table())];
    for (file, tables) in [("docs/providers.md", providers), ("docs/sources.md", vec![("Sources", source_table())])] {
        let mut page = read(repository(file));
        for (name, table) in tables {
            let opening = format!("<!-- {name}: made from the descriptions by `make generate`. -->\n");
            let closing = format!("<!-- End of {}. -->", name.to_lowercase());
            let [start, end] =
                [&opening, &closing].map(|marker| page.find(marker).unwrap_or_else(|| panic!("{file} lacks {marker}")));
            page.replace_range(start + opening.len()..end, &format!("\n{table}\n"));
        }
        assert_current(file, &page);
    }
}
