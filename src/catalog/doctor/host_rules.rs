//! Each other host's rules, as data, with the version that they were read from.

use std::path::{Path, PathBuf};

use super::{
    Host,
    Verdict::{self, Hidden, No, Unknown},
    quirks::Quirk::{self, *},
};
use crate::environment::Environment;

pub(super) enum Root {
    /// Below the project's root.
    Project(&'static str),
    /// Below the project's root, and below each folder from there down to the working folder.
    ProjectAndBelow(&'static str),
    /// `skills` in one of the user's folders.
    User(fn(&Environment) -> PathBuf),
}

/// What makes two skills the same one, of which only the first by root loads.
#[derive(PartialEq, Eq)]
pub(super) enum Clash {
    ByName,
    ByFolder,
    BothLoad,
}

pub(super) struct HostRules {
    pub host: Host,
    pub read_from: &'static str,
    /// Highest priority first.
    pub roots: &'static [Root],
    /// How many folders below a root a skill may lie, and what becomes of one that lies deeper.
    pub depth: (usize, Verdict),
    pub in_hidden_folder: Verdict,
    pub clash: Clash,
    /// A quirk that is in none of the lists does no harm.
    pub quirks: &'static [(Verdict, &'static [Quirk])],
    /// With these it loads the skill, but may take no notice of its frontmatter.
    pub garbling: &'static [Quirk],
}

pub(super) static HOSTS: [HostRules; 3] = [
    HostRules {
        host: Host::Dsh,
        read_from: "the source of DSH 0.1.0-rc.8 (packages/skill/skill-filesystem)",
        roots: &[
            Root::Project(".dsh"),
            Root::Project(".agents"),
            Root::User(Environment::dsh_home),
            Root::User(Environment::agents_home),
        ],
        depth: (1, No),
        in_hidden_folder: Verdict::Loads,
        clash: Clash::ByName,
        quirks: &[
            (
                No,
                &[
                    Unreadable,
                    NotUtf8,
                    HoldsNul,
                    WrongFileName,
                    BlankBeforeFence,
                    SpaceAfterFence,
                    NoFrontmatter,
                    UnclosedFence,
                ],
            ),
            (
                No,
                &[
                    ProseInYaml,
                    InvalidYaml,
                    LooseIndentation,
                    AliasBomb,
                    RepeatedKey,
                    RepeatedNameOrDescription,
                    FlagUnreadable,
                    FlagRetired,
                ],
            ),
            (
                No,
                &[
                    NameMissing,
                    NameIsNumber,
                    NameIsList,
                    NameNotKebabCase,
                    DescriptionMissing,
                    DescriptionIsNumber,
                    DescriptionIsList,
                ],
            ),
            (Hidden, &[HiddenByFlag]),
            (Unknown, &[Oversized]),
        ],
        garbling: &[],
    },
    HostRules {
        host: Host::ClaudeCode,
        read_from: "Claude Code's documentation of skills, and runs of version 2.1.358",
        roots: &[Root::User(Environment::claude_home), Root::ProjectAndBelow(".claude")],
        depth: (1, No),
        in_hidden_folder: Verdict::Loads,
        clash: Clash::ByFolder,
        quirks: &[
            (No, &[Unreadable, Flat, WrongFileName]),
            (Hidden, &[HiddenByFlag, LimitedToPaths]),
            (Unknown, &[Oversized, AliasBomb]),
        ],
        garbling: &[
            NotUtf8,
            BlankBeforeFence,
            NoFrontmatter,
            UnclosedFence,
            InvalidYaml,
            LooseIndentation,
            DescriptionMissing,
            DescriptionBlank,
            DescriptionIsList,
        ],
    },
    HostRules {
        host: Host::Codex,
        read_from: "the source of Codex at commit 95d36bb7d51f (codex-rs/core-skills), and runs of version 0.177.4",
        roots: &[
            Root::ProjectAndBelow(".codex"),
            Root::ProjectAndBelow(".agents"),
            Root::User(Environment::codex_home),
            Root::User(|environment| environment.user_home().join(".agents")),
        ],
        depth: (6, No),
        in_hidden_folder: No,
        clash: Clash::BothLoad,
        quirks: &[
            (
                No,
                &[
                    Unreadable,
                    NotUtf8,
                    Utf8Bom,
                    WrongFileName,
                    Flat,
                    BlankBeforeFence,
                    NoFrontmatter,
                    UnclosedFence,
                    InvalidYaml,
                ],
            ),
            (
                No,
                &[
                    RepeatedNameOrDescription,
                    NameIsList,
                    NameLong,
                    DescriptionMissing,
                    DescriptionBlank,
                    DescriptionIsList,
                    MetadataNotMapping,
                ],
            ),
            (Hidden, &[HiddenByCodexPolicy]),
            (Unknown, &[Oversized, AliasBomb]),
        ],
        garbling: &[],
    },
];

impl HostRules {
    pub fn verdict_on(&self, quirk: Quirk) -> Verdict {
        self.quirks.iter().find(|(_, quirks)| quirks.contains(&quirk)).map_or(Verdict::Loads, |(verdict, _)| *verdict)
    }

    /// Each folder, and whether it is the project's.
    pub fn folders(&self, environment: &Environment, project: &Path, cwd: &Path) -> Vec<(PathBuf, bool)> {
        let folders = self.roots.iter().flat_map(|root| match root {
            Root::Project(name) => vec![(project.join(name), true)],
            Root::ProjectAndBelow(name) => cwd
                .ancestors()
                .take_while(|folder| folder.starts_with(project))
                .map(|folder| (folder.join(name), true))
                .collect(),
            Root::User(folder) => vec![(folder(environment), false)],
        });
        folders.map(|(folder, in_project)| (folder.join("skills"), in_project)).collect()
    }
}
