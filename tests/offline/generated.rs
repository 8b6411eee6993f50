//! Files that are made from the code. `make generate` rewrites them.

use std::fmt::Write;

use external_dns_operator::{cli, resource::crd};
use harness::{Json, read, repository};
use serde_json::Value;

use crate::commands::operator;

pub fn assert_current(file: &str, wanted: &str) {
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(repository(file), wanted).unwrap();
    }
    assert!(read(repository(file)) == wanted, "{file} is out of date; run make generate");
}

#[test]
fn the_charts_crd() {
    assert_current("charts/external-dns-operator/files/crd.yaml", &operator(&["crd"], "").ok());
    assert_current("charts/external-dns-operator/files/report-crd.yaml", &operator(&["crd", "--reports"], "").ok());
    let outline: crd::Outline = serde_json::from_value(crd::definition()).unwrap();
    assert_current("src/resource/crd/fields.txt", &(outline.paths().join("\n") + "\n"));
}

/// Each field below `schema`, with its path and whether it is required.
fn fields<'a>(schema: &'a Value, path: &str, found: &mut Vec<(String, &'a Value, bool)>) {
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        found.push((path[1..].to_owned(), field, schema["required"].texts().contains(name)));
        fields(field, &path, found);
        fields(&field["items"], &format!("{path}[]"), found);
    }
}

#[test]
fn the_resource_reference() {
    let (schema, mut all) = (crd::schema(), Vec::new());
    fields(&schema, "", &mut all);
    // Kubernetes documents these.
    all.retain(|(path, ..)| {
        path.contains('.')
            && !["affinity.", "tolerations[]", "Filter.", "Selector.", "conditions[]"].iter().any(|p| path.contains(p))
    });
    let mut page = "# The ExternalDNS resource\n\n<!-- Made from the Rust types by `make generate`. -->\n\n\
                    `externaldns.olm.openshift.io/v1beta1`, cluster-scoped. `v1alpha1` has the same fields and is deprecated.\n\
                    A required field is required only if its parent is present.\n"
        .to_owned();
    let mut rest = all;
    for section in ["status", "spec.provider", "spec.source", "spec.workload", "spec"] {
        let (own, others): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|(path, ..)| path.starts_with(&format!("{section}.")));
        let mut table = format!("\n## {section}\n\n| Field | Type | Meaning |\n|---|---|---|\n");
        for (path, field, required) in own {
            let values = if field["enum"].is_null() {
                field["type"].text().to_owned()
            } else {
                field["enum"].texts().join(", ")
            };
            let mut notes = vec![values];
            notes.extend(required.then(|| "required".into()));
            notes.extend(
                field["minimum"]
                    .as_f64()
                    .zip(field["maximum"].as_f64())
                    .map(|(least, most)| format!("{least} to {most}")),
            );
            notes.extend(field["maxItems"].as_u64().map(|most| format!("at most {most}")));
            notes.extend(
                field.get("default").filter(|value| !value.is_object()).map(|value| format!("default {value}")),
            );
            let meaning = field["description"]
                .as_str()
                .unwrap_or_else(|| panic!("{path} has no description"))
                .replace('*', "\\*");
            writeln!(table, "| `{}` | {} | {meaning} |", &path[section.len() + 1..], notes.join("; ")).unwrap();
        }
        let at = if section == "spec" { page.find("\n## ") } else { page.find("\n## status") };
        page.insert_str(at.unwrap_or(page.len()), &table);
        rest = others;
    }
    assert_current("docs/resource.md", &page);
}

#[test]
fn the_flag_reference() {
    let mut page = "# Flags\n\n<!-- Made from the command line's definition by `make generate`. -->\n\n\
                    Every flag has a variable: `--cluster-name` is `EXTERNAL_DNS_OPERATOR_CLUSTER_NAME`. The server's switches\n\
                    take both `--flag` and `--flag=false`.\n"
        .to_owned();
    let server = cli::command();
    let has_flags = |command: &&clap::Command| command.get_arguments().any(|flag| flag.get_long().is_some());
    for command in [&server].into_iter().chain(server.get_subcommands().filter(has_flags)) {
        writeln!(page, "\n## {}\n\n{}.\n", command.get_name(), command.get_about().unwrap()).unwrap();
        let is_shared = |flag: &clap::Arg| {
            command.get_name() != server.get_name()
                && server.get_arguments().any(|other| {
                    other.get_help() == flag.get_help() && other.get_default_values() == flag.get_default_values()
                })
        };
        let (shared, own): (Vec<_>, Vec<_>) =
            command.get_arguments().filter(|flag| flag.get_long().is_some()).partition(|flag| is_shared(flag));
        page += "| Flag | Default | Meaning |\n|---|---|---|\n";
        for flag in own {
            assert!(flag.get_env().is_some());
            let default =
                flag.get_default_values().first().map(|value| format!("`{}`", value.display())).unwrap_or_default();
            let names: Vec<&str> =
                flag.get_long().into_iter().chain(flag.get_visible_aliases().unwrap_or_default()).collect();
            writeln!(page, "| `--{}` | {default} | {} |", names.join("`, `--"), flag.get_help().unwrap()).unwrap();
        }
        if !shared.is_empty() {
            writeln!(
                page,
                "\nAs for the server: `--{}`.",
                shared.iter().filter_map(|flag| flag.get_long()).collect::<Vec<_>>().join("`, `--")
            )
            .unwrap();
        }
    }
    assert_current("docs/flags.md", &page);
}

#[test]
fn every_field_of_the_openshift_operator_is_still_served() {
    let theirs = "spec.domains[].filterType spec.domains[].matchType spec.domains[].name spec.domains[].pattern spec.intervalSeconds \
        spec.zones spec.provider.aws.assumeRole.arn spec.provider.aws.credentials.name spec.provider.azure.configFile.name \
        spec.provider.blueCat.configFile.name spec.provider.gcp.credentials.name spec.provider.gcp.project \
        spec.provider.infoblox.credentials.name spec.provider.infoblox.gridHost spec.provider.infoblox.maxResults \
        spec.provider.infoblox.wapiPort spec.provider.infoblox.wapiVersion spec.source.fqdnTemplate spec.source.hostnameAnnotation \
        spec.source.labelFilter.matchLabels spec.source.labelFilter.matchExpressions[].values \
        spec.source.openshiftRouteOptions.routerName spec.source.service.serviceType status.conditions[].observedGeneration \
        status.observedGeneration status.zones";
    let definition = crd::definition();
    let [deprecated, stored] = definition["spec"]["versions"].items() else { panic!("two versions") };
    assert_eq!((&deprecated["schema"], &deprecated["deprecated"]), (&stored["schema"], &Value::Bool(true)));
    let mut ours = Vec::new();
    fields(&stored["schema"]["openAPIV3Schema"], "", &mut ours);
    for field in theirs.split_whitespace() {
        assert!(ours.iter().any(|(path, ..)| path == field), "{field}");
    }
}

#[test]
fn every_reason_is_in_the_troubleshooting_page() {
    let (source, page) = (read(repository("src/decide/cause.rs")), read(repository("docs/troubleshooting.md")));
    let variants = source.split_once("pub enum Reason {").unwrap().1.split_once('}').unwrap().0;
    for reason in variants.lines().filter_map(|line| line.trim().strip_suffix(',')) {
        assert!(page.contains(&format!("| `{reason}` |")), "{reason}");
    }
}
