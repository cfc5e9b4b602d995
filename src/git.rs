//! The one way to call the `git` program, so that the user's credentials, SSH and proxies just work.

use std::{borrow::Cow, ffi::OsStr, path::Path, process::Command, sync::LazyLock, time::Duration};

use regex::Regex;

use crate::{
    cancel::Cancel,
    environment::Environment,
    error::{Code, Error, IoContext, Result},
    process::{self, Finished},
};

/// What git sets for a hook or an alias. Inherited, they would aim our commands at another repository.
const REPOSITORY_VARIABLES: [&str; 10] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
];
const REMOTE_TIMEOUT: Duration = Duration::from_secs(600);

/// Git, run in one folder.
#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub folder: &'a Path,
    pub environment: &'a Environment,
    pub cancel: &'a Cancel,
}

impl<'a> Git<'a> {
    /// A command that runs no hook, asks no question, takes paths literally and answers in English.
    pub fn command(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> GitCommand<'a> {
        let mut command = process::command("git", self.environment);
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        command.current_dir(self.folder);
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GCM_INTERACTIVE", "never"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("LANGUAGE", "en"),
        ]);
        for setting in
            ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.quotePath=false", "protocol.ext.allow=never"]
        {
            command.args(["-c", setting]);
        }
        command.args(arguments);
        GitCommand { command, options: process::Options::default(), cancel: self.cancel, is_on_users_data: false }
    }

    /// Merges three texts, each with its label: ours, the base and theirs. Also says whether that was clean.
    pub fn merge_texts(&self, texts: [(&str, &[u8]); 3], option: Option<&str>) -> Result<(Vec<u8>, bool)> {
        let scratch = tempfile::tempdir_in(self.folder).on("write in", self.folder)?;
        for (label, text) in texts {
            std::fs::write(scratch.path().join(label), text).on("write in", scratch.path())?;
        }
        let command = Git { folder: scratch.path(), ..*self }.command(["--git-dir=.", "merge-file", "--stdout"]);
        let finished = command.arguments(option).arguments(texts.map(|(label, _)| label)).finish()?;
        // The exit code counts the conflicts, up to 127.
        match finished.exit_code {
            Some(conflicts @ 0..=127) => Ok((finished.stdout, conflicts == 0)),
            _ => Err(failure(&finished)),
        }
    }
}

#[must_use]
pub struct GitCommand<'a> {
    command: Command,
    options: process::Options,
    is_on_users_data: bool,
    cancel: &'a Cancel,
}

impl GitCommand<'_> {
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn variable(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.options.input = Some(bytes.into());
        self
    }

    /// For a command that reaches a remote: SSH has no terminal to ask on, and a stalled server is given up.
    pub fn remote(mut self) -> Self {
        self.options.isolated = true;
        self.options.timeout = Some(REMOTE_TIMEOUT);
        self.variable("GIT_HTTP_LOW_SPEED_LIMIT", "1").variable("GIT_HTTP_LOW_SPEED_TIME", "60")
    }

    /// For a repository of the user's, which we cannot just make again: a failure says so if it is damaged.
    pub fn on_users_data(self) -> Self {
        Self { is_on_users_data: true, ..self }
    }

    /// For a command whose exit code is an answer.
    pub fn finish(self) -> Result<Finished> {
        let folder = self.command.get_current_dir().filter(|_| self.is_on_users_data).map(Path::to_owned);
        let finished = process::run(self.command, self.options, self.cancel)?;
        let said = String::from_utf8_lossy(&finished.stderr);
        let signs =
            ["fatal: not a git repository", "index file", "appears to be broken", "is corrupt", "reference broken"];
        match folder.filter(|_| finished.exit_code == Some(128) && signs.iter().any(|sign| said.contains(sign))) {
            Some(folder) => {
                let cause = format!("the git repository {} is damaged: {}", folder.display(), failure(&finished).cause);
                Err(Error::new(Code::Damaged, cause)
                    .hint("its files are untouched; repair it with git, or move its .git away"))
            }
            None => Ok(finished),
        }
    }

    /// Its stdout; any exit code but 0 is an error in git's own words.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let finished = self.finish()?;
        if finished.exit_code == Some(0) { Ok(finished.stdout) } else { Err(failure(&finished)) }
    }

    /// `bytes` as text, without the last line end.
    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches(['\r', '\n']).to_owned())
    }
}

pub fn failure(finished: &Finished) -> Error {
    if finished.timed_out {
        return Error::new(Code::Git, format!("git did not finish within {} s", REMOTE_TIMEOUT.as_secs()));
    }
    let said = String::from_utf8_lossy(if finished.stderr.is_empty() { &finished.stdout } else { &finished.stderr });
    let lines: Vec<&str> = said.lines().filter(|line| !line.starts_with("hint:")).collect();
    let said = crate::text::one_line(&without_credentials(&lines.join(" ")));
    Error::new(Code::Git, format!("git failed: {}", crate::text::shorten(&said, 600)))
}

/// The text with the secret taken out of each URL in it. An SSH user name is no secret, and stays.
pub fn without_credentials(text: &str) -> Cow<'_, str> {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u:(https?://))[^/ \t\r\n]*@|(://[^/:@ \t\r\n]*):[^/ \t\r\n]*(@)")
            .expect("the pattern is valid")
    });
    if text.contains('@') { SECRET.replace_all(text, "$1$2$3") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::without_credentials;

    #[test]
    fn strips_secrets_from_urls() {
        assert_eq!(without_credentials("at 'https://me:p@ss@host/a@b.git'"), "at 'https://host/a@b.git'");
        assert_eq!(without_credentials("HTTP://token@host/a"), "HTTP://host/a");
        assert_eq!(without_credentials("ssh://git:secret@host/a"), "ssh://git@host/a");
        assert_eq!(without_credentials("ssh://git@host:22/a git@host:a/b"), "ssh://git@host:22/a git@host:a/b");
    }
}
