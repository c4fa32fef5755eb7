//! Numbers and suggestions as people read them.

/// Four significant digits, with an exponent only where plain digits would be long.
pub fn brief(value: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    if (1e-3..1e6).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// A count with commas between its thousands.
pub fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

pub fn counted_bodies(count: usize) -> String {
    if count == 1 { "1 body".to_owned() } else { format!("{} bodies", grouped(count as u64)) }
}

/// Adds `bytes` to a digest, by FNV-1a. Files keep the result, so it must never change.
pub fn digest(earlier: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(earlier, |sum, &byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Spreads a word's bits over all 64, as SplitMix64 does.
#[inline]
pub fn mixed(word: u64) -> u64 {
    let stir = |word: u64, (shift, factor): (u32, u64)| (word ^ word >> shift).wrapping_mul(factor);
    let steps = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
    steps.into_iter().fold(word.wrapping_add(0x9e37_79b9_7f4a_7c15), stir)
}

/// What to tell someone who typed a word that is not known: the one that they likely meant, or else all there are.
/// `kind` is what such a word names, such as "scene", or is empty.
pub fn suggestion<'a>(kind: &str, typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 40;
    let typed = typed.to_lowercase();
    let known = Vec::from_iter(known);
    let slips = |word: &str| strsim::damerau_levenshtein(&typed, &word.to_lowercase());
    let is_near = |word: &&&str| {
        let is_part = typed.len() >= 4 && word.to_lowercase().contains(&typed);
        is_part || 3 * slips(word) <= typed.len().max(word.len())
    };
    match known.iter().filter(is_near).min_by_key(|word| slips(word)) {
        Some(word) => format!("{} is {word:?}", format!("the nearest {kind}").trim_end()),
        None if known.is_empty() => "there are none".to_owned(),
        None if known.len() > MOST_LISTED => format!("the valid ones include {}", known[..MOST_LISTED].join(", ")),
        None => format!("the valid ones are {}", known.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_four_digits() {
        let shown = [0.0, 1.0, 0.123456, -98765.4, 1.23456e-7, 3e20].map(brief);
        assert_eq!(shown, ["0", "1", "0.1235", "-98770", "1.235e-7", "3e20"]);
    }

    #[test]
    fn a_slip_finds_its_word_and_anything_else_gets_the_list() {
        let suggested = |typed| suggestion("", typed, ["mass", "scale_radius", "radius"]);
        assert_eq!(suggested("Raduis"), "the nearest is \"radius\"");
        assert_eq!(suggested("scale"), "the nearest is \"scale_radius\"");
        assert_eq!(suggested("period"), "the valid ones are mass, scale_radius, radius");
    }
}
