//! The one place that calls the YAML parser, with budgets that stop alias bombs and deep nesting.

use std::fmt;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, Options, UserMessageFormatter, budget::BudgetBreach};

use super::{Fault, FaultKind};

const MAX_DEPTH: usize = 32;

/// Any YAML document, within the same limits on depth and aliases as frontmatter.
pub fn from_yaml<T: DeserializeOwned>(yaml: &str) -> Result<T, Fault> {
    serde_saphyr::from_str_with_options(yaml, options(yaml, DuplicateKeyPolicy::PassThrough))
        .map_err(|error| fault(&error))
}

/// The line on which the grammar alone, read to the letter, is first broken.
pub(super) fn line_of_strict_fault(yaml: &str) -> Option<usize> {
    let mut options = options(yaml, DuplicateKeyPolicy::PassThrough);
    options.strict_indentation = true;
    // Every parser in use lets a closing bracket stand under its key.
    let yaml = yaml.replace("\n]", "\n ]").replace("\n}", "\n }");
    serde_saphyr::from_str_with_options::<AnyMapping>(&yaml, options).err().map(|error| fault(&error).line)
}

pub(super) fn line_of_repeated_key(yaml: &str) -> Option<usize> {
    let error = serde_saphyr::from_str_with_options::<Value>(yaml, options(yaml, DuplicateKeyPolicy::Error)).err()?;
    matches!(error.original_error(), serde_saphyr::Error::DuplicateMappingKey { .. }).then(|| fault(&error).line)
}

fn options(yaml: &str, duplicate_keys: DuplicateKeyPolicy) -> Options {
    let mut options = Options::default();
    options.strict_booleans = true;
    options.duplicate_keys = duplicate_keys;
    options.non_finite_float_policy = NonFiniteFloatPolicy::AsString;
    options.with_snippet = false;
    options.alias_limits.max_total_replayed_events = 10_000;
    if let Some(budget) = &mut options.budget {
        budget.max_depth = MAX_DEPTH;
        budget.max_total_scalar_bytes = (4 << 20) + 2 * yaml.len();
    }
    options
}

fn fault(error: &serde_saphyr::Error) -> Fault {
    use serde_saphyr::Error::{AliasReplayLimitExceeded, AliasReplayStackDepthExceeded};
    let original = error.original_error();
    // The parser's own position counts from the fence, so it would contradict `line`.
    let message = original.render_with_formatter(&UserMessageFormatter);
    let message = message.split(" at line ").next().unwrap_or_default();
    let is_too_deep =
        matches!(original.budget_breach(), Some(BudgetBreach::Depth { .. })) || message.contains("recursion limit");
    let (kind, cause) = if is_too_deep {
        (FaultKind::TooLarge, format!("the YAML is over the limit of {MAX_DEPTH} levels"))
    } else if original.budget_breach().is_some()
        || matches!(original, AliasReplayLimitExceeded { .. } | AliasReplayStackDepthExceeded { .. })
    {
        (FaultKind::AliasBomb, "the YAML's aliases expand past the limit".to_owned())
    } else {
        (FaultKind::InvalidYaml, format!("invalid YAML: {}", crate::text::shorten(message, 200)))
    };
    Fault { kind, line: error.location().map_or(1, |location| (location.line() as usize).max(1)), cause }
}

/// The top-level keys and values in order, repeats included.
pub(super) fn pairs(yaml: &str) -> Result<Vec<(String, Value)>, Fault> {
    from_yaml::<Option<Pairs>>(yaml).map(|pairs| pairs.unwrap_or_default().0)
}

struct AnyMapping;

impl<'de> Deserialize<'de> for AnyMapping {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(IgnoredAny).map(|_| Self)
    }
}

#[derive(Default)]
struct Pairs(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Pairs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Pairs {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("`key: value` lines")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}
