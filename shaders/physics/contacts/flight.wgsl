// One body's path among the obstacles, under a steady acceleration and linear drag.
// The twin of src/physics/cpu/flight.rs. Changes add up from zero, so that they keep their digits.
{{ block("obstacles", "array<vec4f, 768>", "uniform") }}

struct Flight {
    start: vec3f,
    moved: vec3f,
    launch: vec3f,
    gained: vec3f,
    acceleration: vec3f,
    radius: f32,
    drag: f32,
    restitution: f32,
    // Energy for each unit of mass.
    spent: f32,
    // The hardest bounce: its place and speed, its obstacle and its time.
    hit: vec4f,
    hit_obstacle: u32,
    hit_time: f32,
}

var<private> flight: Flight;
// Up to three obstacles that the body rests on: their normals, and their numbers.
var<private> resting: array<vec3f, 3>;
var<private> resting_on: vec3u;
var<private> resting_count: u32;

fn take_off(slot: u32, place: vec3f, velocity: vec3f) {
    let traits = traits_of(slot);
    flight = Flight(place, vec3f(0.0), velocity, vec3f(0.0), pull_of(slot).xyz, traits.y, traits.z, traits.w, 0.0, vec4f(0.0), 0u, 0.0);
}

fn flight_velocity() -> vec3f {
    return flight.launch + flight.gained;
}

fn is_box(index: u32) -> bool {
    return obstacles[3u * index + 2u].z != 0.0;
}

// The direction out of an obstacle, and the body's distance from it.
fn gap_to(index: u32) -> vec4f {
    let past_first = (flight.start - obstacles[3u * index].xyz) + flight.moved;
    let second = obstacles[3u * index + 1u].xyz;
    if !is_box(index) {
        return vec4f(second, dot(past_first, second) - flight.radius);
    }
    let past_second = (flight.start - second) + flight.moved;
    let outward = min(past_first, vec3f(0.0)) + max(past_second, vec3f(0.0));
    if any(outward != vec3f(0.0)) {
        return vec4f(direction(outward), magnitude(outward) - flight.radius);
    }
    let out = max(-past_first, past_second);
    let most = max(out.x, max(out.y, out.z));
    let axis = select(select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), out.y == most), vec3f(1.0, 0.0, 0.0), out.x == most);
    return vec4f(select(-axis, axis, past_second >= -past_first), most - flight.radius);
}

// The first time at which gap + speed t + ½ pull t² falls to zero.
fn time_to_close(gap: f32, speed: f32, pull: f32) -> f32 {
    let square = speed * speed - 2.0 * pull * gap;
    if square < 0.0 || (speed >= 0.0 && pull >= 0.0) {
        return NEVER;
    }
    if speed < 0.0 {
        return 2.0 * gap / (sqrt(square) - speed);
    }
    return (speed + sqrt(square)) / -pull;
}

fn shortened(vector: vec3f, most: f32) -> vec3f {
    return direction(vector) * min(magnitude(vector), most);
}

// Bounces off an obstacle or comes to rest on it, if the body touches it. Says whether it bounced.
fn touch(index: u32, time: f32) -> bool {
    let gap = gap_to(index);
    let normal = gap.xyz;
    let tolerance = 1e-6 * flight.radius + 3e-7 * (magnitude(flight.start) + magnitude(flight.moved)) + 1e-12;
    if gap.w > tolerance {
        return false;
    }
    if gap.w < -tolerance {
        flight.moved -= normal * gap.w;
        flight.spent -= dot(flight.acceleration, normal) * gap.w;
    }
    let velocity = flight_velocity();
    let closing = -dot(velocity, normal);
    // A bounce lower than a few tolerances is the end of bouncing.
    let slowest = sqrt(16.0 * max(-dot(flight.acceleration, normal), 0.0) * tolerance) + 1e-6 * (magnitude(flight.launch) + magnitude(velocity));
    if closing < -slowest {
        return false;
    }
    let surface = obstacles[3u * index + 2u];
    let returned = closing * select(surface.x, flight.restitution, flight.restitution >= 0.0);
    let impulse = closing + select(0.0, returned, returned > slowest);
    let change = normal * impulse - shortened(velocity + normal * closing, surface.y * max(impulse, 0.0));
    flight.gained += change;
    flight.spent -= dot(change, velocity + 0.5 * change);
    if closing <= slowest {
        if resting_count < 3u {
            resting[resting_count] = normal;
            resting_on = select(resting_on, vec3u(index), vec3u(0u, 1u, 2u) == vec3u(resting_count));
            resting_count++;
        }
        return false;
    }
    if closing > flight.hit.w {
        flight.hit = vec4f(flight.start + flight.moved - normal * flight.radius, closing);
        flight.hit_obstacle = index;
        flight.hit_time = time;
    }
    return true;
}

// The acceleration with the support and friction of what the body rests on, and how long it holds.
fn supported(left: f32) -> vec4f {
    var acceleration = flight.acceleration;
    var loads = vec3f(0.0);
    for (var sweep = 0u; sweep < select(resting_count, 12u * resting_count, resting_count > 1u); sweep++) {
        let held = sweep % resting_count;
        let more = max(-dot(acceleration, resting[held]), -loads[held]);
        loads += select(vec3f(0.0), vec3f(more), vec3u(0u, 1u, 2u) == vec3u(held));
        acceleration += resting[held] * more;
    }
    var grip = 0.0;
    var stride = NEVER;
    for (var held = 0u; held < resting_count; held++) {
        let index = resting_on[held];
        grip += loads[held] * obstacles[3u * index + 2u].y;
        if is_box(index) {
            // Near an edge, the support turns.
            let low = obstacles[3u * index].xyz;
            let high = obstacles[3u * index + 1u].xyz;
            let place = flight.start + flight.moved;
            let inside = select(min(place - low, high - place), vec3f(NEVER), abs(resting[held]) > vec3f(0.999));
            let least = max(0.02 * flight.radius, 1e-3 * min(high.x - low.x, min(high.y - low.y, high.z - low.z)));
            stride = min(stride, max(min(inside.x, min(inside.y, inside.z)), least));
        }
    }
    let speed = magnitude(flight_velocity());
    var steady_for = NEVER;
    if grip > 0.0 && speed <= 1e-4 * grip * left + 1e-6 * magnitude(flight.launch) {
        flight.gained = -flight.launch;
        acceleration = select(acceleration - shortened(acceleration, grip), vec3f(0.0), magnitude(acceleration) <= grip);
    } else if grip > 0.0 {
        let heading = flight_velocity() / speed;
        acceleration -= heading * grip;
        steady_for = time_to_close(speed, dot(acceleration, heading) - flight.drag * speed, 0.0);
    }
    if stride < NEVER {
        steady_for = min(steady_for, time_to_close(stride, -speed, -magnitude(acceleration)));
    }
    return vec4f(acceleration, steady_for);
}

// The exact solution of dv/dt = acceleration − drag × v.
fn coast(acceleration: vec3f, time: f32) {
    let decay = flight.drag * time;
    let series = 0.5 - decay / 6.0 * (1.0 - decay / 4.0 * (1.0 - decay / 5.0 * (1.0 - decay / 6.0 * (1.0 - decay / 7.0))));
    let large = max(decay, 0.3);
    let reach = (1.0 - exp(-large)) / large;
    let bend = select((1.0 - reach) / large, series, decay < 0.3);
    let velocity = flight_velocity();
    let pull = acceleration - velocity * flight.drag;
    let moved = (velocity + pull * (bend * time)) * time;
    let gained = pull * (time * select(reach, 1.0 - decay * series, decay < 0.3));
    if any(pull != flight.acceleration) {
        flight.spent += dot(flight.acceleration, moved) - dot(gained, velocity + 0.5 * gained);
    }
    flight.moved += moved;
    flight.gained += gained;
}

// Flies for `span`, or with `halting` only as far as the next bounce. Gives the time flown.
fn fly(span: f32, halting: bool) -> f32 {
    var left = span;
    // Two flights fit in the 65,535 loop passes that some drivers allow. One that needs more ends where it is.
    let most_pieces = 30000u / (2u * surroundings.obstacles + 48u);
    for (var piece = 0u; piece < most_pieces; piece++) {
        resting_count = 0u;
        resting_on = vec3u(NONE);
        for (var index = 0u; index < surroundings.obstacles; index++) {
            if touch(index, span - left) && halting && left < span {
                return span - left;
            }
        }
        if left <= 0.0 {
            break;
        }
        let steady = supported(left);
        let velocity = flight_velocity();
        var wait = min(left, steady.w);
        for (var index = 0u; index < surroundings.obstacles; index++) {
            if all(resting_on != vec3u(index)) {
                // An obstacle is all behind its tangent plane.
                let gap = gap_to(index);
                let pull = dot(steady.xyz - velocity * flight.drag, gap.xyz);
                wait = min(wait, time_to_close(max(gap.w, 0.0), dot(velocity, gap.xyz), min(pull, pull * exp(-flight.drag * left))));
            }
        }
        coast(steady.xyz, wait);
        left -= wait;
    }
    return span;
}
