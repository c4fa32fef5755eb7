//! Writes the operators of the fast multipole method as unrolled WGSL.
//!
//! The expansions are Cartesian (Dehnen 2002), so they take Plummer softening as it is. With
//! multi-indices, a cell of scale s has the moments Q_k = Σ (m/M) (−x/s)^k / k! for 2 ≤ |k| < p,
//! and the locals L_k = s^(|k|−1) ∂^k Φ for 1 ≤ |k| ≤ p, with L_0 = Φ = Σ m/r.

use std::collections::BTreeSet;

/// Powers of x, y and z.
type Index = [usize; 3];

const AXES: [&str; 4] = ["x", "y", "z", "w"];

fn degree(index: Index) -> usize {
    index.iter().sum()
}

fn plus(a: Index, b: Index) -> Index {
    [0, 1, 2].map(|axis| a[axis] + b[axis])
}

fn minus(a: Index, b: Index) -> Option<Index> {
    Some([a[0].checked_sub(b[0])?, a[1].checked_sub(b[1])?, a[2].checked_sub(b[2])?])
}

/// The index with one power fewer on its last axis in use, and that axis.
fn lower(mut index: Index) -> Option<(Index, usize)> {
    let axis = index.iter().rposition(|&power| power > 0)?;
    index[axis] -= 1;
    Some((index, axis))
}

/// By degree; degree one is x, y, z.
fn indices(degrees: impl IntoIterator<Item = usize>) -> Vec<Index> {
    let of_degree = |n: usize| (0..=n).flat_map(move |rest| (0..=rest).map(move |z| [n - rest, rest - z, z]));
    degrees.into_iter().flat_map(of_degree).collect()
}

fn name(prefix: &str, [x, y, z]: Index) -> String {
    format!("{prefix}{x}{y}{z}")
}

fn element(array: &str, layout: &[Index], index: Index) -> String {
    let rank = layout.iter().take_while(|&&other| other != index).count();
    format!("{array}[{}].{}", rank / 4, AXES[rank % 4])
}

fn sum(terms: impl IntoIterator<Item = String>) -> String {
    terms.into_iter().collect::<Vec<_>>().join(" + ")
}

fn each(indices: &[Index], line: impl FnMut(Index) -> String) -> String {
    indices.iter().copied().map(line).map(|line| line + "\n").collect()
}

/// Declares `w_k` = w^k / k! up to a degree.
fn monomials(highest: usize) -> String {
    each(&indices(0..=highest), |index| match lower(index) {
        None => "let w000 = 1.0;".to_owned(),
        Some((from, axis)) => {
            let factor = 1.0 / index[axis] as f64;
            format!("let {} = {} * (w.{} * {factor:?});", name("w", index), name("w", from), AXES[axis])
        }
    })
}

/// Declares `{prefix}n` = first × ratio^(n − from) for n from `from` to `to`.
fn powers(prefix: &str, first: &str, ratio: &str, from: usize, to: usize) -> String {
    let later = (from + 1..=to).map(|n| format!("let {prefix}{n} = {prefix}{} * {ratio};\n", n - 1));
    format!("let {prefix}{from} = {first};\n{}", later.collect::<String>())
}

/// Declares the derivative `d{m}_k` of the m-th radial term of 1/r at unit distance, by the
/// recurrence of McMurchie and Davidson (1978), after whatever it needs.
fn derivative(m: usize, index: Index, done: &mut BTreeSet<String>, text: &mut String) -> String {
    let Some((from, axis)) = lower(index) else {
        let term: f64 = (0..m).map(|k| -(2.0 * k as f64 + 1.0)).product();
        return format!("({term:?})");
    };
    let own = name(&format!("d{m}_"), index);
    if done.insert(own.clone()) {
        let mut value = format!("apart.direction.{} * {}", AXES[axis], derivative(m + 1, from, done, text));
        if from[axis] > 0 {
            let mut twice = from;
            twice[axis] -= 1;
            value += &format!(" + {}.0 * {}", from[axis], derivative(m + 1, twice, done, text));
        }
        *text += &format!("let {own} = {value};\n");
    }
    own
}

pub struct Operators {
    order: usize,
    moments: Vec<Index>,
    locals: Vec<Index>,
}

impl Operators {
    pub fn new(order: usize) -> Self {
        Self { order, moments: indices(2..order), locals: indices(0..=order) }
    }

    /// Whether moments are stored as f16, which adds an error of about 1e-5.
    pub fn half_moments(&self) -> bool {
        self.order <= 5
    }

    /// As stored.
    pub fn moment_vectors(&self) -> usize {
        self.moments.len().div_ceil(if self.half_moments() { 8 } else { 4 })
    }

    pub fn local_vectors(&self) -> usize {
        self.locals.len().div_ceil(4)
    }

    pub fn wgsl(&self) -> String {
        let moments = self.moment_vectors() << u8::from(self.half_moments());
        let locals = self.local_vectors();
        let types = format!("alias Moments = array<vec4f, {moments}>;\nalias Locals = array<vec4f, {locals}>;\n");
        [types, self.upward(), self.across(), self.downward()].concat()
    }

    fn upward(&self) -> String {
        let moments = &self.moments;
        let monomials = monomials(self.order - 1);
        let from_body = each(moments, |k| format!("{} += share * {};", element("q", moments, k), name("w", k)));
        let ratios = powers("r", "ratio", "ratio", 1, self.order - 1);
        let scaled =
            each(moments, |k| format!("let {} = r{} * {};", name("c", k), degree(k), element("child", moments, k)));
        let from_child = each(moments, |k| {
            let shifted = |&j: &Index| Some(format!("{} * {}", name("c", j), name("w", minus(k, j)?)));
            let terms = [name("w", k)].into_iter().chain(moments.iter().filter_map(shifted));
            format!("{} += share * ({});", element("q", moments, k), sum(terms))
        });
        format!(
            "fn p2m(q: ptr<function, Moments>, share: f32, w: vec3f) {{\n{monomials}{from_body}}}\n\
             fn m2m(q: ptr<function, Moments>, child: Moments, share: f32, w: vec3f, ratio: f32) {{\n\
             {monomials}{ratios}{scaled}{from_child}}}\n"
        )
    }

    /// Declares `s_n` = Σ_k Q_k D_(n+k) for each of `wanted`.
    fn contractions(&self, wanted: &[Index]) -> String {
        let moments = &self.moments;
        let mut done = BTreeSet::new();
        let mut text = powers("r", "source_ratio", "source_ratio", 1, self.order - 1);
        text += &each(moments, |k| format!("let {} = r{} * {};", name("q", k), degree(k), element("q", moments, k)));
        for &n in wanted {
            let mut terms = vec![derivative(0, n, &mut done, &mut text)];
            for &k in moments.iter().filter(|&&k| degree(k) + degree(n) <= self.order) {
                terms.push(format!("{} * {}", name("q", k), derivative(0, plus(n, k), &mut done, &mut text)));
            }
            text += &format!("let {} = {};\n", name("s", n), sum(terms));
        }
        text
    }

    fn across(&self) -> String {
        let locals = &self.locals;
        let factors = powers("f", "apart.acceleration", "receiver_ratio", 1, self.order);
        let add = each(locals, |n| format!("{} += f{} * {};", element("l", locals, n), degree(n), name("s", n)));
        format!(
            "fn m2l(l: ptr<function, Locals>, q: Moments, apart: Separation, source_ratio: f32, receiver_ratio: f32) {{\n\
             {}let f0 = apart.potential;\n{factors}{add}}}\n\
             fn m2p(q: Moments, apart: Separation, source_ratio: f32) -> vec4f {{\n\
             {}return vec4f(apart.acceleration * vec3f(s100, s010, s001), apart.potential * s000);\n}}\n",
            self.contractions(locals),
            self.contractions(&locals[..4]),
        )
    }

    /// The n-th derivative of the expansion `outer` at w, in the same scale.
    fn shifted(&self, n: Index) -> String {
        let term = |&k: &Index| Some(format!("{} * {}", element("outer", &self.locals, k), name("w", minus(k, n)?)));
        let series = sum(self.locals[1..].iter().filter_map(term));
        match degree(n) {
            0 => format!("outer[0].x + scale * ({series})"),
            _ => series,
        }
    }

    fn downward(&self) -> String {
        let locals = &self.locals;
        let monomials = monomials(self.order);
        let ratios = powers("r", "1.0", "ratio", 1, self.order);
        let add =
            each(locals, |n| format!("{} += r{} * ({});", element("l", locals, n), degree(n).max(1), self.shifted(n)));
        let field = [1, 2, 3, 0].map(|rank| self.shifted(locals[rank])).join(",\n");
        format!(
            "fn l2l(l: ptr<function, Locals>, outer: Locals, w: vec3f, ratio: f32, scale: f32) {{\n\
             {monomials}{ratios}{add}}}\n\
             fn l2p(outer: Locals, w: vec3f, scale: f32) -> vec4f {{\n{monomials}return vec4f({field});\n}}\n"
        )
    }
}
