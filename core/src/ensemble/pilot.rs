//! A first few samples, which show where the bins of each cell should lie.
//!
//! The pilot depends on the study alone, so every thread count and every shard finds the same bins.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::ops::{ControlFlow, Range};
use std::sync::Mutex;

use rayon::prelude::*;

use super::draws::seeding::mix;
use super::reduce::bins::{Table, key, table, value};
use super::reduce::{Bins, TILE, edges};
use super::shape::wrap;
use super::workers::{Chunk, Job, lock};
use super::{Pool, Study};
use crate::Error;

/// The fewest samples that place the bins well enough for quantiles within 0.5% in rank.
pub(super) const SMALLEST: usize = 2048;

/// An angle that ranges wider than this gets a second histogram, of its wrapped values.
const FEW_TURNS: f64 = 2.0 * TAU;

/// The bins, and the pilot's chunks if they are also the study's first chunks and `reuse` wants them.
pub(super) fn run(study: &Study<'_>, reuse: bool) -> Result<(Bins, BTreeMap<u64, Chunk>), Error> {
    let (layout, mixed) = (&study.layout, study.draws.are_mixed());
    let size = layout.pilot_size();
    // A grid or a list may be in any order, so there each sample comes from a stretch of its own.
    let sample_at = |place: u64| {
        let (start, end) =
            (place % size * layout.samples / size, (place % size + 1) * layout.samples / size);
        if mixed {
            place
        } else {
            start + (mix(0, place % size) % (end - start) + place / size) % (end - start)
        }
    };
    let kept = Mutex::new(BTreeMap::new());
    let keep = |number: u64, chunk: &mut Chunk, _: &mut _| {
        drop(lock(&kept).insert(number, std::mem::take(chunk)))
    };
    let (chunks, reuse) = (0..size / layout.chunk_size(), reuse && mixed);
    Job {
        chunks,
        sample_at: &sample_at,
        ready: BTreeMap::new(),
        deadline: None,
        counted: reuse,
        in_order: None,
        any_order: &keep,
    }
    .run(study);
    let mut kept = std::mem::take(&mut *lock(&kept));

    replace_failures(study, &mut kept, &sample_at);
    let bins = Pool::of(study.threads)?.install(|| place_bins(study, &kept));
    Ok((bins, if reuse { kept } else { BTreeMap::new() }))
}

/// Where many samples fail, too few are left to place the later bins. Then further samples, up to an
/// eighth of the study, fill the blanks.
fn replace_failures(
    study: &Study<'_>,
    kept: &mut BTreeMap<u64, Chunk>,
    sample_at: &(dyn Fn(u64) -> u64 + Sync),
) {
    let (layout, cells) = (&study.layout, study.layout.cells());
    let mut survivors = kept
        .values()
        .flat_map(|chunk| &chunk.outcomes)
        .filter(|outcome| outcome.error.is_none())
        .count();
    if survivors >= SMALLEST * 7 / 8 {
        return;
    }
    let first = kept.len() as u64;
    let mut rows: Vec<&mut [f64]> =
        kept.values_mut().flat_map(|chunk| chunk.values.chunks_exact_mut(cells)).collect();
    let mut next_row = vec![0; cells];
    let mut fill = |_: u64, chunk: &Chunk| {
        for (i, &value) in chunk.values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            let (cell, row) = (i % cells, &mut next_row[i % cells]);
            *row += rows[*row..].iter().take_while(|row| !row[cell].is_nan()).count();
            if let Some(row) = rows.get_mut(*row) {
                row[cell] = value;
            }
        }
        survivors += chunk.outcomes.iter().filter(|outcome| outcome.error.is_none()).count();
        if survivors < SMALLEST { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let chunks = first..(first + layout.chunks().div_ceil(8)).min(layout.chunks());
    Job {
        chunks,
        sample_at,
        ready: BTreeMap::new(),
        deadline: None,
        counted: false,
        in_order: Some(&mut fill),
        any_order: &|_, _, _| (),
    }
    .run(study);
}

fn place_bins(study: &Study<'_>, kept: &BTreeMap<u64, Chunk>) -> Bins {
    let (layout, cells) = (&study.layout, study.layout.cells());
    let mut tables = vec![table(&[]); cells.next_multiple_of(TILE)];
    let place = |cell: usize, slot: &mut Table, mut column: Vec<f64>| {
        *slot = table(&edges::choose(&column));
        let series = layout.series_of(cell);
        let wide = series.angle && series.density && column.last()? - column.first()? > FEW_TURNS;
        wide.then(|| {
            wrap_sorted(&mut column);
            (cell, Box::new(table(&edges::choose(&column))))
        })
    };
    let place_tile = |(tile, slots): (usize, &mut [Table])| {
        let range = tile * TILE..tile * TILE + slots.len();
        let columns =
            sorted_columns(kept.values().map(|chunk| &chunk.values[..]), cells, range.clone());
        range
            .zip(slots)
            .zip(columns)
            .filter_map(|((cell, slot), column)| place(cell, slot, column))
            .collect::<Vec<_>>()
    };
    let wrapped: Vec<_> =
        tables[..cells].par_chunks_mut(TILE).enumerate().flat_map_iter(place_tile).collect();
    tables.reserve_exact(wrapped.len().next_multiple_of(TILE));
    tables.extend(wrapped.iter().map(|(_, table)| **table));
    tables.resize(tables.len().next_multiple_of(TILE), table(&[]));
    Bins::new(wrapped.iter().map(|(cell, _)| *cell).collect(), tables)
}

/// The values of some neighbouring cells in all the chunks, each ascending and without blanks.
pub(super) fn sorted_columns<'c>(
    chunks: impl Iterator<Item = &'c [f64]>,
    cells: usize,
    wanted: Range<usize>,
) -> impl Iterator<Item = Vec<f64>> {
    let mut columns: Vec<Vec<i64>> = wanted.clone().map(|_| Vec::with_capacity(SMALLEST)).collect();
    for row in chunks.flat_map(|values| values.chunks_exact(cells)) {
        columns.iter_mut().zip(&row[wanted.clone()]).for_each(|(column, &x)| column.push(key(x)));
    }
    columns.into_iter().map(|mut keys| {
        keys.sort_unstable();
        // The key of a blank is the greatest.
        keys.truncate(keys.partition_point(|&key| key < i64::MAX));
        keys.into_iter().map(value).collect()
    })
}

pub(super) fn wrap_sorted(angles: &mut [f64]) {
    angles.iter_mut().for_each(|angle| *angle = wrap(*angle));
    angles.sort_by(f64::total_cmp);
}
