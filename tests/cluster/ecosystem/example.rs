//! `examples/gitops` in a repository, and the steps that are the same under Flux and Argo CD.

use harness::{
    NAMESPACE, api,
    dns::{self, Server, TSIG_SECRET},
    ecosystem::{self, VERSION},
    gate,
    git::Repository,
    node,
    process::{Process, attempt},
    resources::{self, CONFIRM},
    until, until_equal,
};

const URL: &str = "https://git.example.com/platform/external-dns-operator.git";
const IMAGE: &str = "registry.example.com/external-dns-operator";
const RESOURCE: &str = "examples/gitops/resources/public.yaml";

pub struct Example {
    pub repository: Repository,
    _servers: (Server, Process),
}

impl Example {
    /// The provider becomes BIND, with the name of its Secret's key in the file of `values`. The operator's namespace
    /// does not exist.
    pub fn prepare(values: &str) -> Self {
        let (bind, repository) = (Server::bind(), Repository::serve());
        let provider = bind.provider.to_string().replace(r#""name":"tsig""#, r#""name":"cloudflare""#);
        let cloudflare = "\n    type: Cloudflare\n    cloudflare:\n      credentials: {name: cloudflare}";
        repository.replace(RESOURCE, cloudflare, &format!(" {provider}"));
        repository.replace(values, "apiToken:", "tsigSecret:");
        repository.commit();

        let namespace = format!("/api/v1/namespaces/{NAMESPACE}");
        api::delete(&namespace);
        ecosystem::provide_images(IMAGE);
        let external_secrets = ecosystem::start_external_secrets();
        ecosystem::store_token(TSIG_SECRET);
        until("the namespace to go", || api::get(&namespace).is_none());
        Self { repository, _servers: (bind, external_secrets) }
    }

    pub fn apply(&self, file: &str) {
        let manifests = self.repository.read(file).replace(URL, &self.repository.url);
        attempt("kubectl", &["apply", "--filename=-"], manifests).ok();
    }

    /// Commits the next release of the chart, has `sync` bring it in, and sees that no record changes.
    pub fn upgrade(&self, sync: impl Fn(&str)) {
        let (serial, image) = (dns::serial(), format!("{IMAGE}:99.0.0"));
        node::tag_operator(&image);
        let chart = "charts/external-dns-operator/Chart.yaml";
        self.repository.replace(chart, &format!("ersion: {VERSION}"), "ersion: 99.0.0");
        sync(&self.repository.commit());
        until("the new sidecar", || resources::template("public").to_string().contains(&image));
        resources::await_reason("public", "Ready", "Running");
        assert_eq!(dns::serial(), serial);
    }

    /// Deletes the sources of `publish`. A commit syncs while that is held, and another approves it.
    pub fn hold_and_approve(&self, sync: impl Fn(&str)) {
        api::delete("/apis/networking.k8s.io/v1/namespaces/team-a/ingresses");
        let id = gate::await_plan("public", "TooManyDeletions", 5);
        self.repository.replace(RESOURCE, "  name: public\n", "  name: public\n  labels: {edited: held}\n");
        sync(&self.repository.commit());
        assert_eq!(api::get(&resources::path("public")).unwrap()["metadata"]["labels"]["edited"], "held");
        assert_eq!(published(), 5);

        self.repository.replace(RESOURCE, "  annotations:\n", &format!("  annotations:\n    {CONFIRM}: plan={id}\n"));
        sync(&self.repository.commit());
        until_equal(published, &0);
        gate::await_no_plan("public");
    }
}

fn published() -> usize {
    dns::records().iter().filter(|record| record.contains(" A 192.0.2.")).count()
}

pub fn publish() {
    gate::hosts("team-a", "example.com", 1..6);
    until_equal(published, &5);
}

/// Changes whenever something writes a spec that the example declares.
pub fn generations() -> Vec<serde_json::Value> {
    let hooks = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/external-dns-operator";
    let secret = format!("/apis/external-secrets.io/v1/namespaces/{NAMESPACE}/externalsecrets/cloudflare");
    [resources::path("public"), resources::CRD.into(), api::own("deployments", NAMESPACE), hooks.into(), secret]
        .map(|path| api::get(&path).unwrap()["metadata"]["generation"].take())
        .into()
}
