//! Writes a command so that it can be pasted into this system's shell.

use std::ffi::OsString;

/// The command with `--resume`. `words` are the program's arguments, its own name first.
pub fn resuming(words: &[OsString]) -> String {
    let mut words: Vec<String> = words.iter().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let flags_end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    if !words[..flags_end].iter().any(|word| word == "--resume") {
        words.insert(flags_end, "--resume".to_owned());
    }
    let quote = if cfg!(windows) { for_windows } else { for_unix };
    let launcher = crate::ranks::Ranks::of_launcher().map(|ranks| format!("mpirun -n {} ", ranks.count));
    words.iter().fold(launcher.unwrap_or_default() + "holmberg", |command, word| format!("{command} {}", quote(word)))
}

fn for_unix(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// `cmd` and PowerShell agree on double quotes. PowerShell, the usual shell, would expand `$` and `` ` `` in them.
fn for_windows(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./\\:+=".contains(letter);
    match word {
        // PowerShell cuts a word such as -1.5 or --dt=0.1 at the full stop.
        _ if !word.is_empty()
            && word.chars().all(is_plain)
            && !(word.starts_with('-') && word.contains(['.', ':'])) =>
        {
            word.to_owned()
        }
        _ if word.contains(['$', '`']) => format!("'{}'", word.replace('\'', "''")),
        // Backslashes before the closing quote would escape it.
        _ => format!("\"{}{}\"", word.replace('"', "\"\""), &word[word.trim_end_matches('\\').len()..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_stay_words_on_windows() {
        let words = [r"C:\runs\end.csv", r"my runs\", "a&b", "$HOME's", "-1.5"].map(for_windows);
        assert_eq!(words, [r"C:\runs\end.csv", r#""my runs\\""#, "\"a&b\"", "'$HOME''s'", "\"-1.5\""]);
    }
}
