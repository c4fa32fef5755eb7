//! Enums whose cases a user picks by name.

/// A set of named cases, for whatever offers them: a flag, a key or a menu.
pub trait Choice: Copy + 'static {
    /// Each case with its word and a line about it.
    const CASES: &'static [(Self, &'static str, &'static str)];

    fn word(self) -> &'static str;

    fn all() -> impl Iterator<Item = Self> + Clone {
        Self::CASES.iter().map(|&(case, ..)| case)
    }
}

/// Declares an enum that is a [`Choice`]. It is stored under its words, and a case's documentation is its line.
macro_rules! choice {
    ($(#[$about:meta])* pub enum $name:ident { $(#[doc = $line:literal] $(#[$mark:ident])? $case:ident = $word:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
        $(#[$about])*
        pub enum $name { $(#[doc = $line] $(#[$mark])? #[serde(rename = $word)] $case,)* }

        impl $crate::model::Choice for $name {
            const CASES: &'static [(Self, &'static str, &'static str)] = &[$((Self::$case, $word, $line.trim_ascii())),*];

            fn word(self) -> &'static str {
                match self { $(Self::$case => $word,)* }
            }
        }
    };
}

pub(crate) use choice;
