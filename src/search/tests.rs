//! The index as its callers use it, on real folders.

use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Instant,
};

use parking_lot::Mutex;
use tempfile::tempdir;
use xxhash_rust::xxh3::xxh3_128;

use super::*;
use crate::{
    cancel::Cancel,
    error::{Code, Error},
};

/// Rows of name, description and body.
#[derive(Default)]
struct Shelf {
    rows: Vec<[String; 3]>,
    reads: AtomicUsize,
    is_unreadable: bool,
    /// Bodies cannot be read while a test holds this.
    gate: Mutex<()>,
}

impl Documents for Shelf {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn key(&self, index: usize) -> u128 {
        xxh3_128(self.rows[index].join("\0").as_bytes())
    }

    fn heading(&self, index: usize) -> Heading<'_> {
        Heading { name: &self.rows[index][0], description: &self.rows[index][1], keywords: "".into() }
    }

    fn body(&self, index: usize) -> Result<Cow<'_, str>> {
        drop(self.gate.lock());
        self.reads.fetch_add(1, Ordering::Relaxed);
        if self.is_unreadable { Err(Error::not_found("gone")) } else { Ok(self.rows[index][2].as_str().into()) }
    }
}

impl Shelf {
    fn reads(&self) -> usize {
        self.reads.load(Ordering::Relaxed)
    }
}

fn rows(extra: &[[&str; 3]], fillers: usize) -> Vec<[String; 3]> {
    let common = [
        ["pdf", "Read, merge and split documents.", "Uses qpdf. Can add a watermark."],
        ["pdf-forms", "Fill PDF forms: every PDF field of a PDF.", "PDF, PDF and PDF."],
        ["weekly-report", "根据提交记录生成周报", "汇总本周的数据"],
        ["minutes", "회의록을 요약합니다", "議事録を要約する"],
    ];
    let fillers =
        (0..fillers).map(|n| [format!("filler-{n}"), format!("Topic t{n}."), format!("Body b{n} b{}.", n % 7)]);
    common.iter().chain(extra).map(|row| row.map(String::from)).chain(fillers).collect()
}

fn shelf(extra: &[[&str; 3]], fillers: usize) -> Arc<Shelf> {
    Arc::new(Shelf { rows: rows(extra, fillers), ..Shelf::default() })
}

fn open(folder: &Path) -> Index {
    Index::new(folder.join("index"), Arc::new(Encoder::new(folder.join("model"))))
}

fn hits<'a>(index: &Index, shelf: &Arc<Shelf>, query: impl Into<Query<'a>>) -> Vec<Hit> {
    index.search(&(shelf.clone() as _), query.into(), |_| true, 5, &Cancel::default()).unwrap()
}

fn find<'a>(index: &Index, shelf: &Arc<Shelf>, query: impl Into<Query<'a>>) -> Vec<String> {
    hits(index, shelf, query).iter().map(|hit| shelf.rows[hit.index][0].clone()).collect()
}

fn stored(folder: &Path) -> Vec<PathBuf> {
    store::files(&folder.join("index")).filter(|path| path.extension().is_some_and(|end| end != "lock")).collect()
}

#[test]
fn finds_by_any_field_in_any_script() {
    let (home, shelf) = (tempdir().unwrap(), shelf(&[], 20));
    let index = open(home.path());
    for (query, name) in [
        ("merging", "pdf"),
        ("watermarks", "pdf"),
        ("帮我写周报", "weekly-report"),
        ("週報", "weekly-report"),
        ("회의록 요약해줘", "minutes"),
        ("議事録", "minutes"),
    ] {
        assert_eq!(find(&index, &shelf, query), [name], "{query}");
    }
    assert_eq!(find(&index, &shelf, Query { text: "加水印", english: Some("watermark") }), ["pdf"]);
}

#[test]
fn common_words_of_other_languages_find_english_documents() {
    let (home, shelf) = (tempdir().unwrap(), shelf(&[], 20));
    let index = open(home.path());
    for query in ["给它加个水印", "透かしを入れる", "워터마크를 넣어줘"] {
        assert_eq!(find(&index, &shelf, query), ["pdf"], "{query}");
    }
}

#[test]
fn words_in_the_order_of_the_query_rank_higher() {
    let pair = [["one", "Plans.", "value of time, money"], ["other", "Plans.", "time value of money"]];
    let (home, shelf) = (tempdir().unwrap(), shelf(&pair, 20));
    assert_eq!(find(&open(home.path()), &shelf, "time value of money"), ["other", "one"]);
}

#[test]
fn a_short_word_is_never_taken_for_a_name() {
    let (home, shelf) = (tempdir().unwrap(), shelf(&[["one", "Words.", "xes yer zes yet"]], 0));
    assert_eq!(find(&open(home.path()), &shelf, "yes"), [""; 0]);
}

#[test]
fn suggests_for_a_request_and_not_for_small_talk() {
    let (home, shelf) = (tempdir().unwrap(), shelf(&[], 300));
    let (index, documents) = (open(home.path()), shelf.clone() as Arc<dyn Documents>);
    find(&index, &shelf, "wait for the index");
    let suggested =
        |message| index.suggest(&documents, message, Instant::now(), |_| true, 3).first().map(|hit| hit.index);
    assert_eq!(suggested("please fill in this PDF form"), Some(1));
    assert_eq!(suggested("帮我生成这周的周报"), Some(2));
    for message in ["go on", "and of a", "add one more", "which topic?", "继续"] {
        assert_eq!(suggested(message), None, "{message}");
    }
}

#[test]
fn an_exact_name_comes_first() {
    let (home, shelf) = (tempdir().unwrap(), shelf(&[["++", "Odd.", ""]], 20));
    let index = open(home.path());
    assert_eq!(find(&index, &shelf, " PDF "), ["pdf", "pdf-forms"]);
    assert_eq!(find(&index, &shelf, "++"), ["++"]);
}

#[test]
fn half_a_word_finds_the_names_that_hold_it() {
    let (home, shelf) = (tempdir().unwrap(), shelf(&[["kubernetes", "Pods.", ""], ["kubectl", "Pods.", ""]], 0));
    assert_eq!(find(&open(home.path()), &shelf, "Kube"), ["kubectl", "kubernetes"]);
}

#[test]
fn any_text_is_a_query() {
    let (home, shelf) = (tempdir().unwrap(), shelf(&[], 0));
    let index = open(home.path());
    for query in ["", " ", "\"(*:^ NEAR", "\0", "🙂"] {
        assert_eq!(find(&index, &shelf, query), [""; 0], "{query}");
    }
    assert_eq!(find(&index, &shelf, &*format!("{} watermark", "啊".repeat(100_000))), ["pdf"]);
}

#[test]
fn reads_only_the_bodies_that_no_process_has_indexed() {
    let home = tempdir().unwrap();
    find(&open(home.path()), &shelf(&[], 600), "pdf");
    let edited = shelf(&[["new", "Fresh.", "zeppelin"]], 600);
    assert_eq!(find(&open(home.path()), &edited, "zeppelin"), ["new"]);
    assert_eq!(edited.reads(), 1);
}

#[test]
fn workspaces_share_a_folder_without_seeing_or_evicting_each_other() {
    let home = tempdir().unwrap();
    let (one, other) = (shelf(&[["one", "Own.", "zeppelin"]], 9), shelf(&[["other", "Own.", "zeppelin"]], 9));
    for _ in 0..3 {
        assert_eq!(find(&open(home.path()), &one, "zeppelin"), ["one"]);
        assert_eq!(find(&open(home.path()), &other, "zeppelin"), ["other"]);
    }
    assert_eq!((one.reads(), other.reads()), (14, 1));
}

#[test]
fn many_changes_rank_as_a_fresh_index_does_and_leave_few_files() {
    let (home, fresh) = (tempdir().unwrap(), tempdir().unwrap());
    let index = open(home.path());
    let mut current = rows(&[], 700);
    for step in 0..150 {
        current[4 + step % 40][2] = format!("edit e{step} b3");
        current.truncate(if step == 100 { 60 } else { usize::MAX });
        hits(&index, &Arc::new(Shelf { rows: current.clone(), ..Shelf::default() }), "edit");
    }
    let last = Arc::new(Shelf { rows: current, ..Shelf::default() });
    let (reopened, query) = (open(home.path()), "e149 e120 e3 b3 topic pdf 周报");
    let answers = [hits(&index, &last, query), hits(&reopened, &last, query)];
    assert_eq!(last.reads(), 0);
    assert_eq!(answers, [(); 2].map(|()| hits(&open(fresh.path()), &last, query)));
    assert!(stored(home.path()).len() < 80);
}

#[test]
fn rebuilds_what_is_damaged() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.fill(0xff),
        |bytes| *bytes.last_mut().unwrap() ^= 1,
    ];
    let home = tempdir().unwrap();
    let expected = hits(&open(home.path()), &shelf(&[], 9), "watermark b3");
    for damage in damages {
        for path in stored(home.path()) {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        let shelf = shelf(&[], 9);
        for _ in 0..2 {
            assert_eq!(hits(&open(home.path()), &shelf, "watermark b3"), expected);
        }
        assert_eq!(shelf.reads(), 13);
    }
}

#[test]
fn outlives_its_folder_and_fills_it_again() {
    let home = tempdir().unwrap();
    let index = open(home.path());
    find(&index, &shelf(&[], 9), "pdf");
    fs::remove_dir_all(home.path().join("index")).unwrap();
    let edited = shelf(&[["new", "Fresh.", ""]], 9);
    assert_eq!(find(&index, &edited, "watermark"), ["pdf"]);
    assert_eq!(find(&open(home.path()), &edited, "watermark"), ["pdf"]);
    assert_eq!(edited.reads(), 1);
}

#[test]
fn works_where_nothing_can_be_written() {
    let home = tempdir().unwrap();
    fs::write(home.path().join("index"), "a file where the folder should be").unwrap();
    assert_eq!(find(&open(home.path()), &shelf(&[], 300), "watermark"), ["pdf"]);
}

#[test]
fn an_unreadable_body_is_tried_again_with_the_next_set() {
    let home = tempdir().unwrap();
    let index = open(home.path());
    let unreadable = Arc::new(Shelf { rows: rows(&[], 0), is_unreadable: true, ..Shelf::default() });
    assert_eq!(find(&index, &unreadable, "merge"), ["pdf"]);
    assert_eq!(find(&index, &unreadable, "watermark"), [""; 0]);
    assert_eq!(find(&index, &shelf(&[], 0), "watermark"), ["pdf"]);
}

#[test]
fn identical_documents_are_all_found_and_filtered_apart() {
    let (home, twin) = (tempdir().unwrap(), ["twin", "Same.", "zeppelin"]);
    let (index, shelf) = (open(home.path()), shelf(&[twin, twin], 0));
    assert_eq!(find(&index, &shelf, "zeppelin"), ["twin", "twin"]);
    let kept = index.search(&(shelf as _), "zeppelin".into(), |index| index != 4, 1, &Cancel::default()).unwrap();
    assert_eq!(kept[0].index, 5);
}

#[test]
fn while_bodies_are_slow_suggestions_use_headings_and_a_search_can_be_cancelled() {
    let (home, shelf) = (tempdir().unwrap(), shelf(&[], 50));
    let (index, documents) = (open(home.path()), shelf.clone() as Arc<dyn Documents>);
    let gate = shelf.gate.lock();
    // On a loaded machine the first call may give up before the headings are indexed.
    let suggested = (0..100)
        .find_map(|_| index.suggest(&documents, "merge and split documents", Instant::now(), |_| true, 3).pop());
    assert_eq!(suggested.map(|hit| hit.index), Some(0));
    let cancel = Cancel::default();
    cancel.cancel();
    assert_eq!(index.search(&documents, "pdf".into(), |_| true, 5, &cancel).unwrap_err().code, Code::Cancelled);
    drop(gate);
    assert_eq!(find(&index, &shelf, "watermark"), ["pdf"]);
}
