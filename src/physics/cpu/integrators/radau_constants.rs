//! The nodes of 15th-order Gauss-Radau quadrature, and the tables that follow from them.

pub const TERMS: usize = 7;

/// Where in a step, from 0 to 1, the force is sampled after its start (Everhart 1985).
pub const NODES: [f64; TERMS] = [
    0.056_262_560_536_922_15,
    0.180_240_691_736_892_36,
    0.352_624_717_113_169_6,
    0.547_153_626_330_555_4,
    0.734_210_177_215_410_5,
    0.885_320_946_839_095_8,
    0.977_520_613_561_287_5,
];

/// `NEWTON_TO_POWER[n][k]` is the coefficient of s^(k+1) in s (s − node 0) … (s − node n−1).
pub const NEWTON_TO_POWER: [[f64; TERMS]; TERMS] = {
    let mut table = [[0.0; TERMS]; TERMS];
    table[0][0] = 1.0;
    let mut n = 1;
    while n < TERMS {
        let mut k = 0;
        while k <= n {
            let shifted = if k > 0 { table[n - 1][k - 1] } else { 0.0 };
            table[n][k] = shifted - NODES[n - 1] * table[n - 1][k];
            k += 1;
        }
        n += 1;
    }
    table
};

/// The binomial coefficient, for re-expanding a polynomial about the end of its step.
pub fn choose(n: usize, k: usize) -> f64 {
    (0..k).fold(1.0, |product, i| product * (n - i) as f64 / (i + 1) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_are_roots_of_the_radau_polynomial() {
        for node in NODES {
            let x = 2.0 * node - 1.0;
            let (mut previous, mut legendre) = (1.0, x);
            for n in (2..=8).map(f64::from) {
                (previous, legendre) = (legendre, ((2.0 * n - 1.0) * x * legendre - (n - 1.0) * previous) / n);
            }
            assert!((previous + legendre).abs() < 5e-15, "{node}");
        }
    }
}
