//! Boxes, cylinders and spheres: their faces, their shading, and what hides what.
//!
//! `view/page/scene/solids.js` does the same with the viewer's camera, from the same meshes.

use std::f64::consts::{PI, SQRT_2, TAU};

use leastaction::nalgebra::Matrix3;
use leastaction::scene::Shape;
use serde::Serialize;

use super::{Vector, point_at};

/// The direction of the light: to the right, up and towards the eye.
const LIGHT: [f64; 3] = [-0.36, 0.8, 0.48];
/// Among more things than this, only their centres decide the order.
const MOST_COMPARED: usize = 400;

/// Four corners on a solid that fills the cube from −1 to 1, anticlockwise from outside.
#[derive(Clone, Serialize)]
pub(crate) struct Face {
    corners: [[f64; 3]; 4],
    /// Below 1 on every other quarter of a round solid, which shows how it spins.
    tint: f64,
}

pub(super) fn is_solid(shape: Shape) -> bool {
    matches!(shape, Shape::Box | Shape::Cylinder | Shape::Sphere)
}

/// The faces of a solid, as a profile of (radius, height) turned about z.
pub(super) fn mesh(shape: Shape) -> Vec<Face> {
    let drum = |radius| vec![(0.0, -1.0), (radius, -1.0), (radius, 1.0), (0.0, 1.0)];
    let arc = (0..=10).map(|k| (PI * f64::from(k) / 10.0).sin_cos()).map(|(sin, cos)| (sin, -cos));
    let (profile, sides) = match shape {
        Shape::Box => (drum(SQRT_2), 4),
        Shape::Cylinder => (drum(1.0), 28),
        _ => (arc.collect(), 20),
    };
    let corner = |(radius, height): (f64, f64), side: u32| {
        let (sin, cos) = (TAU * (f64::from(side) + 0.5) / f64::from(sides)).sin_cos();
        [radius * cos, radius * sin, height]
    };
    let face = |ring: &[(f64, f64)], side: u32| {
        let is_lower = shape == Shape::Sphere && ring[0].1 + ring[1].1 < 0.0;
        let is_dark = shape != Shape::Box && (4 * side / sides + u32::from(is_lower)) % 2 == 1;
        let corners = [(0, side), (0, side + 1), (1, side + 1), (1, side)];
        Face {
            corners: corners.map(|(end, side)| corner(ring[end], side)),
            tint: if is_dark { 0.85 } else { 1.0 },
        }
    };
    profile.windows(2).flat_map(|ring| (0..sides).map(move |side| face(ring, side))).collect()
}

/// The oriented box that holds a thing.
pub(super) struct Bounds {
    centre: Vector,
    /// Its axes as columns, and half its size along each.
    axes: Matrix3<f64>,
    half: Vector,
}

impl Bounds {
    /// Of the solid whose numbers begin at `at`.
    pub(super) fn of_solid(scene: &[f64], at: usize) -> Self {
        let axes = Matrix3::from_row_slice(&scene[at + 3..at + 12]);
        Self { centre: point_at(scene, at), axes, half: point_at(scene, at + 12).abs() }
    }

    pub(super) fn of_segment(from: Vector, to: Vector) -> Self {
        let (along, zero) = ((to - from).try_normalize(0.0).unwrap_or_default(), Vector::zeros());
        let half = Vector::x() * (to - from).norm() / 2.0;
        Self { centre: (from + to) / 2.0, axes: Matrix3::from_columns(&[along, zero, zero]), half }
    }

    pub(super) fn holds(&self, point: Vector) -> bool {
        (self.axes.tr_mul(&(point - self.centre)).abs() - self.half).max() <= 0.0
    }

    /// How far it reaches from its centre along a unit vector.
    pub(super) fn reach(&self, direction: Vector) -> f64 {
        self.axes.tr_mul(&direction).abs().dot(&self.half)
    }

    /// The faces that the eye sees, each with its brightness from 0 to 1, by Lambert's law.
    /// The rows of `view` point to the right, up and towards the eye.
    pub(super) fn faces(&self, mesh: &[Face], view: &Matrix3<f64>) -> Vec<([Vector; 4], f64)> {
        let place =
            |unit: [f64; 3]| self.centre + self.axes * self.half.component_mul(&Vector::from(unit));
        let seen = mesh.iter().filter_map(|face| {
            let corners @ [a, b, c, d]: [Vector; 4] = face.corners.map(place);
            let normal: Vector = (view * (c - a).cross(&(d - b))).try_normalize(0.0)?;
            let light = 0.5 + 0.5 * normal.dot(&Vector::from(LIGHT)).max(0.0);
            (normal.z > 0.0).then_some((corners, face.tint * light))
        });
        seen.collect()
    }

    /// Whether it may hide part of `other`: their pictures overlap, and the eye is on its side of the
    /// face that parts them best.
    fn hides(&self, other: &Self, view: &Matrix3<f64>) -> bool {
        let [right, up, near] = [0, 1, 2].map(|row| view.row(row).transpose());
        let apart = self.centre - other.centre;
        let gap =
            |normal: &Vector| apart.dot(normal).abs() - self.reach(*normal) - other.reach(*normal);
        let normals = self.axes.column_iter().chain(other.axes.column_iter()).map(Vector::from);
        let normals = normals.filter(|normal| normal.norm() > 0.5).chain([near]);
        let best = normals.max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(near);
        gap(&right) <= 0.0 && gap(&up) <= 0.0 && apart.dot(&best) * best.dot(&near) > 0.0
    }
}

/// The order in which to paint things, so that each comes after those that it hides.
pub(super) fn back_to_front(things: &[Bounds], view: &Matrix3<f64>) -> Vec<usize> {
    let nearness = |index: usize| (view * things[index].centre).z;
    let mut waiting = Vec::from_iter(0..things.len());
    waiting.sort_by(|&a, &b| nearness(b).total_cmp(&nearness(a)));
    let (mut path, mut order) = (Vec::<usize>::new(), Vec::new());
    // A depth-first search from the farthest, which breaks a cycle where it closes.
    while let Some(next) = path.pop().or_else(|| waiting.pop()) {
        let compared = if things.len() > MOST_COMPARED { &[] } else { &waiting[..] };
        match compared.iter().rposition(|&other| things[next].hides(&things[other], view)) {
            Some(place) => path.extend([next, waiting.remove(place)]),
            None => order.push(next),
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuboid(centre: [f64; 3], half: [f64; 3]) -> Bounds {
        Bounds { centre: centre.into(), axes: Matrix3::identity(), half: half.into() }
    }

    /// From the side of negative y, and a little above.
    fn view() -> Matrix3<f64> {
        Matrix3::new(1.0, 0.0, 0.0, 0.0, 0.6, 0.8, 0.0, -0.8, 0.6)
    }

    #[test]
    fn a_box_on_the_far_end_of_a_table_is_painted_after_it() {
        let things = [
            cuboid([0.0, 4.0, 0.2], [0.1; 3]),
            cuboid([0.0; 3], [5.0, 5.0, 0.1]),
            cuboid([0.0, -3.0, -0.3], [0.1; 3]),
        ];
        assert_eq!(back_to_front(&things, &view()), [2, 1, 0]);
    }

    #[test]
    fn the_faces_that_are_seen_cover_the_outline_once() {
        // The areas of the outlines of a box of sides 2, 4 and 6, of a cylinder and of a sphere.
        let cases = [
            (Shape::Box, [1.0, 2.0, 3.0], 0.8 * 12.0 + 0.6 * 8.0, 1e-12),
            (Shape::Cylinder, [1.0, 1.0, 3.0], 0.8 * 12.0 + 0.6 * PI, 0.01),
            (Shape::Sphere, [1.0; 3], PI, 0.03),
        ];
        for (shape, half, outline, faceting) in cases {
            let faces = cuboid([1.0, 2.0, 3.0], half).faces(&mesh(shape), &view());
            let area = |[a, b, c, d]: [Vector; 4]| (view() * (c - a).cross(&(d - b))).z / 2.0;
            let covered: f64 = faces.iter().map(|face| area(face.0)).sum();
            assert!((covered / outline - 1.0).abs() < faceting, "{shape:?}: {covered}");
        }
    }
}
