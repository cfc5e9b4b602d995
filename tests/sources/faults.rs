use std::{
    os::unix::process::CommandExt,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use super::*;
use crate::common::assert_contains;

const SKILLS: usize = 24;

fn names() -> Vec<String> {
    (0..SKILLS).map(|number| format!("skill-{number:02}")).collect()
}

/// Kills the command a moment after the path appears, or lets it end if it never does.
fn kill_after(sandbox: &Sandbox, arguments: &[&str], sign: &Path, delay: Duration) {
    let mut child = sandbox.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !sign.exists() && child.try_wait().unwrap().is_none() {
        thread::yield_now();
    }
    let start = Instant::now();
    while start.elapsed() < delay {}
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_kill_leaves_the_old_state_or_the_new() {
    let sandbox = Sandbox::new();
    let source = sandbox.root.join("kit").display().to_string();
    let publish = |round: usize| {
        for name in names() {
            sandbox
                .write(&format!("kit/{name}/SKILL.md"), skill_text(&name).replace("last", &format!("round {round}.")));
            sandbox.write(&format!("kit/{name}/data.txt"), format!("round {round}."));
        }
    };
    let signs = [sandbox.state().join("installed/.staging"), sandbox.state().join("journal.json")];
    let moments = || {
        [0, 100, 400, 1500]
            .into_iter()
            .flat_map(|micros| signs.iter().map(move |sign| (sign, Duration::from_micros(micros))))
    };
    publish(0);
    for (sign, delay) in moments() {
        let _ = fs::remove_dir_all(sandbox.state());
        kill_after(&sandbox, &["install", &source], sign, delay);
        let (listed, sources) = (installed_names(&sandbox), sandbox.json(&["source", "list"]));
        assert!(listed.is_empty() || listed == names(), "{listed:?}");
        assert_eq!(sources["items"][0]["skills"].as_array().map_or(0, Vec::len), listed.len());
    }
    sandbox.json(&["install", &source]);
    let shelf = folder_of(&sandbox, "skill-00").with_file_name("");
    edit(shelf.join("skill-07/SKILL.md"), "first", "mine");
    for (round, (sign, delay)) in (1..).zip(moments()) {
        publish(round);
        kill_after(&sandbox, &["update"], sign, delay);
        assert_eq!(installed_names(&sandbox), names());
        let is_new = |bytes: &&Vec<u8>| String::from_utf8_lossy(bytes).contains(&format!("round {round}."));
        let new = tree(&shelf).values().filter(is_new).count();
        assert!(new == 0 || new == 2 * SKILLS, "{new} files are new");
        let expected =
            if new == 0 { ["skill-06 updated", "skill-07 merged"] } else { ["skill-06 unchanged", "skill-07 edited"] };
        assert_eq!(statuses(&sandbox.json(&["update"]))[6..8], expected);
        assert_contains(&read(shelf.join("skill-07/SKILL.md")), "mine");
    }
}

#[test]
fn a_write_that_fails_leaves_the_old_state() {
    let sandbox = Sandbox::new();
    names().iter().for_each(|name| drop(sandbox.write(&format!("project/kit/{name}/SKILL.md"), skill_text(name))));
    sandbox.json(&["install", "kit"]);
    let state = || (tree(sandbox.state().join("installed")), read(sandbox.state().join("registry.json")));
    let before = state();
    names().iter().for_each(|name| drop(sandbox.write(&format!("project/kit/{name}/data"), [b'x'; 1000])));
    // A file size limit stands in for a full disk. These stop a skill's file, its original and the registry.
    for limit in [500, 1050, 4000] {
        let mut command = sandbox.command(&["update"]);
        let restrict = move || {
            // SAFETY: both calls are async-signal-safe, and get valid arguments.
            unsafe {
                libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
                libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: limit, rlim_max: limit });
            }
            Ok(())
        };
        // SAFETY: the closure allocates nothing and takes no lock.
        let ran = Ran::from(unsafe { command.pre_exec(restrict) }.output().unwrap());
        assert_contains(&ran.stderr, "File too large");
        assert!(ran.code == 1 && state() == before);
    }
    assert_eq!(statuses(&sandbox.json(&["update"]))[0], "skill-00 updated");
}

#[test]
fn processes_that_install_at_once_lose_nothing() {
    let (sandbox, names) = (Sandbox::new(), &names()[..8]);
    let upstream = Upstream::new(&sandbox, "kit", &names.iter().map(String::as_str).collect::<Vec<_>>());
    thread::scope(|threads| {
        for name in names {
            threads.spawn(|| sandbox.json(&["install", &upstream.url(), "--skill", name]));
        }
    });
    assert_eq!(installed_names(&sandbox), names);
    assert_eq!(sandbox.json(&["source", "list"])["items"][0]["skills"].as_array().unwrap().len(), 8);
}

#[test]
fn goes_on_after_its_cache_and_originals_are_truncated() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    stand_in_for_github(&sandbox, &upstream);
    sandbox.json(&["install", "acme/kit"]);
    edit(folder_of(&sandbox, "pdf").join("SKILL.md"), "first", "mine");
    for folder in ["cache/sources", "originals"].map(|name| sandbox.state().join(name)) {
        for (file, bytes) in tree(&folder) {
            fs::remove_file(folder.join(&file)).unwrap();
            fs::write(folder.join(file), &bytes[..bytes.len() / 2]).unwrap();
        }
    }
    upstream.change("pdf", "last", "theirs");
    assert_eq!(statuses(&sandbox.json(&["update"])), ["pdf merged"]);
}

#[test]
fn a_disabled_skill_stays_so_while_the_registry_is_damaged() {
    let sandbox = Sandbox::new();
    sandbox.json(&["install", &Upstream::new(&sandbox, "kit", &["docx", "pdf"]).url()]);
    sandbox.json(&["disable", "pdf"]);
    let listed = || sandbox.json(&["list", "--zone", "installed"])["items"].clone();
    let (before, registry) = (listed(), sandbox.state().join("registry.json"));
    assert_eq!(before[1]["state"], "disabled");
    fs::write(&registry, "{").unwrap();
    assert_eq!(listed(), before);
    assert_eq!(error_code(&sandbox, &["update"]), "damaged");
    fs::copy(sandbox.state().join("registry.backup.json"), registry).unwrap();
    assert_eq!(statuses(&sandbox.json(&["update"])), ["docx unchanged", "pdf unchanged"]);
}

#[test]
fn says_so_when_git_is_not_there() {
    let mut sandbox = Sandbox::new();
    let url = Upstream::new(&sandbox, "kit", &["pdf"]).url();
    sandbox.variables.insert("PATH".into(), sandbox.project.display().to_string());
    assert_contains(&sandbox.run(&["install", &url]).stderr, "`git` is not on PATH");
    assert_eq!(statuses(&sandbox.json(&["install", "../kit"])), ["pdf installed"]);
}
