//! Every public library path of release 0.1.0. This file compiles only while each still resolves.
#![allow(unused_imports, deprecated, reason = "naming a path is the test")]

use external_dns_operator as library;
use library::{
    api::{Report, Rule, launch::Launch, providers::Provider, review::Facts},
    view::request::Path,
};

/// Names each item of a module, and after a colon its variants and associated items.
macro_rules! resolves {
    ($($module:path { $($item:ident $(: $($member:ident)+)?),* })*) => {$(
        const _: () = {
            use $module as module;
            $(use module::$item;)*
            $($($(let _ = $item::$member;)+)?)*
        };
    )*};
}

resolves! {
    library::api {
        GROUP, VERSION, API_VERSION, KIND, PLURAL, CONFIRM, DEFAULTED_NAMESPACES, OPERATOR, operand_name,
        credentials_name, Platform, Settings, confirms, Registry, Problem, Report, Condition, validate,
        Context: image dialect,
        Dialect: V014 V022,
        Image: DEFAULT DEFAULT_LEGACY identify,
        Guarded: of check,
        Rule: Schema Name Provider Domains Source Template Namespaces Ceiling Registry ExtraArgs Workload Ignored
            Ownership Guarded label,
        ExternalDNS: new,
        LogLevel: Debug Info Warning Error,
        Policy: Sync UpsertOnly CreateOnly,
        Spec: owner_id txt_prefix wildcard_replacement configure_registry decode zone_ids policy interval_seconds
            is_dry_run workload,
        ConditionStatus: True False Unknown,
        Status: condition
    }
    library::api::crd { NAME, definition, schema, outdated, Outline: paths hidden_field }
    library::api::defaults { spell_out, apply }
    library::api::domains {
        Domain, covers, configure,
        FilterType: Include Exclude,
        MatchType: Exact Pattern,
        Side: of included is_empty entries
    }
    library::api::flags { table, split, find, Flag: is_repeatable accepts }
    library::api::launch {
        File, CONFIG_DIR, TRUSTED_CA_DIR, TRUSTED_CA_FILE,
        Launch: switch mount,
        Variable: Text Credential
    }
    library::api::ownership { Claim: of overlaps, Claims: insert remove rivals rivals_of }
    library::api::providers {
        Traits, Process, Provider, MINTED_SECRET, SecretData, SecretReference,
        Authentication: Secret WorkloadIdentity,
        Credentials: None Named Minted secret,
        ProviderType: AWS GCP Azure BlueCat Infoblox Cloudflare RFC2136 PowerDNS Webhook ALL traits field,
        ProviderSpec: named_secret secret_field credentials traits is_keyless block
    }
    library::api::providers::webhook { Webhook }
    library::api::review { Facts, create, update, repair, clash }
    library::api::schema { apply_defaults, check }
    library::api::scope { MOST_NAMESPACES, Names, normalise, parse_ceiling, Scope: of of_gateways chooses }
    library::api::sources {
        DEFAULT_ANNOTATION_PREFIX, Traits, Access, optional_apis,
        Source: gateway_namespaces ingress_classes types annotation_prefix access optional_apis configure router_name
            service_types,
        HostnameAnnotation: Ignore Allow,
        Naming: Given Hosts Content,
        Reach: Scope Gateways Cluster,
        ApiResource: is_optional,
        SourceType: OpenShiftRoute Service CRD Ingress GatewayHTTPRoute GatewayGRPCRoute ALL traits
    }
    library::api::syntax::host_template { endings, has_actions }
    library::api::syntax::names {
        LABEL_LENGTH, namespace, object_name, label_key, label_value, normal_domain, domain, host, port, token
    }
    library::api::syntax::pattern { parse }
    library::api::syntax::quantity { parse }
    library::api::syntax::selector { check, check_term, compile, text, adds_terms }
    library::api::syntax::selector_text { parse }
    library::api::syntax::template { Analysis, analyse }
    library::api::workload { Workload, Resources }
    library::api::workload::env { ValueFrom, KeyReference, FieldReference, EnvVar: secret }
    library::cli { command, run }
    library::render {
        NAME_LABEL, INSTANCE_LABEL, MANAGED_BY_LABEL, OPERAND, APPLIED, ORIGIN, ORIGIN_VERSION, SPEC, STATE, COVERAGE,
        CLAIM, GUARDED, CREDENTIALS_REQUEST_NAMESPACE, digest, data_digest, owner_reference, service_account,
        credentials_origin, credentials, credentials_request, bindings, METRICS_PORT_NAME, arguments, Facts, deployment,
        Binding: API_VERSION prefix resource_of name role_owner object,
        Coverage: of is_scoped is_empty,
        State: Running Suspended NoNamespaces OwnershipClash of replicas
    }
    library::view { Config, run }
    library::view::request { Path: Discovery parse, Query: parse }
}

/// The members that cannot be named without a type, and the variant that is no value.
const _: fn(&mut Launch, &mut Report, &Path) = |launch, report, path| {
    Launch::flag(launch, "", "");
    Launch::flags(launch, "", [""]);
    Report::refuse(report, "", "");
    Report::refuse_as(report, Rule::Name, "", "");
    Report::warn(report, "", "");
    Report::check(report, "", Ok::<(), String>(()));
    let _ = matches!(path, Path::Objects { .. });
};

fn _trait_methods<P: Provider, F: Facts>() {
    let _ = (P::secret, P::credentials, P::configure, P::check, P::check_zone_id, P::doubt_zone_id, P::is_zone_alias);
    let _ = (P::zone_name, P::served_zones, P::public_zones, P::location, P::processes, P::credentials_request);
    let _ = (F::first_rival, F::has_secret, F::has_namespace, F::serves, F::chosen);
}
