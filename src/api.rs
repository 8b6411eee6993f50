//! The library paths of release 0.1.0. New code uses the folders that they come from.

pub use crate::{
    dialect::{Dialect, Image, flags},
    resource::{
        API_VERSION, CONFIRM, Condition, ConditionStatus, Context, DEFAULTED_NAMESPACES, ExternalDNS, GROUP, KIND,
        LogLevel, OPERATOR, PLURAL, Platform, Policy, Problem, Registry, Report, Rule, Settings, Spec, Status, VERSION,
        crd, credentials_name, domains, launch, operand_name, providers, scope, sources,
    },
    rules::{Guarded, confirms, defaults, ownership, review, schema, validate},
};

pub mod syntax {
    pub use crate::syntax::{names, pattern, quantity, selector_text, template, template::hosts as host_template};

    pub mod selector {
        pub use crate::{
            rules::selector::{check, check_term},
            syntax::selector::{adds_terms, compile, text},
        };
    }
}

pub mod workload {
    pub use crate::resource::{
        env,
        workload::{Resources, Workload},
    };
}
