//! Sharing the store through a remote. Nothing else in memory reaches the network.

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    conflicts,
    drafts::{self, Stage},
    history::{as_conflict, changes},
    store::{Store, below},
    writer::Writer,
};
use crate::{
    config::AuthMode,
    error::{Code, Error, Result},
    git::{GitCommand, without_credentials},
    text,
};

/// Another clone may push between our fetch and our push.
const ATTEMPTS: usize = 6;
/// Records look alike, and forgetting a folder's last one does not mean that the folder moved to the archive.
const MERGING: [&str; 6] =
    ["-c", "merge.directoryRenames=false", "-c", "merge.verifySignatures=false", "-c", "rerere.enabled=false"];

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemorySync")]
pub struct Synced {
    pub url: String,
    pub branch: String,
    /// How many commits came in, and how many went out.
    pub pulled: usize,
    pub pushed: usize,
    /// Files that stay on this machine until they are committed.
    pub uncommitted: Vec<String>,
}

/// The URL of the repository's remote.
pub fn url(store: &Store) -> Result<Option<String>> {
    let key = format!("remote.{}.url", store.config().remote_name);
    if store.exists() { store.lookup(&["config", "--get", &key]) } else { Ok(None) }
}

pub fn configured_url(store: &Store) -> Option<String> {
    let url = store.config().repo_url.trim();
    (!url.is_empty()).then(|| anchored(store, url, &store.layout.folder))
}

/// How many commits the remote lacked at the last sync, and how many we lacked.
pub fn ahead_and_behind(store: &Store, branch: &str) -> Result<(usize, usize)> {
    let (ours, theirs) = (store.find_commit("HEAD")?, store.find_commit(&tracking(store, branch))?);
    let count = |has: &Option<String>, lacks: &Option<String>| -> Result<usize> {
        let Some(has) = has else { return Ok(0) };
        let counted = store.git(["rev-list", "--count", has, "--not"]).arguments(lacks).arguments(["--"]).text()?;
        Ok(counted.parse().unwrap_or(0))
    };
    Ok((count(&ours, &theirs)?, count(&theirs, &ours)?))
}

fn tracking(store: &Store, branch: &str) -> String {
    format!("refs/remotes/{}/{branch}", store.config().remote_name)
}

/// A local path made absolute, since git would read it from the store's folder.
pub fn anchored(store: &Store, url: &str, base: &Path) -> String {
    let is_remote = url.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']));
    if is_remote { url.to_owned() } else { store.environment.resolve(base, url).to_string_lossy().into_owned() }
}

/// Whether two URLs name one repository, be it over SSH or HTTPS.
pub fn is_same(one: &str, other: &str) -> bool {
    let plain = |url: &str| {
        let place = url.split_once("://").map_or(url, |(_, place)| place);
        let place = place.split_once('@').map_or(place, |(_, place)| place);
        place.replace(':', "/").trim_end_matches('/').trim_end_matches(".git").to_lowercase()
    };
    plain(one) == plain(other)
}

fn unconnected() -> Error {
    Error::not_found("memory has no remote").hint("run `evolve connect <url>`")
}

/// Makes the URL the store's remote, once it has answered.
pub fn connect(store: &Store, given: Option<String>) -> Result<()> {
    if given.as_ref().is_some_and(|url| without_credentials(url) != *url) {
        return Err(Error::invalid("the URL holds a credential, which git would store in the repository")
            .hint("leave it out, and name a variable with the token in `memory.auth.token_env`"));
    }
    let current = url(store)?;
    let configured = configured_url(store).filter(|url| !current.as_ref().is_some_and(|current| is_same(current, url)));
    let url = given.or(configured).or(current).ok_or_else(unconnected)?;
    if url.starts_with('-') || url.contains(char::is_control) {
        return Err(Error::invalid("that is not the URL of a git repository"));
    }
    drop(Writer::begin(store)?);
    let (name, branch) = (store.config().remote_name.as_str(), store.branch()?.unwrap_or_default());
    let ours = format!("refs/heads/{branch}");
    let heads = reach(store, &url)?
        .arguments(["ls-remote", "--symref", "--", &url, "HEAD", &ours])
        .text()
        .map_err(unreached)?;

    let writer = Writer::begin(store)?;
    let is_first = self::url(store)?.is_none();
    writer.run(["remote", if is_first { "add" } else { "set-url" }, "--", name, &url])?;
    // A store that began on our default branch joins the remote's own, such as `master`.
    let theirs = heads.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
    let is_unshared =
        is_first && branch == store.config().default_branch && !heads.lines().any(|line| line.ends_with(&ours));
    if let Some(theirs) = theirs.filter(|theirs| is_unshared && *theirs != branch)
        && store.find_commit(&format!("refs/heads/{theirs}"))?.is_none()
    {
        writer.run(["branch", "--move", "--", theirs])?;
    }
    Ok(())
}

pub fn sync(store: &Store, progress: impl Fn(&str)) -> Result<Synced> {
    if url(store)?.is_none() {
        connect(store, None)?;
    }
    let (url, name) = (url(store)?.ok_or_else(unconnected)?, store.config().remote_name.as_str());
    let shown = without_credentials(&url).into_owned();
    if let Some(configured) = configured_url(store).filter(|configured| !is_same(configured, &url)) {
        let cause = format!("`memory.repo_url` is {configured}, but the repository's remote is {shown}");
        return Err(Error::new(Code::Conflict, cause).hint("run `evolve connect <url>` with the one that you want"));
    }
    let branch =
        store.branch()?.ok_or_else(|| Error::new(Code::Conflict, "memory is on no branch").hint("switch to one"))?;
    let (mut pulled, mut attempts) = (0, 1..ATTEMPTS);
    loop {
        progress("Fetching");
        let all = format!("+refs/heads/*:{}", tracking(store, "*"));
        let fetched =
            reach(store, &url)?.arguments(["fetch", "--quiet", "--prune", "--no-tags", "--", name, &all]).text();
        let outcome = fetched.map_err(unreached).and_then(|_| {
            pulled += merge(store, &branch)?;
            let (pushed, _) = ahead_and_behind(store, &branch)?;
            if pushed > 0 {
                progress("Pushing");
                let own = format!("refs/heads/{branch}");
                reach(store, &url)?
                    .arguments(["push", "--quiet", "--no-signed", "--", name, &format!("{own}:{own}")])
                    .text()
                    .map_err(unreached)?;
                // Git keeps track by itself, except in a clone of one other branch.
                if ahead_and_behind(store, &branch)?.0 > 0 {
                    store.git(["update-ref", &tracking(store, &branch), &own]).text()?;
                }
            }
            Ok(pushed)
        });
        let is_race = |error: &Error| ["rejected]", "cannot lock ref"].iter().any(|sign| error.cause.contains(sign));
        match outcome {
            Ok(pushed) => return Ok(Synced { url: shown, branch, pulled, pushed, uncommitted: store.uncommitted()? }),
            Err(error) if is_race(&error) && attempts.next().is_some() => {}
            Err(error) => return Err(error),
        }
    }
}

/// Merges what was fetched, and says how many commits that was.
fn merge(store: &Store, branch: &str) -> Result<usize> {
    let mut writer = Writer::begin(store)?;
    conflicts::conclude(&mut writer)?;
    require_no_conflict(store)?;
    writer.require_finished()?;
    if store.branch()?.as_deref() != Some(branch) {
        return Err(Error::new(Code::Conflict, "memory's branch changed during the sync").hint("sync again"));
    }
    let (ahead, behind) = ahead_and_behind(store, branch)?;
    if behind == 0 {
        return Ok(0);
    }
    let mut theirs = store.commit_of(&tracking(store, branch))?;
    let message = format!("sync: merge {}/{branch}", store.config().remote_name);
    if ahead > 0 {
        require_no_unread_promotion(store, &theirs)?;
    }
    if ahead > 0 && !store.staged()?.is_empty() {
        // Git will not merge beside staged changes, but it will move forward to a merge that was made apart.
        let apart = ["merge-tree", "--write-tree", "--allow-unrelated-histories", "HEAD", &theirs];
        let tree = writer.run(MERGING.into_iter().chain(apart)).map_err(|_| {
            Error::new(Code::Conflict, "memory has staged changes, which keep git from merging")
                .hint("commit or unstage them, then sync again")
        })?;
        theirs = writer.run(["commit-tree", "--no-gpg-sign", "-p", "HEAD", "-p", &theirs, "-m", &message, &tree])?;
    }
    let merge = [
        "merge",
        "--quiet",
        "--ff",
        "--no-squash",
        "--commit",
        "--no-edit",
        "--no-gpg-sign",
        "--no-autostash",
        "--no-overwrite-ignore",
    ];
    let how =
        ["--allow-unrelated-histories", "-Xfind-renames=90%", "-Xignore-cr-at-eol", "--message", &message, &theirs];
    let merged = writer.run(MERGING.into_iter().chain(merge).chain(how));
    require_no_conflict(store)?;
    merged.map(|_| behind).map_err(as_conflict)
}

/// Git follows a promotion as a rename, and would so make the other side's edit of the draft live, unread.
fn require_no_unread_promotion(store: &Store, theirs: &str) -> Result<()> {
    let Some(base) = store.lookup(&["merge-base", "HEAD", theirs])? else { return Ok(()) };
    let [drafts, enabled] = [Stage::Draft, Stage::Enabled].map(|stage| drafts::folder(store, stage));
    let (here, there) = (changes(store, Some(&base), Some("HEAD"))?, changes(store, Some(&base), Some(theirs))?);
    for (editing, promoting, is_promoted_here) in [(&here, &there, false), (&there, &here, true)] {
        for edit in editing.iter().filter(|file| file.change == "changed") {
            let Some(file) = below(&drafts, &edit.path) else { continue };
            if promoting.iter().any(|other| other.change == "added" && below(&enabled, &other.path) == Some(file)) {
                let name = file.split('/').next().unwrap_or(file);
                let cause =
                    format!("one side promoted `{name}` while the other changed its draft, so nothing was merged");
                return Err(Error::new(Code::Conflict, cause).hint(if is_promoted_here {
                    format!("run `evolve skill demote {name}`, sync again, then read the draft and promote it")
                } else {
                    format!(
                        "read the draft, run `evolve skill promote {name}` or roll the change back, then sync again"
                    )
                }));
            }
        }
    }
    Ok(())
}

fn require_no_conflict(store: &Store) -> Result<()> {
    let paths = store.unmerged()?;
    let Some(first) = paths.first() else { return Ok(()) };
    let cause = format!("both sides changed {}, so nothing was pushed: {first}", text::count(paths.len(), "file"));
    let more = if paths.len() > 1 { " and others" } else { "" };
    Err(Error::new(Code::Conflict, cause + more)
        .hint("see `evolve conflicts`, settle each with `evolve resolve <path> ours|theirs|both`, then sync again"))
}

fn unreached(error: Error) -> Error {
    if error.code == Code::Git { error.hint("check the remote's URL and `memory.auth`") } else { error }
}

/// Git that can sign in at the URL. A token goes through git's environment alone, and only to that host.
fn reach<'a>(store: &'a Store, url: &str) -> Result<GitCommand<'a>> {
    let auth = &store.config().auth;
    let mut git = store.git_until(store.cancel, [""; 0]).remote();
    if !matches!(auth.ssh_command.trim(), "" | "ssh") {
        git = git.variable("GIT_SSH_COMMAND", &auth.ssh_command);
    }
    let is_named = !auth.token.is_empty() || !auth.token_env.is_empty();
    let wants_token = auth.mode == AuthMode::Token || auth.mode == AuthMode::Auto && is_named;
    let url = without_credentials(url);
    if !wants_token || !["http://", "https://"].iter().any(|scheme| url.starts_with(scheme)) {
        return Ok(git);
    }
    let variable = if auth.token_env.is_empty() { "GITHUB_TOKEN" } else { &auth.token_env };
    let token = Some(auth.token.as_str()).filter(|token| !token.is_empty()).or(store.environment.get(variable));
    let token = token.ok_or_else(|| {
        Error::new(Code::InvalidConfig, format!("the variable {} holds no token", super::privacy::redact(variable)))
            .hint("set it, or name another in `memory.auth.token_env`")
    })?;
    let origin = url.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
    let header =
        format!("Authorization: Basic {}", BASE64_STANDARD.encode(format!("{}:{}", auth.username, token.trim())));
    // After a redirect git would send the header on to the new host.
    let settings = [("extraHeader", header.as_str()), ("followRedirects", "false")];
    let given: usize = store.environment.get("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
    for (place, (key, value)) in (given..).zip(settings) {
        git = git.variable(&format!("GIT_CONFIG_KEY_{place}"), format!("http.{origin}/.{key}"));
        git = git.variable(&format!("GIT_CONFIG_VALUE_{place}"), value);
    }
    Ok(git.variable("GIT_CONFIG_COUNT", (given + settings.len()).to_string()).variable("GIT_TRACE_REDACT", "1"))
}
