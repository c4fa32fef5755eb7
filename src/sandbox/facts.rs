//! A fact or two about each body of the solar system.

pub fn facts(name: &str) -> Option<&'static str> {
    Some(match name {
        "Sun" => "It holds 99.86% of the solar system's mass. Its light reaches Earth in 8 minutes 19 seconds.",
        "Mercury" => "It turns three times for every two orbits, so one day there lasts two of its years.",
        "Venus" => "It spins backwards, once in 243 days: longer than its year. Its surface is at about 465 °C.",
        "Earth" => "The densest planet. It is closest to the Sun in early January.",
        "Moon" => "It always shows Earth the same face, and moves 3.8 cm farther away each year.",
        "Mars" => "Kepler found from its orbit that planets move on ellipses. Its day is 24 hours 37 minutes.",
        "Jupiter" => "It has 2.5 times the mass of all other planets together, and turns in under 10 hours.",
        "Saturn" => "It is less dense than water. Its main rings are mostly ice, and mostly about 10 m thick.",
        "Uranus" => "Its axis is tilted by 98°, so each pole has 42 years of daylight. It was found in 1781.",
        "Neptune" => "It was found in 1846, where its pull on Uranus said that it would be.",
        "Pluto" => "It orbits twice while Neptune orbits three times, which keeps the two apart.",
        _ => return None,
    })
}
