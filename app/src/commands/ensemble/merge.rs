//! `merge`: joins the shards of an ensemble.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::keep::Keep;
use super::part_file::{PartHeader, gather};
use super::results::ResultFlags;
use crate::commands::{Context, examples};
use crate::error::{Error, Result};

/// Join the parts that `ensemble --shard` wrote, and report as `ensemble` does
#[derive(clap::Args)]
#[command(after_help = examples(&["merge 1.part 2.part 3.part --out statistics.csv"]))]
pub(crate) struct Merge {
    /// Every part, once, in any order
    #[arg(required = true, value_name = "PART")]
    parts: Vec<PathBuf>,
    #[command(flatten)]
    results: ResultFlags,
}

fn open(path: &Path) -> Result<File> {
    File::open(path)
        .map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))
}

impl Merge {
    pub(crate) fn execute(self, context: &Context) -> Result {
        let mut parts = Vec::new();
        for path in &self.parts {
            self.results.refuse_to_overwrite("the part", path)?;
            let header = PartHeader::read(&mut BufReader::new(open(path)?));
            parts.push((
                header.map_err(|error| Error::input(format!("{}: {error}", path.display())))?,
                path,
            ));
        }
        parts.sort_by_key(|(header, _)| header.index);
        let held = parts[0].0.kept.as_ref().map_or(Keep::Statistics, |kept| kept.what);
        let wanted = self.results.keep.unwrap_or(held);
        if wanted != held && wanted != Keep::Statistics {
            return Err(Error::input(
                "--keep: the parts do not hold that; give the same --keep to each `ensemble --shard`",
            ));
        }
        let results = self.results.check(None, wanted != Keep::Statistics, true)?;
        let streams = parts.iter().map(|(_, path)| Ok((path.display().to_string(), open(path)?)));
        results.deliver(gather(streams, results.rows())?, None, context)
    }
}
