//! A second cluster, with its own control plane and node. It reaches this cluster's DNS server, and nothing else.
//!
//! Each is in a network namespace of its own, so their connections pass through Unix sockets.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::json;
use tempfile::TempDir;
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream, UnixListener, UnixStream},
};

use crate::{
    Json, RUNTIME, cluster_file,
    dns::Server,
    node::{self, HOST},
    operand,
    process::{Process, attempt, free_port},
    read, repository, until, yaml_documents,
};

/// The variable that tells the test program to be the second cluster. It names the folder of the sockets.
const FOLDER: &str = "SECOND_CLUSTER_FOLDER";

/// Passes each connection to the socket on to the address.
fn offer(socket: &Path, address: String) {
    let listener = RUNTIME.block_on(async { UnixListener::bind(socket) }).unwrap();
    RUNTIME.spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let server = TcpStream::connect(address.clone());
            tokio::spawn(async move { copy_bidirectional(&mut client, &mut server.await?).await });
        }
    });
}

/// Passes each connection to the address on to the socket.
fn reach(socket: PathBuf, address: &str) {
    let listener = RUNTIME.block_on(TcpListener::bind(address)).unwrap();
    RUNTIME.spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let server = UnixStream::connect(socket.clone());
            tokio::spawn(async move { copy_bidirectional(&mut client, &mut server.await?).await });
        }
    });
}

/// Runs the second cluster until it is told to stop, if this process was started for that. Returns whether it was.
pub fn serve_if_asked() -> bool {
    let Some(folder) = crate::path_setting(FOLDER) else { return false };
    reach(folder.join("dns"), &format!("{HOST}:53"));
    let config = yaml_documents(&read(cluster_file("kubeconfig"))).remove(0);
    offer(&folder.join("api"), config["clusters"][0]["cluster"]["server"].text().trim_start_matches("https://").into());
    node::reset();
    operand::install(&json!({}));
    Server::restore_tsig_secret();
    std::os::unix::fs::symlink(cluster_file("kubeconfig"), folder.join("kubeconfig")).unwrap();
    while folder.join("kubeconfig").exists() {
        crate::pause(200);
    }
    true
}

pub struct SecondCluster {
    process: Process,
    folder: TempDir,
}

impl SecondCluster {
    /// It installs the operator by itself.
    pub fn start() -> Self {
        let (folder, mut command) = (tempfile::tempdir().unwrap(), Command::new(repository("scripts/with-cluster.sh")));
        offer(&folder.path().join("dns"), format!("{HOST}:53"));
        command.arg("--node").arg(std::env::current_exe().unwrap()).env(FOLDER, folder.path());
        Self { process: Process::spawn(command), folder }
    }

    /// Waits for it, and gives the kubeconfig a context of each name: for this cluster, and for that one.
    pub fn name_contexts(&mut self, first: &str, second: &str) {
        let other = self.folder.path().join("kubeconfig");
        until("the second cluster", || {
            assert_eq!(self.process.exit_code(), None);
            other.exists()
        });
        let (mut config, port) = (yaml_documents(&read(cluster_file("kubeconfig"))).remove(0), free_port());
        reach(self.folder.path().join("api"), &format!("127.0.0.1:{port}"));
        let mut other = yaml_documents(&read(other)).remove(0);
        other["clusters"][0]["cluster"]["server"] = format!("https://localhost:{port}").into();
        for list in ["clusters", "users"] {
            other[list][0]["name"] = second.into();
            config[list].as_array_mut().unwrap().push(other[list][0].take());
        }
        let context = |name: &str, own: &str| json!({"name": name, "context": {"cluster": own, "user": own}});
        config["contexts"].as_array_mut().unwrap().extend([context(first, "local"), context(second, second)]);
        std::fs::write(cluster_file("kubeconfig"), config.to_string()).unwrap();
    }

    /// Removes the cluster at once, with its pods.
    pub fn stop(&mut self) {
        if std::fs::remove_file(self.folder.path().join("kubeconfig")).is_ok() {
            self.process.wait();
        }
    }
}

impl Drop for SecondCluster {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Applies an object in the cluster of a context.
#[track_caller]
pub fn apply(context: &str, object: &serde_json::Value) {
    attempt("kubectl", &["--context", context, "apply", "--filename=-"], object.to_string()).ok();
}
