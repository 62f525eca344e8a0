//! A chain of any length, written by hand so that its size can be chosen at run time.

use std::f64::consts::FRAC_PI_2;

use leastaction::scene::{Hint, Shape};
use leastaction::system::{Declarations, Mechanics, Phase, Quantity, Scalar, System};
use leastaction::{AnyModel, Error};

/// `links` point masses on massless rods, released horizontally, with the same names as
/// [`Chain3`](crate::Chain3). One evaluation takes time in proportion to `links`.
///
/// ```
/// let chain = leastaction_models::chain(200)?;
/// assert_eq!(chain.at(0.0)?.derivative()[200], -9.81);
/// # Ok::<(), leastaction::Error>(())
/// ```
///
/// # Errors
///
/// If there is no link.
pub fn chain(links: usize) -> Result<AnyModel, Error> {
    AnyModel::from_mechanics(Chain(links))
}

struct Chain(usize);

/// One rod, and the mass at its lower end.
#[derive(Clone, Copy)]
struct Link<S> {
    mass: S,
    length: S,
    sin: S,
    cos: S,
    spin: S,
}

impl<S: Scalar> Link<S> {
    /// The component of a vector along the rod, downwards when it hangs.
    fn along(&self, [x, y]: [S; 2]) -> S {
        x * self.sin - y * self.cos
    }

    /// The component in the direction in which the angle grows.
    fn across(&self, [x, y]: [S; 2]) -> S {
        x * self.cos + y * self.sin
    }

    fn axis(&self) -> [S; 2] {
        [self.sin, -self.cos]
    }

    fn normal(&self) -> [S; 2] {
        [self.cos, self.sin]
    }
}

/// `base + scale direction`
fn offset<S: Scalar>(base: [S; 2], scale: S, direction: [S; 2]) -> [S; 2] {
    [0, 1].map(|i| base[i] + scale * direction[i])
}

fn zero<S: Scalar>() -> [S; 2] {
    [S::constant(0.0); 2]
}

impl Chain {
    fn links<S: Scalar>(&self, at: &Phase<'_, S>) -> Vec<Link<S>> {
        let (masses, lengths) = at.parameters().split_at(self.0);
        let link = |i: usize| {
            let (sin, cos) = at.coordinates()[i].sin_cos();
            Link { mass: masses[i], length: lengths[i], sin, cos, spin: at.velocities()[i] }
        };
        (0..self.0).map(link).collect()
    }

    fn gravity<S: Scalar>(&self, at: &Phase<'_, S>) -> S {
        at.parameters()[2 * self.0]
    }
}

/// The angular accelerations, where `free(i)` is the acceleration that mass i would have relative
/// to the one above it if no rod pulled.
///
/// A rod's tension acts on two masses only, so that keeping every length is a tridiagonal system.
fn accelerate<S: Scalar>(links: &[Link<S>], free: impl Fn(usize) -> [S; 2], angular: &mut [S]) {
    // From the free end upwards: the tension in rod i is `base + share` × the tension above it.
    let mut tensions = vec![zero::<S>(); links.len()];
    let (mut pull, mut softening) = (S::constant(0.0), S::constant(0.0));
    for (i, link) in links.iter().enumerate().rev() {
        let mut compliance = S::constant(1.0) / link.mass - softening;
        let mut coupling = S::constant(0.0);
        if let Some(above) = links[..i].last() {
            let mobility = S::constant(1.0) / above.mass;
            (compliance, coupling) = (compliance + mobility, link.along(above.axis()) * mobility);
        }
        let stretch = link.along(free(i)) + link.length * link.spin * link.spin + pull;
        let [base, share] = [stretch / compliance, coupling / compliance];
        tensions[i] = [base, share];
        (pull, softening) = (coupling * base, coupling * share);
    }
    let mut tension = S::constant(0.0);
    for (i, link) in links.iter().enumerate() {
        let upper = tension;
        tension = tensions[i][0] + tensions[i][1] * upper;
        angular[i] = link.across(free(i));
        if let Some(above) = links[..i].last() {
            let bend = above.across(link.axis()) / above.mass;
            angular[i] = angular[i] - bend * upper;
            angular[i - 1] = angular[i - 1] + bend * tension;
        }
    }
    angular.iter_mut().zip(links).for_each(|(angular, link)| *angular = *angular / link.length);
}

/// The velocity of each mass.
fn velocities<S: Scalar>(links: &[Link<S>]) -> impl Iterator<Item = [S; 2]> {
    links.iter().scan(zero(), |velocity, link| {
        *velocity = offset(*velocity, link.length * link.spin, link.normal());
        Some(*velocity)
    })
}

impl System for Chain {
    fn declare(&self) -> Declarations {
        let positive = |name, most| {
            Quantity::family(name, self.0).value(1.0).above(0.0).hint(Hint::slider(0.1, most))
        };
        let gravity = Quantity::new("g").value(9.81).hint(Hint::slider(0.0, 25.0));
        let angles = Quantity::family("theta", self.0).angle().value(FRAC_PI_2);
        let declarations = Declarations::new(format!("chain-{}", self.0))
            .doc("Point masses on massless rods, released horizontally.")
            .parameter(positive("m", 5.0).doc("The masses, from the top, in kg."))
            .parameter(positive("l", 2.0).doc("The lengths of the rods, in m."))
            .parameter(gravity.doc("Gravity, in m/s²."))
            .coordinate(angles.doc("Each rod's angle from the downward vertical."))
            .autonomous()
            .conservative();
        (0..self.0).fold(declarations, |declarations, i| {
            let label = format!("p[{i}]");
            declarations.figure(Shape::Mass, &label, None).figure(Shape::Rod, &label, None)
        })
    }

    fn derivative<S: Scalar>(&self, at: &Phase<'_, S>, rates: &mut [S]) {
        // All the masses fall alike, so only the first falls relative to what is above it.
        let fall = [S::constant(0.0), -self.gravity(at)];
        accelerate(&self.links(at), |i| if i == 0 { fall } else { zero() }, &mut rates[self.0..]);
    }

    fn scene<S: Scalar>(&self, at: &Phase<'_, S>, numbers: &mut [S]) {
        let (mut pivot, z) = (zero(), S::constant(0.0));
        for (link, numbers) in self.links(at).iter().zip(numbers.as_chunks_mut().0) {
            let [x, y] = offset(pivot, link.length, link.axis());
            *numbers = [x, y, z, link.mass, pivot[0], pivot[1], z, x, y, z];
            pivot = [x, y];
        }
    }
}

impl Mechanics for Chain {
    fn energy<S: Scalar>(&self, at: &Phase<'_, S>) -> S {
        let (links, gravity) = (self.links(at), self.gravity(at));
        let [mut height, mut energy] = zero::<S>();
        for (link, [x, y]) in links.iter().zip(velocities(&links)) {
            height = height - link.length * link.cos;
            energy = energy + link.mass * ((x * x + y * y) * 0.5 + gravity * height);
        }
        energy
    }

    fn momenta<S: Scalar>(&self, at: &Phase<'_, S>, momenta: &mut [S]) {
        let links = self.links(at);
        let (velocities, mut below) = (velocities(&links).collect::<Vec<_>>(), zero());
        for (i, link) in links.iter().enumerate().rev() {
            below = offset(below, link.mass, velocities[i]);
            momenta[i] = link.length * link.across(below);
        }
    }

    fn solve_mass<S: Scalar>(&self, at: &Phase<'_, S>, forces: &mut [S]) {
        let mut links = self.links(at);
        // A torque on a rod is a couple of forces on its ends. The first entry is the fixed pivot.
        let mut pushed = vec![zero::<S>(); self.0 + 1];
        for (i, link) in links.iter().enumerate() {
            let force = forces[i] / link.length;
            pushed[i + 1] = offset(zero(), force / link.mass, link.normal());
            if let Some(above) = links[..i].last() {
                pushed[i] = offset(pushed[i], -force / above.mass, link.normal());
            }
        }
        links.iter_mut().for_each(|link| link.spin = S::constant(0.0));
        accelerate(&links, |i| offset(pushed[i + 1], S::constant(-1.0), pushed[i]), forces);
    }
}
