//! The menu's budget, its stability, and what a conversation is told as things change.

use proptest::prelude::*;
use repertoire_core::catalog::menu::{self, Group, Offer};
use serde_json::{Value, json};

use crate::common::*;

const LONG: &str = "Reads and rewrites reports of one particular kind, keeping their layout and their numbering as they were. \
    Use when someone asks for such a report to be checked, shortened, translated or brought up to date.";

fn rendered(count: usize, favoured: usize) -> (String, [usize; 3]) {
    let names: Vec<String> = (0..count).map(|n| format!("a-skill-of-ordinary-length-{n:03}")).collect();
    let group = |index| if index < favoured { Group::Project } else { Group::Other };
    let offers: Vec<Offer> = names
        .iter()
        .enumerate()
        .map(|(index, handle)| Offer { handle, description: LONG, group: group(index) })
        .collect();
    let menu = menu::render(&offers, count, 8000);
    (menu.text, [menu.described.len(), menu.named.len(), menu.omitted])
}

#[test]
fn gives_way_by_steps_as_the_catalog_grows() {
    let (text, counts) = rendered(20, 2);
    assert_eq!((text.matches(LONG).count(), counts), (20, [20, 0, 0]));
    let (text, counts) = rendered(60, 2);
    assert_eq!((text.matches(LONG).count(), counts), (2, [60, 0, 0]));
    assert_eq!(rendered(200, 2).1, [2, 198, 0]);
    let long = "n".repeat(60);
    assert_eq!(
        menu::render(&[Offer { handle: &long, description: LONG, group: Group::Other }; 200], 200, 8000).named.len(),
        124
    );
    let (text, counts) = rendered(5000, 2);
    assert_eq!((text.matches(LONG).count(), counts), (2, [2, 0, 4998]));
    assert_contains(&text, "4998 more skills");
    assert_eq!(rendered(5000, 150).1, [0, 150, 4850]);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn never_passes_its_budget_or_loses_count(
        skills in prop::collection::vec(("[a-z周<😀]{1,70}", "[a-z 述\n<>😀]{1,400}", 0..8_usize), 1..150),
        budget in 200..9000_usize,
    ) {
        let group = |kind: usize| [Group::Hot, Group::Project, Group::Used, Group::Host].get(kind).copied().unwrap_or(Group::Other);
        let mut offers: Vec<Offer> = skills.iter().map(|(handle, description, kind)| Offer { handle, description, group: group(*kind) }).collect();
        offers.sort_by_key(|offer| offer.group);
        let menu = menu::render(&offers, offers.len(), budget);
        prop_assert!(menu.text.encode_utf16().count() <= budget);
        prop_assert_eq!(menu.described.len() + menu.named.len() + menu.omitted, offers.len());
        prop_assert_eq!(menu.text.matches('<').count(), 2);
    }
}

/// A harness: it keeps what each addition has shown.
struct Conversation<'a> {
    plugin: &'a Plugin,
    shown: Vec<Value>,
}

impl Conversation<'_> {
    fn step(&mut self, mut params: Value) -> String {
        self.plugin.request(json!({ "event": "catalog.rescan" }));
        params["shown"] = json!(self.shown);
        let step = self.plugin.call_as_model("session.step", params);
        self.shown
            .extend(step["additions"].as_array().unwrap().iter().filter_map(|addition| addition.get("shown").cloned()));
        step["text"].as_str().unwrap().to_owned()
    }
}

fn without_bundled() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(json!({ "disabled_zones": ["bundled"] }));
    sandbox
}

#[test]
fn hot_the_projects_and_the_most_used_lead_and_use_changes_only_the_next_conversation() {
    let sandbox = without_bundled();
    ["home/.dsh/skills/a-plain", "home/.dsh/skills/b-used", "project/.dsh/skills/c-own", "home/.dsh/skills/d-hot"]
        .iter()
        .for_each(|folder| drop(sandbox.skill(folder, "Words")));
    sandbox.json(&["hot", "add", "d-hot"]);
    let plugin = sandbox.plugin();
    let mut first = Conversation { plugin: &plugin, shown: Vec::new() };
    let menu = first.step(json!({}));
    assert_contains(&menu, "- d-hot: Words\n- c-own: Words\n- a-plain: Words\n- b-used: Words\n");
    assert_eq!(Conversation { plugin: &sandbox.plugin(), shown: Vec::new() }.step(json!({})), menu);

    plugin.call("skill.open", json!({ "name": "b-used" }));
    assert_eq!(first.step(json!({ "message": "go on" })), "");
    assert_contains(
        &Conversation { plugin: &plugin, shown: Vec::new() }.step(json!({})),
        "- b-used: Words\n- a-plain: Words\n",
    );
}

#[test]
fn a_change_is_sent_once_as_a_short_difference() {
    let sandbox = without_bundled();
    ["kept", "edited", "removed"]
        .iter()
        .for_each(|name| drop(sandbox.skill(&format!("home/.dsh/skills/{name}"), "Before")));
    let plugin = sandbox.plugin();
    let mut conversation = Conversation { plugin: &plugin, shown: Vec::new() };
    conversation.step(json!({}));
    sandbox.skill("home/.dsh/skills/edited", "After");
    sandbox.skill("home/.dsh/skills/added", "Fresh");
    std::fs::remove_dir_all(sandbox.home.join(".dsh/skills/removed")).unwrap();
    let expected = "<skill_menu_update>\nNew or changed:\n- added: Fresh\n- edited: After\nNo longer available: removed\n</skill_menu_update>";
    assert_eq!(conversation.step(json!({})), expected);
    assert_eq!(conversation.step(json!({})), "");

    for count in [150, 900] {
        (0..count).for_each(|n| drop(sandbox.skill(&format!("home/.dsh/skills/one-of-many-{n}"), LONG)));
        assert!((1..1700).contains(&conversation.step(json!({})).len()));
        assert_eq!(conversation.step(json!({})), "");
    }
}

#[test]
fn the_hosts_skills_arrive_late_and_are_not_withdrawn_while_unknown() {
    let sandbox = without_bundled();
    sandbox.skill("home/.dsh/skills/ours", "Ours");
    sandbox.skill("home/.dsh/skills/banned", "Ours");
    sandbox.json(&["disable", "banned"]);
    let plugin = sandbox.plugin();
    let mut conversation = Conversation { plugin: &plugin, shown: Vec::new() };
    conversation.step(json!({}));
    let host: Vec<Value> =
        ["ours", "banned", "theirs"].iter().map(|name| json!({ "name": name, "description": "Host" })).collect();
    assert_eq!(
        conversation.step(json!({ "host_skills": host })),
        "<skill_menu_update>\nNew or changed:\n- theirs: Host\n</skill_menu_update>"
    );
    assert_eq!(conversation.step(json!({})), "");
    assert_contains(&conversation.step(json!({ "host_skills": [] })), "No longer available: theirs");
}

#[test]
fn a_slash_name_opens_what_the_user_may_invoke() {
    let sandbox = without_bundled();
    sandbox.write("home/.dsh/skills/周报/SKILL.md", "---\ndescription: x\ndisable-model-invocation: true\n---\nREPORT");
    sandbox.write("home/.dsh/skills/inner/SKILL.md", "---\ndescription: x\nuser-invocable: false\n---\nINNER");
    let step =
        sandbox.plugin().call_as_model("session.step", json!({ "message": "/周报 /inner /usr/bin a/周报 /周报" }));
    assert_eq!((column(&step["additions"], "kind"), &step["refused"]), (vec!["menu", "skill"], &json!(["inner"])));
    assert_contains(step["additions"][1]["text"].as_str().unwrap(), "REPORT");
    assert!(!step["additions"][0]["text"].as_str().unwrap().contains("周报"));
}
