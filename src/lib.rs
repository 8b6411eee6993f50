//! Runs external-dns for each `ExternalDNS` resource, and refuses resources that would crash it or lose records.
//!
//! docs/architecture.md has the order of these folders; each imports only from those before it. This library exists
//! for the binary and its tests; the supported interface is the command line and the resource.

pub mod cli;
pub mod decide;
pub mod dialect;
pub mod gate;
pub mod import;
mod k8s;
pub mod names;
mod operator;
pub mod render;
pub mod resource;
pub mod rules;
pub mod syntax;
pub mod view;
