//! The source for Traefik's IngressRoutes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Access, ApiResource, Kind, Naming, Reach, Source, Traits,
    description::{reads, resource},
};
use crate::{
    resource::launch::Arguments,
    syntax::text::{distinct, narrowed},
};

const GROUP: &str = "traefik.io";
const LEGACY_GROUP: &str = "traefik.containo.us";

/// Only the target annotation gives them an address.
const fn kinds_of(api_version: &'static str) -> [Kind; 3] {
    let http = Kind {
        name: "IngressRoute",
        label: "ingressroute",
        resource: resource(api_version, "ingressroutes"),
        hosts: &["spec.routes.match"],
        addresses: Some(&[]),
    };
    let (tcp, udp) = (resource(api_version, "ingressroutetcps"), resource(api_version, "ingressrouteudps"));
    [
        http,
        Kind { name: "IngressRouteTCP", label: "ingressroutetcp", resource: tcp, ..http },
        Kind { name: "IngressRouteUDP", label: "ingressrouteudp", resource: udp, hosts: &[], ..http },
    ]
}

const fn resources_of([http, tcp, udp]: &[Kind; 3]) -> [ApiResource; 3] {
    [http.resource, tcp.resource, udp.resource]
}

const NEW: [Kind; 3] = kinds_of("traefik.io/v1alpha1");
const OLD: [Kind; 3] = kinds_of("traefik.containo.us/v1alpha1");
const ROUTES: Access = reads("traefik-proxy", Reach::Scope, &resources_of(&NEW));
const LEGACY_ROUTES: Access = reads("traefik-proxy-legacy", Reach::Scope, &resources_of(&OLD));

pub(super) const TRAITS: Traits = Traits {
    options: ("traefik", |source| source.traefik.is_some()),
    managed_flags: &["traefik-*"],
    spec_fields: "Routes",
    status_fields: "",
    access: Some(|source, _| {
        source.traefik_groups().into_iter().map(|group| if group == GROUP { ROUTES } else { LEGACY_ROUTES }).collect()
    }),
    dropped: |old, new| {
        let lost = narrowed(&old.traefik_groups(), &new.traefik_groups(), "routes of the API group");
        vec![("spec.source.traefik.apiGroups", lost)]
    },
    configure,
    ..Traits::new(
        "traefik-proxy",
        Naming::Hosts,
        &[NEW[0], NEW[1], NEW[2], OLD[0], OLD[1], OLD[2]],
        &[ROUTES, LEGACY_ROUTES],
    )
};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "TraefikOptions")]
pub struct Options {
    /// The API groups to read. Without these options, it is traefik.io alone.
    #[schemars(length(min = 1))]
    pub api_groups: Vec<Group>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum Group {
    #[serde(rename = "traefik.io")]
    Current,
    #[serde(rename = "traefik.containo.us")]
    Legacy,
}

impl Source {
    fn traefik_groups(&self) -> Vec<&'static str> {
        let groups = self.traefik.as_ref().map_or(&[Group::Current][..], |options| &options.api_groups);
        distinct(groups.iter().map(|group| if *group == Group::Current { GROUP } else { LEGACY_GROUP }))
    }
}

fn configure(source: &Source, args: &mut Arguments) {
    let groups = source.traefik_groups();
    if groups.contains(&LEGACY_GROUP) {
        args.switch("traefik-enable-legacy");
    }
    if !groups.contains(&GROUP) {
        args.switch("traefik-disable-new");
    }
}
