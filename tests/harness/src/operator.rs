//! The operator as a process, with the arguments and the RBAC that the chart gives its pod.

use std::{
    path::PathBuf,
    process::Command,
    sync::{LazyLock, Mutex, PoisonError},
};

use serde_json::{Value, json};

use crate::{
    Json, NAMESPACE, api, chart, eventually,
    process::{Process, free_port, http_get},
    resources,
};

pub static WEBHOOK_PORT: LazyLock<u16> = LazyLock::new(free_port);

/// Installs the chart with no pods, and with webhooks that call this machine.
pub fn install(values: &Value) {
    static INSTALLED: Mutex<Option<Value>> = Mutex::new(None);
    let mut installed = INSTALLED.lock().unwrap_or_else(PoisonError::into_inner);
    if installed.as_ref() != Some(values) {
        let base = json!({"replicaCount": 0, "webhook": {"url": format!("https://127.0.0.1:{}", *WEBHOOK_PORT)}});
        chart::helm("helm upgrade --install --create-namespace --history-max=2", &chart::merged(base, values)).ok();
        api::secret("aws-keys", &json!({"aws_access_key_id": "id", "aws_secret_access_key": "key"}));
        *installed = Some(values.clone());
    }
}

pub struct Operator {
    pub process: Process,
    probes: u16,
    pub metrics_port: u16,
}

/// How to start it, beyond what the chart says.
#[derive(Default)]
pub struct Launch {
    pub flags: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    pub kubeconfig: Option<PathBuf>,
}

impl Launch {
    pub fn with(flags: &[&str]) -> Self {
        Self { flags: flags.iter().map(ToString::to_string).collect(), ..Self::default() }
    }

    /// Starts it, and waits until it is ready.
    pub fn start(self) -> Operator {
        let pod = &api::get(&api::own("deployments", NAMESPACE)).unwrap()["spec"]["template"]["spec"];
        let (probes, metrics_port) = (free_port(), free_port());
        let mut command = Command::new(crate::binary());
        command
            .args(pod["containers"][0]["args"].texts())
            .args(["--leader-elect=false", "--enable-platform-detection=false", "--shutdown-delay=0"])
            .arg("--webhook-hosts=127.0.0.1")
            .arg(format!("--webhook-bind-address=127.0.0.1:{}", *WEBHOOK_PORT))
            .arg(format!("--health-probe-bind-addr=127.0.0.1:{probes}"))
            .arg(format!("--metrics-bind-address=127.0.0.1:{metrics_port}"))
            .args(self.flags)
            .env_clear()
            .env("KUBECONFIG", self.kubeconfig.unwrap_or_else(|| api::kubeconfig_of(NAMESPACE)))
            .envs(self.env);
        let mut operator = Operator { process: Process::spawn(command), probes, metrics_port };
        operator.await_ready();
        operator
    }
}

impl Operator {
    /// Installs the chart with these values, and starts the operator.
    pub fn with(values: &Value) -> Self {
        install(values);
        let operator = Launch::default().start();
        resources::await_admission();
        operator
    }

    pub fn start() -> Self {
        Self::with(&json!({}))
    }

    pub fn restart(&mut self) {
        self.process.restart();
        self.await_ready();
    }

    pub fn await_ready(&mut self) {
        eventually("the operator to be ready", || {
            assert_eq!(self.process.exit_code(), None, "the operator exited");
            http_get(&format!("http://127.0.0.1:{}/readyz", self.probes))
        });
    }

    pub fn metrics(&self) -> String {
        http_get(&format!("http://127.0.0.1:{}/metrics", self.metrics_port)).unwrap()
    }

    /// The sum of the series that begin like this, after the common prefix.
    pub fn metric(&self, series: &str) -> u64 {
        let (metrics, start) = (self.metrics(), format!("external_dns_operator_{series}"));
        let lines = metrics.lines().filter(|line| line.starts_with(&start));
        lines.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    }

    /// Waits until it leads, and has nothing left to do.
    pub fn settle(&self) {
        let mut before = None;
        crate::until("the operator to settle", || {
            crate::pause(500);
            let now = Some(self.metric("reconciles_total"));
            std::mem::replace(&mut before, now) == now && self.metric("queue_depth") == 0 && self.metric("leader") == 1
        });
    }
}

/// Lets `write` store what the webhook would refuse, as can happen before it is installed.
pub fn without_webhooks(write: impl FnOnce()) {
    let select = |selector: Value| {
        for kind in ["mutating", "validating"] {
            let path = format!("/apis/admissionregistration.k8s.io/v1/{kind}webhookconfigurations/{NAMESPACE}");
            let mut configuration = api::get(&path).unwrap();
            configuration["webhooks"][0]["objectSelector"] = selector.clone();
            api::call("PUT", &path, &configuration).ok();
        }
    };
    select(json!({"matchLabels": {"never": "matches"}}));
    crate::until("the webhooks to be off", || {
        let reply = resources::dry_run(&resources::resource("operator", &json!({})));
        reply.is_ok() && reply.body["spec"]["policy"].is_null()
    });
    write();
    select(json!({}));
}
