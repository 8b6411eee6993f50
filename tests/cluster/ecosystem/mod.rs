//! The examples and the chart's options, with the real tools that they are for.

pub mod argo_cd;
pub mod cert_manager;
mod example;
pub mod external_secrets;
pub mod flux;
pub mod kustomize;
pub mod olm;
pub mod prometheus_operator;
