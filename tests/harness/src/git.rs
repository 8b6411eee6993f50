//! A copy of the chart and the examples in a Git repository, served over HTTP on loopback.

use std::os::unix::fs::PermissionsExt;

use tempfile::TempDir;

use crate::process::{Process, free_port, run};

pub struct Repository {
    pub url: String,
    folder: TempDir,
    _server: Process,
}

impl Repository {
    /// It has no commit yet.
    pub fn serve() -> Self {
        let (folder, address) = (tempfile::tempdir().unwrap(), format!("127.0.0.1:{}", free_port()));
        let root = folder.path().to_str().unwrap();
        run("git", &["init", "--quiet", "--initial-branch=main", &format!("{root}/copy")]);
        run("cp", &["--recursive", "charts", "examples", &format!("{root}/copy")]);
        let script = folder.path().join("cgi-bin/git");
        std::fs::create_dir(script.parent().unwrap()).unwrap();
        let backend = format!("#!/bin/sh\nGIT_PROJECT_ROOT={root} GIT_HTTP_EXPORT_ALL=1 exec git http-backend\n");
        std::fs::write(&script, backend).unwrap();
        std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
        let server = Process::start("busybox", &["httpd", "-f", "-p", &address, "-h", root], &[]);
        Self { url: format!("http://{address}/cgi-bin/git/copy"), folder, _server: server }
    }

    pub fn read(&self, file: &str) -> String {
        crate::read(self.folder.path().join("copy").join(file))
    }

    #[track_caller]
    pub fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        crate::assert_contains(&text, old);
        std::fs::write(self.folder.path().join("copy").join(file), text.replace(old, new)).unwrap();
    }

    /// Commits everything, and returns the commit's id.
    pub fn commit(&self) -> String {
        let copy = self.folder.path().join("copy");
        let options = ["-C", copy.to_str().unwrap(), "-c", "user.name=test", "-c", "user.email=test@example.com"];
        let git = |args: &[&str]| run("git", &[&options, args].concat());
        git(&["add", "--all"]);
        git(&["commit", "--quiet", "--no-gpg-sign", "--message=Change"]);
        git(&["rev-parse", "HEAD"]).trim().to_owned()
    }
}
