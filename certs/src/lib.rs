//! Serving certificates for an admission webhook.
//!
//! A [`Serving`] is what the TLS server reads. Either [`SelfManaged`] or [`Mounted`] keeps it current.

mod authority;
mod bundle;
mod managed;
mod mounted;
mod serving;

pub use bundle::Configurations;
pub use managed::SelfManaged;
pub use mounted::Mounted;
pub use serving::Serving;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot make a certificate: {0}")]
    Generate(#[from] rcgen::Error),
    #[error("cannot read {what}: {cause}")]
    Read { what: String, cause: String },
    #[error("the key does not suit the certificate: {0}")]
    Pair(#[from] rustls::Error),
    #[error("the certificate has expired")]
    Expired,
    #[error("the webhook configurations named {0} do not exist yet")]
    NoConfiguration(String),
    #[error("an API request failed: {0}")]
    Api(#[from] kube::Error),
    #[error("the API server did not answer in time")]
    Timeout(#[from] tokio::time::error::Elapsed),
}

impl Error {
    fn read(what: impl Into<String>, cause: impl std::fmt::Display) -> Self {
        Self::Read { what: what.into(), cause: cause.to_string() }
    }
}

/// The bound on one round of API requests.
const API_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(10);
