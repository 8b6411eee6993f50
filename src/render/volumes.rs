//! The volumes of an operand's pod. Each method adds one, and returns its mount.

use k8s_openapi::api::core::v1::{
    ConfigMapProjection, ConfigMapVolumeSource, DownwardAPIProjection, DownwardAPIVolumeFile, EmptyDirVolumeSource,
    KeyToPath, ObjectFieldSelector, ProjectedVolumeSource, SecretVolumeSource, ServiceAccountTokenProjection, Volume,
    VolumeMount, VolumeProjection,
};

use crate::resource::{
    Context, credentials_name,
    launch::{CONFIG_DIR, ProviderLaunch, TRUSTED_CA_DIR, TRUSTED_CA_FILE},
};

#[derive(Default)]
pub(super) struct Volumes(pub Vec<Volume>);

fn item(key: &str, path: &str) -> KeyToPath {
    KeyToPath { key: key.into(), path: path.into(), mode: None }
}

fn token(audience: Option<&str>, seconds: i64) -> VolumeProjection {
    let token = ServiceAccountTokenProjection {
        audience: audience.map(str::to_owned),
        expiration_seconds: Some(seconds),
        path: "token".into(),
    };
    VolumeProjection { service_account_token: Some(token), ..VolumeProjection::default() }
}

fn projected(sources: Vec<VolumeProjection>) -> Volume {
    Volume {
        projected: Some(ProjectedVolumeSource { sources: Some(sources), default_mode: None }),
        ..Volume::default()
    }
}

impl Volumes {
    fn add(&mut self, name: &str, path: &str, source: Volume) -> VolumeMount {
        if self.0.iter().all(|volume| volume.name != name) {
            self.0.push(Volume { name: name.into(), ..source });
        }
        VolumeMount { name: name.into(), mount_path: path.into(), read_only: Some(true), ..VolumeMount::default() }
    }

    pub fn empty(&mut self, name: &str, path: &str) -> VolumeMount {
        self.add(name, path, Volume { empty_dir: Some(EmptyDirVolumeSource::default()), ..Volume::default() })
    }

    pub fn trusted_ca(&mut self, cx: &Context<'_>) -> Option<VolumeMount> {
        let (name, items) = (cx.settings.trusted_ca.clone()?, Some(vec![item("ca-bundle.crt", TRUSTED_CA_FILE)]));
        let config_map = Some(ConfigMapVolumeSource { name, items, ..ConfigMapVolumeSource::default() });
        Some(self.add("trusted-ca", TRUSTED_CA_DIR, Volume { config_map, ..Volume::default() }))
    }

    /// What a process needs to reach the DNS provider.
    pub fn for_provider(&mut self, cx: &Context<'_>, launch: &ProviderLaunch) -> Vec<VolumeMount> {
        let mut mounts = Vec::from_iter(self.trusted_ca(cx));
        if let Some(file) = launch.file {
            let (secret_name, items) = (Some(credentials_name(cx.name)), Some(vec![item(file.key, file.name)]));
            let secret = Some(SecretVolumeSource { secret_name, items, ..SecretVolumeSource::default() });
            mounts.push(self.add(file.volume, CONFIG_DIR, Volume { secret, ..Volume::default() }));
        }
        if launch.bound_token {
            let source = projected(vec![token(Some("openshift"), 3600)]);
            mounts.push(self.add("bound-sa-token", "/var/run/secrets/openshift/serviceaccount", source));
        }
        mounts
    }

    /// What Kubernetes would otherwise mount into every container.
    pub fn token(&mut self) -> VolumeMount {
        let authority = ConfigMapProjection {
            name: "kube-root-ca.crt".into(),
            items: Some(vec![item("ca.crt", "ca.crt")]),
            optional: None,
        };
        let field_ref =
            Some(ObjectFieldSelector { api_version: Some("v1".into()), field_path: "metadata.namespace".into() });
        let namespace =
            DownwardAPIVolumeFile { path: "namespace".into(), field_ref, ..DownwardAPIVolumeFile::default() };
        let sources = vec![
            token(None, 3607),
            VolumeProjection { config_map: Some(authority), ..VolumeProjection::default() },
            VolumeProjection {
                downward_api: Some(DownwardAPIProjection { items: Some(vec![namespace]) }),
                ..VolumeProjection::default()
            },
        ];
        self.add("token", "/var/run/secrets/kubernetes.io/serviceaccount", projected(sources))
    }
}
