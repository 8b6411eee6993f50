//! Tests against real Kubernetes programs, in tiers by what they need.
//!
//! The tests of a cluster run one after another, because the CRD and the webhooks are cluster-wide. Clusters run side
//! by side, so a tier that grows long is given another.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "test code")]

/// Lists a module's tests. `NAME: [NEED, ...]` is reported as left out where a `Need` is not met.
macro_rules! tests {
    ($($test:ident $(: [$($need:expr),*])?),* $(,)?) => {
        pub const TESTS: &[crate::runner::Test] = &[$(crate::runner::Test {
            path: concat!(module_path!(), "::", stringify!($test)),
            body: $test,
            needs: &[$($($need),*)?],
        }),*];
    };
}

mod admission;
mod availability;
mod builtin;
mod certificates;
mod chart;
mod clouds;
mod compatibility;
mod connections;
mod credentials;
mod differential;
mod ecosystem;
mod field_reports;
mod gate_accidents;
mod gate_commands;
mod gate_defaults;
mod gate_faults;
mod gate_pace;
mod gate_route53;
mod gate_soak;
mod import;
mod lifecycle;
mod monitoring;
mod name_states;
mod namespaces;
mod operand_upgrade;
mod oracles;
mod ownership;
mod packaging;
mod provider_credentials;
mod provider_failures;
mod random_specs;
mod reconcile;
mod records;
mod registries;
mod route53;
mod runner;
mod safeguards;
mod scoped_records;
mod secure_metrics;
mod shared_bindings;
mod soak;
mod sources;
mod sync_status;
mod takeover;
mod teams;
mod tenants;
mod tutorial;
mod upgrade;
mod view;
mod webhook_provider;

use std::process::ExitCode;

use runner::Tier;

/// Clusters start in this order. The longest come first, so that none is left to run alone at the end.
const TIERS: &[Tier] = &[
    Tier {
        name: "control-plane",
        on_node: false,
        real_operand: false,
        programs: &[],
        clusters: &[
            &[chart::TESTS, admission::TESTS, connections::TESTS, oracles::TESTS],
            &[
                reconcile::TESTS,
                credentials::TESTS,
                namespaces::TESTS,
                certificates::TESTS,
                compatibility::TESTS,
                view::TESTS,
            ],
            &[safeguards::TESTS, shared_bindings::TESTS, soak::TESTS],
        ],
    },
    Tier {
        name: "node",
        on_node: true,
        real_operand: false,
        programs: &[],
        clusters: &[&[sync_status::TESTS, availability::TESTS, lifecycle::TESTS]],
    },
    Tier {
        name: "operand",
        on_node: true,
        real_operand: true,
        programs: &["named", "dig", "pdns_server", "sqlite3"],
        clusters: &[
            &[ownership::TESTS],
            &[scoped_records::TESTS, provider_failures::TESTS, gate_defaults::TESTS],
            &[gate_route53::TESTS, provider_credentials::TESTS, random_specs::TESTS],
            &[gate_accidents::TESTS, takeover::TESTS],
            &[field_reports::TESTS, import::TESTS, teams::TESTS],
            &[clouds::TESTS, clouds::legacy::TESTS],
            &[name_states::TESTS, tenants::TESTS, gate_pace::TESTS, gate_soak::TESTS],
            &[records::TESTS, route53::TESTS, webhook_provider::TESTS, operand_upgrade::TESTS, upgrade::TESTS],
            &[ownership::two_clusters::TESTS],
            &[differential::TESTS, gate_faults::TESTS],
            &[gate_commands::TESTS, tutorial::TESTS],
            &[sources::TESTS, registries::TESTS, builtin::TESTS],
        ],
    },
    Tier {
        name: "prometheus",
        on_node: false,
        real_operand: false,
        programs: &["prometheus", "promtool"],
        clusters: &[&[monitoring::TESTS, secure_metrics::TESTS, packaging::TESTS]],
    },
    Tier {
        name: "ecosystem",
        on_node: true,
        real_operand: true,
        programs: &["named", "dig", "git"],
        // One each, since a tool's CRDs and objects stay.
        clusters: &[
            &[ecosystem::flux::TESTS],
            &[ecosystem::argo_cd::TESTS],
            &[ecosystem::external_secrets::TESTS],
            &[ecosystem::cert_manager::TESTS],
            &[ecosystem::prometheus_operator::TESTS],
            &[ecosystem::kustomize::TESTS],
            &[ecosystem::olm::TESTS],
        ],
    },
];

fn main() -> ExitCode {
    let built = env!("CARGO_BIN_EXE_external-dns-operator");
    harness::BINARY.get_or_init(|| harness::path_setting("OPERATOR").unwrap_or_else(|| built.into()));
    if harness::second_cluster::serve_if_asked() { ExitCode::SUCCESS } else { runner::main(TIERS) }
}
