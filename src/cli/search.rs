//! `search`.

use clap::Subcommand;

use super::{
    browse::print_items,
    ui::{Exit, Ui},
};
use crate::{
    error::Result,
    ops::search::{SEARCH, SearchParams},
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
}

impl Command {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        let Self::Search { query, english, limit, zone } = self;
        ui.report(
            &SEARCH,
            SearchParams { query: query.join(" "), english, limit, zone, include_hot: None },
            |ui, found| {
                print_items(ui, found.items.iter().map(|ranked| &ranked.item));
                if found.items.is_empty() {
                    ui.note("No skill matches.");
                }
            },
        )
    }
}
