//! Runs ktour in a scratch folder.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_ktour");

/// Another build can be tried in scripts, such as a release build for the slow counts.
fn folder_of_binary() -> PathBuf {
    let binary = std::env::var_os("KTOUR_BINARY").unwrap_or(BINARY.into());
    Path::new(&binary).parent().unwrap().to_owned()
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Shell(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with a copy of the files in one of the project's.
    pub fn with_files(folder: &str) -> Self {
        let shell = Self::new();
        for entry in project(folder).read_dir().unwrap().map(Result::unwrap) {
            std::fs::copy(entry.path(), shell.0.path().join(entry.file_name())).unwrap();
        }
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.bytes(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let names = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    }

    pub fn spawn(&self, arguments: &str) -> Child {
        let mut command = Command::new(BINARY);
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Runs a long job until a line of standard error has `wanted`, and returns the lines so far.
    #[track_caller]
    pub fn log_until(&self, arguments: &str, wanted: &str) -> String {
        let mut child = self.spawn(&format!("{arguments} --time-limit 60s"));
        let (mut stderr, mut log) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        while !log.contains(wanted) && stderr.read_line(&mut log).unwrap() > 0 {}
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(log.contains(wanted), "{arguments}: {log}");
        log
    }

    /// Runs a bash script, in which `ktour` is the binary under test.
    pub fn script(&self, script: &str) -> Outcome {
        let mut bash = Command::new("bash");
        bash.args(["-e", "-o", "pipefail", "-c", script])
            .env("PATH", format!("{}:{}", folder_of_binary().display(), env!("PATH")));
        finish(
            bash.current_dir(&self.0)
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }

    /// The standard output of a script that must succeed.
    #[track_caller]
    pub fn ok(&self, script: &str) -> String {
        let outcome = self.script(script);
        assert_eq!(outcome.code, Some(0), "{script}: {}", outcome.stderr);
        outcome.stdout
    }

    /// Runs a script that must end with `code` and say `cause`.
    #[track_caller]
    pub fn fails(&self, script: &str, code: i32, cause: &str) -> Outcome {
        let outcome = self.script(script);
        assert!(
            outcome.code == Some(code) && outcome.stderr.contains(cause),
            "{script}: {:?} {}",
            outcome.code,
            outcome.stderr
        );
        outcome
    }
}

pub fn finish(child: Child) -> Outcome {
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        code: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}
