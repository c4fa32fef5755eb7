use super::{including, read, survives_damage};
use crate::tests::common::{near, random, start};
use crate::{Body, State, io};
use rand::Rng;
use rand::seq::IndexedRandom;

const CLEAN: &str = "name,mass,x,y,z,vx,vy,vz\nСолнце,1.5,0,0,0,0,0,0\nÉris,0.001,-1.25,0,0,0,1.1,0\n";

#[test]
fn tables_read_back_exactly() {
    let names = [
        "",
        "=SUM(A1)",
        "'quoted",
        "'=x",
        "a,b",
        "two\nlines",
        "#1",
        "\"",
        "太陽",
        "-3",
        " lead",
        "@x",
        "x;=4+4",
        "a;\"-b",
        "c\n+d",
        "e; f",
        "g;'@h",
        "\t=i",
    ];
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
        for delimiter in [b',', b';', b'\t'] {
            let mut rows = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_path(&path).unwrap();
            assert!(rows.records().all(|row| row.unwrap().iter().all(|cell| !cell.starts_with(['=', '@', '+']))));
        }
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
        format!("# Columns: {}", CLEAN.replace(',', " ")),
        format!("# mass, x, y and vx are in N-body units\n{CLEAN}# then, \"more\n#Pluto,1,1,1,1,1,1,1\n"),
        format!(",{}", CLEAN.replace("\nС", "\n0,С").replace("\nÉ", "\n1,É")),
        "\"name\" \"mass\" \"x\" \"y\" \"vx\" \"vy\"\n\"1\" \"Солнце\" 1.5 0 0 0 0\n\"2\" \"Éris\" 1e-3 -1.25 0 0 1.1\n".to_owned(),
        "id name m X_pos Y_pos v_x v_y note\n-- ---- -\n0.0e0 Солнце 1.5D+00 0 0 0 0 a # the star\n1.0e0 Éris 1.0d-3 -1.25 0 0 1.1 b\n".to_owned(),
        "| name | mass | x | y | vx | vy |\n|--|--|--|--|--|--|\n| Солнце | 1.5 | 0 | 0 | 0 | 0 |\n| Éris | .001 | -1.25 | 0 | 0 | 1.1 |".to_owned(),
        CLEAN.replace(",0\n", ",0  # a comment, with a comma\n"),
        "vy,x,y,name,mass,vx,\n0,0,0,Солнце,1.5,0,\n1.1,-1.25,0,Éris,1E-3,0,\n".to_owned(),
    ] {
        assert_eq!(read(&text), read(CLEAN), "{text}");
        let wide = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
        assert_eq!(read(wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()), read(CLEAN), "{text}");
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
        ("px py pz u v w m\n1 2 3 4 5 6 7".to_owned(), "line 1: \"px py pz u v w m\" may be a header"),
        ("# position, velocity\n# and then the mass\n1 2 3 4 5 6 7".to_owned(), "line 2"),
        ("1 2 3 4 5 6\n1 2 3 4 5 6 7".to_owned(), "line 1: this row has 6 cells"),
        ("mass x y vx vy z\n1 2 3 4 5".to_owned(), "line 2: this row has 5 cells"),
        (CLEAN.replace("Сол", "\"Сол"), "line 2: a quote is never closed"),
        (CLEAN.replace("Сол", "\"Сол").replace("Éris", "\"Éris"), "line 2: a quote is never closed"),
        (CLEAN.replace("1.1", "#DIV/0!"), "is not a number"),
        (CLEAN.replace("vz", "vz,raduis"), "\"raduis\""),
        ("mass,x (cubit),y,vx,vy\n1,0,0,0,0".to_owned(), "unknown unit \"cubit\""),
        ("mass,x (km),y,vx (km/s),vy\n1,0,0,0,0".to_owned(), "\"mass\" has no unit"),
        ("mass (kg),x (km),y,vx (km),vy\n1,0,0,0,0".to_owned(), "not one of speed"),
        ("t,mass,x,y,vx,vy\n0,1,0,0,0,0\n1,1,0,0,0,0".to_owned(), "different times"),
        ("3\n1e11\n0 0 0 0 2e30 sun.gif\n".to_owned(), "says 3 bodies"),
        ("0 5 1 0 0 0 0\n1 2 7 0 0 0 0\n2 3 4 0 0 0 0".to_owned(), "row number"),
        ("name,date,mass,x,y,vx,vy\nA,2025-01-01,1,0,0,0,0\nA,2025-01-02,1,0,1,0,0".to_owned(), "different dates"),
        ("name,epoch,a,e,i,om,w,ma\nA,49400,1,0,9,0,0,0\nA,49401,1,0,9,0,0,1".to_owned(), "different dates"),
        ("name,mass,x,y,vx,vy\nA,1,1,0,0,1\nB,2,3,0,0,2\nMean,1.5,2,0,0,1.5".to_owned(), "line 4: this row is a total"),
        ("mass,x,y,vx,vy\n1,1,0,0,1\n2,3,0,0,2\n3,4,0,0,3".to_owned(), "last row is a total"),
        ("a,e,inc,Omega,omega,M\n1,0.1,0.5,1.57,0,6".to_owned(), "may be in radians"),
        (String::new(), "no header row"),
    ] {
        let message = read(&text).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
    assert!(read(CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).unwrap_err().contains("UTF-8"));
}

const ECSV: &str = "# %ECSV 1.0\n# ---\n# datatype:\n# - {name: mass, unit: earthMass}\n# - name: x\n#   unit: AU\n\
    # - {name: vx, unit: km / s}\n# meta: !!omap\n# - {a: 1}\nmass x y vx vy\n1 1 0 0 29.78\n";

#[test]
fn declared_units_are_used() {
    for text in [
        ECSV,
        "Mass (10^24 kg),X Position (km),Y Position (km),X Velocity (m/s),Y Velocity (m/s)\n5.9722,149597870.7,0,0,29780",
        "# vx [km s-1] vy [km s-1] x [au] y [au] m [Msun]\n0 29.78 1 0 3.0035e-6",
        "mass_kg;x_au;y_au;vx_km_s;vy_km_s\n5,9722e24;1;0;0;29,78",
        "name,mass,x,y,vx,vy\n,kg,au,au,km/s,km/s\nEarth,5.9722e24,1,0,0,29.78",
        "1\n2.5e11\n1.495978707e11 0 0 2.978e4 5.9722e24 earth.gif\n\nThe Earth, 1 of 8 planets.",
    ] {
        let mut state = read(text).unwrap();
        state.set_units(crate::Units::Si).unwrap();
        let found = [
            state.bodies.mass[0] / 5.9722e24,
            state.bodies.position[0].x / 1.495_978_707e11,
            state.bodies.velocity[0].y / 29_780.0,
        ];
        assert!(found.iter().all(|ratio| (ratio - 1.0).abs() < 1e-4), "{text}: {found:?}");
    }
}

const ORBITS: &str = "full_name,a,e,i,q,Q,om,w,ma,epoch,diameter\n  1 One,2,0.5,90,1,3,0,0,180,2451545.0,\n\
    C/Two,,1,0,0.5,,0,90,0,2451945.0,10\n";

#[test]
fn rows_of_elements_go_round_the_heaviest_body_at_their_own_dates() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("orbits.csv"), ORBITS).unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, "include = [{ file = 'solar-system' }, { file = 'orbits.csv' }]").unwrap();
    let mut simulation = start(&crate::Scene::load(&path).unwrap().build().unwrap(), crate::Backend::Cpu);
    for (time, slot, place) in [(0.0, 11, [-3.0, 0.0, 0.0]), (400.0, 12, [0.0, 0.5, 0.0])] {
        simulation.run_until(time).unwrap();
        let bodies = &simulation.state().unwrap().bodies;
        assert_eq!(bodies.len(), 13);
        near((bodies.position[slot] - bodies.position[0]).distance(place.into()), 0.0, 1e-8);
    }
    assert_eq!(read(ORBITS).unwrap().bodies.mass, [0.0, 0.0, 1.0]);
}

#[test]
fn elements_keep_their_units_under_any_titles() {
    for table in [
        "a,e,i (deg),om (deg),w (deg),ma (deg),diameter (m)\n2,0.5,30,90,0,0,2000",
        "a,e,i,om,w,ma,diameter\nau,,deg,deg,deg,deg,km\n2,0.5,30,90,0,0,2",
        "a (au),e,inc,Omega,omega,M,diameter\n2,0.5,30,90,0,0,2",
        "a (au),e,inc (rad),Omega,omega,f,diameter\n2,0.5,0.5,1.5707963267948966,0,0,2",
    ] {
        let (state, _) = including("units = 'si'\n[[body]]\nmass = '1Msun'", &[("orbit.csv", table)]).unwrap();
        near(state.bodies.position[1].distance([0.0, 1.495_978_707e11, 0.0].into()), 0.0, 1.0);
        near(state.bodies.radius[1], 1000.0, 1e-9);
    }
}

#[test]
fn what_is_assumed_or_passed_over_is_said() {
    for (table, count, words) in [
        ("2 1 0 0 0 0 0", 1, "its columns are taken to be mass, x, y, z, vx, vy, vz"),
        (CLEAN, 2, "it has no units, and is taken to be in the scene's, solar"),
        (&format!("{CLEAN}Total:,1.501,,,,,,"), 2, "rows of totals, as line 4 is, are passed over"),
        ("a,e,i,om,w,ma\n2,0,0,0,0,0", 1, "its distances are taken to be in au"),
        ("a,e,i,om,w,ma,epoch\n2,0,0,0,0,0,51544.5", 1, "the scene starts on its date, 1 Jan 2000 (JD 2451545)"),
    ] {
        let (state, notes) = including("units = 'solar'\n[[body]]", &[("in.csv", table)]).unwrap();
        assert!(state.bodies.len() == 1 + count && notes.contains(words), "{notes}");
    }
}

#[test]
fn a_written_table_reopens_with_its_units_and_its_g() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.csv");
    for head in ["units = 'galactic'", "physics = { G = 0 }", "units = 'si'\nphysics = { G = 2 }"] {
        let state = crate::tests::common::scene(&format!("{head}\nbody = [{{}}, {{ position = [1, 2] }}]"));
        io::write(&path, &state).unwrap();
        assert_eq!(io::read(&path).unwrap().settings, state.settings);
        assert!(std::fs::read_to_string(&path).unwrap().starts_with("id,mass,x,y,z,vx,vy,vz,"));
    }
}

#[test]
fn damaged_tables_are_refused_or_sound() {
    survives_damage(CLEAN.as_bytes(), 1500);
    survives_damage(ECSV.as_bytes(), 500);
    survives_damage(ORBITS.as_bytes(), 500);
    survives_damage(b"-1 2 1 0 0 0 0 0\n-1 3 0 0 0 0 0 4\n", 500);
}
