//! Which objects are read.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::{Value, json};

use super::{draft::Draft, versions::Version};
use crate::{
    resource::sources::{DEFAULT_ANNOTATION_PREFIX, SERVICE_TYPES, SourceType},
    syntax::{
        selector_text,
        text::{distinct, quoted},
    },
};

const NEW_ANNOTATION_PREFIX: &str = "external-dns.kubernetes.io/";

pub(super) fn carry(draft: &mut Draft<'_>) {
    let types = types(draft);
    scope(draft, &types);
    for (flag, field) in [("label-filter", "source.labelFilter"), ("annotation-filter", "source.annotationFilter")] {
        match draft.text(flag).map(|text| selector_text::parse(&text)) {
            Some(Ok(selector)) => draft.set(field, json!(LabelSelector::from(selector))),
            Some(Err(cause)) => draft.differs(format!("--{flag} is left out, so more is published: {cause}")),
            None => {}
        }
    }
    let default = if draft.version < Version(22, 0) { DEFAULT_ANNOTATION_PREFIX } else { NEW_ANNOTATION_PREFIX };
    let prefix = draft.text("annotation-prefix").unwrap_or_else(|| default.into());
    draft.set("source.annotationPrefix", prefix);
    // That source reads the annotation whatever the flag says.
    let ignores = draft.is_on("ignore-hostname-annotation") && types != [SourceType::Pod];
    draft.set("source.hostnameAnnotation", if ignores { "Ignore" } else { "Allow" });
    let mut templates = draft.texts("fqdn-template");
    templates.retain(|template| template != r#"{{""}}"#);
    if types.iter().any(|kind| kind.traits().reads.templates) {
        draft.set("source.fqdnTemplate", templates);
    } else if !templates.is_empty() {
        draft.remark("--fqdn-template is left out, as these sources ignore it");
    }
    types.into_iter().for_each(|kind| options(draft, kind));
}

fn types(draft: &mut Draft<'_>) -> Vec<SourceType> {
    let mut types = Vec::new();
    for name in distinct(draft.texts("source")) {
        match SourceType::ALL.iter().find(|kind| kind.traits().name == name) {
            Some(kind) => types.push(*kind),
            None if name == "empty" => {}
            None => {
                draft.differs(format!("--source {} is not offered, so its records would be deleted", quoted(&name)));
            }
        }
    }
    if types.is_empty() {
        draft.differs("no source carries over; Ingress stands in its place, and the resource is suspended");
        draft.set("suspend", true);
        types.push(SourceType::Ingress);
    }
    draft.set("source.type", json!(types[0]));
    draft.set("source.additionalTypes", json!(types[1..]));
    types
}

fn scope(draft: &mut Draft<'_>, types: &[SourceType]) {
    let [own, gateways] = ["namespace", "gateway-namespace"].map(|flag| distinct(draft.texts(flag)));
    if types.iter().any(|kind| kind.traits().name.starts_with("gateway-")) {
        if gateways.is_empty() && !own.is_empty() && !draft.pod.is_operand {
            draft.differs("Gateways were read in every namespace; list theirs in spec.source.gateway.namespaces");
        }
        draft.set("source.gateway.namespaces", (gateways != own).then_some(gateways));
    } else if draft.pod.is_operand {
        draft.set("source.gateway.namespaces", gateways);
    } else if !gateways.is_empty() {
        draft.remark("--gateway-namespace is left out, as these sources ignore it");
    }
    draft.set("source.namespaces", own);
}

fn options(draft: &mut Draft<'_>, kind: SourceType) {
    let (field, value): (_, Value) = match kind {
        SourceType::Service => return services(draft),
        SourceType::Ingress => ("source.ingress.classes", draft.texts("ingress-class").into()),
        SourceType::OpenShiftRoute => {
            ("source.openshiftRouteOptions.routerName", draft.text("openshift-router-name").into())
        }
        SourceType::TraefikProxy => {
            let current = (!draft.is_on("traefik-disable-new")).then_some("traefik.io");
            let legacy = draft.is_on("traefik-enable-legacy").then_some("traefik.containo.us");
            (
                "source.traefik.apiGroups",
                legacy.map(|legacy| current.into_iter().chain([legacy]).collect::<Vec<_>>()).into(),
            )
        }
        _ => return,
    };
    draft.set(field, value);
}

/// Without `source.service`, a resource publishes what external-dns does without flags.
fn services(draft: &mut Draft<'_>) {
    let (mut types, is_internal) = (draft.texts("service-type-filter"), draft.is_on("publish-internal-services"));
    if types.is_empty() && is_internal {
        types = SERVICE_TYPES.map(String::from).into();
    }
    let is_headless_only = !is_internal && types.iter().any(|kind| kind == "ClusterIP");
    draft.set("source.service.serviceType", types);
    draft.set("source.service.headlessOnly", is_headless_only.then_some(true));
}
