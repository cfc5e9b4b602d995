//! Measuring search on a file of queries, each with the skills that it should find.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    call::Call,
    model::ModelSummary,
    operation::{Effect, Op},
    search::documents,
};
use crate::{
    catalog::Entry,
    disk,
    error::{Code, Error, Result},
    frontmatter::from_yaml,
    json::{self, MAX_REQUEST_BYTES},
    search::Query,
    text::count,
};

const DEPTH: usize = 5;

pub static EVAL: Op<EvalParams, Evaluation> =
    Op::new("catalog.eval", "Measures how often search finds the expected skills.", Effect::Reads, eval).user_only();

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EvalParams {
    /// YAML with `queries[]{query, expected, english?}`, or JSON Lines of the same.
    pub file: PathBuf,
    /// Fail if the catalog has fewer skills, since a small one flatters any search.
    pub min_skills: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Evaluation {
    pub skills: usize,
    pub queries: usize,
    /// The model that took part, if one did.
    pub model: Option<String>,
    /// Why the installed model did not.
    pub warning: Option<String>,
    /// The share of queries, from 0 to 1, with an expected skill in first place.
    pub top1: f64,
    pub top3: f64,
    pub top5: f64,
    /// The queries without an expected skill in first place.
    pub misses: Vec<Miss>,
    /// Expected skills that the catalog does not have.
    pub unknown: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Miss {
    pub query: String,
    pub expected: Vec<String>,
    /// The best place of an expected skill, if it is among the first five.
    pub rank: Option<usize>,
    /// The first five.
    pub found: Vec<String>,
}

/// Other keys are the author's own notes.
#[derive(Deserialize)]
struct Case {
    query: String,
    english: Option<String>,
    expected: Expected,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a skill's name, or a list of them")]
enum Expected {
    One(String),
    Any(Vec<String>),
}

impl Case {
    fn expected(&self) -> &[String] {
        match &self.expected {
            Expected::One(label) => std::slice::from_ref(label),
            Expected::Any(labels) => labels,
        }
    }
}

fn eval(call: &Call, params: EvalParams) -> Result<Evaluation> {
    let cases = read_cases(&call.environment().resolve(&call.cwd, &params.file))?;
    let (snapshot, index) = (call.snapshot()?, &call.library.skill_index);
    let skills = &snapshot.skills;
    if let Some(least) = params.min_skills.filter(|least| skills.len() < *least) {
        let cause = format!("the catalog has {}, and at least {least} were asked for", count(skills.len(), "skill"));
        return Err(Error::invalid(cause).hint("install the skills that the queries are about"));
    }
    // Figures from half of the vectors would say nothing. A model that fails is reported below.
    let progress = |done, total| call.progress("catalog.eval", "Embedding skills", Some((done, total)));
    let _ = index.embed(&*snapshot, &progress, &call.cancel);

    let (mut misses, mut unknown) = (Vec::new(), Vec::new());
    for case in &cases {
        let mut wanted: Vec<&str> = Vec::new();
        for label in case.expected() {
            let mut meant = meant_by(label.trim(), skills).into_iter().map(|entry| entry.id.as_str()).peekable();
            unknown.extend((meant.peek().is_none() && !unknown.contains(label)).then(|| label.clone()));
            wanted.extend(meant);
        }
        let query = Query { text: &case.query, english: case.english.as_deref() };
        let hits = index.search(&documents(&snapshot), query, |_| true, DEPTH, &call.cancel)?;
        let rank = hits.iter().position(|hit| wanted.contains(&skills[hit.index].id.as_str())).map(|place| place + 1);
        if rank != Some(1) {
            let found = hits.iter().map(|hit| skills[hit.index].handle().to_owned()).collect();
            misses.push(Miss { query: case.query.clone(), expected: case.expected().to_vec(), rank, found });
        }
    }
    let [top1, top3, top5] = [1, 3, DEPTH].map(|depth| {
        let missed = misses.iter().filter(|miss| miss.rank.is_none_or(|rank| rank > depth)).count();
        (cases.len() - missed) as f64 / cases.len() as f64
    });
    let ModelSummary { name, problem, .. } = ModelSummary::of(call);
    let model = name.filter(|_| problem.is_none());
    Ok(Evaluation {
        skills: skills.len(),
        queries: cases.len(),
        model,
        warning: problem,
        top1,
        top3,
        top5,
        misses,
        unknown,
    })
}

/// By id or name; failing that by the last part of a path, which is how SkillDock's ids end.
fn meant_by<'a>(label: &str, skills: &'a [Entry]) -> Vec<&'a Entry> {
    let exact: Vec<&Entry> = skills.iter().filter(|entry| entry.id == label || entry.name() == label).collect();
    if !exact.is_empty() {
        return exact;
    }
    let last = label.rsplit('/').next().unwrap_or(label);
    skills.iter().filter(|entry| entry.name() == last || entry.folder_name() == last).collect()
}

fn read_cases(path: &Path) -> Result<Vec<Case>> {
    let text = disk::read_text(path, MAX_REQUEST_BYTES as u64)?;
    let invalid = |cause: String| {
        Error::invalid(format!("{}: {cause}", path.display()))
            .hint("write YAML with `queries`, a list of `query` and `expected`, or one such JSON object a line")
    };
    let lines = || crate::text::lines(&text).zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let is_case =
        |line: &str| serde_json::from_str::<Value>(line).is_ok_and(|row| row.is_object() && row["queries"].is_null());
    let rows: Vec<(String, Value)> = if lines().next().is_some_and(|(line, _)| is_case(line)) {
        let parse = |(line, number): (&str, usize)| {
            let row = serde_json::from_str(line).map_err(|_| invalid(format!("line {number} is not valid JSON")))?;
            Ok((format!("line {number}"), row))
        };
        lines().map(parse).collect::<Result<_>>()?
    } else {
        let mut whole: Value =
            from_yaml(&text).map_err(|fault| invalid(format!("line {}: {}", fault.line, fault.cause)))?;
        let list = whole.get_mut("queries").map(Value::take).unwrap_or(whole);
        let rows = if let Value::Array(rows) = list { rows } else { Vec::new() };
        rows.into_iter().zip(1..).map(|(row, number)| (format!("query {number}"), row)).collect()
    };
    if rows.is_empty() {
        return Err(invalid("it has no queries".into()));
    }
    let check = |(place, row): (String, Value)| {
        let case: Case = json::typed(row, Code::InvalidParams, &place).map_err(|error| invalid(error.cause))?;
        let is_whole = !case.query.trim().is_empty() && !case.expected().is_empty();
        if is_whole { Ok(case) } else { Err(invalid(format!("{place}: `query` and `expected` cannot be empty"))) }
    };
    rows.into_iter().map(check).collect()
}
