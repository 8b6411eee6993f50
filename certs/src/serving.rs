//! The certificate in use, swappable while the server runs.

use std::sync::Arc;

use parking_lot::RwLock;
use rustls::{
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use time::OffsetDateTime;

use crate::{Error, authority::validity};

#[derive(Debug)]
pub(crate) struct Pair {
    key: Arc<CertifiedKey>,
    not_after: OffsetDateTime,
}

impl Pair {
    /// Takes a chain, leaf first, and its key.
    pub fn from_pem(chain: &[u8], key: &[u8]) -> Result<Self, Error> {
        let chain: Vec<CertificateDer<'static>> = CertificateDer::pem_slice_iter(chain)
            .collect::<Result<_, _>>()
            .map_err(|cause| Error::read("the certificate", cause))?;
        let leaf = chain.first().ok_or_else(|| Error::read("the certificate", "it holds no PEM block"))?;
        let not_after = validity(leaf)?.end;
        if not_after <= OffsetDateTime::now_utc() {
            return Err(Error::Expired);
        }
        let key = PrivateKeyDer::from_pem_slice(key).map_err(|cause| Error::read("the key", cause))?;
        let key = CertifiedKey::new(chain, rustls::crypto::ring::sign::any_supported_type(&key)?);
        key.keys_match()?;
        Ok(Self { key: Arc::new(key), not_after })
    }
}

/// What the TLS server presents. It is empty until there is a certificate that the API server trusts.
#[derive(Debug, Default)]
pub struct Serving(RwLock<Option<Pair>>);

impl Serving {
    pub(crate) fn replace(&self, pair: Pair) {
        tracing::info!(not_after = %pair.not_after, "serving a new certificate");
        *self.0.write() = Some(pair);
    }

    /// When the certificate expires, in Unix seconds.
    pub fn expiry(&self) -> Option<i64> {
        self.0.read().as_ref().map(|pair| pair.not_after.unix_timestamp())
    }

    pub fn is_ready(&self) -> bool {
        self.expiry().is_some_and(|expiry| expiry > OffsetDateTime::now_utc().unix_timestamp())
    }
}

impl ResolvesServerCert for Serving {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.read().as_ref().map(|pair| pair.key.clone())
    }
}
