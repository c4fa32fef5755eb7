//! Every input has one notion of date and frame, and every path carries it.

use super::{including, read};
use crate::tests::common::{near, random, start};
use crate::{Backend, DVec3, Frame, State, io};
use rand::Rng;

const KM: f64 = 1.0 / 149_597_870.7;
const PLANETS: &str = "[[include]]\nfile = 'solar-system'";
/// Of `solar-system`.
const J2000: f64 = 2_451_545.0;

/// A Horizons table of a body on the x axis that moves along y, in km and seconds.
fn horizons(target: &str, centre: &str, date: f64, [x, vy, gm]: [f64; 3]) -> String {
    format!(
        " GM (km^3/s^2) = {gm}\nTarget body name: {target}\nCenter body name: {centre}\nOutput units    : KM-S\n\
         Output type     : GEOMETRIC cartesian states\nReference frame : Ecliptic of J2000.0\nJDTDB\n X Y Z\n VX VY VZ\n$$SOE\n\
         {date} = A.D. some day TDB\n {x} 0 0\n 0 {vy} 0\n$$EOE\n"
    )
}

fn later(state: &State, days: f64) -> State {
    let mut simulation = start(state, Backend::Cpu);
    simulation.run_until(days).unwrap();
    simulation.state().unwrap().clone()
}

fn offset(state: &State, from: &str, to: &str) -> DVec3 {
    let place = |name| state.bodies.position[state.bodies.find(name).unwrap()];
    place(to) - place(from)
}

#[test]
fn moons_come_out_of_their_planet_and_stay_with_it() {
    let titan = horizons("Titan (606)", "Saturn (699)", J2000 + 900.0, [1.22187e6, 5.573, 8978.14]);
    let rhea = horizons("Rhea (605)", "Saturn (699)", J2000 - 300.0, [5.27e5, 8.48, 153.9]);
    let titans_miss =
        |state: &State| offset(&later(state, 900.0), "Saturn", "Titan").distance(DVec3::X * 1.22187e6 * KM);
    near(titans_miss(&including(PLANETS, &[("titan.txt", &titan)]).unwrap().0), 0.0, 10.0 * KM);
    let (state, _) = including(PLANETS, &[("rhea.txt", &rhea), ("titan.txt", &titan)]).unwrap();
    // Rhea comes second, and Saturn's recoil from it shifts Titan's phase by a hundredth of a radian in 56 orbits.
    near(titans_miss(&state), 0.0, 15_000.0 * KM);
    near(offset(&later(&state, -300.0), "Saturn", "Rhea").distance(DVec3::X * 5.27e5 * KM), 0.0, 1000.0 * KM);
    let (plain, _) = including(PLANETS, &[]).unwrap();
    near(state.bodies.total_mass(), plain.bodies.total_mass(), 1e-15);
    near(state.bodies.centre_of_mass().distance(plain.bodies.centre_of_mass()), 0.0, 1e-15);
}

#[test]
fn a_moon_may_be_measured_from_the_planet_or_from_their_barycentre() {
    // Pluto has 869.4 of their 975.5 km³/s².
    for (centre, share) in [("Pluto (999)", 1.0), ("Pluto Barycenter (9)", 869.4 / 975.5)] {
        let charon = horizons("Charon (901)", centre, J2000, [19_596.0 * share, 0.22311 * share, 106.1]);
        let (state, _) = including(PLANETS, &[("charon.txt", &charon)]).unwrap();
        let orbit = state.orbit(state.bodies.find("Charon").unwrap(), None).unwrap();
        near(orbit.semi_major_axis / KM, 19_596.0, 5.0);
        near(orbit.eccentricity, 0.0, 1e-3);
    }
    let moon = horizons("Moon (301)", "Earth (399)", J2000, [384_400.0, 1.02, 0.0]);
    assert!(including(PLANETS, &[("moon.txt", &moon)]).unwrap_err().contains("has Moon already"));
}

#[test]
fn every_format_that_we_write_keeps_the_date_the_frame_and_the_centre() {
    let folder = tempfile::tempdir().unwrap();
    let probe = horizons("Probe (-9)", "Mars (499)", J2000 + 50.0, [4e6, 1.0, 0.0]);
    let head = format!("epoch = 2000-03-01\nframe = 'icrf'\n{PLANETS}");
    let (expected, notes) = including(&head, &[("probe.txt", &probe)]).unwrap();
    assert!(notes.contains("to 1 Mar 2000 (JD 2451604.5)"), "{notes}");
    for extension in ["hdf5", "holmberg", "csv"] {
        let [planets, alone] = ["planets", "probe"].map(|name| folder.path().join(name).with_extension(extension));
        io::write(&planets, &later(&including(PLANETS, &[]).unwrap().0, 100.0)).unwrap();
        io::write(&alone, &read(&probe).unwrap()).unwrap();
        let saved = io::read(&planets).unwrap();
        assert_eq!((saved.date(), saved.presentation.frame), (Some(J2000 + 100.0), Some(Frame::Ecliptic)));
        let scene =
            format!("epoch = 2451604.5\nframe = 'icrf'\ninclude = [{{ file = {planets:?} }}, {{ file = {alone:?} }}]");
        let (found, _) = including(&scene, &[]).unwrap();
        (0..12).for_each(|slot| near(found.bodies.position[slot].distance(expected.bodies.position[slot]), 0.0, 1e-9));
    }
}

#[test]
fn dates_are_read_however_a_table_writes_them() {
    let table =
        |titles: &str, dates: &str| read(format!("e,q,i,om,w,{titles}\n0.9679,0.575,162.2,59.07,112.21,{dates}\n"));
    let expected = table("epoch,tp", "2449400.5,2446469.6").unwrap();
    assert_eq!(expected.date(), Some(2_449_400.5));
    for (titles, dates) in [
        ("Epoch,TP", "49400,2446469.6"),
        ("epoch_mjd,tp (MJD)", "49400,46469.1"),
        ("epoch_cal,tp_cal", "1994-02-17,19860208.1"),
        ("epoch (TDB),tp_cal,tp", "1994-Feb-17 00:00,1986-02-08,2446469.6"),
    ] {
        let found = table(titles, dates).unwrap();
        assert_eq!(found.date(), expected.date(), "{titles}");
        near(found.bodies.position[0].distance(expected.bodies.position[0]), 0.0, 1e-9);
    }
    for (titles, dates, cause) in [
        ("epoch,tp", "2000,2446469.6", "may be a year"),
        ("epoch (UTC),tp", "49400,2446469.6", "TDB"),
        ("epoch,tp", "49400,08/02/1986", "line 2: column tp"),
    ] {
        assert!(table(titles, dates).unwrap_err().contains(cause), "{titles}");
    }
}

#[test]
fn horizons_is_read_with_any_line_ends_and_only_if_it_is_geometric_in_tdb() {
    let text = horizons("Probe (-9)", "Sun (10)", J2000, [1.5e8, 29.0, 0.0]);
    assert_eq!(read(text.replace('\n', "\r")).unwrap(), read(&text).unwrap());
    assert!(read(text.replace("TDB", "UT")).unwrap_err().contains("TDB"));
    assert!(read(text.replace("GEOMETRIC", "APPARENT")).unwrap_err().contains("geometric"));
}

#[test]
fn tracers_come_to_the_date_in_their_own_potential_or_else_in_the_scene() {
    const SUN: &str = "[[potential]]\nkind = 'point'\nmass = 1";
    let old =
        "units = 'solar'\nepoch = 2460500.5\n[[body]]\nmass = 0\nposition = [1, 0]\nvelocity = [0, 0.0172020989]\n";
    let half_a_year_on = "epoch = 2460683.12845\n";
    for (own, outer) in [(SUN, ""), ("", SUN), ("", "[[body]]")] {
        let (state, _) =
            including(&format!("{half_a_year_on}{outer}"), &[("old.toml", &format!("{old}{own}"))]).unwrap();
        near(state.bodies.position.last().unwrap().distance(-DVec3::X), 0.0, 1e-6);
    }
}

#[test]
fn rows_of_many_dates_arrive_as_each_would_alone() {
    let mut random = random(1);
    let row = |number: u32| {
        let [axis, e, anomaly, days]: [f64; 4] = random.random();
        // Some share a date, and one is at the scene's.
        let date = J2000 + (40.0 * (days - 0.3)).round() * 10.0 * f64::from(number > 0);
        format!("b{number},{date},{},{},5,40,80,{}\n", 2.0 + axis, 0.3 * e, 360.0 * anomaly)
    };
    let rows: Vec<String> = (0..150).map(row).collect();
    let build = |rows: &[String]| {
        including(PLANETS, &[("rows.csv", &format!("name,epoch,a,e,i,om,w,ma\n{}", rows.concat()))]).unwrap().0.bodies
    };
    let all = build(&rows);
    for number in (0..rows.len()).step_by(13) {
        near(build(&rows[number..=number]).position[11].distance(all.position[11 + number]), 0.0, 1e-10);
    }
}
