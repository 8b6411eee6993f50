//! What is kept of an `ExternalDNS`. Spec and status stay JSON, which is a fraction of their decoded size.

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::Meta;
use crate::{
    resource::{
        self, Approval, Confirmations, Spec, Status,
        gate::{self, Orders},
        order::{GIVEN_BY, Givers, ORDER, Order},
        scope::Scope,
    },
    rules::{account::AccountUse, defaults},
    syntax::{digest, names, packed::Packed},
};

#[derive(Deserialize, Debug, PartialEq)]
#[serde(from = "Fields")]
pub struct Resource {
    pub uid: Box<str>,
    pub generation: i64,
    /// In Unix seconds.
    pub created: i64,
    pub deleting: bool,
    /// The confirm annotation.
    pub confirmed: String,
    /// What its other annotations ask of its gates.
    orders: Option<Box<Orders>>,
    /// See [`gate::LIFETIME`].
    pub lifetime: Option<u32>,
    pub spec: Box<str>,
    status: Packed,
    /// The Secret that its provider names.
    pub secret: Option<Box<str>>,
    /// Those that its pod reads itself.
    pub uncopied_secrets: Box<[Box<str>]>,
    /// The existing ServiceAccount that it runs as.
    pub account: Option<Box<AccountUse>>,
    /// Whether minted credentials would need more than the usual permissions.
    pub needs_extra_permission: bool,
    /// Whether it names or selects namespaces.
    pub scoped: bool,
    pub operand_namespace: Option<Box<str>>,
}

#[derive(Deserialize)]
pub struct Fields {
    metadata: Meta,
    spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OperandNamespace {
    operand_namespace: Option<Box<str>>,
}

fn orders_in(metadata: &Meta) -> Orders {
    let text =
        |key: &str| metadata.annotations.get(key).map(String::as_str).filter(|text| text.len() <= Order::MOST_BYTES);
    let givers = Givers::parse(text(GIVEN_BY));
    let order = |json: &str| Some(Order { by: givers.of(json), ..serde_json::from_str(json).ok()? });
    Orders {
        undo: text(gate::UNDO).map(|order| order.trim().to_lowercase()),
        order: text(ORDER).and_then(order),
        preview_of: text(gate::PREVIEW_OF).filter(|name| names::object_name(name).is_ok()).map(String::from),
        givers,
        ..Orders::default()
    }
}

impl From<Fields> for Resource {
    fn from(Fields { mut metadata, spec, status }: Fields) -> Self {
        let spec = spec.map_or_else(|| "{}".into(), Box::<str>::from);
        let place = status.as_ref().and_then(|status| serde_json::from_str::<OperandNamespace>(status.get()).ok());
        let decoded = Spec::decode(&spec).ok();
        let source = decoded.as_ref().map(|spec| &spec.source);
        Self {
            orders: Some(orders_in(&metadata)).filter(|orders| *orders != Orders::default()).map(Box::new),
            uid: metadata.uid.into(),
            generation: metadata.generation,
            created: metadata.creation_timestamp.map_or(0, |time| time.0.as_second()),
            deleting: metadata.deletion_timestamp.is_some(),
            confirmed: metadata.annotations.remove(resource::CONFIRM).unwrap_or_default(),
            lifetime: metadata.annotations.get(gate::LIFETIME).and_then(|seconds| seconds.parse().ok()),
            secret: decoded.as_ref().and_then(|spec| spec.provider.named_secret()).map(Box::from),
            uncopied_secrets: decoded.iter().flat_map(Spec::uncopied_secrets).map(|(_, name)| name.into()).collect(),
            account: decoded.as_ref().and_then(AccountUse::of).map(Box::new),
            needs_extra_permission: decoded
                .as_ref()
                .is_some_and(|spec| spec.provider.block().extra_permission(spec).is_some()),
            scoped: source.is_some_and(|s| Scope::of(s).or_else(|| Scope::of_gateways(s)).is_some()),
            operand_namespace: place.and_then(|place| place.operand_namespace),
            spec,
            status: Packed::of(&status),
        }
    }
}

impl Resource {
    /// A status that does not decode counts as none, and is replaced.
    pub fn status(&self) -> Status {
        self.status.unpack()
    }

    pub fn orders(&self) -> Orders {
        let mut bytes = 0;
        let approvals = Confirmations::from(self.confirmed.as_str()).values("plan").take_while(|text| {
            // With its quotes and its comma.
            bytes += text.len() + 3;
            bytes <= Approval::MOST_BYTES
        });
        Orders {
            approved: approvals.map(str::to_lowercase).collect(),
            ..self.orders.as_deref().cloned().unwrap_or_default()
        }
    }

    /// Whether `suspend` is set, even in a spec that does not decode.
    pub fn is_suspended(&self) -> bool {
        serde_json::from_str::<Value>(&self.spec).is_ok_and(|spec| spec["suspend"] == true)
    }

    /// The generation and a digest of what the spec means. An edit changes both. If only the digest changes, the API
    /// server is hiding fields.
    pub fn fingerprint(&self, name: &str) -> String {
        let mut spec: Value = serde_json::from_str(&self.spec).unwrap_or_default();
        defaults::spell_out(&mut spec, name);
        spec.sort_all_objects();
        format!("{}/{}", self.generation, digest::digest(spec.to_string()))
    }
}
