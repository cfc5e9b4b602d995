//! Each set of tools, as rows over the operations.

use super::{
    audit, catalog, forge,
    memory::{history, overview, recall, records, remote, skills},
    run, search, skill, system,
    tools::{Parameter, Tool, parameter},
};
use crate::config::{Config, ToolChoice};

const NAME: Parameter = parameter("name");
const ID: Parameter = parameter("id");
const KIND: Parameter = parameter("kind");
const TITLE: Parameter = parameter("title");
const CONTENT: Parameter = parameter("content");
const TAGS: Parameter = parameter("tags");

const fn tool(
    name: &'static str,
    operation: &'static dyn super::Operation,
    description: &'static str,
    parameters: &'static [Parameter],
) -> Tool {
    Tool { name, description, operation, parameters }
}

static SKILLS: &[Tool] = &[
    tool("skill", &skill::OPEN, "Load a skill's instructions.", &[NAME]),
    tool(
        "skill_search",
        &search::SEARCH,
        "Find skills for a task. english: its translation, if not English.",
        &[parameter("query"), parameter("english")],
    ),
    tool("catalog_ls", &catalog::LS, "List skills.", &[parameter("pattern"), parameter("offset")]),
    tool("catalog_audit", &audit::AUDIT, "Check all skills.", &[]),
    tool("skill_peek", &skill::PEEK, "Read a skill's file.", &[NAME, parameter("path")]),
    tool(
        "skill_run",
        &run::RUN,
        "Run a skill's scripts/ file.",
        &[NAME, parameter("script"), parameter("args"), parameter("timeout")],
    ),
    tool("skill_drop", &skill::DROP, "Release a skill.", &[NAME]),
    tool("skill_forge", &forge::FORGE, "Create a project skill.", &[NAME, parameter("description"), parameter("body")]),
    tool("skill_check", &audit::CHECK, "Check a skill.", &[NAME.required()]),
];

static SYSTEM: &[Tool] = &[
    tool("system_ping", &system::PING, "Check that the skill library answers.", &[]),
    tool("system_manifest", &system::MANIFEST, "List the skill library's operations.", &[]),
];

pub static MEMORY: &[Tool] = &[
    tool("memory_search", &recall::RECALL, "Recall saved lessons.", &[parameter("query").required()]),
    tool("memory_save", &records::REMEMBER, "Save a lasting lesson or preference.", &[KIND, TITLE, CONTENT]),
    tool("memory_update", &records::UPDATE, "Replace a memory.", &[ID, CONTENT.required()]),
    tool("memory_delete", &records::FORGET, "Forget a memory.", &[ID]),
    tool("evolve_skill_draft", &skills::DRAFT, "Draft a skill for review.", &[TITLE, CONTENT]),
];

/// The other names of dsh-evolve-in-git, for prompts that were written for it.
static EVOLVE: &[Tool] = &[
    tool("evolve_status", &overview::STATUS, "Show the state of memory.", &[]),
    tool("evolve_help", &overview::HELP, "List the user's /evolve commands.", &[]),
    tool(
        "evolve_remember",
        &records::REMEMBER,
        "Save a memory, with tags or an ISO expiry.",
        &[KIND, TITLE, CONTENT, TAGS, parameter("expiresAt").passed_as("expires_at")],
    ),
    tool(
        "evolve_recall",
        &recall::RECALL,
        "Search memory, with filters.",
        &[parameter("query"), KIND, parameter("tag"), parameter("topK").passed_as("limit")],
    ),
    tool(
        "evolve_update",
        &records::UPDATE,
        "Replace a memory, or add to it.",
        &[ID, CONTENT, parameter("merge"), TITLE, TAGS],
    ),
    tool("evolve_forget", &records::FORGET, "Move a memory to the archive.", &[ID]),
    tool("evolve_restore", &records::RESTORE, "Bring a forgotten memory back.", &[ID]),
    tool("evolve_show", &recall::SHOW, "Read a whole memory.", &[ID]),
    tool("evolve_timeline", &recall::TIMELINE, "List memories, newest first.", &[parameter("offset")]),
    tool(
        "evolve_export",
        &recall::EXPORT,
        "Export memories that hold no secret.",
        &[parameter("format"), parameter("offset")],
    ),
    tool("evolve_branches", &history::BRANCHES, "List memory's branches.", &[]),
    tool("evolve_branch_switch", &history::SWITCH, "Switch memory to a branch.", &[NAME]),
    tool(
        "evolve_branch_diff",
        &history::DIFF,
        "List the files in which two refs differ.",
        &[parameter("a"), parameter("b")],
    ),
    tool(
        "evolve_rollback",
        &history::ROLLBACK,
        "Undo a commit of memory.",
        &[parameter("ref"), parameter("dryRun").passed_as("dry")],
    ),
    tool("evolve_conflicts", &remote::CONFLICTS, "List the conflicts that a sync left.", &[]),
    tool("evolve_resolve", &remote::RESOLVE, "Settle a conflict.", &[parameter("path"), parameter("strategy")]),
    tool("evolve_skill_list", &skills::LIST, "List drafts and promoted skills.", &[]),
];

/// What MCP offers unless told otherwise.
static MCP: &[Tool] = &[
    tool(
        "skill_search",
        &search::SEARCH,
        "Find skills (expert instructions) for a task. Search before any specialised work. If query is not English, also translate it in english.",
        &[parameter("query"), parameter("english"), parameter("limit").default("8")],
    ),
    tool("skill_load", &skill::OPEN, "Load a skill's instructions, its folder and the names of its files.", &[NAME]),
    tool(
        "skill_list",
        &catalog::LS,
        "List skills, a page at a time. pattern is text in the name or description.",
        &[parameter("pattern"), parameter("offset")],
    ),
    tool(
        "skill_read",
        &skill::PEEK,
        "Read one of a skill's files, by its path inside the skill.",
        &[NAME, parameter("path")],
    ),
];

/// SkillDock's names and parameters, for prompts that were written for it.
static SKILLDOCK: &[Tool] = &[
    tool(
        "find_skills",
        &search::SEARCH,
        "Find skills for a task.",
        &[
            parameter("task").passed_as("query"),
            parameter("limit").default("5"),
            parameter("include_hot").default("false"),
        ],
    ),
    tool(
        "load_skill",
        &skill::OPEN,
        "Load a skill's instructions.",
        &[parameter("skill").passed_as("name"), parameter("runtime_mode").default("\"generic\"")],
    ),
    tool(
        "read_skill_asset",
        &skill::PEEK,
        "Read one of a skill's files.",
        &[parameter("skill").passed_as("name"), parameter("path")],
    ),
    tool(
        "list_installed_skills",
        &catalog::INVENTORY,
        "List the skills' ids, sources and HOT state, a page at a time.",
        &[parameter("offset")],
    ),
];

/// The tools of `tools()`, which DSH gets.
pub fn for_harness(config: &Config) -> Vec<Tool> {
    let mut tools = SKILLS.to_vec();
    if config.memory.enabled {
        tools.extend(MEMORY);
    }
    if config.tools == ToolChoice::Full {
        tools.extend(SYSTEM);
        tools.extend(EVOLVE.iter().filter(|_| config.memory.enabled));
    }
    tools
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum McpSet {
    Default,
    SkillDock,
    /// Beside the skill tools.
    Memory,
}

pub fn for_mcp(sets: &[McpSet], config: &Config) -> Vec<Tool> {
    let has_default = sets.contains(&McpSet::Default) || !sets.contains(&McpSet::SkillDock);
    let has_memory = sets.contains(&McpSet::Memory) && config.memory.enabled;
    let chosen = [(has_default, MCP), (sets.contains(&McpSet::SkillDock), SKILLDOCK), (has_memory, MEMORY)];
    chosen.into_iter().filter(|(is_chosen, _)| *is_chosen).flat_map(|(_, tools)| tools).copied().collect()
}
