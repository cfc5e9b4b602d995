//! Running a program to its end, with a deadline, bounded output and cancellation.

use std::{
    io::{self, Read, Write},
    path::PathBuf,
    process::{Command, Stdio},
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::{
    cancel::Cancel,
    environment::Environment,
    error::{Code, Error, Result},
};

const POLL: Duration = Duration::from_millis(20);
/// How long output is awaited after the exit. A daemon that the program started may keep the pipes for ever.
const PIPE_GRACE: Duration = Duration::from_millis(500);
/// A program that has written this much past its cap is stuck in a loop.
const RUNAWAY_BYTES: usize = 1 << 30;

#[derive(Default)]
pub struct Options {
    pub input: Option<Vec<u8>>,
    /// Without `input`, it reads our own stdin in place of nothing.
    pub shares_stdin: bool,
    pub timeout: Option<Duration>,
    /// For each of stdout and stderr.
    pub max_output_bytes: Option<usize>,
    /// In a session of its own: it cannot prompt on the terminal, and its children are killed with it.
    pub isolated: bool,
}

#[derive(Debug)]
pub struct Finished {
    /// `None` if it was killed.
    pub exit_code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub timed_out: bool,
    pub truncated: bool,
}

/// A command that sees the environment's variables and no others.
pub fn command(program: &str, environment: &Environment) -> Command {
    let mut command = Command::new(locate(program, environment).unwrap_or_else(|| program.into()));
    command.env_clear().envs(&environment.variables);
    command
}

/// Left to search another PATH itself, the standard library forks, which takes milliseconds in a large host.
#[cfg(unix)]
fn locate(program: &str, environment: &Environment) -> Option<PathBuf> {
    use std::os::unix::fs::PermissionsExt;
    let runs =
        |path: &PathBuf| path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0);
    let folders = std::env::split_paths(environment.get("PATH")?).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(program)).find(runs)
}

#[cfg(not(unix))]
fn locate(_: &str, _: &Environment) -> Option<PathBuf> {
    None
}

pub fn run(mut command: Command, options: Options, cancel: &Cancel) -> Result<Finished> {
    cancel.check()?;
    let program = command.get_program().to_string_lossy().into_owned();
    let missing_folder =
        command.get_current_dir().filter(|folder| !folder.is_dir()).map(|folder| folder.display().to_string());
    let failed = |error: io::Error| match &missing_folder {
        Some(folder) => Error::not_found(format!("cannot run `{program}` in {folder}: there is no such folder")),
        None if error.kind() == io::ErrorKind::NotFound => Error::new(Code::Io, format!("`{program}` is not on PATH"))
            .hint(format!("install {program}, then try again")),
        None => Error::new(Code::Io, format!("cannot run `{program}`: {error}")),
    };
    let stdin = match options.input {
        Some(_) => Stdio::piped(),
        None if options.shares_stdin => Stdio::inherit(),
        None => Stdio::null(),
    };
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = spawn(command, options.isolated).map_err(failed)?;
    #[cfg(unix)]
    let _watchdog = options.isolated.then(|| Watchdog::over(child.id()));
    if let (Some(mut pipe), Some(input)) = (child.stdin().take(), options.input) {
        thread::spawn(move || pipe.write_all(&input));
    }
    let cap = options.max_output_bytes.unwrap_or(usize::MAX);
    // Nothing is sent: the channel closes when both readers have reached the end.
    let (open, closed) = mpsc::channel::<()>();
    let streams = [capture(child.stdout().take(), cap, open.clone()), capture(child.stderr().take(), cap, open)];

    let start = Instant::now();
    let mut timed_out = false;
    let exit_code = loop {
        let pipes_closed = closed.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Disconnected);
        if let Some(status) = child.try_wait().map_err(failed)? {
            break status.code();
        }
        timed_out = options.timeout.is_some_and(|timeout| start.elapsed() >= timeout);
        if timed_out || cancel.is_cancelled() || streams.iter().any(|stream| stream.lock().dropped > RUNAWAY_BYTES) {
            child.kill().map_err(failed)?;
            cancel.check()?;
            break None;
        }
        if pipes_closed {
            thread::sleep((start.elapsed() / 50).min(POLL));
        }
    };
    let _ = closed.recv_timeout(PIPE_GRACE);
    let truncated = streams.iter().any(|stream| stream.lock().dropped > 0);
    let [stdout, stderr] = streams.map(|stream| std::mem::take(&mut stream.lock().kept));
    Ok(Finished { exit_code, stdout, stderr, timed_out, truncated })
}

fn spawn(command: Command, isolated: bool) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    if isolated {
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
    }
    command.spawn()
}

/// Kills a session if we die first, however we die, which closes our end of its pipe.
#[cfg(unix)]
struct Watchdog(Option<std::process::Child>);

#[cfg(unix)]
impl Watchdog {
    fn over(leader: u32) -> Self {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &format!("read -r _; kill -s KILL -- -{leader}")]).env_clear();
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Self(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok())
    }
}

#[cfg(unix)]
impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            let _ = shell.kill().and_then(|()| shell.wait());
        }
    }
}

#[derive(Default)]
struct Captured {
    kept: Vec<u8>,
    dropped: usize,
}

fn capture(pipe: Option<impl Read + Send + 'static>, cap: usize, open: mpsc::Sender<()>) -> Arc<Mutex<Captured>> {
    let captured = Arc::<Mutex<Captured>>::default();
    let shared = captured.clone();
    thread::spawn(move || {
        let (Some(mut pipe), _open) = (pipe, open) else { return };
        let mut buffer = vec![0; 64 << 10];
        loop {
            let length = match pipe.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(length) => length,
            };
            let mut captured = shared.lock();
            let kept = length.min(cap - captured.kept.len());
            captured.kept.extend_from_slice(&buffer[..kept]);
            captured.dropped += length - kept;
        }
    });
    captured
}
