//! Rabbits and foxes.

leastaction::model! {
    /// The Lotka–Volterra equations: rabbits and foxes, whose numbers go round a closed cycle.
    pub struct PredatorPrey {
        /// The birth rate of rabbits.
        #[slider(0, 5)]
        param br = 3;
        /// The death rate of rabbits, for each fox.
        #[slider(0, 5)]
        param dr = 1;
        /// The birth rate of foxes, for each rabbit.
        #[slider(0, 5)]
        param bf = 1.5;
        /// The death rate of foxes.
        #[slider(0, 5)]
        param df = 1;
        require br >= 0;
        require dr >= 0;
        require bf >= 0;
        require df >= 0;

        /// The number of rabbits.
        state r = 2;
        /// The number of foxes.
        state f = 2;
        require r >= 0;
        require f >= 0;

        der(r) = r * (br - dr * f);
        der(f) = f * (bf * r - df);

        // It stays finite where a population is zero, or a coarse step has taken it below.
        fn logarithm(population) = ln(max(population, 1e-300));
        /// A constant of the cycle: bf r − df ln r + dr f − br ln f.
        output invariant = bf * r - df * logarithm(r) + dr * f - br * logarithm(f);

        draw line([0, 0], [4, 0]), color "gray";
        draw line([0, 0], [0, 7]), color "gray";
        draw circle([r, f], 0.08);
    }
}
