// A cell's errors are held against the accelerations that its active bodies had at their last step, as a base-2 logarithm.

// No body of the cell has had a force yet. As a tolerance, it leaves only convergence to limit an expansion.
const UNKNOWN_SCALE = 100.0;

struct LogMean { sum: f32, count: f32, least: f32 }

const NO_TERMS = LogMean(0.0, 0.0, UNKNOWN_SCALE);

fn add_term(mean: ptr<function, LogMean>, logarithm: f32) {
    if logarithm < UNKNOWN_SCALE {
        *mean = LogMean(mean.sum + logarithm, mean.count + 1.0, min(mean.least, logarithm));
    }
}

// The mean, leaning half way towards the least, by a factor of 4 at most: the force is zero at a centre.
fn acceleration_scale(terms: LogMean) -> f32 {
    let mean = terms.sum / max(terms.count, 1.0);
    return select(mean - min(0.5 * (mean - terms.least), 2.0), UNKNOWN_SCALE, terms.count == 0.0);
}

// A cell is its own parent until one adopts it, and stays so on the top level.
fn without_lists(parent: u32, log_acceleration: f32) -> CellLists {
    return CellLists(0u, 0u, 0u, 0u, 0u, 0u, parent, log_acceleration);
}
