//! Running a skill's script: a plan that a host can carry out in its sandbox, and our own executor.

use std::{
    collections::BTreeMap,
    io::IsTerminal,
    path::{Path, PathBuf},
    time::Duration,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{card::Location, files};
use crate::{
    cancel::Cancel,
    disk,
    environment::Environment,
    error::{Code, Error, Result},
    process,
};

const DEFAULT_TIMEOUT_SECONDS: f64 = 120.0;
const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;
const MAX_OUTPUT_BYTES: usize = 256 << 10;
const MAX_ATTACHED_OUTPUT_BYTES: usize = 16 << 20;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const POWERSHELL: &str = if cfg!(windows) { "powershell" } else { "pwsh" };
const INTERPRETERS: &[(&str, &[&str])] = &[
    ("py", &[PYTHON]),
    ("sh", &["bash"]),
    ("bash", &["bash"]),
    ("js", &["node"]),
    ("mjs", &["node"]),
    ("cjs", &["node"]),
    ("rb", &["ruby"]),
    ("pl", &["perl"]),
    ("ps1", &[POWERSHELL, "-NoProfile", "-NonInteractive", "-File"]),
    #[cfg(windows)]
    ("bat", &[]),
    #[cfg(windows)]
    ("cmd", &[]),
];

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "ScriptPlan")]
pub struct Plan {
    pub argv: Vec<String>,
    /// `argv` as one command for a POSIX shell.
    pub sh: String,
    /// `argv` as one command for PowerShell.
    pub powershell: String,
    pub workdir: PathBuf,
    pub env: BTreeMap<String, String>,
    pub timeout_ms: u64,
    /// For each of stdout and stderr.
    pub max_output_bytes: usize,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ScriptOutcome")]
pub struct Outcome {
    /// Null if the script was killed.
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub timed_out: bool,
    pub truncated: bool,
    #[serde(skip)]
    pub exact_stdout: Vec<u8>,
}

/// The script runs in the caller's folder, so that paths among its arguments mean what they say.
pub fn plan(
    location: &Location,
    script: &str,
    arguments: &[String],
    timeout_seconds: Option<f64>,
    workdir: &Path,
) -> Result<Plan> {
    let timeout = timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    if !(timeout > 0.0 && timeout <= MAX_TIMEOUT_SECONDS) {
        return Err(Error::invalid(format!("`timeout` must be more than 0 and at most {MAX_TIMEOUT_SECONDS} seconds")));
    }
    if arguments.iter().any(|argument| argument.contains('\0')) {
        return Err(Error::invalid("an argument holds a NUL character"));
    }
    let path = locate(location, script)?;
    let suffix = path.extension().unwrap_or_default();
    let Some((_, interpreter)) = INTERPRETERS.iter().find(|(known, _)| suffix.eq_ignore_ascii_case(known)) else {
        let known: Vec<String> = INTERPRETERS.iter().map(|(suffix, _)| format!(".{suffix}")).collect();
        return Err(Error::invalid(format!("`{script}` has no known script suffix"))
            .hint(format!("these run: {}", known.join(" "))));
    };
    // A host's shell hands a batch file's arguments to cmd.exe, which would read these as syntax.
    if interpreter.is_empty()
        && arguments.iter().any(|argument| argument.contains(['&', '|', '<', '>', '^', '%', '"', '\n']))
    {
        return Err(Error::invalid(
            "a batch file cannot safely take an argument with any of & | < > ^ % \" or a line end",
        ));
    }
    let mut argv: Vec<String> = interpreter.iter().map(|word| (*word).to_owned()).collect();
    argv.push(path.to_string_lossy().into_owned());
    argv.extend_from_slice(arguments);
    let folder = location.folder().to_string_lossy();
    // Bytecode would be a change to the skill's files.
    let env = [
        ("SKILL_DIR", &*folder),
        ("CLAUDE_SKILL_DIR", &folder),
        ("PYTHONUTF8", "1"),
        ("PYTHONIOENCODING", "utf-8"),
        ("PYTHONDONTWRITEBYTECODE", "1"),
    ];
    Ok(Plan {
        sh: argv.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect::<Vec<_>>().join(" "),
        powershell: argv.iter().fold("&".to_owned(), |line, word| line + " " + &powershell_word(word)),
        argv,
        workdir: workdir.to_owned(),
        env: env.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        timeout_ms: (timeout * 1000.0).ceil() as u64,
        max_output_bytes: MAX_OUTPUT_BYTES,
    })
}

fn locate(location: &Location, script: &str) -> Result<PathBuf> {
    let typed = location.folder().join(files::relative_path(location, script)?);
    if !typed.is_file() {
        return Err(files::missing(location, script));
    }
    let (path, folder) = (disk::real(&typed), disk::real(location.folder()));
    if !path.starts_with(&folder) {
        return Err(files::outside(script));
    }
    if !path.starts_with(folder.join("scripts")) {
        return Err(Error::new(Code::OutsideSkill, format!("`{script}` lies outside the skill's scripts/ folder"))
            .hint("only files below scripts/ run"));
    }
    Ok(path)
}

/// PowerShell ends a single-quoted string at the typographic quotes too.
fn powershell_word(word: &str) -> String {
    let is_quote = |c: char| matches!(c, '\'' | '\u{2018}'..='\u{201b}');
    let doubled: String = word.chars().flat_map(|c| std::iter::repeat_n(c, if is_quote(c) { 2 } else { 1 })).collect();
    format!("'{doubled}'")
}

/// An `attached` script is part of the user's own pipeline: it reads their input, and may write far more.
pub fn execute(plan: &Plan, attached: bool, environment: &Environment, cancel: &Cancel) -> Result<Outcome> {
    let mut command = process::command(&plan.argv[0], environment);
    command.args(&plan.argv[1..]).envs(&plan.env).current_dir(&plan.workdir);
    let options = process::Options {
        timeout: Some(Duration::from_millis(plan.timeout_ms)),
        max_output_bytes: Some(if attached { MAX_ATTACHED_OUTPUT_BYTES } else { plan.max_output_bytes }),
        shares_stdin: attached && !std::io::stdin().is_terminal(),
        isolated: true,
        input: None,
    };
    let finished = process::run(command, options, cancel)?;
    Ok(Outcome {
        exit_code: finished.exit_code,
        stdout: String::from_utf8_lossy(&finished.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&finished.stderr).into_owned(),
        timed_out: finished.timed_out,
        truncated: finished.truncated,
        exact_stdout: finished.stdout,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn doubles_every_quote_that_powershell_honours() {
        assert_eq!(super::powershell_word("it's ’$x’"), "'it''s ’’$x’’'");
    }
}
