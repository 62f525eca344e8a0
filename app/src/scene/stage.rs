//! What there is to draw, and what each figure has to do with the others.

use std::collections::BTreeMap;

use leastaction::scene::{Figure, Shape};
use leastaction::{AnyModel, Error, Kind, Point};
use serde::{Serialize, Serializer};

use super::solids::{self, Bounds, Face, is_solid};
use super::{Vector, point_at};
use crate::plot::Color;

#[derive(Clone, Serialize)]
pub(crate) struct Stage {
    pub pieces: Vec<Piece>,
    /// The points that leave trails and can be touched.
    pub tracers: Vec<Tracer>,
    /// Closed outlines of lines, which are filled.
    pub floors: Vec<Floor>,
    /// The faces of each kind of solid among the pieces.
    meshes: BTreeMap<String, Vec<Face>>,
    pub spatial: bool,
    /// For a model that draws nothing: the series that stand for the directions of space.
    pub axes: Vec<StateAxis>,
    /// How many numbers a scene has.
    pub size: usize,
}

#[derive(Clone, Serialize)]
pub(crate) struct Piece {
    #[serde(serialize_with = "shape_name")]
    pub shape: Shape,
    /// Where its numbers begin.
    pub at: usize,
    pub color: Option<Color>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Tracer {
    pub label: String,
    pub at: usize,
    pub color: Color,
    /// Its mass is the number after its position. Otherwise it is the centre of a circle.
    pub massive: bool,
    /// Where its radius is, if the model draws it as a circle.
    pub radius: Option<usize>,
    /// Where its rotation is, if it is a rigid body.
    pub rotation: Option<usize>,
    /// Where the solid begins that it lies within, and that is drawn in its place.
    pub solid: Option<usize>,
    /// Where the far end of the rod or spring that holds it is.
    #[serde(skip)]
    pivot: Option<usize>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Floor {
    pub corners: Vec<usize>,
    pub color: Option<Color>,
}

#[derive(Clone, Serialize)]
pub(crate) struct StateAxis {
    pub name: String,
    #[serde(skip)]
    index: usize,
    /// The length in the scene of one unit of the series.
    pub scale: f64,
}

fn shape_name<S: Serializer>(shape: &Shape, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&name_of(*shape))
}

fn name_of(shape: Shape) -> String {
    format!("{shape:?}").to_lowercase()
}

impl Stage {
    /// `samples` are some points of a run, of which there may be none.
    pub(crate) fn new(model: &AnyModel, samples: &[Point]) -> Self {
        if model.figures().is_empty() {
            return Self::phase_space(model, samples);
        }
        let scenes: Vec<_> =
            samples.iter().step_by(samples.len() / 8 + 1).map(Point::scene).collect();
        let mut size = 0;
        let place = |figure: &Figure| {
            size += figure.shape().size();
            Piece {
                shape: figure.shape(),
                at: size - figure.shape().size(),
                color: figure.color().and_then(Color::parse),
            }
        };
        let mut pieces: Vec<_> = model.figures().iter().map(place).collect();
        let tracers = tracers(model, &pieces, &scenes);
        let is_traced =
            |piece: &Piece| tracers.iter().any(|tracer| tracer.radius == Some(piece.at + 3));
        pieces.retain(|piece| {
            !has_mass(piece) && (piece.shape != Shape::Circle || !is_traced(piece))
        });
        let (floors, mut meshes) = (floors(&pieces, &scenes), BTreeMap::new());
        for piece in pieces.iter_mut().filter(|piece| is_solid(piece.shape)) {
            let held = tracers.iter().find(|tracer| tracer.solid == Some(piece.at));
            piece.color = piece.color.or(held.map(|tracer| tracer.color));
            meshes.entry(name_of(piece.shape)).or_insert_with(|| solids::mesh(piece.shape));
        }
        Self {
            meshes,
            pieces,
            tracers,
            floors,
            spatial: model.scene_dimensions() == 3,
            axes: Vec::new(),
            size,
        }
    }

    /// One point that moves through the space of the first few variables.
    fn phase_space(model: &AnyModel, samples: &[Point]) -> Self {
        let series = model.series();
        let coordinates = series.iter().filter(|one| one.kind() == Kind::Coordinate).count();
        let variables = series.iter().filter(|one| one.kind().is_input()).count();
        let count = if coordinates > 1 { coordinates } else { variables.max(2).min(series.len()) };
        let values: Vec<_> = samples.iter().map(Point::values).collect();
        let reach = |index: usize| {
            let (low, high) = values.iter().fold((f64::MAX, f64::MIN), |(low, high), row| {
                (low.min(row[index]), high.max(row[index]))
            });
            high - low
        };
        let widest = (0..count.min(3)).map(reach).fold(0.0, f64::max);
        // Unlike quantities are stretched to fill the picture, and like ones keep their proportions.
        let scale = |index| {
            Some(widest / reach(index)).filter(|ratio| (2.0..1e12).contains(ratio)).unwrap_or(1.0)
        };
        let axis = |index: usize| StateAxis {
            name: series[index].name().into(),
            index,
            scale: scale(index),
        };
        let axes: Vec<_> = (0..count.min(3)).map(axis).collect();
        let label = axes.iter().map(|axis| &axis.name[..]).collect::<Vec<_>>().join(", ");
        let tracer = Tracer {
            label,
            at: 0,
            color: Color::series(0),
            massive: false,
            radius: None,
            rotation: None,
            solid: None,
            pivot: None,
        };
        Self {
            pieces: Vec::new(),
            tracers: vec![tracer],
            floors: Vec::new(),
            meshes: BTreeMap::new(),
            spatial: axes.len() == 3,
            axes,
            size: 3,
        }
    }

    pub(super) fn mesh(&self, shape: Shape) -> &[Face] {
        self.meshes.get(&name_of(shape)).map_or(&[], Vec::as_slice)
    }

    fn along_axes(&self, values: &[f64]) -> Vec<f64> {
        let along =
            |axis: &StateAxis| values.get(axis.index).map_or(0.0, |value| value * axis.scale);
        (0..3).map(|direction| self.axes.get(direction).map_or(0.0, along)).collect()
    }

    fn is_phase_space(&self) -> bool {
        self.size == 3
    }

    pub(crate) fn scene(&self, point: &Point) -> Vec<f64> {
        if self.is_phase_space() { self.along_axes(&point.values()) } else { point.scene() }
    }

    pub(super) fn rates(&self, point: &Point) -> Vec<f64> {
        if self.is_phase_space() {
            self.along_axes(point.derivative().as_slice())
        } else {
            point.scene_rates()
        }
    }

    /// For each tracer: its position, its speed and its angular velocity.
    pub(crate) fn traces(&self, point: &Point) -> impl Iterator<Item = [f64; 5]> {
        let (scene, rates) = (self.scene(point), self.rates(point));
        self.tracers.iter().map(move |tracer| {
            let place = point_at(&scene, tracer.at);
            [
                place.x,
                place.y,
                place.z,
                point_at(&rates, tracer.at).norm(),
                tracer.turning(&scene, &rates),
            ]
        })
    }

    /// The state vector with a tracer pulled towards `target`.
    pub(crate) fn dragged(
        &self,
        point: &Point,
        tracer: &Tracer,
        target: [f64; 3],
    ) -> Result<Vec<f64>, Error> {
        if !self.is_phase_space() {
            return Ok(point.dragged(tracer.at, target)?.state().to_vec());
        }
        let mut state = point.state().to_vec();
        for (entry, (axis, place)) in state.iter_mut().zip(self.axes.iter().zip(target)) {
            *entry = place / axis.scale;
        }
        Ok(state)
    }

    /// Every point that the picture must hold, each with its radius.
    pub(super) fn outline<'a>(
        &'a self,
        scene: &'a [f64],
    ) -> impl Iterator<Item = (usize, f64)> + 'a {
        let tracers = self
            .tracers
            .iter()
            .map(|tracer| (tracer.at, tracer.radius.map_or(0.0, |at| scene[at])));
        let pieces = self.pieces.iter().flat_map(|piece| match piece.shape {
            Shape::Circle => [(piece.at, scene[piece.at + 3]); 2],
            Shape::Sphere => [(piece.at, scene[piece.at + 12]); 2],
            Shape::Box | Shape::Cylinder => [(piece.at, point_at(scene, piece.at + 12).norm()); 2],
            _ => [(piece.at, 0.0), (piece.at + 3, 0.0)],
        });
        tracers.chain(pieces)
    }
}

impl Tracer {
    /// A body's own rate of turn; that of any other point about its pivot, or else about the origin.
    fn turning(&self, scene: &[f64], rates: &[f64]) -> f64 {
        if let Some(at) = self.rotation {
            return (rates[at..at + 9].iter().map(|rate| rate * rate).sum::<f64>() / 2.0).sqrt();
        }
        let relative = |numbers| {
            point_at(numbers, self.at)
                - self.pivot.map_or(Vector::zeros(), |at| point_at(numbers, at))
        };
        let arm = relative(scene);
        arm.cross(&relative(rates)).norm() / arm.norm_squared().max(f64::MIN_POSITIVE)
    }
}

/// The centre in a label such as `circle([x, y], r)`; any other label whole.
fn centre_of(label: &str) -> &str {
    let arguments = label.strip_prefix("circle(").and_then(|rest| rest.rsplit_once(','));
    arguments.map_or(label, |(centre, _)| centre)
}

fn has_mass(piece: &Piece) -> bool {
    matches!(piece.shape, Shape::Mass | Shape::Body)
}

fn coincide(scenes: &[Vec<f64>], a: usize, b: usize) -> bool {
    let near = |(x, y): (&f64, &f64)| (x - y).abs() <= 1e-9 * x.abs().max(y.abs());
    !scenes.is_empty()
        && scenes.iter().all(|scene| scene[a..a + 3].iter().zip(&scene[b..b + 3]).all(near))
}

/// The masses; without any, the circles that move and keep their size.
fn tracers(model: &AnyModel, pieces: &[Piece], scenes: &[Vec<f64>]) -> Vec<Tracer> {
    let massive = pieces.iter().any(has_mass);
    let steady = |at: usize| scenes.iter().all(|scene| scene[at] == scenes[0][at]);
    let is_marker = |piece: &Piece| {
        piece.shape == Shape::Circle
            && steady(piece.at + 3)
            && !(0..3).all(|axis| steady(piece.at + axis))
    };
    let chosen = pieces.iter().zip(model.figures());
    let chosen: Vec<_> = chosen
        .filter(|(piece, _)| if massive { has_mass(piece) } else { is_marker(piece) })
        .collect();
    let tracer = |(index, &(piece, figure)): (usize, &(&Piece, &Figure))| {
        let here = |at| coincide(scenes, at, piece.at);
        let circle = pieces.iter().find(|other| {
            other.shape == Shape::Circle && here(other.at) && other.color == piece.color
        });
        let links =
            || pieces.iter().filter(|other| matches!(other.shape, Shape::Rod | Shape::Spring));
        let pivot = links().find(|link| here(link.at + 3)).map(|link| link.at);
        let holds = |solid: &&Piece| {
            scenes
                .iter()
                .all(|scene| Bounds::of_solid(scene, solid.at).holds(point_at(scene, piece.at)))
        };
        let solid = pieces.iter().filter(|other| is_solid(other.shape)).rfind(holds);
        Tracer {
            solid: solid.filter(|_| !scenes.is_empty()).map(|solid| solid.at),
            label: centre_of(figure.label()).into(),
            at: piece.at,
            color: piece
                .color
                .or(solid.and_then(|solid| solid.color))
                .unwrap_or_else(|| Color::among(index, chosen.len())),
            massive,
            radius: circle.map(|circle| circle.at + 3),
            rotation: (piece.shape == Shape::Body).then_some(piece.at + 4),
            pivot: pivot.or_else(|| links().find(|link| here(link.at)).map(|link| link.at + 3)),
        }
    };
    chosen.iter().enumerate().map(tracer).collect()
}

fn floors(pieces: &[Piece], scenes: &[Vec<f64>]) -> Vec<Floor> {
    let lines: Vec<_> = pieces.iter().filter(|piece| piece.shape == Shape::Line).collect();
    let joined = |a: &&Piece, b: &&Piece| coincide(scenes, a.at + 3, b.at);
    let closed = lines
        .chunk_by(joined)
        .filter(|chain| chain.len() > 2 && joined(&chain[chain.len() - 1], &chain[0]));
    closed
        .map(|chain| Floor {
            corners: chain.iter().map(|line| line.at).collect(),
            color: chain[0].color,
        })
        .collect()
}
