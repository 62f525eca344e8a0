//! Colours: one for each series, and a ramp for magnitudes.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Color {
    pub rgb: [u8; 3],
    pub opacity: f64,
}

impl Color {
    pub(crate) const INK: Self = Self::hex(0x22272e);
    pub(crate) const GREY: Self = Self::hex(0x6e7781);
    pub(crate) const GRID: Self = Self::hex(0xe6e9ed);
    pub(crate) const WHITE: Self = Self::hex(0xffffff);

    pub(crate) const fn hex(code: u32) -> Self {
        let [_, red, green, blue] = code.to_be_bytes();
        Self { rgb: [red, green, blue], opacity: 1.0 }
    }

    /// The colour of the series with this index; they repeat after eight.
    pub(crate) fn series(index: usize) -> Self {
        const CODES: [u32; 8] =
            [0x1f6fd0, 0xe8710a, 0x149a6b, 0xd23c5a, 0x8257d6, 0x12a3b8, 0xb59410, 0x7a5c48];
        Self::hex(CODES[index % CODES.len()])
    }

    /// The colour of one among `count`: the series' colours for a few, and a sweep of hues for many.
    pub(crate) fn among(index: usize, count: usize) -> Self {
        if count <= 6 {
            return Self::series(index);
        }
        let hue = 265.0 - 245.0 * index as f32 / (count - 1) as f32;
        let rgb = color::OpaqueColor::<color::Oklch>::new([0.66, 0.15, hue]).to_rgba8();
        Self { rgb: [rgb.r, rgb.g, rgb.b], opacity: 1.0 }
    }

    /// A colour as CSS writes it, such as `crimson` or `#dc143c`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let rgb = color::parse_color(text).ok()?.to_alpha_color::<color::Srgb>().to_rgba8();
        Some(Self { rgb: [rgb.r, rgb.g, rgb.b], opacity: 1.0 })
    }

    /// From pale yellow at 0 through orange and purple to dark blue at 1, darker all the way.
    pub(crate) fn ramp(fraction: f64) -> Self {
        const STOPS: [u32; 7] =
            [0xfff6d6, 0xfdd07e, 0xf89556, 0xe05561, 0xa62f7c, 0x5c2085, 0x181452];
        let position = fraction.clamp(0.0, 1.0) * (STOPS.len() - 1) as f64;
        let below = (position as usize).min(STOPS.len() - 2);
        Self::hex(STOPS[below]).towards(Self::hex(STOPS[below + 1]), position - below as f64)
    }

    pub(crate) fn towards(self, other: Self, fraction: f64) -> Self {
        let mix = |from: u8, to: u8| f64::from(from) + (f64::from(to) - f64::from(from)) * fraction;
        Self { rgb: std::array::from_fn(|i| mix(self.rgb[i], other.rgb[i]).round() as u8), ..self }
    }

    pub(crate) fn opacity(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }
}

impl serde::Serialize for Color {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rgb.serialize(serializer)
    }
}
