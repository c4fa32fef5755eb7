use super::{read, survives_damage};
use crate::tests::common::{near, start};
use crate::{Backend, Scene};
use glam::{DQuat, DVec3};

const KM: f64 = 149_597_870.7;

fn table(units: &str, centre: &str, frame: &str, rows: &str) -> String {
    format!(
        " GM (km^3/s^2)  = 1327.1244004+-0.1   GM 1-sigma = 5\nTarget body name: Visitor (99)   {{source: a test}}\n\
         Center body name: {centre}\nOutput units    : {units}\nReference frame : {frame}\n   X= 9.0 Y= 9.0 Z= 9.0\n{rows}\n$$EOE\n"
    )
}

fn csv_rows(date: f64, place: DVec3, motion: DVec3) -> String {
    let numbers = [place, motion].map(|vector| format!("{:e}, {:e}, {:e},", vector.x, vector.y, vector.z)).join(" ");
    format!("JDTDB, Calendar Date (TDB), X, Y, Z, VX, VY, VZ,\n****\n$$SOE\n{date}, A.D. some day, {numbers}")
}

#[test]
fn all_three_layouts_give_the_first_row() {
    let legend =
        "JDTDB\n   X     Y     Z\n   VX    VY    VZ\n****\n$$SOE\n2451545.0 = A.D. 2000-Jan-01 12:00:00.0000 TDB";
    for rows in [
        csv_rows(2_451_545.0, DVec3::new(KM, -KM, 0.0), DVec3::new(0.0, 0.0, -30.0)),
        format!("{legend}\n X = {KM:E} Y =-{KM:E} Z = 0.0E+00\n VX= 0.0 VY= 0.0 VZ=-3.0E+01\n LT= 1.0 RG= 2.0 RR= 3.0"),
        format!("{legend}\n {KM:E} -{KM:E} 0.0\n 0.0 0.0 -3.0E+01\n2451546.0 = A.D. 2000-Jan-02\n 1 1 1\n 1 1 1"),
    ] {
        let text = table("KM-S", "Sun (10)", "ICRF", &rows);
        let bodies = read(&text).unwrap().bodies;
        assert_eq!(bodies.name(0), "Visitor");
        near(bodies.position[0].distance(DVec3::new(1.0, -1.0, 0.0)), 0.0, 1e-15);
        near(bodies.velocity[0].z, -30.0 * 86_400.0 / KM, 1e-15);
        near(bodies.mass[0], 1e-8, 1e-15);
        survives_damage(text.as_bytes(), 300);
    }
}

#[test]
fn other_kinds_of_table_are_refused_with_what_to_ask_for() {
    for rows in [
        "JDTDB, Date, EC, QR, IN,\n$$SOE\n2451545.0, A.D., 0.1, 2.5, 10.0,",
        "JDTDB\n X Y Z\n$$SOE\n2451545.0 = A.D.\n X = 1 Y = 2 Z = 3",
    ] {
        assert!(read(table("AU-D", "Sun (10)", "ICRF", rows)).unwrap_err().contains("vector table"));
    }
}

#[test]
fn a_body_joins_the_solar_system_from_another_date_frame_and_centre() {
    let folder = tempfile::tempdir().unwrap();
    let build = |table: String| {
        std::fs::write(folder.path().join("comet.txt"), table).unwrap();
        std::fs::write(
            folder.path().join("scene.toml"),
            "include = [{ file = 'solar-system' }, { file = 'comet.txt' }]",
        )
        .unwrap();
        Scene::load(folder.path().join("scene.toml")).unwrap().build()
    };
    let (place, motion) = (DVec3::new(0.5, 0.2, 0.4), DVec3::new(0.001, 0.0, 0.002));
    let rows = csv_rows(2_451_545.0 + 400.0, place, motion);
    let mut simulation = start(&build(table("AU-D", "Earth (399)", "ICRF", &rows)).unwrap(), Backend::Auto);
    simulation.run_until(400.0).unwrap();
    let bodies = &simulation.state().unwrap().bodies;
    let offset = bodies.position[bodies.find("Visitor").unwrap()] - bodies.position[bodies.find("Earth").unwrap()];
    near((DQuat::from_rotation_x(23.439_291_1_f64.to_radians()) * offset).distance(place), 0.0, 1e-6);

    assert!(build(table("AU-D", "Titan (606)", "ICRF", &rows)).unwrap_err().to_string().contains("Titan"));
    assert!(build(table("AU-D", "Sun (10)", "FK4/B1950", &rows)).unwrap_err().to_string().contains("B1950"));
}

#[test]
fn barycentric_tables_make_a_system_of_their_own() {
    let folder = tempfile::tempdir().unwrap();
    let speed = crate::Units::Solar.g().sqrt();
    // The planet's table is of a quarter of an orbit later than the Sun's.
    let quarter = 2_451_545.0 + std::f64::consts::FRAC_PI_2 / speed;
    for (file, name, rows) in [
        ("sun.txt", "Sun (10)", csv_rows(2_451_545.0, DVec3::Z, DVec3::ZERO)),
        ("earth.txt", "Earth (399)", csv_rows(quarter, DVec3::Z + DVec3::Y, -speed * DVec3::X)),
    ] {
        let text = table("AU-D", "Solar System Barycenter (0)", "ICRF", &rows).replace("Visitor (99)", name);
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    let path = folder.path().join("scene.txt");
    std::fs::write(&path, "include = [{ file = 'sun.txt' }, { file = 'earth.txt' }]").unwrap();
    assert!(Scene::is_named_by(&path));
    let bodies = Scene::load(&path).unwrap().build().unwrap().bodies;
    assert_eq!((bodies.mass[0], bodies.position[0]), (1.0, DVec3::Z));
    near(bodies.mass[1], 3.0035e-6, 1e-10);
    near(bodies.position[1].distance(DVec3::Z + DVec3::X), 0.0, 1e-4);
}
