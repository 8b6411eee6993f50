//! The volumes of an operand's pod. Each method adds one, and returns its mount.

use k8s_openapi::api::core::v1::{
    ConfigMapProjection, ConfigMapVolumeSource, DownwardAPIProjection, DownwardAPIVolumeFile, EmptyDirVolumeSource,
    KeyToPath, ObjectFieldSelector, ProjectedVolumeSource, SecretVolumeSource, ServiceAccountTokenProjection, Volume,
    VolumeMount, VolumeProjection,
};

use super::unless_empty;
use crate::resource::{
    Context, credentials_name,
    launch::{BOUND_TOKEN_DIR, CONFIG_DIR, ProviderLaunch, TOKEN_DIR, TRUSTED_CA_DIR, TRUSTED_CA_FILE},
    volumes as written,
};

#[derive(Default)]
pub(super) struct Volumes(pub Vec<Volume>);

fn item(key: &str, path: &str) -> KeyToPath {
    KeyToPath { key: key.into(), path: path.into(), mode: None }
}

fn token(audience: Option<&str>, seconds: i64, path: &str) -> VolumeProjection {
    let token = ServiceAccountTokenProjection {
        audience: audience.map(str::to_owned),
        expiration_seconds: Some(seconds),
        path: path.into(),
    };
    VolumeProjection { service_account_token: Some(token), ..VolumeProjection::default() }
}

fn projected(sources: Vec<VolumeProjection>) -> Volume {
    Volume {
        projected: Some(ProjectedVolumeSource { sources: Some(sources), default_mode: None }),
        ..Volume::default()
    }
}

fn user_volume(volume: &written::Volume) -> Volume {
    let items = |items: &[written::Item]| unless_empty(items.iter().map(|each| item(&each.key, &each.path)).collect());
    let projection = |written::Projection { service_account_token: asked }: &written::Projection| {
        token(Some(&asked.audience), asked.expiration_seconds.unwrap_or(3600), &asked.path)
    };
    Volume {
        secret: volume.secret.as_ref().map(|secret| SecretVolumeSource {
            secret_name: Some(secret.secret_name.clone()),
            items: items(&secret.items),
            default_mode: secret.default_mode,
            optional: secret.optional,
        }),
        config_map: volume.config_map.as_ref().map(|map| ConfigMapVolumeSource {
            name: map.name.clone(),
            items: items(&map.items),
            default_mode: map.default_mode,
            optional: map.optional,
        }),
        empty_dir: volume.empty_dir.clone().map(|folder| EmptyDirVolumeSource {
            medium: folder.medium.filter(|medium| !medium.is_empty()),
            size_limit: folder.size_limit,
        }),
        ..volume
            .projected
            .as_ref()
            .map(|tokens| projected(tokens.sources.iter().map(projection).collect()))
            .unwrap_or_default()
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
            let source = projected(vec![token(Some("openshift"), 3600, "token")]);
            mounts.push(self.add("bound-sa-token", BOUND_TOKEN_DIR, source));
        }
        mounts.extend(self.users(cx, &cx.spec.workload().volume_mounts));
        mounts
    }

    /// Only what `spec.workload.volumes` declares can be mounted, so never a volume of the operator's.
    pub fn users(&mut self, cx: &Context<'_>, mounts: &[written::VolumeMount]) -> Vec<VolumeMount> {
        let mount = |mount: &written::VolumeMount| {
            let volume = cx.spec.workload().volumes.iter().find(|volume| volume.name == mount.name)?;
            Some(VolumeMount {
                sub_path: mount.sub_path.clone().filter(|path| !path.is_empty()),
                read_only: mount.read_only.filter(|read_only| *read_only),
                ..self.add(&mount.name, &mount.mount_path, user_volume(volume))
            })
        };
        mounts.iter().filter_map(mount).collect()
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
            token(None, 3607, "token"),
            VolumeProjection { config_map: Some(authority), ..VolumeProjection::default() },
            VolumeProjection {
                downward_api: Some(DownwardAPIProjection { items: Some(vec![namespace]) }),
                ..VolumeProjection::default()
            },
        ];
        self.add("token", TOKEN_DIR, projected(sources))
    }
}
