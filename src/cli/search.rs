//! `search` and `eval`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use super::{
    browse::print_items,
    ui::{Exit, SUCCESS, Ui},
};
use crate::{
    disk::{self, Holds},
    error::{Error, Result},
    ops::{
        eval::{EVAL, EvalParams, Evaluation, Miss},
        search::{Found, SEARCH, SearchParams},
    },
    text::{count, shorten},
};

#[derive(Subcommand)]
pub enum Command {
    /// Find the skills that fit a request
    Search {
        /// Any text, in any language
        #[arg(required = true)]
        query: Vec<String>,
        /// The same request in English
        #[arg(long)]
        english: Option<String>,
        /// At most this many [default: 5]
        #[arg(short = 'n', long)]
        limit: Option<usize>,
        /// Only this zone's skills
        #[arg(short, long)]
        zone: Option<String>,
    },
    /// Measure how often search finds the expected skills
    Eval {
        /// YAML with `queries`, a list of `query` and `expected`; or JSON Lines of the same
        file: PathBuf,
        /// Fail if the catalog has fewer skills
        #[arg(long, value_name = "COUNT")]
        min_skills: Option<usize>,
        /// Also write the result to this file, as JSON
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

impl Command {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        match self {
            Self::Search { query, english, limit, zone } => {
                let params = SearchParams { query: query.join(" "), english, limit, zone, include_hot: None };
                ui.report(&SEARCH, params, print_found)
            }
            Self::Eval { file, min_skills, output } => {
                let resolve = |path: &PathBuf| ui.call.environment().resolve(&ui.call.cwd, path);
                let output = output.as_ref().map(resolve);
                if output.as_deref().is_some_and(|output| disk::real(output) == disk::real(&resolve(&file))) {
                    return Err(Error::invalid("--output would overwrite the queries").hint("name another file"));
                }
                let evaluation = ui.ask(&EVAL, EvalParams { file, min_skills })?;
                ui.show(&evaluation, print_evaluation)?;
                if let Some(output) = output {
                    disk::write(&output, format!("{:#}\n", json!(evaluation)).as_bytes(), Holds::UserData)?;
                }
                Ok(SUCCESS)
            }
        }
    }
}

fn print_found(ui: &mut Ui, found: &Found) {
    print_items(ui, found.items.iter().map(|ranked| &ranked.item));
    if found.items.is_empty() {
        ui.note("No skill matches.");
    }
    found.hint.iter().for_each(|hint| ui.note(format!("hint: {hint}")));
    found.warning.iter().for_each(|warning| ui.note(format!("warning: {warning}")));
}

fn print_evaluation(ui: &mut Ui, evaluation: &Evaluation) {
    let Evaluation { queries, skills, misses, .. } = evaluation;
    let row = |miss: &Miss| {
        let rank = miss.rank.map_or("-".into(), |rank| rank.to_string());
        [rank, miss.expected.join(", "), miss.found.first().cloned().unwrap_or("-".into()), miss.query.clone()]
    };
    ui.table(["rank", "expected", "first", "query"], misses.iter().map(row));
    if !misses.is_empty() {
        ui.line("");
    }
    let method = evaluation.model.as_ref().map(|model| format!(" and {model}")).unwrap_or_default();
    let noun = if *queries == 1 { "query" } else { "queries" };
    ui.line(format!("{queries} {noun} among {}, by keywords{method}", count(*skills, "skill")));
    let [top1, top3, top5] = [evaluation.top1, evaluation.top3, evaluation.top5].map(|share| share * 100.0);
    ui.line(format!("Top-1 {top1:.1}%  Top-3 {top3:.1}%  Top-5 {top5:.1}%"));
    if !evaluation.unknown.is_empty() {
        ui.note(format!("warning: the catalog does not have {}", shorten(&evaluation.unknown.join(", "), 500)));
    }
    evaluation.warning.iter().for_each(|warning| ui.note(format!("warning: {warning}")));
}
