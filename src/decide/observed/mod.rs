//! What is kept of each kind of object: memory follows what a decision needs, not what the objects hold.

mod bindings;
mod deployment;
mod journal;
mod metadata;
mod objects;
mod pod;
mod resource;
mod secrets;

pub use bindings::Binding;
pub use deployment::Deployment;
pub use journal::JournalPart;
pub use metadata::{Child, Meta, OnlyMeta, Owner, Versioned};
pub use objects::{Infrastructure, Namespace, TrustedCa};
pub use pod::{Pod, Trouble};
pub use resource::Resource;
pub use secrets::{CredentialsCopy, ExternalSecret, SecretContent, SourceSecret};
