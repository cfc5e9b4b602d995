use repertoire_core::ops::{
    Context,
    tool_sets::{self, McpSet},
    tools,
};
use serde_json::json;

use super::*;
use crate::common::{assert_contains, column};

const TEMPLATES: &str = "packages/k-skill-cli/templates";

fn k_skill(sandbox: &Sandbox) -> Upstream<'_> {
    let upstream = Upstream::new(sandbox, "kit", &[]);
    let modes = "<!-- mode:generic -->\nask\n<!-- mode:dolshoi -->\nvault\n<!-- mode:always -->\nbook\n";
    for (name, text) in [("core", "core\n"), ("action-booking", modes), ("legal", "legal\n")] {
        upstream.write(&format!("{TEMPLATES}/{name}.md"), text);
    }
    let frontmatter = "name: train\ndescription: Books seats.\nlicense: MIT";
    let manifest = json!({ "name": "train", "description": "Books seats.", "profiles": ["action:booking"], "frontmatter": frontmatter });
    for folder in ["train", "packages/k-skill-cli/skills/train"] {
        upstream.write(&format!("{folder}/skill.json"), manifest.to_string());
        upstream
            .write(&format!("{folder}/instruction.md"), "# Train\r\nlocomotive\r\n<!-- mode:dolshoi -->\r\npay\r\n");
    }
    upstream.write("train/SKILL.md", "---\nname: train\ndescription: Books seats.\n---\nstub\n");
    upstream.commit();
    assert_eq!(statuses(&sandbox.json(&["install", &upstream.url()])), ["train installed"]);
    upstream
}

#[test]
fn assembles_the_text_for_each_runtime() {
    let sandbox = Sandbox::new();
    k_skill(&sandbox);
    let head = "---\nname: train\ndescription: Books seats.\nlicense: MIT\n---\n\ncore\n";
    assert_eq!(sandbox.json(&["open", "train"])["body"], format!("{head}ask\nbook\n\n# Train\nlocomotive\n"));
    let dolshoi = sandbox.json(&["open", "train", "--runtime-mode", "dolshoi"]);
    assert_eq!(dolshoi["body"], format!("{head}vault\nbook\n\n# Train\nlocomotive\npay\n"));
    assert_eq!(column(&sandbox.json(&["search", "locomotive"])["items"], "name"), ["train"]);
    assert_eq!(sandbox.json(&["list", "train"])["items"][0]["adapter"], "k-skill");
}

#[test]
fn follows_its_own_templates_and_the_users_edits() {
    let sandbox = Sandbox::new();
    let upstream = k_skill(&sandbox);
    upstream.write(&format!("{TEMPLATES}/legal.md"), "unused\n");
    upstream.commit();
    assert_eq!(statuses(&sandbox.json(&["update"])), ["train unchanged"]);

    let folder = folder_of(&sandbox, "train");
    edit(folder.join("instruction.md"), "locomotive", "mine");
    upstream.write(&format!("{TEMPLATES}/core.md"), "new core\n");
    upstream.commit();
    assert_eq!(statuses(&sandbox.json(&["update"])), ["train merged"]);
    assert_contains(&sandbox.run(&["open", "train"]).stdout, "new core\nask\nbook\n\n# Train\nmine\n");
    edit(folder.join("SKILL.md"), "ask", "never ask");
    assert_contains(&sandbox.run(&["open", "train"]).stdout, "never ask");
}

#[test]
fn answers_skilldocks_tools() {
    let sandbox = Sandbox::new();
    k_skill(&sandbox);
    let plugin = sandbox.plugin();
    let call = plugin.0.begin(Context::default());
    let set = tool_sets::for_mcp(&[McpSet::SkillDock], &call.settings().unwrap().config);
    let answer = |tool, arguments| tools::find(&set, tool).unwrap().call(&call, arguments).unwrap();
    assert_contains(&answer("load_skill", json!({ "skill": "train", "runtime_mode": "dolshoi" })), "vault");
    assert_contains(&answer("list_installed_skills", json!({})), r#"/kit","adapter":"k-skill""#);
}
