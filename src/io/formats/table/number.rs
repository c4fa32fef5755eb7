//! Numbers as programs and people write them.

/// Reads the numbers of one table, which must all have the same decimal mark.
pub struct Numbers {
    pub delimiter: char,
    decimal_mark: Option<char>,
}

/// With a decimal comma, a typographic minus, or Fortran's `1.5D3` and `1.5-100`.
pub fn parse(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| {
        let mut plain = cell.replace(',', ".").replace('\u{2212}', "-").replace(['D', 'd'], "e");
        // Fortran drops the letter from an exponent of three digits.
        if let Some(sign) = plain.rfind(['+', '-']).filter(|&at| at + 4 == plain.len())
            && plain[..sign].contains('.')
            && plain[..sign].ends_with(|letter: char| letter.is_ascii_digit())
        {
            plain.insert(sign, 'e');
        }
        plain.parse().ok()
    })
}

impl Numbers {
    pub fn new(delimiter: char) -> Self {
        Self { delimiter, decimal_mark: None }
    }

    pub fn read(&mut self, cell: &str) -> Result<f64, String> {
        if cell.is_empty() {
            return Err("the number is missing".to_owned());
        }
        let value = parse(cell).ok_or_else(|| format!("{cell:?} is not a number"))?;
        let mark = cell.chars().find(|&letter| letter == '.' || letter == ',');
        self.decimal_mark = self.decimal_mark.or(mark);
        // A quoted "1,234" between commas may be a thousand or nearly one.
        let is_grouped =
            |(whole, rest): (&str, &str)| rest.len() == 3 && !whole.trim_start_matches(['-', '0']).is_empty();
        if mark == Some(',') && self.delimiter == ',' && cell.split_once(',').is_some_and(is_grouped) {
            Err(format!("{cell:?} is ambiguous; save the table with decimal points and no thousands separators"))
        } else if mark.is_some() && mark != self.decimal_mark {
            Err(format!(
                "{cell:?} is ambiguous, since the table has both . and , in numbers; save it with no thousands separators"
            ))
        } else {
            Ok(value)
        }
    }
}

/// An id may be written as a float, as far as floats hold every whole number.
pub fn whole(cell: &str) -> Option<i64> {
    let exact = |value: &f64| value.fract() == 0.0 && value.abs() <= 2f64.powi(53);
    cell.strip_suffix(".0").unwrap_or(cell).parse().ok().or_else(|| parse(cell).filter(exact).map(|value| value as i64))
}
