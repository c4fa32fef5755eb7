// One body's path among the obstacles, under a steady acceleration and linear drag.
// The twin of src/physics/cpu/contacts/swept_motion.rs. Changes add up from zero, so that they keep their digits.
{{ read(obstacles) }}

// A few times the rounding of an f32, as a share of a size or a speed, and of a position.
const ROUNDING = 1e-6;
const POSITION_ROUNDING = 3e-7;
const LEAST_TOLERANCE = 1e-12;
// A bounce that would rise by less than this many tolerances is the end of bouncing.
const LOWEST_BOUNCE = 8.0;
// The passes over each resting obstacle that share the load among two or three.
const LOAD_SWEEPS = 12u;
// A normal's component above this makes it that of a box's face.
const ALONG_AXIS = 0.999;
// Near a box's edge, the support is found again after these shares of the radius and of the shortest side.
const EDGE_STRIDE = vec2f(0.02, 1e-3);
// A body has stopped once friction would stop it within this share of the time left.
const STOPPED_SHARE = 1e-4;
// Below this decay, drag's exponentials lose their digits, and a series is used.
const SMALL_DECAY = 0.3;
// The loop passes for one flight, and for each piece of it besides two for each obstacle. Two flights fit in the 65,535
// that some drivers allow.
const FLIGHT_PASSES = 30000u;
const PIECE_PASSES = 48u;

struct SweptMotion {
    start: vec3f,
    moved: vec3f,
    launch: vec3f,
    gained: vec3f,
    acceleration: vec3f,
    radius: f32,
    drag: f32,
    restitution: f32,
    // Energy for each unit of mass.
    dissipated: f32,
    // The hardest bounce.
    hit_position: vec3f,
    hit_speed: f32,
    hit_obstacle: u32,
    hit_time: f32,
}

var<private> motion: SweptMotion;
// Up to three obstacles that the body rests on: their normals, and their numbers.
var<private> resting: array<vec3f, 3>;
var<private> resting_on: vec3u;
var<private> resting_count: u32;

fn take_off(slot: u32, at: vec3f, velocity: vec3f) {
    let traits = traits_of(slot);
    motion = SweptMotion();
    motion.start = at;
    motion.launch = velocity;
    motion.acceleration = acceleration_of(slot);
    motion.radius = traits.radius;
    motion.drag = traits.drag;
    motion.restitution = traits.restitution;
}

fn current_velocity() -> vec3f {
    return motion.launch + motion.gained;
}

// An obstacle is three vectors: a wall's point and normal or a box's corners, and then its surface.
struct Obstacle { first: vec3f, second: vec3f, restitution: f32, friction: f32, is_box: bool }

fn obstacle(index: u32) -> Obstacle {
    let surface = obstacles[3u * index + 2u];
    return Obstacle(obstacles[3u * index].xyz, obstacles[3u * index + 1u].xyz, surface.x, surface.y, surface.z != 0.0);
}

// The direction out of an obstacle, and the body's distance from it.
fn gap_to(index: u32) -> vec4f {
    let past_first = (motion.start - obstacle(index).first) + motion.moved;
    let second = obstacle(index).second;
    if !obstacle(index).is_box {
        return vec4f(second, dot(past_first, second) - motion.radius);
    }
    let past_second = (motion.start - second) + motion.moved;
    let outward = min(past_first, vec3f(0.0)) + max(past_second, vec3f(0.0));
    if any(outward != vec3f(0.0)) {
        return vec4f(direction(outward), magnitude(outward) - motion.radius);
    }
    // The centre is inside the box, and leaves it through the nearest face.
    let out = max(-past_first, past_second);
    let most = max(out.x, max(out.y, out.z));
    let axis = select(select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), out.y == most), vec3f(1.0, 0.0, 0.0), out.x == most);
    return vec4f(select(-axis, axis, past_second >= -past_first), most - motion.radius);
}

// The first time at which gap + speed t + ½ net_acceleration t² falls to zero.
fn time_to_close(gap: f32, speed: f32, net_acceleration: f32) -> f32 {
    let square = speed * speed - 2.0 * net_acceleration * gap;
    if square < 0.0 || (speed >= 0.0 && net_acceleration >= 0.0) {
        return NEVER;
    }
    if speed < 0.0 {
        return 2.0 * gap / (sqrt(square) - speed);
    }
    return (speed + sqrt(square)) / -net_acceleration;
}

fn shortened(vector: vec3f, most: f32) -> vec3f {
    return direction(vector) * min(magnitude(vector), most);
}

// Bounces off an obstacle or comes to rest on it, if the body touches it. Says whether it bounced.
fn touch(index: u32, time: f32) -> bool {
    let gap = gap_to(index);
    let normal = gap.xyz;
    let tolerance = ROUNDING * motion.radius + POSITION_ROUNDING * (magnitude(motion.start) + magnitude(motion.moved)) + LEAST_TOLERANCE;
    if gap.w > tolerance {
        return false;
    }
    if gap.w < -tolerance {
        motion.moved -= normal * gap.w;
        motion.dissipated -= dot(motion.acceleration, normal) * gap.w;
    }
    let velocity = current_velocity();
    let closing = -dot(velocity, normal);
    let pressing = max(-dot(motion.acceleration, normal), 0.0);
    let slowest = sqrt(2.0 * LOWEST_BOUNCE * pressing * tolerance) + ROUNDING * (magnitude(motion.launch) + magnitude(velocity));
    if closing < -slowest {
        return false;
    }
    let surface = obstacle(index);
    let returned = closing * select(surface.restitution, motion.restitution, motion.restitution >= 0.0);
    let impulse = closing + select(0.0, returned, returned > slowest);
    let change = normal * impulse - shortened(velocity + normal * closing, surface.friction * max(impulse, 0.0));
    motion.gained += change;
    motion.dissipated -= dot(change, velocity + 0.5 * change);
    if closing <= slowest {
        if resting_count < 3u {
            resting[resting_count] = normal;
            resting_on = select(resting_on, vec3u(index), vec3u(0u, 1u, 2u) == vec3u(resting_count));
            resting_count++;
        }
        return false;
    }
    if closing > motion.hit_speed {
        motion.hit_position = motion.start + motion.moved - normal * motion.radius;
        motion.hit_speed = closing;
        motion.hit_obstacle = index;
        motion.hit_time = time;
    }
    return true;
}

// The acceleration with the support and friction of what the body rests on, and how long it holds.
fn supported(left: f32) -> vec4f {
    var acceleration = motion.acceleration;
    var loads = vec3f(0.0);
    for (var sweep = 0u; sweep < select(resting_count, LOAD_SWEEPS * resting_count, resting_count > 1u); sweep++) {
        let held = sweep % resting_count;
        let more = max(-dot(acceleration, resting[held]), -loads[held]);
        loads += select(vec3f(0.0), vec3f(more), vec3u(0u, 1u, 2u) == vec3u(held));
        acceleration += resting[held] * more;
    }
    var grip = 0.0;
    var stride = NEVER;
    for (var held = 0u; held < resting_count; held++) {
        let index = resting_on[held];
        grip += loads[held] * obstacle(index).friction;
        if obstacle(index).is_box {
            // Near an edge, the support turns.
            let low = obstacle(index).first;
            let high = obstacle(index).second;
            let at = motion.start + motion.moved;
            let inside = select(min(at - low, high - at), vec3f(NEVER), abs(resting[held]) > vec3f(ALONG_AXIS));
            let least = max(EDGE_STRIDE.x * motion.radius, EDGE_STRIDE.y * min(high.x - low.x, min(high.y - low.y, high.z - low.z)));
            stride = min(stride, max(min(inside.x, min(inside.y, inside.z)), least));
        }
    }
    let speed = magnitude(current_velocity());
    var steady_for = NEVER;
    if grip > 0.0 && speed <= STOPPED_SHARE * grip * left + ROUNDING * magnitude(motion.launch) {
        motion.gained = -motion.launch;
        acceleration = select(acceleration - shortened(acceleration, grip), vec3f(0.0), magnitude(acceleration) <= grip);
    } else if grip > 0.0 {
        let heading = current_velocity() / speed;
        acceleration -= heading * grip;
        steady_for = time_to_close(speed, dot(acceleration, heading) - motion.drag * speed, 0.0);
    }
    if stride < NEVER {
        steady_for = min(steady_for, time_to_close(stride, -speed, -magnitude(acceleration)));
    }
    return vec4f(acceleration, steady_for);
}

// The exact solution of dv/dt = acceleration − drag × v.
fn coast(acceleration: vec3f, time: f32) {
    let decay = motion.drag * time;
    // With x the decay: `reach` is (1 − e^−x) / x, and `bend` is (1 − reach) / x.
    let series = 0.5 - decay / 6.0 * (1.0 - decay / 4.0 * (1.0 - decay / 5.0 * (1.0 - decay / 6.0 * (1.0 - decay / 7.0))));
    let large = max(decay, SMALL_DECAY);
    let reach = (1.0 - exp(-large)) / large;
    let bend = select((1.0 - reach) / large, series, decay < SMALL_DECAY);
    let velocity = current_velocity();
    let net_acceleration = acceleration - velocity * motion.drag;
    let moved = (velocity + net_acceleration * (bend * time)) * time;
    let gained = net_acceleration * (time * select(reach, 1.0 - decay * series, decay < SMALL_DECAY));
    if any(net_acceleration != motion.acceleration) {
        motion.dissipated += dot(motion.acceleration, moved) - dot(gained, velocity + 0.5 * gained);
    }
    motion.moved += moved;
    motion.gained += gained;
}

// Flies for `span`, or with `halting` only as far as the next bounce. Gives the time flown.
fn fly(span: f32, halting: bool) -> f32 {
    var left = span;
    let most_pieces = FLIGHT_PASSES / (2u * surroundings.obstacles + PIECE_PASSES);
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
        let velocity = current_velocity();
        var wait = min(left, steady.w);
        for (var index = 0u; index < surroundings.obstacles; index++) {
            if all(resting_on != vec3u(index)) {
                // An obstacle is all behind its tangent plane.
                let gap = gap_to(index);
                let net_acceleration = dot(steady.xyz - velocity * motion.drag, gap.xyz);
                let most_towards = min(net_acceleration, net_acceleration * exp(-motion.drag * left));
                wait = min(wait, time_to_close(max(gap.w, 0.0), dot(velocity, gap.xyz), most_towards));
            }
        }
        coast(steady.xyz, wait);
        left -= wait;
    }
    let fall = 0.5 * magnitude(motion.acceleration) * span * span;
    if magnitude(current_velocity()) * left > {{ contact.left_behind }} * (motion.radius + fall) {
        {{ "raise(TOO_MANY_BOUNCES);" if fixed else "allow_step(0.25 * clock.span);" }}
    }
    return span;
}
