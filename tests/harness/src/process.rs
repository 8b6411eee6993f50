//! Running programs.

use std::{
    ffi::OsStr,
    io::Write,
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering},
    },
};

use nix::{time::ClockId, unistd::Pid};
use tempfile::NamedTempFile;

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.stdout
    }
}

/// The JSON that a program printed, when it exited so.
#[track_caller]
pub fn json_of(output: &Output, code: i32) -> serde_json::Value {
    assert_eq!(output.code, code, "{output:?}");
    serde_json::from_str(&output.stdout).unwrap()
}

pub fn attempt(program: impl AsRef<OsStr>, args: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut command = Command::new(program);
    command
        .args(args)
        .current_dir(crate::repository(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// Runs a program in the repository's root, and returns what it printed.
#[track_caller]
pub fn run(program: impl AsRef<OsStr>, args: &[&str]) -> String {
    attempt(program, args, "").ok()
}

/// Runs a command line that has no quoting.
#[track_caller]
pub fn shell(line: &str) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    run(words[0], &words[1..])
}

#[track_caller]
pub fn bash(script: &str) -> String {
    run("bash", &["-c", script])
}

pub fn which(program: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).map(|dir| dir.join(program)).find(|file| file.is_file())
}

pub fn is_installed(program: &str) -> bool {
    which(program).is_some()
}

/// A port below those of `scripts/with-cluster.sh`, and below those that the kernel gives to outgoing connections.
pub fn free_port() -> u16 {
    const BLOCK_SIZE: u16 = 500;
    // Listening on the first port of a block keeps other test processes out of that block.
    static BLOCK: LazyLock<TcpListener> =
        LazyLock::new(|| (10_000..20_000).step_by(BLOCK_SIZE.into()).find_map(listen).expect("a free block of ports"));
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let base = BLOCK.local_addr().unwrap().port();
    let mut ports = std::iter::repeat_with(|| base + NEXT.fetch_add(1, Ordering::Relaxed) % BLOCK_SIZE);
    ports.find(|port| listen(*port).is_some()).unwrap()
}

fn listen(port: u16) -> Option<TcpListener> {
    TcpListener::bind(("127.0.0.1", port)).ok()
}

/// The body of a successful GET, or the error.
pub fn http_get(url: &str) -> Result<String, String> {
    use std::io::Read;
    let (address, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let mut answer = String::new();
    std::net::TcpStream::connect(address)
        .and_then(|mut stream| {
            write!(stream, "GET /{path} HTTP/1.0\r\nHost: {address}\r\n\r\n")?;
            stream.read_to_string(&mut answer)
        })
        .map_err(|error| error.to_string())?;
    answer
        .split_once("\r\n\r\n")
        .filter(|(head, _)| head.contains(" 200 "))
        .map(|(_, body)| body.to_owned())
        .ok_or(answer.clone())
}

/// A program in the background. It is killed when dropped, and its log is shown if the test is failing.
pub struct Process {
    command: Command,
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn spawn(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        command
            .stdin(Stdio::null())
            .stdout(log.as_file().try_clone().unwrap())
            .stderr(log.as_file().try_clone().unwrap());
        let child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Self { command, child, log }
    }

    pub fn start(program: impl AsRef<OsStr>, args: &[impl AsRef<OsStr>], env: &[(&str, &OsStr)]) -> Self {
        let mut command = Command::new(program);
        command.args(args).envs(env.iter().copied());
        Self::spawn(command)
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        self.child.wait().unwrap();
    }

    pub fn restart(&mut self) {
        self.kill();
        self.child = self.command.spawn().unwrap();
    }

    pub fn terminate(&self) {
        run("kill", &[&self.child.id().to_string()]);
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.child.try_wait().unwrap().map(|status| status.code().unwrap_or(-1))
    }

    #[track_caller]
    pub fn wait(&mut self) -> i32 {
        crate::eventually("a program to exit", || self.exit_code().ok_or(()))
    }

    pub fn log(&self) -> String {
        crate::read(self.log.path())
    }

    pub fn mebibytes(&self, field: &str) -> f64 {
        Usage(self.child.id()).mebibytes(field)
    }

    pub fn cpu_seconds(&self) -> f64 {
        Usage(self.child.id()).cpu_seconds()
    }
}

/// What the process with this id uses.
pub struct Usage(pub u32);

impl Usage {
    /// Of the only process that has this in its command line.
    pub fn of(argument: &str) -> Self {
        Self(run("pgrep", &["--full", "--", argument]).trim().parse().unwrap())
    }

    /// `VmRSS` for the present, `RssAnon` for its private part, or `VmHWM` for the peak.
    pub fn mebibytes(&self, field: &str) -> f64 {
        let status = crate::read(format!("/proc/{}/status", self.0));
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }

    pub fn cpu_seconds(&self) -> f64 {
        let clock = ClockId::pid_cpu_clock_id(Pid::from_raw(self.0.try_into().unwrap())).unwrap();
        std::time::Duration::from(clock.now().unwrap()).as_secs_f64()
    }

    /// Its open TCP connections to this port.
    pub fn connections(&self, port: u16) -> usize {
        let table = crate::read(format!("/proc/{}/net/tcp", self.0));
        table.matches(&format!(":{port:04X} 01 ")).count()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let tail: Vec<&str> = log.lines().rev().take(30).collect();
            eprintln!("--- the end of the log of {}", self.command.get_program().display());
            tail.iter().rev().for_each(|line| eprintln!("{line}"));
        }
    }
}
