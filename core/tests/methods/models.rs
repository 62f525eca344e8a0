//! The models that several files use.

leastaction::model! {
    /// A free particle in polar coordinates: nonlinear, with a mass matrix that depends on them.
    pub struct Polar {
        coord r = 1, phi = 0;
        init der(phi) = 1;
        kinetic (der(r)^2 + r^2 * der(phi)^2) / 2;
    }
}

/// It moves along the line (1, t).
pub fn polar_at(t: f64) -> [f64; 4] {
    let r = t.hypot(1.0);
    [r, t.atan(), t / r, 1.0 / (r * r)]
}

/// The largest error in a state of [`Polar`].
pub fn polar_error(t: f64, state: PolarState) -> f64 {
    let found = [state.r, state.phi, state.r_dot, state.phi_dot];
    crate::worst(found.iter().zip(polar_at(t)).map(|(found, exact)| found - exact))
}

leastaction::model! {
    pub struct DoublePendulum {
        param g = 9.81;
        coord a: angle = 0.5, b: angle = 0;
        let p1 = [sin(a), -cos(a)];
        let p2 = p1 + [sin(b), -cos(b)];
        mass 1 at p1;
        mass 1 at p2;
        gravity [0, -g];
    }
}

leastaction::model! {
    pub struct VanDerPol {
        param mu = 1000;
        coord y = 2;
        lagrangian (der(y)^2 - y^2) / 2;
        force mu * (1 - y^2) * der(y) on y;
    }
}

leastaction::model! {
    pub struct Robertson {
        state a = 1, b = 0, c = 0;
        der(a) = -0.04 * a + 1e4 * b * c;
        der(b) = 0.04 * a - 1e4 * b * c - 3e7 * b^2;
        der(c) = 3e7 * b^2;
    }
}

leastaction::model! {
    /// Thrown straight up against quadratic drag, which has a kink at the top, onto a floor.
    pub struct Throw {
        param speed = 1, floor = -100;
        coord x, y;
        init der(y) = speed;
        let v = der([x, y]);
        mass 1 at [x, y];
        gravity [0, -1];
        force -norm(v) * v at [x, y];
        contact y >= floor, restitution 0.2;
    }
}
