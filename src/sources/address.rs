//! What a person may type as a source, and the one name that it goes by.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::{
    is_within,
    registry::{Kind, Pin, Source},
};
use crate::{
    disk,
    environment::Environment,
    error::{Error, Result},
    git::without_credentials,
    text::{one_line, shorten},
};

const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];
const MAX_BYTES: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// What its skills' ids start with: `github:owner/repo`, `git:host/path` or `local:/path`.
    pub name: String,
    pub kind: Kind,
    /// For git or the file system. It may hold a credential, so it is neither stored nor shown as it is.
    pub url: String,
    pub subfolder: String,
    /// Whether `subfolder` starts with a branch or a tag, as in a GitHub page's address.
    pub starts_with_ref: bool,
}

impl Address {
    /// A relative folder starts at `base`.
    pub fn parse(typed: &str, base: &Path, environment: &Environment) -> Result<Self> {
        let typed = typed.trim();
        refuse_unsafe(typed)?;
        let folder = environment.resolve(base, typed.strip_prefix("local:").unwrap_or(typed));
        if typed.contains("://") || (!folder.exists() && is_scp_like(typed)) {
            return Self::remote(typed);
        }
        if folder.is_dir() {
            return Ok(Self::folder(&disk::real(&folder)));
        }
        if folder.is_file() && folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case(super::MARKER)) {
            return Ok(Self::folder(&disk::real(&folder.with_file_name(""))));
        }
        let shorthand = match typed.strip_prefix("github.com/") {
            Some(path) => Self::github(path, None, true),
            None => Self::github(typed.strip_prefix("github:").unwrap_or(typed), None, false),
        };
        shorthand.filter(|_| !folder.exists()).ok_or_else(|| {
            Error::not_found(format!("`{}` is not a folder, a git URL or owner/repo", shown(typed)))
                .hint("give a folder of skills, such as ./skills, or a repository")
        })
    }

    /// A stored source. A project's lock file is a stranger's text, so it is checked as typed text is.
    pub fn of(name: &str, source: &Source, base: &Path) -> Result<Self> {
        refuse_unsafe(&source.url)?;
        let is_remote = source.kind == Kind::Git && (source.url.contains("://") || is_scp_like(&source.url));
        let url = match is_remote.then(|| Self::remote(&source.url)).transpose()? {
            Some(remote) if remote.is_named(name) => remote.url,
            None if name.starts_with("local:") => base.join(&source.url).display().to_string(),
            _ => return Err(refused(&source.url, &format!("it is filed under another source's name, {name}"))),
        };
        Ok(Self::new(name.to_owned(), source.kind, url))
    }

    fn new(name: String, kind: Kind, url: String) -> Self {
        Self { name, kind, url, subfolder: String::new(), starts_with_ref: false }
    }

    fn folder(real: &Path) -> Self {
        let is_bare_repository = real.join("HEAD").is_file() && real.join("objects").is_dir();
        let url = real.display().to_string();
        let name = format!("local:{}", if cfg!(windows) { url.replace('\\', "/") } else { url.clone() });
        Self::new(name, if is_bare_repository { Kind::Git } else { Kind::Folder }, url)
    }

    fn remote(typed: &str) -> Result<Self> {
        let url = typed.strip_prefix("git+").filter(|rest| rest.contains("://")).unwrap_or(typed);
        let (scheme, (authority, path)) = match url.split_once("://") {
            Some((scheme, rest)) => (scheme.to_ascii_lowercase(), rest.split_once('/').unwrap_or((rest, ""))),
            None => ("ssh".to_owned(), url.split_once(':').unwrap_or((url, ""))),
        };
        if !SCHEMES.contains(&scheme.as_str()) {
            return Err(refused(typed, "only https, http, ssh, git and file URLs are fetched"));
        }
        let host = authority.rsplit('@').next().unwrap_or_default().to_ascii_lowercase();
        if [authority, &host, path].iter().any(|part| decoded(part).starts_with('-')) {
            return Err(refused(typed, "git would read part of it as an option"));
        }
        if host.rsplit_once(':').is_some_and(|(_, port)| !port.ends_with(']') && port.parse::<u16>().is_err()) {
            // It is not shown: what stands there is most likely a password.
            return Err(Error::invalid("the source's URL has no valid port").hint("write a `/` in a password as %2F"));
        }
        if ["github.com", "www.github.com"].contains(&host.as_str()) {
            let origin = url[..url.len() - path.len()].replace("://www.", "://");
            let path = path.split(['?', '#']).next().unwrap_or_default();
            return Self::github(path, Some(&origin), true).ok_or_else(|| refused(typed, "it names no repository"));
        }
        if scheme != "file" && (host.is_empty() || path.contains(['?', '#'])) {
            return Err(refused(typed, "a git URL has a host, and no `?` or `#` part"));
        }
        let path = decoded(path.trim_matches('/'));
        let path = path.strip_suffix(".git").unwrap_or(&path).trim_end_matches('/');
        Ok(Self::new(format!("git:{host}/{path}"), Kind::Git, url.to_owned()))
    }

    /// `path` is `owner/repo`, and then a subfolder or, for a page, `tree/<ref>/<subfolder>`.
    fn github(path: &str, origin: Option<&str>, is_page: bool) -> Option<Self> {
        let parts: Vec<String> = path.trim_end_matches('/').split('/').map(decoded).collect();
        let [owner, repository, rest @ ..] = &parts[..] else { return None };
        let repository = repository.strip_suffix(".git").unwrap_or(repository);
        let is_word = |word: &str, marks: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        };
        let is_odd = |part: &str| part.split('/').any(|part| matches!(part, "" | "." | ".."));
        if !is_word(owner, "-_") || !is_word(repository, "-_.") || parts.iter().any(|part| is_odd(part)) {
            return None;
        }
        let starts_with_ref = rest.len() > 1 && matches!(rest[0].as_str(), "tree" | "blob");
        if is_page && !starts_with_ref && !rest.is_empty() {
            return None;
        }
        let mut rest = &rest[usize::from(starts_with_ref)..];
        if rest.last().is_some_and(|name| name.eq_ignore_ascii_case(super::MARKER)) {
            rest = &rest[..rest.len() - 1];
        }
        // A repository's own URL stays as it was typed, for the user's `insteadOf` and credential rules.
        let suffix = if origin.is_none() || !rest.is_empty() || parts[1].ends_with(".git") { ".git" } else { "" };
        let url = format!("{}{owner}/{repository}{suffix}", origin.unwrap_or("https://github.com/"));
        let address = Self::new(format!("github:{owner}/{repository}"), Kind::Git, url);
        Some(Self { subfolder: rest.join("/"), starts_with_ref, ..address })
    }

    /// GitHub ignores letter case in `owner/repo`.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || (name.starts_with("github:") && self.name.eq_ignore_ascii_case(name))
    }

    /// Whether an installed skill of this source lies in the subfolder, or was reached by its links.
    pub fn covers(&self, source: &Source, pin: &Pin) -> bool {
        let subfolder = match &pin.reference {
            _ if !self.starts_with_ref => &self.subfolder,
            Some(reference) if is_within(&self.subfolder, reference) => {
                self.subfolder[reference.len()..].trim_start_matches('/')
            }
            Some(_) => return false,
            None => self.subfolder.split_once('/').unwrap_or_default().1,
        };
        is_within(&pin.path, subfolder) || source.subfolders.iter().eq([subfolder])
    }

    /// Its folder, if it is a path or a `file` URL.
    pub fn on_this_machine(&self) -> Option<PathBuf> {
        disk::path_of_url(&self.url).or(Some(PathBuf::from(&self.url)).filter(|path| path.is_absolute()))
    }

    /// The last part of its name.
    pub fn short_name(&self) -> &str {
        self.name.rsplit(['/', ':']).next().unwrap_or_default()
    }
}

/// `user@host:path`, as git reads it. One letter before the colon is a Windows drive.
fn is_scp_like(text: &str) -> bool {
    text.split_once(':')
        .is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']) && !["github", "local"].contains(&host))
}

fn refuse_unsafe(typed: &str) -> Result<()> {
    let names_helper = typed.split_once("::").is_some_and(|(helper, _)| !helper.contains(['/', '\\', '[']));
    let reason = match typed {
        "" => "it is empty",
        _ if typed.len() > MAX_BYTES => "it is over 4,096 bytes",
        _ if typed.starts_with('-') => "git would read it as an option",
        _ if names_helper => "git would run it as a remote helper",
        _ if decoded(typed).contains(char::is_control) => "it holds a control character",
        _ => return Ok(()),
    };
    Err(refused(typed, reason))
}

fn refused(typed: &str, reason: &str) -> Error {
    Error::invalid(format!("the source `{}` is refused: {reason}", shown(typed)))
        .hint("give owner/repo, a git URL or a folder")
}

fn shown(typed: &str) -> String {
    let typed = without_credentials(typed);
    one_line(&shorten(typed.split('?').next().unwrap_or_default(), 200))
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Refuses what git would read as anything but one branch, tag or commit.
pub fn check_ref(reference: &str) -> Result<()> {
    let is_special = |c: char| c.is_control() || c.is_whitespace() || "~^:?*[\\".contains(c);
    if reference.is_empty() || reference.starts_with(['-', '+']) || reference.contains(is_special) {
        return Err(Error::invalid(format!("`{}` is not the name of a branch, a tag or a commit", shown(reference))));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(typed: &str) -> Result<Address> {
        Address::parse(typed, Path::new("/no/such/folder"), &Environment::default())
    }

    #[test]
    fn gives_each_spelling_of_a_repository_one_name() {
        for typed in [
            "acme/kit",
            "github:acme/kit",
            "github.com/acme/kit",
            "https://www.github.com/acme/kit/?tab=readme",
            "https://token@github.com/acme/kit.git",
            "git@github.com:acme/kit.git",
            "git+ssh://git@github.com/acme/kit",
        ] {
            assert_eq!(parse(typed).unwrap().name, "github:acme/kit", "{typed}");
        }
        for typed in ["https://me:secret@Git.example/a/b.git", "git@git.example:a/b", "ssh://git.example/a/b/"] {
            assert_eq!(parse(typed).unwrap().name, "git:git.example/a/b", "{typed}");
        }
    }

    #[test]
    fn reads_the_subfolder_of_a_page() {
        let address = parse("https://github.com/acme/kit/blob/main/%E5%91%A8%E6%8A%A5/SKILL.md").unwrap();
        assert_eq!((address.subfolder.as_str(), address.starts_with_ref), ("main/周报", true));
        assert_eq!(address.url, "https://github.com/acme/kit.git");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn never_hands_git_an_option_or_a_helper(
            typed in r"(https://|ssh://|git\+|ext|::|-|%2d|%0a|@|:|/|\.\.|github\.com|tree|a|周| ){0,8}"
        ) {
            if let Ok(Address { kind: Kind::Git, url, subfolder, .. }) = parse(&typed) {
                let start = url.split('/').next().unwrap();
                prop_assert!(!url.starts_with('-') && !url.contains("://-") && !start.contains("::"), "{url}");
                prop_assert!(!subfolder.split('/').any(|part| part == ".."));
            }
        }
    }
}
