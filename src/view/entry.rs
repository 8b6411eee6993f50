//! One object, held as the JSON that will be sent, compressed.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use kube::core::PartialObjectMeta;
use serde_json::value::{RawValue, to_raw_value};
use smol_str::SmolStr;

use crate::{k8s::watch::Object, names::Findings};

/// Namespace and name, which is also the order of a list.
pub type Key = (Arc<str>, Arc<str>);

/// The start of the first object of a kind. The others are much like it, so they compress well against it.
pub type Sample = Arc<OnceLock<Box<[u8]>>>;
/// Each compression indexes the sample anew.
const SAMPLE_BYTES: usize = 2048;

pub fn key_of(object: &Object) -> Key {
    (object.namespace().unwrap_or_default().into(), object.name().into())
}

pub fn annotations_of(object: &Object) -> BTreeMap<String, String> {
    let object = serde_json::from_str::<PartialObjectMeta>(object.json.get());
    object.ok().and_then(|object| object.metadata.annotations).unwrap_or_default()
}

#[derive(Debug)]
pub struct Entry {
    pub key: Key,
    /// The view's resource version. Clients resume from an object's version, so the API server's cannot be shown:
    /// it says nothing of how far the other namespaces' watches have come.
    pub version: u64,
    pub upstream_version: SmolStr,
    pub findings: Findings,
    /// As JSON.
    labels: SmolStr,
    /// The JSON that follows the resource version.
    tail: Box<[u8]>,
    tail_bytes: usize,
    sample: Sample,
}

impl Entry {
    /// It has no version until a store gives it one.
    pub fn new(object: &Object, api_version: &str, kind: &str, sample: &Sample) -> serde_json::Result<Self> {
        type Fields<'a> = BTreeMap<String, &'a RawValue>;
        let (api_version, kind) = (to_raw_value(api_version)?, to_raw_value(kind)?);
        let mut fields: Fields<'_> = serde_json::from_str(object.json.get())?;
        let mut metadata: Fields<'_> = serde_json::from_str(fields.remove("metadata").map_or("", RawValue::get))?;
        metadata.remove("resourceVersion");
        // Often half of the object, and of no use to a reader.
        metadata.remove("managedFields");
        // The items of a list come without these, and the objects of a watch need them.
        fields.extend([("apiVersion".to_owned(), &*api_version), ("kind".to_owned(), &*kind)]);
        let (head, rest) = (serde_json::to_string(&metadata)?, serde_json::to_string(&fields)?);
        let tail = format!("{},{}", &head[1..], &rest[1..]).into_bytes();
        let dictionary = sample.get_or_init(|| tail[..tail.len().min(SAMPLE_BYTES)].into());
        Ok(Self {
            key: key_of(object),
            version: 0,
            upstream_version: object.version().into(),
            findings: Findings::default(),
            labels: metadata.get("labels").copied().unwrap_or(RawValue::NULL).get().into(),
            tail: lz4_flex::block::compress_with_dict(&tail, dictionary).as_slice().into(),
            tail_bytes: tail.len(),
            sample: sample.clone(),
        })
    }

    /// Such as `ingress/team-a/shop`, for the label of its kind.
    pub fn source(&self, label: &str) -> String {
        [label, &self.key.0, &self.key.1].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }

    pub fn labels(&self) -> BTreeMap<String, String> {
        serde_json::from_str(&self.labels).unwrap_or_default()
    }

    pub fn size(&self) -> usize {
        self.tail_bytes
    }

    /// The object as of `version`, which for a deletion is later than its own.
    pub fn json(&self, version: u64) -> String {
        let dictionary = self.sample.get().map_or(&[][..], |sample| sample);
        // Were it to fail, the JSON would be broken, which no reader takes for an absent object.
        let tail = lz4_flex::block::decompress_with_dict(&self.tail, self.tail_bytes, dictionary).unwrap_or_default();
        format!(r#"{{"metadata":{{"resourceVersion":"{version}",{}"#, String::from_utf8_lossy(&tail))
    }
}
