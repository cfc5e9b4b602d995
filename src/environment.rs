//! The working folder and variables that the core was handed. It never reads the process's own: in a
//! Node worker they differ from what JavaScript sees.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
};

#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub cwd: PathBuf,
    pub variables: BTreeMap<String, String>,
}

impl Environment {
    pub fn of_process() -> Self {
        let variables =
            std::env::vars_os().filter_map(|(key, value)| Some((key.into_string().ok()?, value.into_string().ok()?)));
        Self { cwd: std::env::current_dir().unwrap_or_default(), variables: variables.collect() }
    }

    /// A variable that is set and not blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        let found = if cfg!(windows) {
            self.variables.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
        } else {
            self.variables.get(name)
        };
        found.map(String::as_str).filter(|value| !value.trim().is_empty())
    }

    pub fn user_home(&self) -> PathBuf {
        let variable = self.get(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
        variable.map(PathBuf::from).or_else(std::env::home_dir).unwrap_or_default()
    }

    /// A path as a person typed it: `~` is their home, and a relative path starts at `base`.
    pub fn resolve(&self, base: &Path, typed: impl AsRef<Path>) -> PathBuf {
        let typed = typed.as_ref();
        let joined = typed.strip_prefix("~").map_or_else(|_| base.join(typed), |rest| self.user_home().join(rest));
        // `..` is resolved, as a path's ancestors and its last name are read off it later.
        joined.components().fold(PathBuf::new(), |path, part| match part {
            Component::ParentDir => {
                dunce::canonicalize(&path).unwrap_or(path).parent().map_or_else(|| "/".into(), Path::to_owned)
            }
            _ => path.join(part),
        })
    }

    pub fn dsh_home(&self) -> PathBuf {
        self.folder("DSH_HOME", ".dsh")
    }

    pub fn agents_home(&self) -> PathBuf {
        self.folder("DSH_AGENTS_HOME", ".agents")
    }

    pub fn claude_home(&self) -> PathBuf {
        self.folder("CLAUDE_CONFIG_DIR", ".claude")
    }

    pub fn codex_home(&self) -> PathBuf {
        self.folder("CODEX_HOME", ".codex")
    }

    pub fn config_home(&self) -> PathBuf {
        self.folder("XDG_CONFIG_HOME", ".config")
    }

    fn folder(&self, variable: &str, default: &str) -> PathBuf {
        self.get(variable).map_or_else(|| self.user_home().join(default), |path| self.resolve(&self.cwd, path))
    }
}

/// The nearest folder with `.git`, else the working folder itself.
pub fn project_root(cwd: &Path) -> PathBuf {
    cwd.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(cwd).to_owned()
}
