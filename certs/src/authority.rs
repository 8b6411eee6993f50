//! A certificate authority, and the leaves that it signs.

use std::{ops::Range, time::Duration};

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use time::OffsetDateTime;

use crate::{Error, serving::Pair};

/// Certificates start this far in the past, for API servers whose clock is behind.
const BACKDATE: Duration = Duration::from_mins(5);

#[derive(Clone)]
pub(crate) struct Authority {
    pub certificate: String,
    pub key: String,
    pub made: OffsetDateTime,
    not_after: OffsetDateTime,
}

impl Authority {
    pub fn generate(lifetime: Duration) -> Result<Self, Error> {
        let now = OffsetDateTime::now_utc();
        let name = format!("webhook-ca@{}", now.unix_timestamp_nanos());
        let mut params = params(&name, Vec::new(), now + lifetime)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::DigitalSignature];
        let key = KeyPair::generate()?;
        Self::load(params.self_signed(&key)?.pem(), key.serialize_pem())
    }

    /// Fails unless the certificate is unexpired and the key is its own.
    pub fn load(certificate: String, key: String) -> Result<Self, Error> {
        Pair::from_pem(certificate.as_bytes(), key.as_bytes())?;
        let Range { start, end } = pem_validity(&certificate)?;
        Ok(Self { certificate, key, made: start + BACKDATE, not_after: end })
    }

    pub fn lifetime(&self) -> Duration {
        (self.not_after - self.made).unsigned_abs()
    }

    /// With a third of its life left.
    pub fn renew_at(&self) -> OffsetDateTime {
        self.not_after - self.lifetime() / 3
    }

    pub fn sign(&self, hosts: &[String], lifetime: Duration) -> Result<Pair, Error> {
        let issuer = Issuer::from_ca_cert_pem(&self.certificate, KeyPair::from_pem(&self.key)?)?;
        let mut params = params("webhook", hosts.to_vec(), self.not_after.min(OffsetDateTime::now_utc() + lifetime))?;
        params.use_authority_key_identifier_extension = true;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let key = KeyPair::generate()?;
        Pair::from_pem(params.signed_by(&key, &issuer)?.pem().as_bytes(), key.serialize_pem().as_bytes())
    }
}

fn params(name: &str, hosts: Vec<String>, not_after: OffsetDateTime) -> Result<CertificateParams, Error> {
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name.push(DnType::CommonName, name);
    params.not_before = OffsetDateTime::now_utc() - BACKDATE;
    params.not_after = not_after;
    Ok(params)
}

pub(crate) fn validity(certificate: &CertificateDer<'_>) -> Result<Range<OffsetDateTime>, Error> {
    let (_, parsed) =
        x509_parser::parse_x509_certificate(certificate).map_err(|cause| Error::read("the certificate", cause))?;
    Ok(parsed.validity().not_before.to_datetime()..parsed.validity().not_after.to_datetime())
}

fn pem_validity(pem: &str) -> Result<Range<OffsetDateTime>, Error> {
    validity(&CertificateDer::from_pem_slice(pem.as_bytes()).map_err(|cause| Error::read("the certificate", cause))?)
}

/// The unexpired certificates of a PEM bundle, each as its own PEM text.
pub(crate) fn unexpired(bundle: &[u8]) -> Vec<String> {
    let now = OffsetDateTime::now_utc();
    String::from_utf8_lossy(bundle)
        .split_inclusive("-----END CERTIFICATE-----")
        .filter(|pem| pem_validity(pem).is_ok_and(|valid| valid.end > now))
        .map(|pem| format!("{}\n", pem.trim()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_hours(1);

    #[test]
    fn an_authority_needs_its_own_key() {
        let (one, other) = (Authority::generate(HOUR).unwrap(), Authority::generate(HOUR).unwrap());
        assert!(matches!(Authority::load(one.certificate, other.key), Err(Error::Pair(_))));
    }

    #[test]
    fn a_leaf_does_not_outlive_its_authority() {
        let authority = Authority::generate(HOUR).unwrap();
        let serving = crate::Serving::default();
        serving.replace(authority.sign(&["127.0.0.1".into()], 9 * HOUR).unwrap());
        assert_eq!(serving.expiry(), Some(authority.not_after.unix_timestamp()));
    }

    #[test]
    fn a_bundle_splits_into_its_certificates() {
        let pems = [(); 2].map(|()| Authority::generate(HOUR).unwrap().certificate);
        assert_eq!(unexpired(format!("{}\n{}junk", pems[0], pems[1]).as_bytes()), pems);
    }
}
