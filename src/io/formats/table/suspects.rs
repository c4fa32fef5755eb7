//! Rows and columns that read well as bodies and masses, and are something else.

use crate::model::Bodies;

const TOTALS: [&str; 7] = ["total", "totals", "grand total", "subtotal", "sum", "mean", "average"];
/// Totals are often rounded.
const ROUNDING: f64 = 0.01;

/// Whether a cell labels its row as a summary of the others.
pub fn labels_totals(cell: &str) -> bool {
    let word = cell.trim_matches([' ', ':']);
    TOTALS.iter().any(|label| label.eq_ignore_ascii_case(word))
}

fn is_near(value: f64, wanted: f64) -> bool {
    (value - wanted).abs() <= ROUNDING * wanted.abs()
}

/// Whether the last body has the sum or the mean of the others' masses.
pub fn last_mass_sums_up(bodies: &Bodies) -> bool {
    let Some((&last, above @ [_, _, ..])) = bodies.mass.split_last() else { return false };
    let sum: f64 = above.iter().sum();
    is_near(last, sum) || is_near(last, sum / above.len() as f64)
}

/// Whether the last body is the sum of the others in every column. A body at the centre of a balanced system is not.
pub fn last_row_sums_up(bodies: &Bodies) -> bool {
    let Some(last) = bodies.len().checked_sub(1).filter(|&last| last >= 2) else { return false };
    let sums_up = |vectors: &[glam::DVec3]| {
        let sum: glam::DVec3 = vectors[..last].iter().sum();
        sum.distance(vectors[last]) < ROUNDING * sum.length()
    };
    is_near(bodies.mass[last], bodies.mass[..last].iter().sum())
        && sums_up(&bodies.position)
        && sums_up(&bodies.velocity)
}

/// Whether these count the rows: from 0 or 1 without a gap, or with the gaps that a filter leaves.
pub fn are_row_numbers(values: &[f64]) -> bool {
    let rise = values.iter().all(|value| value.fract() == 0.0) && values.is_sorted_by(|a, b| a < b);
    match values {
        [first, _, .., last] if rise => {
            let has_no_gap = last - first + 1.0 == values.len() as f64;
            // Every float above 2⁵³ is whole, as a planet's kilograms are.
            (has_no_gap && *first <= 1.0) || (values.len() >= 8 && *last < 1e9)
        }
        _ => false,
    }
}
