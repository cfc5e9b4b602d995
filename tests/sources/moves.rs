use serde_json::json;

use super::*;
use crate::common::{assert_contains, column};

/// Moves `skills/pdf`, and changes one of its lines.
fn relocate(upstream: &Upstream, to: &str, line: &str) {
    fs::create_dir_all(upstream.path(to).parent().unwrap()).unwrap();
    upstream.git(&["mv", "skills/pdf", to]);
    edit(upstream.path(to).join("SKILL.md"), line, "theirs");
    upstream.commit();
}

/// With `pdf` installed from the address, and its line `first` edited.
fn edited<'a>(sandbox: &'a Sandbox, arguments: &[&str]) -> (Upstream<'a>, PathBuf) {
    let upstream = Upstream::new(sandbox, "kit", &["pdf"]);
    stand_in_for_github(sandbox, &upstream);
    let file = path(&sandbox.json(&[&["install"], arguments].concat())["items"][0]["path"]).join("SKILL.md");
    edit(&file, "first", "mine");
    (upstream, file)
}

fn switches(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&read(sandbox.state().join("choices.json"))).unwrap()
}

#[test]
fn edits_switches_and_trust_follow_a_skill_that_moved() {
    for (source, command) in [
        ("acme/kit", &["update"][..]),
        ("acme/kit", &["update", "--new", "--prune"]),
        ("acme/kit", &["install", "acme/kit"]),
        ("acme/kit/skills/pdf", &["update", "pdf"]),
    ] {
        let sandbox = Sandbox::new();
        let (upstream, file) = edited(&sandbox, &[source, "--allow-scripts"]);
        sandbox.json(&["hot", "add", "pdf"]);
        sandbox.json(&["disable", "pdf"]);
        relocate(&upstream, "office/pdf", "last");
        let (from, to) = ("github:acme/kit/skills/pdf", "github:acme/kit/office/pdf");
        let preview = sandbox.json(&["reconcile"]);
        assert_eq!(statuses(&preview), ["pdf changed"]);
        assert_eq!(preview["items"][0]["moved"], json!({ "from": from, "to": to }));
        assert_eq!(switches(&sandbox)["hot"], json!([from]));

        assert_eq!(statuses(&sandbox.json(command)), ["pdf merged"]);
        assert_contains(&read(&file), "mine\nsecond\nthird\nfourth\ntheirs\n");
        assert_eq!(switches(&sandbox), json!({ "version": 1, "hot": [to], "disabled": [to] }));
        assert_eq!(column(&sandbox.json(&["trust", "list"])["items"], "id"), [to]);
        assert_eq!(statuses(&sandbox.json(&["update"])), ["pdf edited"]);
    }
}

#[test]
fn a_conflict_holds_the_move_back_until_it_is_settled() {
    let sandbox = Sandbox::new();
    let (upstream, file) = edited(&sandbox, &["acme/kit"]);
    sandbox.json(&["disable", "pdf"]);
    relocate(&upstream, "office/pdf", "first");
    assert_eq!(statuses(&troubled(&sandbox, &["update", "--new", "--prune"])), ["pdf conflict"]);
    assert_eq!(switches(&sandbox)["disabled"], json!(["github:acme/kit/skills/pdf"]));
    assert_eq!(sandbox.json(&["resolve", "pdf", "--ours"])["items"][0]["id"], "github:acme/kit/office/pdf");
    assert_eq!(switches(&sandbox)["disabled"], json!(["github:acme/kit/office/pdf"]));
    assert_contains(&read(file), "mine");
}

#[test]
fn a_teammate_follows_a_move_with_their_edits() {
    let sandbox = Sandbox::new();
    let (upstream, file) = edited(&sandbox, &["acme/kit", "--project"]);
    relocate(&upstream, "office/pdf", "last");
    let (other, lock) = (Sandbox::new(), |sandbox: &Sandbox| sandbox.project.join("repertoire.lock.json"));
    stand_in_for_github(&other, &upstream);
    fs::copy(lock(&sandbox), lock(&other)).unwrap();
    other.json(&["install"]);
    assert_eq!(statuses(&other.json(&["update", "--project"])), ["pdf updated"]);
    fs::copy(lock(&other), lock(&sandbox)).unwrap();
    assert_eq!(statuses(&sandbox.json(&["install"])), ["pdf merged"]);
    assert_contains(&read(file), "mine\nsecond\nthird\nfourth\ntheirs\n");
}

#[test]
fn a_namesake_that_was_declined_is_another_or_one_of_several_is_no_move() {
    let namesake = |description: &str| skill_text("pdf").replace("meant for", description);
    for (arguments, later, expected) in [
        (&["acme/kit", "--skill", "skills/pdf"][..], &[][..], &["pdf missing"][..]),
        (&["acme/kit/skills"], &[], &["pdf missing"]),
        (&["acme/kit/skills"], &["skills/a/pdf", "skills/b/pdf"], &["pdf new", "pdf new", "pdf missing"]),
    ] {
        let sandbox = Sandbox::new();
        let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
        upstream.write("zh/pdf/SKILL.md", namesake("译文"));
        upstream.commit();
        stand_in_for_github(&sandbox, &upstream);
        sandbox.json(&[&["install"], arguments].concat());
        upstream.git(&["rm", "-rq", "skills/pdf"]);
        later.iter().for_each(|path| upstream.write(&format!("{path}/SKILL.md"), namesake(path)));
        upstream.commit();
        assert_eq!(statuses(&sandbox.json(&["update"])), expected);
    }
}

#[test]
fn a_missing_skill_is_found_again_after_an_install_has_seen_it_return() {
    for place in ["skills/pdf", "office/pdf"] {
        let sandbox = Sandbox::new();
        let (upstream, _) = edited(&sandbox, &["acme/kit"]);
        upstream.git(&["rm", "-rq", "skills"]);
        upstream.commit();
        assert_eq!(statuses(&sandbox.json(&["update"])), ["pdf missing"]);
        upstream.write(&format!("{place}/SKILL.md"), skill_text("pdf").replace("last", "theirs"));
        upstream.add("xlsx");
        upstream.commit();
        sandbox.json(&["install", "acme/kit", "--skill", "xlsx"]);
        assert_eq!(statuses(&sandbox.json(&["update"])), ["pdf merged", "xlsx unchanged"]);
    }
}

#[test]
fn damaged_switches_stop_a_move_and_do_not_hide_what_a_removal_kept() {
    let sandbox = Sandbox::new();
    let (upstream, file) = edited(&sandbox, &["acme/kit"]);
    fs::write(sandbox.state().join("choices.json"), "{").unwrap();
    relocate(&upstream, "office/pdf", "last");
    assert_eq!(error_code(&sandbox, &["update"]), "damaged");
    assert!(!read(file).contains("theirs"));
    let report = sandbox.json(&["uninstall", "pdf"]);
    assert!(holds(path(&report["items"][0]["kept"][0]), "mine"));
    assert_contains(report["notes"][0].as_str().unwrap(), "choices.json is damaged");
}
