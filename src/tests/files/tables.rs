use super::{read, survives_damage};
use crate::tests::common::random;
use crate::{Body, State, io};
use rand::Rng;
use rand::seq::IndexedRandom;

const CLEAN: &str = "name,mass,x,y,z,vx,vy,vz\nСолнце,1.5,0,0,0,0,0,0\nÉris,0.001,-1.25,0,0,0,1.1,0\n";

#[test]
fn tables_read_back_exactly() {
    let names = ["", "=SUM(A1)", "'quoted", "'=x", "a,b", "two\nlines", "#1", "\"", "太陽", "-3", " lead", "@x"];
    let (mut random, folder) = (random(1), tempfile::tempdir().unwrap());
    for _ in 0..40 {
        let mut body = |_| {
            let [mass, radius, x, y, z] =
                [(); 5].map(|()| random.random::<f64>() * 10f64.powi(random.random_range(-300..300)));
            let body = Body::new(mass)
                .sized(radius)
                .at([x, -y, z])
                .moving([z, x, -y])
                .named(names.choose(&mut random).unwrap());
            Body { group: names.choose(&mut random).unwrap().to_string(), ..body }
        };
        let (state, path) = (State::new((0..12).map(&mut body).collect()), folder.path().join("table.csv"));
        io::write(&path, &state).unwrap();
        assert_eq!(io::read(&path).unwrap(), state);
        let mut rows = csv::Reader::from_path(&path).unwrap();
        assert!(rows.records().all(|row| row.unwrap().iter().all(|cell| !cell.starts_with(['=', '@', '+']))));
    }
}

#[test]
fn tables_as_people_save_them_read_like_the_clean_one() {
    for text in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', ";").replace('.', ","),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', ", ").replace("mass", "Mass").replace('-', "\u{2212}"),
        format!("The mass, x and y of my system\n\n{CLEAN},,,,,,,\n\n# the end\n"),
        format!("# {CLEAN}"),
        "vy,x,y,name,mass,vx,\n0,0,0,Солнце,1.5,0,\n1.1,-1.25,0,Éris,1E-3,0,\n".to_owned(),
    ] {
        assert_eq!(read(&text), read(CLEAN), "{text}");
    }
}

#[test]
fn headerless_tables_have_seven_or_eight_columns() {
    for text in [
        "2 1 0 0 0 0 0\n3 0 0 0 0 0 4\n",
        "# comment\n-1  2 1 0 0 0 0 0\n-1 3 0 0 0 0 0 4\n",
        "2,1,0,0,0,0,0\n3,0,0,0,0,0,4",
    ] {
        let bodies = read(text).unwrap().bodies;
        assert_eq!(
            (bodies.id, bodies.mass, bodies.position[0].x, bodies.velocity[1].z),
            (vec![0, 1], vec![2.0, 3.0], 1.0, 4.0)
        );
    }
}

#[test]
fn a_bad_table_is_refused_by_place_and_cause() {
    for (text, words) in [
        (CLEAN.replace("1.1", "fast"), "line 3: column vy: \"fast\" is not a number"),
        (CLEAN.replace("1.5", "-1"), "line 2: column mass"),
        (CLEAN.replace("1.5", "nan"), "finite"),
        (CLEAN.replace("1.5", "\"1,500\""), "ambiguous"),
        (CLEAN.replace(',', "\t").replace("1.1", "1,100"), "ambiguous"),
        (CLEAN.replace("mass", "mas"), "the nearest known one is \"mass\""),
        (CLEAN.replace(",0,1.1,0", ""), "the number is missing"),
        ("id,mass,x,y,vx,vy\n4,1,0,0,0,0\n4,1,1,0,0,0".to_owned(), "two rows have the id 4"),
        ("px py pz u v w m\n1 2 3 4 5 6 7".to_owned(), "titles above this row are not known"),
        (String::new(), "no header row"),
    ] {
        let message = read(&text).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
    assert!(read(CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).unwrap_err().contains("UTF-8"));
}

#[test]
fn damaged_tables_are_refused_or_sound() {
    survives_damage(CLEAN.as_bytes(), 1500);
    survives_damage(b"-1 2 1 0 0 0 0 0\n-1 3 0 0 0 0 0 4\n", 500);
}
