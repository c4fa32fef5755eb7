//! The part of a link that says what to open: `scene=antennae&bodies=1e5&seed=3`, or `shared=` and a whole small scene.

use super::{Scene, built_in_names};
use crate::model::{Error, Result, State, grouped, suggestion};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

const PLACE: &str = "the link";
const MOST_CHARACTERS: usize = 16_000;
const MOST_TEXT_BYTES: usize = 1 << 17;
const MOST_LISTED: usize = 150;
const MOST_BODIES: f64 = 5e6;

#[derive(Clone, Debug)]
pub enum Address {
    BuiltIn { name: &'static str, bodies: Option<u64>, seed: Option<u64> },
    Shared(Box<Scene>),
}

impl Address {
    /// `text` is a link's query and fragment. Keys that other sites add are passed over. `None` if it names no scene.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let refuse = |cause: String| Error::input(PLACE, cause);
        if text.len() > MOST_CHARACTERS {
            return Err(refuse(format!("it is over {} characters long", grouped(MOST_CHARACTERS as u64))));
        }
        let value = |key: &str| text.rsplit(['?', '#', '&']).find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
        if let Some(packed) = value("shared") {
            return Self::unpacked(packed).map(|scene| Some(Self::Shared(Box::new(scene))));
        }
        let Some(wanted) = value("scene") else { return Ok(None) };
        let name = built_in_names().into_iter().find(|&name| name == wanted).ok_or_else(|| {
            let shown: String = wanted.chars().take(40).collect();
            refuse(format!("there is no scene {shown:?}; {}", suggestion("", &shown, built_in_names())))
        })?;
        let count = |text: &str| {
            text.parse::<f64>().ok().filter(|count| count.fract() == 0.0 && (1.0..=MOST_BODIES).contains(count))
        };
        let too_many = || refuse(format!("bodies must be a whole number from 1 to {}", grouped(MOST_BODIES as u64)));
        let bodies = value("bodies").map(|text| count(text).ok_or_else(too_many)).transpose()?;
        let seed =
            value("seed").map(str::parse).transpose().map_err(|_| refuse("seed must be a whole number".to_owned()))?;
        Ok(Some(Self::BuiltIn { name, bodies: bodies.map(|count| count as u64), seed }))
    }

    fn unpacked(packed: &str) -> Result<Scene> {
        let bytes = URL_SAFE_NO_PAD.decode(packed).ok();
        let text = bytes
            .and_then(|bytes| miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&bytes, MOST_TEXT_BYTES).ok());
        let text = text.and_then(|text| String::from_utf8(text).ok());
        let scene = Scene::parse(
            &text.ok_or_else(|| Error::input(PLACE, "it is cut off, damaged or too large; ask for it again"))?,
            PLACE,
        )?;
        // A stranger's link must not set a generator to work, or read a file.
        match scene.generated() == 0 && scene.file.include.is_empty() && scene.file.body.len() <= MOST_LISTED {
            true => Ok(scene),
            false => Err(Error::input(PLACE, format!("it may only list bodies, and at most {MOST_LISTED}"))),
        }
    }

    /// The fragment that opens a built-in scene as `scene` has it, if it is one.
    pub fn naming(scene: &Scene) -> Option<String> {
        let name = &scene.document.name;
        let bodies = scene.generated().min(MOST_BODIES as u64);
        let draws = if bodies > 0 { format!("&bodies={bodies}&seed={}", scene.seed()) } else { String::new() };
        built_in_names().contains(&name.as_str()).then(|| format!("scene={name}{draws}"))
    }

    /// The fragment that holds all of `state`.
    pub fn holding(state: &State) -> Result<String> {
        let too_large =
            || Error::input("Share", format!("a link holds from 1 to about {MOST_LISTED} bodies; save a file instead"));
        if !(1..=MOST_LISTED).contains(&state.bodies.len()) {
            return Err(too_large());
        }
        let text = super::syntax::export::as_toml(state)?;
        let fragment = format!(
            "shared={}",
            URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 9))
        );
        if fragment.len() < MOST_CHARACTERS && text.len() <= MOST_TEXT_BYTES { Ok(fragment) } else { Err(too_large()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng;

    fn shared(text: &str) -> String {
        format!("#shared={}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 6)))
    }

    #[test]
    fn a_link_gives_back_its_scene_and_a_damaged_one_is_refused() {
        let mut state = Scene::load("planets").unwrap().build().unwrap();
        state.presentation.title = "<script>&\"#=?".to_owned();
        let link = Address::holding(&state).unwrap();
        let Ok(Some(Address::Shared(scene))) = Address::parse(&format!("?utm_source=x#{link}")) else {
            panic!("{link}")
        };
        let back = scene.build().unwrap();
        assert_eq!((back.bodies, back.settings, back.presentation), (state.bodies, state.settings, state.presentation));
        let mut random = crate::tests::common::random(1);
        for _ in 0..200 {
            let at = random.random_range(8..link.len() - 2);
            let other = if &link[at..=at] == "A" { "B" } else { "A" };
            assert!(Address::parse(&link[..at]).is_err());
            assert!(Address::parse(&[&link[..at], other, &link[at + 1..]].concat()).is_err());
        }
    }

    #[test]
    fn a_link_names_a_scene_and_cannot_ask_for_too_much() {
        let scene = Scene::load("antennae").unwrap().with_bodies(900).with_seed(7);
        let found = Address::parse(&Address::naming(&scene).unwrap()).unwrap();
        assert!(matches!(found, Some(Address::BuiltIn { name: "antennae", bodies: Some(900), seed: Some(7) })));
        assert!(Address::parse("?fbclid=1").unwrap().is_none());
        let hostile =
            ["[[plummer]]", "include = [{ file = '/etc/hosts' }]", &"[[body]]\n".repeat(151), &" ".repeat(1 << 20)];
        let plain =
            ["#scene=antenae", "#scene=../x.toml", "#scene=bar&bodies=1e9", "#scene=bar&seed=-1", &"#".repeat(20_000)];
        for link in hostile.map(shared).into_iter().chain(plain.map(str::to_owned)) {
            assert!(Address::parse(&link).is_err_and(|error| error.to_string().starts_with(PLACE)), "{link}");
        }
    }
}
