use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::{common::*, *};

/// Two machines whose first has saved one record, and which share it through a bare repository.
fn two_clones() -> (Sandbox, Sandbox, String) {
    let (one, other) = (Sandbox::new(), Sandbox::new());
    one.git("project", &["init", "--bare", "remote.git"]);
    let id = text(&one.evolve("remember note Base :: base")["id"]);
    one.evolve("connect remote.git");
    other.json(&["evolve", "connect", one.project.join("remote.git").to_str().unwrap()]);
    (one, other, id)
}

fn sync_all(clones: &[&Sandbox]) {
    clones.iter().for_each(|clone| drop(clone.evolve("sync")));
}

#[test]
fn two_clones_that_write_apart_lose_nothing() {
    let (one, other, base) = two_clones();
    one.evolve(&format!("forget {base}"));
    one.evolve("remember warning One :: 1");
    other.evolve("remember note Other :: 2");
    other.evolve("skill draft note Ship the site :: Build, then upload.");
    other.evolve("skill promote ship-the-site");
    assert_eq!(one.git("project/remote.git", &["rev-list", "--count", "main"]), "1");
    assert_eq!(one.evolve("status")["ahead"], 2);

    sync_all(&[&one, &other, &one]);
    assert_eq!([one.live_titles(), other.live_titles()], [["One", "Other"]; 2]);
    assert_eq!(one.git(STORE, &["rev-parse", "HEAD"]), other.git(STORE, &["rev-parse", "HEAD"]));
    one.json(&["open", "ship-the-site"]);
}

#[test]
fn a_store_with_its_own_past_joins_a_remote_on_another_branch() {
    let (one, other) = (Sandbox::new(), Sandbox::new());
    one.git("project", &["init", "--bare", "--initial-branch=master", "remote.git"]);
    one.evolve("config set defaultBranch master");
    one.evolve("remember note One :: 1");
    one.evolve("connect remote.git");
    other.evolve("remember note Other :: 2");
    other.configure(json!({ "memory": { "repo_url": one.project.join("remote.git") } }));
    sync_all(&[&other, &one]);
    assert_eq!([one.live_titles(), other.live_titles()], [["One", "Other"]; 2]);

    assert_eq!(one.evolve_error("connect missing.git")["code"], "git");
    one.evolve("sync");
    other.configure(json!({ "memory": { "repo_url": one.project.join("missing.git") } }));
    assert_eq!(other.evolve_error("sync")["code"], "conflict");
}

#[test]
fn a_conflict_is_settled_by_either_side_or_both() {
    for (strategy, content) in [("ours", "from other"), ("theirs", "from one"), ("both", "from other\nfrom one")] {
        let (one, other, base) = two_clones();
        for (clone, edit) in [(&one, "from one"), (&other, "from other")] {
            let path = text(&clone.evolve(&format!("show {base}"))["path"]);
            std::fs::write(&path, clone.read(&path).replace("\nbase", &format!("\n{edit}"))).unwrap();
            clone.git(STORE, &["commit", "-am", edit]);
        }
        one.evolve("sync");
        assert_eq!(other.evolve_error("sync")["code"], "conflict");
        assert!(other.evolve("remember note Meanwhile :: kept")["commit"].is_null());
        assert_eq!(other.evolve_error(&format!("forget {base}"))["code"], "conflict");
        let conflict = other.evolve("conflicts")["conflicts"][0].clone();
        assert_contains(&text(&conflict["theirs"]), "from one");

        assert!(other.evolve(&format!("resolve {} {strategy}", text(&conflict["path"])))["kept"].is_null());
        sync_all(&[&other, &one]);
        assert_eq!(one.evolve(&format!("show {base}"))["content"], content);
        assert_eq!(one.live_titles(), ["Base", "Meanwhile"]);
    }
}

#[test]
fn two_updates_of_one_record_both_survive() {
    let (one, other, base) = two_clones();
    one.evolve(&format!("update {base} --title One :: 1"));
    other.evolve(&format!("update {base} --title Other :: 2"));
    one.evolve("sync");
    other.evolve_error("sync");
    other.evolve(&format!("resolve {} both", text(&other.evolve("status")["conflicts"][0])));
    sync_all(&[&other, &one]);
    assert_eq!(one.live_titles(), ["One", "Other"]);
    assert_eq!(one.evolve("status")["broken"], json!([]));
}

#[test]
fn work_on_a_conflicted_file_is_kept_or_taken() {
    for strategy in ["ours", "theirs", "both", "edited"] {
        let (one, other, base) = two_clones();
        one.evolve(&format!("update {base} :: 1"));
        other.evolve(&format!("update {base} :: 2"));
        one.evolve("sync");
        other.evolve_error("sync");
        let path = text(&other.evolve("status")["conflicts"][0]);
        let (file, resolve) = (format!("{STORE}/{path}"), format!("resolve {path} {strategy}"));
        let edited = other.read(other.root.join(&file)) + "HANDWORK\n";
        other.write(&file, &edited);
        if strategy != "edited" {
            assert_eq!(other.read(text(&other.evolve(&resolve)["kept"])), edited);
            continue;
        }
        assert_contains(&text(&other.evolve_error(&resolve)["message"]), "markers");
        other.write(&file, format!("---\n---\n{TOKEN}"));
        assert_eq!(other.evolve_error(&resolve)["code"], "forbidden");
        other.write(&file, "---\n---\nHANDWORK");
        let waiting = text(&other.evolve("remember note Meanwhile :: x")["path"]);
        std::fs::write(&waiting, other.read(&waiting) + TOKEN).unwrap();
        other.evolve(&resolve);
        sync_all(&[&other, &one]);
        assert_contains(&one.read(one.root.join(&file)), "HANDWORK");
        assert!(!one.git(STORE, &["log", "--patch"]).contains(TOKEN));
    }
}

#[test]
fn the_users_uncommitted_changes_survive_every_operation() {
    let (one, other, base) = two_clones();
    other.evolve("remember note Other :: 2");
    other.evolve("sync");
    let edited = text(&one.evolve(&format!("show {base}"))["path"]);
    std::fs::write(&edited, one.read(&edited) + "my edit\n").unwrap();
    one.write(&format!("{STORE}/staged.txt"), "staged");
    one.git(STORE, &["add", "staged.txt"]);
    one.write(&format!("{STORE}/staged.txt"), "staged, then changed");
    one.write(&format!("{NOTES}/untracked.md"), "---\n---\nmine");
    let state =
        || [&["status", "--porcelain"][..], &["diff"], &["diff", "--cached"]].map(|command| one.git(STORE, command));
    let before = state();

    let id = text(&one.evolve("remember note One :: 1")["id"]);
    let id = text(&one.evolve(&format!("update {id} :: 2"))["id"]);
    let lines = [
        &format!("forget {id}"),
        &format!("restore {id}"),
        &format!("global {id}"),
        "rollback HEAD",
        "skill draft note Ship it :: Build, then upload.",
        "skill promote ship-it",
        "skill demote ship-it",
        "skill sync",
        "branch switch trial --create",
        "branch switch main",
        "sync",
    ];
    for line in lines {
        one.evolve(line);
        assert_eq!(state(), before, "{line}");
    }
    assert_eq!(one.live_titles(), ["Base", "One", "Other", "untracked"]);
    other.evolve(&format!("update {base} :: theirs"));
    other.evolve("sync");
    assert_eq!(one.evolve_error("sync")["code"], "conflict");
    assert_eq!(state(), before);
}

#[test]
fn a_token_reaches_its_host_and_nothing_else() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", server.local_addr().unwrap());
    let (heard, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let _ = heard.send(lines.collect::<Vec<_>>().join("\n"));
            let _ = stream.write_all(b"HTTP/1.1 302 Found\r\nLocation: /moved/info/refs\r\nConnection: close\r\n\r\n");
        }
    });
    let mut sandbox = Sandbox::new();
    sandbox.evolve("config set auth.tokenEnv MEMORY_TOKEN");
    let connect = format!("connect {origin}/memory.git");
    assert_contains(&text(&sandbox.evolve_error(&connect)["message"]), "MEMORY_TOKEN holds no token");
    assert_eq!(sandbox.evolve_error(&connect.replace("//", &format!("//me:{TOKEN}@")))["code"], "invalid_params");

    let trace = sandbox.root.join("trace");
    sandbox.variables.insert("MEMORY_TOKEN".into(), TOKEN.into());
    sandbox.variables.extend(["GIT_TRACE", "GIT_TRACE_CURL"].map(|name| (name.into(), trace.display().to_string())));
    let error = sandbox.evolve_error(&connect).to_string();
    let encoded = BASE64_STANDARD.encode(format!("x-access-token:{TOKEN}"));
    let requests: Vec<String> = requests.try_iter().collect();
    assert!(requests.len() == 1 && requests[0].contains(&format!("Authorization: Basic {encoded}")), "{requests:?}");
    assert_contains(&sandbox.read(&trace), "ls-remote");
    let files =
        walkdir::WalkDir::new(&sandbox.root).into_iter().filter_map(|entry| std::fs::read(entry.unwrap().path()).ok());
    let written = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect::<String>() + &error;
    assert!(!written.contains(TOKEN) && !written.contains(&encoded));
}

#[cfg(unix)]
#[test]
fn ssh_goes_through_the_users_own_command() {
    let sandbox = Sandbox::new();
    sandbox.git("project", &["init", "--bare", "remote.git"]);
    // Stands in for ssh, and runs here what it is asked to run there.
    let script = sandbox.write("ssh.sh", "for last; do :; done; exec sh -c \"$last\"");
    sandbox.evolve(&format!("config set auth.sshCommand sh {}", script.display()));
    sandbox.evolve("remember note One :: 1");
    assert_eq!(sandbox.evolve(&format!("connect git@localhost:{}/remote.git", sandbox.project.display()))["pushed"], 1);
}

#[test]
fn line_ends_make_no_conflict_and_double_no_line() {
    for (edited, content) in
        [("last", "first!\nsecond\nthird\nlast?"), ("first", "first?\nfirst!\nsecond\nthird\nlast")]
    {
        let (one, other, _) = two_clones();
        let file = format!("{NOTES}/list.md");
        let save = |clone: &Sandbox, text: &str| {
            clone.write(&file, text);
            clone.git(STORE, &["add", "."]);
            clone.git(STORE, &["commit", "-m", "By hand"]);
        };
        let list = "---\n---\nfirst\nsecond\nthird\nlast\n";
        save(&one, list);
        sync_all(&[&one, &other]);
        save(&one, &list.replace("first", "first!").replace('\n', "\r\n"));
        save(&other, &list.replace(edited, &format!("{edited}?")));
        one.evolve("sync");
        if edited == "first" {
            other.evolve_error("sync");
            other.evolve("resolve .dsh-evolve/memory/note/list.md both");
        }
        other.evolve("sync");
        assert_eq!(other.evolve("show list")["content"], content);
    }
}

#[test]
fn syncs_whatever_the_users_git_is_set_to() {
    let (one, other, _) = two_clones();
    for clone in [&one, &other] {
        clone.write("home/.gitconfig", "[push]\ngpgSign = true\n[branch \"main\"]\nmergeOptions = --squash\n");
        clone.evolve("remember note More :: 1");
    }
    sync_all(&[&one, &other, &one]);
    assert_eq!(one.live_titles(), ["Base", "More", "More"]);
}

#[test]
fn a_model_reads_no_draft_through_a_conflict() {
    let (one, other, _) = two_clones();
    one.evolve("skill draft note Ship it :: Build first.");
    other.evolve("skill draft note Ship it :: Upload first.");
    one.evolve("sync");
    other.evolve_error("sync");
    assert_contains(&text(&other.evolve("conflicts")["conflicts"][0]["ours"]), "Upload first.");
    assert_eq!(other.plugin().call_as_model("memory.conflicts", json!({}))["conflicts"], json!([]));
}

#[test]
fn a_sync_promotes_no_edit_that_the_user_has_not_seen() {
    for is_promoted_first in [true, false] {
        let (promoter, editor, _) = two_clones();
        promoter.evolve("skill draft note Ship it :: Build, then upload.");
        sync_all(&[&promoter, &editor]);
        promoter.evolve("skill promote ship-it");
        editor.evolve("skill draft note Ship it --replace :: Unread.");
        let (first, second) = if is_promoted_first { (&promoter, &editor) } else { (&editor, &promoter) };
        first.evolve("sync");
        let error = second.evolve_error("sync");
        assert_eq!(error["code"], "conflict");

        if is_promoted_first {
            second.evolve("rollback HEAD");
        } else {
            assert_contains(&text(&error["hint"]), "skill demote ship-it");
            second.evolve("skill demote ship-it");
        }
        second.evolve("sync");
        let skills = second.evolve("skill list");
        assert_eq!(skills["enabled"].to_string().contains("Build"), is_promoted_first);
        assert_eq!(skills["drafts"].to_string().contains("Unread"), !is_promoted_first);
    }
}
