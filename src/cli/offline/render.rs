//! `render`: the objects that the operator would make. It reads no Secret, so it can print no secret value.

use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, to_value};

use super::Input;
use crate::{
    cli,
    render::{self, Coverage, Facts},
    resource::{
        Context,
        gate::Orders,
        providers::{Credentials, SecretData},
        scope::{self, Names, Scope},
    },
};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// The namespaces that a namespaceSelector is taken to match [default: all that the resource or --namespaces lists]
    #[arg(long)]
    selected_namespaces: Option<Vec<String>>,
}

pub fn run(options: &Options) -> anyhow::Result<ExitCode> {
    let outcome = options.input.check()?;
    eprint!("{}", outcome.text());
    // Half of the objects, piped into another tool, would pass for all of them.
    if outcome.exit_code() != ExitCode::SUCCESS {
        return Ok(outcome.exit_code());
    }
    let selected = options.selected_namespaces.as_deref().map(scope::normalise);
    for (name, spec) in &outcome.admitted {
        let cx = Context { name, spec, settings: &outcome.settings, platform: &outcome.platform };
        let coverage = assumed_coverage(&cx, selected.as_ref());
        if coverage.is_empty() {
            eprintln!("warning: {name} is shown with no namespace to read; name some with --selected-namespaces");
        }
        for mut object in objects(&cx, &coverage)? {
            // Only a cluster gives out uids.
            object["metadata"].as_object_mut().and_then(|metadata| metadata.remove("ownerReferences"));
            cli::print(&format!("---\n{}", cli::yaml(&object)?))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Every listed namespace is taken to exist.
fn assumed_coverage(cx: &Context<'_>, selected: Option<&Names>) -> Coverage {
    let source = &cx.spec.source;
    let selected = selected.filter(|_| source.namespace_selector.is_some());
    let sources = Scope::of(source).map(|scope| {
        let limits = [scope.list.as_ref(), cx.settings.ceiling.as_ref(), selected].into_iter().flatten();
        limits.cloned().reduce(|chosen, limit| &chosen & &limit).unwrap_or_default()
    });
    Coverage { sources, gateways: Scope::of_gateways(source).and_then(|scope| scope.list) }
}

fn objects(cx: &Context<'_>, coverage: &Coverage) -> serde_json::Result<Vec<Value>> {
    let credentials = cx.spec.provider.credentials(cx.platform);
    let makes_account = cx.spec.workload().existing_account().is_none();
    let mut objects = Vec::from_iter(makes_account.then(|| to_value(render::service_account(cx, ""))));
    objects.extend((credentials == Credentials::Minted).then(|| to_value(render::credentials_request(cx))));
    objects.extend(credentials.secret().map(|secret| {
        let mut copy = render::credentials(cx, "", secret, "", &SecretData::new());
        copy.metadata.annotations.get_or_insert_default().retain(|key, _| key == render::ORIGIN);
        to_value(copy)
    }));
    let owner = render::owner_reference(cx.name, "");
    objects.extend(render::bindings(cx, coverage).iter().map(|binding| to_value(binding.object(cx, &owner))));
    let facts = Facts { uid: "", coverage, credentials_digest: None, trusted_ca_digest: None };
    objects.extend(render::journal(cx, "", &Orders::default()).iter().map(to_value));
    objects.extend(render::deployments(cx, &facts).iter().map(to_value));
    objects.into_iter().collect()
}
