//! The rules for volumes and their mounts: the API server's, and that none opens or hides what is the operator's.

use std::{collections::BTreeSet, path::Path};

use crate::{
    resource::{
        Context, Report, check_config_map_name,
        launch::{BOUND_TOKEN_DIR, CONFIG_DIR, ProviderLaunch, TOKEN_DIR, TRUSTED_CA_DIR, VIEW_DIR},
        volumes::{Item, Projected, Volume, VolumeMount},
    },
    syntax::{
        names, quantity,
        text::{nearest, quoted},
    },
};

const OWN_VOLUMES: [&str; 5] = ["bound-sa-token", "token", "trusted-ca", "view", "webhook-tmp"];
const KERNEL_DIRS: [&str; 3] = ["/dev", "/proc", "/sys"];
/// Where images keep external-dns and its libraries. A mount there would run another program in its place.
const PROGRAM_DIRS: [&str; 8] =
    ["/bin", "/ko-app", "/lib", "/lib64", "/opt/bitnami/external-dns/bin", "/usr/bin", "/usr/lib", "/usr/lib64"];

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let (workload, webhook) = (cx.spec.workload(), cx.spec.provider.webhook_block());
    let sidecars_mounts = webhook.map_or(&[][..], |webhook| &webhook.volume_mounts);
    if workload.volumes.is_empty() && workload.volume_mounts.is_empty() && sidecars_mounts.is_empty() {
        return;
    }
    let mut launch = ProviderLaunch::default();
    cx.spec.provider.block().configure(cx, &mut launch);

    let mut seen = BTreeSet::new();
    for (index, volume) in workload.volumes.iter().enumerate() {
        let (field, name) = (format!("spec.workload.volumes[{index}]"), volume.name.as_str());
        let name_field = format_args!("{field}.name");
        if names::namespace(name).is_err() {
            let advice = "use up to 63 lower-case letters, digits and inner hyphens";
            report.refuse(name_field, format!("{} is not a volume's name; {advice}", quoted(name)));
        } else if OWN_VOLUMES.contains(&name) || launch.file.is_some_and(|file| file.volume == name) {
            report.refuse(name_field, format!("{name} is a volume of the operator's; choose another name"));
        } else if !seen.insert(name) {
            report.refuse(name_field, format!("{name} is given twice; keep one"));
        } else if workload.volume_mounts.iter().chain(sidecars_mounts).all(|mount| mount.name != name) {
            report.warn(name_field, format!("{name} is mounted nowhere, so the pod does not get it"));
        }
        check_source(cx, volume, &field, report);
    }

    let mut taken = Vec::from(KERNEL_DIRS);
    taken.extend(cx.settings.trusted_ca.as_ref().map(|_| TRUSTED_CA_DIR));
    check_mounts(cx, sidecars_mounts, "spec.provider.webhook.volumeMounts", &taken, report);
    taken.extend(PROGRAM_DIRS.into_iter().chain([TOKEN_DIR, VIEW_DIR]));
    taken.extend(launch.file.map(|_| CONFIG_DIR).into_iter().chain(launch.bound_token.then_some(BOUND_TOKEN_DIR)));
    check_mounts(cx, &workload.volume_mounts, "spec.workload.volumeMounts", &taken, report);
    if webhook.is_some() && !workload.volume_mounts.is_empty() {
        let message = "does not reach a webhook provider; for that, use spec.provider.webhook.volumeMounts";
        report.warn("spec.workload.volumeMounts", message);
    }
}

fn check_source(cx: &Context<'_>, volume: &Volume, field: &str, report: &mut Report) {
    match (&volume.secret, &volume.config_map, &volume.empty_dir, &volume.projected) {
        (Some(secret), None, None, None) => {
            let name = cx.settings.check_mounted_secret_name(&secret.secret_name);
            report.check(format_args!("{field}.secret.secretName"), name);
            check_items(&secret.items, &format!("{field}.secret"), report);
        }
        (None, Some(map), None, None) => {
            report.check(format_args!("{field}.configMap.name"), check_config_map_name(&map.name));
            check_items(&map.items, &format!("{field}.configMap"), report);
        }
        (None, None, Some(folder), None) => {
            if let Some(medium) = folder.medium.as_deref().filter(|medium| !["", "Memory"].contains(medium)) {
                let message = format!("{} is not Memory; for the node's disk, leave it out", quoted(medium));
                report.refuse(format_args!("{field}.emptyDir.medium"), message);
            }
            if let Some(limit) = &folder.size_limit {
                report.check(format_args!("{field}.emptyDir.sizeLimit"), quantity::parse(&limit.0));
            }
        }
        (None, None, None, Some(projected)) => check_tokens(projected, &format!("{field}.projected.sources"), report),
        _ => report.refuse(field, "needs exactly one of secret, configMap, emptyDir and projected"),
    }
}

fn check_items(items: &[Item], field: &str, report: &mut Report) {
    for (index, item) in items.iter().enumerate() {
        report.check(format_args!("{field}.items[{index}].key"), names::data_key(&item.key));
        report.check(format_args!("{field}.items[{index}].path"), names::relative_path(&item.path));
    }
}

fn check_tokens(projected: &Projected, field: &str, report: &mut Report) {
    if projected.sources.is_empty() {
        report.refuse(field, "is empty; add a serviceAccountToken");
    }
    let mut paths = BTreeSet::new();
    for (index, token) in projected.sources.iter().map(|source| &source.service_account_token).enumerate() {
        let field = format!("{field}[{index}].serviceAccountToken");
        if token.audience.trim().is_empty() {
            report.refuse(format_args!("{field}.audience"), "is blank; name the service that takes the token");
        }
        report.check(format_args!("{field}.path"), names::relative_path(&token.path));
        if !paths.insert(Path::new(&token.path)) {
            report.refuse(format_args!("{field}.path"), format!("{} is given twice; keep one", quoted(&token.path)));
        }
    }
}

/// `taken` are the folders that a mount may neither enter nor cover.
fn check_mounts(cx: &Context<'_>, mounts: &[VolumeMount], list: &str, taken: &[&str], report: &mut Report) {
    let declared = || cx.spec.workload().volumes.iter().map(|volume| volume.name.as_str());
    let mut seen = BTreeSet::new();
    for (index, mount) in mounts.iter().enumerate() {
        let (field, text) = (format!("{list}[{index}]"), mount.mount_path.as_str());
        if declared().all(|name| name != mount.name) {
            let hint = nearest(&mount.name, declared());
            let message = format!("{} is not in spec.workload.volumes{hint}", quoted(&mount.name));
            report.refuse(format_args!("{field}.name"), message);
        }
        let (path, path_field) = (Path::new(text), format_args!("{field}.mountPath"));
        if !text.starts_with('/') || text.split('/').any(|part| part == "..") || text.contains(char::is_control) {
            report.refuse(path_field, format!("{} is not an absolute path; write one like /etc/dns", quoted(text)));
        } else if let Some(own) = taken.iter().find(|own| path.starts_with(own) || Path::new(own).starts_with(path)) {
            report
                .refuse(path_field, format!("overlaps {own}, which the container needs as it is; choose another path"));
        } else if !seen.insert(path) {
            report.refuse(path_field, format!("{} is given twice; keep one", quoted(text)));
        }
        if let Some(part) = mount.sub_path.as_deref().filter(|part| !part.is_empty()) {
            report.check(format_args!("{field}.subPath"), names::relative_path(part));
        }
    }
}
