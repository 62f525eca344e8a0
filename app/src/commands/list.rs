//! `list`: the models that the program holds.

use leastaction::{AnyModel, Kind};
use serde::Serialize;
use serde_json::json;

use super::{Context, examples};
use crate::error::Result;
use crate::output::{Table, print_json, print_text};

/// Name the models
#[derive(clap::Args)]
#[command(after_help = examples(&["list"]))]
pub(super) struct List {}

#[derive(Serialize)]
struct Listing {
    name: String,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    coordinates: Option<usize>,
    /// The least and the greatest N of a family.
    #[serde(skip_serializing_if = "Option::is_none")]
    sizes: Option<[usize; 2]>,
}

impl List {
    pub(super) fn execute(self, context: &Context) -> Result {
        let models = context.catalogue.models().iter().map(|model| Listing {
            name: model.name().into(),
            summary: summary(model),
            coordinates: Some(
                model.series().iter().filter(|one| one.kind() == Kind::Velocity).count(),
            ),
            sizes: None,
        });
        let families = context.catalogue.families().iter().map(|family| Listing {
            name: family.name(),
            summary: summary(&family.smallest()),
            coordinates: None,
            sizes: Some([*family.sizes.start(), *family.sizes.end()]),
        });
        let entries: Vec<_> = models.chain(families).collect();
        if context.json {
            return print_json(&json!({ "models": entries }));
        }
        let mut table = Table::new(["model", "what it is"]);
        for Listing { name, summary, sizes, .. } in entries {
            let sizes = sizes.map(|[low, high]| format!(" N is {low} to {high}."));
            table.row([name, summary + &sizes.unwrap_or_default()]);
        }
        print_text(table)
    }
}

/// The first sentence of the model's doc comment.
fn summary(model: &AnyModel) -> String {
    let lines = model.doc().trim().lines().map(str::trim).take_while(|line| !line.is_empty());
    let paragraph = lines.collect::<Vec<_>>().join(" ");
    paragraph.split_inclusive(". ").next().unwrap_or_default().trim().to_owned()
}
