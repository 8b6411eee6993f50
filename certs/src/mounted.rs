//! Certificates that something else writes to a folder.

use std::{convert::Infallible, path::PathBuf, sync::Arc, time::Duration};

use futures::{FutureExt, StreamExt};

use crate::{API_TIMEOUT, Configurations, Error, Serving, authority::unexpired, serving::Pair};

/// The kubelet swaps a symlink, which file notifications miss, so the contents are polled.
const POLL: Duration = Duration::from_secs(1);

/// Serves `tls.crt` and `tls.key` from a folder, and keeps the last good pair when they turn bad.
pub struct Mounted {
    pub dir: PathBuf,
    /// Where to add the folder's `ca.crt`, when no one else injects it.
    pub publish_to: Option<Configurations>,
    pub serving: Arc<Serving>,
}

#[derive(Default)]
struct Progress {
    served: (Vec<u8>, Vec<u8>),
    published: Option<Vec<String>>,
}

impl Mounted {
    pub async fn run(self) -> Infallible {
        let changes =
            self.publish_to.as_ref().map_or_else(|| futures::stream::pending().boxed(), Configurations::changes);
        let mut changes = changes.ready_chunks(16);
        let mut progress = Progress::default();
        let mut last_error = None;
        loop {
            let error = self.step(&mut progress).await.err().map(|error| error.to_string());
            if let Some(error) = error.as_ref().filter(|_| error != last_error) {
                tracing::warn!(error, dir = %self.dir.display(), "cannot load the certificate; keeping the last good one");
            }
            last_error = error;
            if tokio::time::timeout(POLL, changes.next()).await.is_ok() {
                progress.published = None;
            }
        }
    }

    async fn step(&self, progress: &mut Progress) -> Result<(), Error> {
        if let Some(configurations) = &self.publish_to {
            let ours = unexpired(&self.read("ca.crt")?);
            if ours.is_empty() {
                return Err(Error::read("ca.crt", "it holds no unexpired certificate"));
            }
            if progress.published.as_ref() != Some(&ours) {
                // Replicas see new files at different times, so each adds its own CA and removes no other.
                let merge = |present: &[String]| {
                    present.iter().chain(ours.iter().filter(|pem| !present.contains(pem))).cloned().collect()
                };
                if tokio::time::timeout(API_TIMEOUT, configurations.publish(merge).boxed()).await?? {
                    tokio::time::sleep(POLL).await;
                }
                progress.published = Some(ours);
            }
        }
        let files = (self.read("tls.crt")?, self.read("tls.key")?);
        if files != progress.served {
            self.serving.replace(Pair::from_pem(&files.0, &files.1)?);
            progress.served = files;
        }
        Ok(())
    }

    fn read(&self, name: &str) -> Result<Vec<u8>, Error> {
        std::fs::read(self.dir.join(name)).map_err(|cause| Error::read(name, cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::authority::Authority;

    #[tokio::test]
    async fn a_bad_file_keeps_the_last_good_pair_and_a_chain_replaces_it() {
        let dir = tempfile::tempdir().unwrap();
        let mounted = Mounted { dir: dir.path().into(), publish_to: None, serving: Arc::default() };
        let [first, second] = [1, 2].map(|hours| Authority::generate(Duration::from_hours(hours)).unwrap());
        let mut progress = Progress::default();
        let mut load = async |certificate: &str, key: &str| {
            std::fs::write(dir.path().join("tls.crt"), certificate).unwrap();
            std::fs::write(dir.path().join("tls.key"), key).unwrap();
            (mounted.step(&mut progress).await.map_err(|error| error.to_string()), mounted.serving.expiry())
        };

        let (loaded, expiry) = load(&first.certificate, &first.key).await;
        assert_eq!((loaded, expiry.is_some()), (Ok(()), true));
        for (certificate, cause) in [("", "no PEM block"), (second.certificate.as_str(), "does not suit")] {
            let (loaded, served) = load(certificate, &first.key).await;
            assert!(loaded.unwrap_err().contains(cause));
            assert_eq!(served, expiry);
        }
        let chain = format!("{}{}", second.certificate, first.certificate);
        assert!(load(&chain, &second.key).await.1 > expiry);
    }
}
