//! How a ledger or a page is stored: gzipped JSON in a ConfigMap, beside the version of the format.

use std::io::{self, BufWriter, Read};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use k8s_openapi::{ByteString, api::core::v1::ConfigMap};
use serde::{Serialize, de::DeserializeOwned};

const VERSION_KEY: &str = "version";
const VERSION: &str = "1";
const CONTENT_KEY: &str = "content.json.gz";
const MOST_BYTES: u64 = 64 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("has the format {0:?}, which this release does not know; upgrade the operator")]
    Version(String),
    #[error("is damaged ({0}); delete it, and the operator makes an empty one")]
    Damaged(#[from] io::Error),
}

/// A ConfigMap that the operator has just made gives the default.
pub fn decode<T: DeserializeOwned + Default>(stored: &ConfigMap) -> Result<T, FormatError> {
    let version = stored.data.as_ref().and_then(|data| data.get(VERSION_KEY)).map(String::as_str);
    let content = stored.binary_data.as_ref().and_then(|data| data.get(CONTENT_KEY));
    match (version, content) {
        (None | Some(VERSION), None) => Ok(T::default()),
        (Some(VERSION), Some(content)) => {
            let mut json = Vec::new();
            GzDecoder::new(&content.0[..]).take(MOST_BYTES).read_to_end(&mut json)?;
            Ok(serde_json::from_slice(&json).map_err(io::Error::from)?)
        }
        (other, _) => Err(FormatError::Version(other.unwrap_or_default().into())),
    }
}

/// A ConfigMap without metadata.
pub fn encode(content: &impl Serialize) -> io::Result<ConfigMap> {
    let mut writer = BufWriter::new(GzEncoder::new(Vec::new(), Compression::new(3)));
    serde_json::to_writer(&mut writer, content)?;
    let bytes = writer.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
    Ok(ConfigMap {
        data: Some([(VERSION_KEY.into(), VERSION.into())].into()),
        binary_data: Some([(CONTENT_KEY.into(), ByteString(bytes))].into()),
        ..ConfigMap::default()
    })
}
