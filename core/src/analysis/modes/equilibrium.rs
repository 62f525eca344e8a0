//! Finds a state of rest near a start, and which contacts bear a load there.

use super::descent::{Rest, balance};
use super::{WHAT, applicability};
use crate::model::constraint::contact::{self, Contact};
use crate::model::{Point, Role, assembly, rank};
use crate::{Error, Remedy};

/// A gap is closed if an error of this part of each coordinate could explain it.
const OVERLAP: f64 = 1e-12;

/// An open contact, and how far it is from closing.
struct Clearance {
    flag: usize,
    /// The gap over the length of its gradient, in the metric of M.
    distance: f64,
    overlaps: bool,
}

/// The open contact that is nearest to closing, or furthest beyond.
fn nearest(Rest { point, sizes, .. }: &Rest) -> Option<Clearance> {
    let gaps = point.compute(Role::Gaps, &[]);
    let mut units = None;
    let clearance = |(event, flag): (usize, usize)| {
        let contact = Contact::new(point, (event, flag));
        let terms = |sizes: &[f64]| {
            Vec::from_iter(contact.normal().gradient.iter().zip(sizes).map(|(a, b)| (a * b).abs()))
        };
        let length =
            rank::length(&terms(units.get_or_insert_with(|| rank::inertial_scales(point))));
        let overlaps = gaps[event] < -OVERLAP * terms(sizes).iter().sum::<f64>();
        Clearance { flag, distance: gaps[event] / length.max(f64::MIN_POSITIVE), overlaps }
    };
    let open = contact::contacts(&point.definition).filter(|&(_, flag)| point.held[flag] == 0.0);
    open.map(clearance)
        .min_by(|a, b| b.overlaps.cmp(&a.overlaps).then(a.distance.total_cmp(&b.distance)))
}

/// The equilibrium near `start`, with the contacts that bear a load there at rest.
pub(super) fn find(start: &Point) -> Result<Rest, Error> {
    let mut point = start.clone();
    let mut reason = "no set of resting contacts holds it up".to_owned();
    for _ in 0..=3 * point.definition.layout.touching.len() {
        let found = balance(&point);
        let nearest = nearest(found.as_ref().unwrap_or_else(|stalled| &stalled.rest));
        match (found, nearest) {
            (Ok(_), Some(open)) if open.overlaps => point.held[open.flag] = 1.0,
            (Ok(mut rest), _) => {
                match contact::support(&mut rest.point).iter().position(|&p| p < 0.0) {
                    Some(pulling) => point.held[contact::resting(&rest.point)[pulling].flag] = 0.0,
                    None => return admit(rest),
                }
            }
            (Err(_), Some(open)) => point.held[open.flag] = 1.0,
            (Err(stalled), None) => {
                applicability::check_steady(&stalled.rest)?;
                let worst = point.definition.layout.nq + stalled.equation;
                reason = format!("der({}) does not vanish", point.definition.series[worst].name());
                break;
            }
        }
    }
    let reason = format!("no equilibrium was found near the start: {reason}");
    Err(Error::inconclusive(WHAT, reason).offering(&[Remedy::StartNearer]))
}

/// Checks that the constraints let the point stand still, and that it stays an equilibrium.
fn admit(rest: Rest) -> Result<Rest, Error> {
    applicability::check_steady(&rest)?;
    let mut moved = rest.point.clone();
    let velocities = moved.definition.layout.velocities();
    if assembly::regain(&mut moved).is_err() || moved.state[velocities].iter().any(|&v| v != 0.0) {
        return Err(Error::unsupported(WHAT, "its constraints do not let it rest"));
    }
    Ok(rest)
}
