//! The mass and radius of a Horizons target. Its header gives them in free text, in many spellings.

use crate::model::Units;

/// GM in km³/s², by Horizons' number for the body: the Sun, planets, Moon and barycentres of JPL's DE440 (Park et al. 2021).
const MAJOR_BODIES: [(u32, f64); 20] = [
    (10, super::horizons::SUN_GM),
    (1, 22_031.868_551),
    (199, 22_031.868_551),
    (2, 324_858.592),
    (299, 324_858.592),
    (3, 403_503.235_625),
    (399, 398_600.435_507),
    (301, 4_902.800_118),
    (4, 42_828.375_816),
    (499, 42_828.373_62),
    (5, 126_712_764.1),
    (599, 126_686_531.9),
    (6, 37_940_584.841_8),
    (699, 37_931_206.2),
    (7, 5_794_556.4),
    (799, 5_793_951.3),
    (8, 6_836_527.100_58),
    (899, 6_835_100.0),
    (9, 975.5),
    (999, 869.3),
];

/// In the order of their numbers, from 1.
const PLANETS: [&str; 9] = ["Mercury", "Venus", "Earth", "Mars", "Jupiter", "Saturn", "Uranus", "Neptune", "Pluto"];

fn major_body(number: u32) -> Option<f64> {
    MAJOR_BODIES.iter().find(|(own, _)| *own == number).map(|&(_, gm)| gm)
}

/// In Suns, without its moons.
pub fn planet_mass(name: &str) -> Option<f64> {
    let (system, _) = (1..).zip(PLANETS).find(|(_, own)| own.eq_ignore_ascii_case(name))?;
    major_body(100 * system + 99).map(|gm| gm / super::horizons::SUN_GM)
}

/// Each `label = value` of the header whose label starts with one of `words`, as the rest of the label and the value.
fn entries<'a>(header: &'a str, words: &'a [&str]) -> impl Iterator<Item = (&'a str, &'a str)> {
    header.lines().flat_map(move |line| {
        let starts = line.char_indices().filter(|&(at, _)| line[..at].ends_with("  ") || line[..at].trim().is_empty());
        starts.filter_map(move |(at, _)| {
            let is_there =
                |word: &&&str| line[at..].get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word));
            line[at + words.iter().find(is_there)?.len()..].split_once('=')
        })
    })
}

/// The power of ten that a text such as `x10^24 (kg)` or `(10^-4)` names.
fn power_of_ten(text: &str) -> f64 {
    let exponent = text.split_once("10^").and_then(|(_, rest)| rest.split([' ', ')', '(', ',']).next()?.parse().ok());
    10f64.powi(exponent.unwrap_or(0))
}

/// The number that `value` starts with, times the powers of ten in `label` and right after it.
fn amount(label: &str, value: &str) -> Option<f64> {
    let value = value.trim_start().trim_start_matches(['~', ' ']);
    let end = value.find([' ', '(']).into_iter().chain(value.find("+-")).min().unwrap_or(value.len());
    let after = value[end..].trim_start().strip_prefix("(10^").map_or(1.0, |rest| power_of_ten(&format!("10^{rest}")));
    let number: f64 = value[..end].replace(',', "").parse().ok()?;
    Some(number * power_of_ten(label) * after).filter(|amount| amount.is_finite() && *amount > 0.0)
}

/// In km³/s². `number` is the one in brackets after the target's name.
pub fn gm(header: &str, number: Option<u32>) -> Option<f64> {
    let known = number.and_then(major_body);
    let is_plain = |label: &str| label.trim().is_empty() || (label.contains("km^3") && !label.contains("sig"));
    let stated = || {
        entries(header, &["GM"]).filter(|(label, _)| is_plain(label)).find_map(|(label, value)| amount(label, value))
    };
    let by_mass = |(label, value): (&str, &str)| {
        let kilograms = if label.contains("kg") { 1.0 } else { label.contains("(g)").then_some(1e-3)? };
        let is_plain = label.trim_start().starts_with([',', '(', 'x']);
        Some(amount(label, value).filter(|_| is_plain)? * kilograms * Units::Si.g() * 1e-9)
    };
    known.or_else(stated).or_else(|| entries(header, &["Mass"]).find_map(by_mass))
}

/// In km.
pub fn radius(header: &str) -> Option<f64> {
    let names: [&[&str]; 3] = [&["Vol. mean radius", "Volumetric mean radius", "Mean radius"], &["RAD"], &["Radius"]];
    let is_plain = |label: &str| label.trim().is_empty() || label.trim_matches([' ', ',', '(', ')']) == "km";
    let stated = |words| {
        entries(header, words).filter(|(label, _)| is_plain(label)).find_map(|(label, value)| amount(label, value))
    };
    names.into_iter().find_map(stated)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_mass() {
        for header in [
            " Density, gm cm^-3        = 5.515      x = 1\n GM, km^3 s^-2            = 1234.5      Inner core rad   = 1215 km",
            "  m = w^2a^3/GM         =  0.089195\n  GM (km^3/s^2)         = 1,234.5     GM 1-sigma (km^3/s^2)  = +-100",
            "  GM 1-sigma, km^3/s^2 = 0.0014\n GM, km^3/s^2             = 1234.5+-0.1",
            "  GM (10^3 km^3/s^2)   =   1.2345  Mass (10^30 kg)   ~  1.9",
            "   GM= 1234.5             RAD= 469.7",
            "   GM= n.a.\n  Mass layers = 3\n Radius = 5    Mass x10^22 (kg)= 1.84963+-0.0006",
            "  Mass x 10^22 (g)      = 1849.63",
            "  Mass (10^26 kg )        =  1.84963 (10^-4)  Density = 2",
        ] {
            assert!((gm(header, Some(606)).unwrap() / 1234.5 - 1.0).abs() < 1e-5, "{header}");
        }
        assert_eq!((gm(" GM= n.a.", None), gm(" GM= n.a.", Some(5))), (None, Some(126_712_764.1)));
    }

    #[test]
    fn the_radius_is_the_mean_one() {
        let header = " Equ. radius, km = 6378.14    Core radius (km) = 3200\n Vol. Mean Radius (km)    = 6371.01+-0.02";
        assert_eq!((radius(header), radius("   GM= 62.6   RAD= 469.7   ROTPER= 9")), (Some(6371.01), Some(469.7)));
    }
}
