// ⟨query, stored⟩ for every pair: one workgroup a query and a tile of stored signatures,
// one thread a pair. layout.go describes the buffers, and gives the constants.

@group(0) @binding(0) var<storage> stored: array<vec4u>;
@group(0) @binding(1) var<storage> queries: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> products: array<f32>;

// A query point is VECTORS vectors of coordinates, and one of (weight, |g|²).
const POINT = VECTORS + 1;
const ROWS = select(DIMS, VECTORS, BYTES) + 1;
var<workgroup> staged: array<vec4f, STAGED * POINT>;

// Four dimensions, a column each, of four stored points.
fn coordinates(at: u32, v: u32) -> mat4x4f {
  if BYTES {
    let words = stored[at + v * LANES];
    const low = vec4u(255);
    return mat4x4f(vec4f(words & low), vec4f((words >> vec4u(8)) & low), vec4f((words >> vec4u(16)) & low), vec4f(words >> vec4u(24)));
  }
  return mat4x4f(floats(at, 4 * v), floats(at, 4 * v + 1), floats(at, 4 * v + 2), floats(at, 4 * v + 3));
}

fn floats(at: u32, d: u32) -> vec4f {
  return select(vec4f(), bitcast<vec4f>(stored[at + min(d, DIMS) * LANES]), d < DIMS);
}

// Adds one dimension to four ground distances.
fn advance(delta: vec4f, f: vec4f, g: f32) -> vec4f {
  // |f|² + |g|² − 2f·g takes half the work, and is exact for bytes.
  if EXPANDED { return fma(f, vec4f(g), delta); }
  let difference = f - g;
  if GROUND == 2 { return delta + abs(difference); }
  return fma(difference, difference, delta);
}

fn similarity(sum: vec4f) -> vec4f {
  var delta = sum;
  if GROUND == 1 { delta = sqrt(sum); }
  if KERNEL == 0 { return exp2(-PARAMETER * delta); }
  if KERNEL == 1 { return 1 / (PARAMETER + delta); }
  return -delta;
}

// The staged query points against four stored points, which stay in registers.
fn quartet(at: u32, count: u32) -> f32 {
  var f: array<mat4x4f, VECTORS>;
  var norms = vec4f();
  for (var v = 0u; v < VECTORS; v++) {
    let m = coordinates(at, v);
    if EXPANDED { norms += m[0] * m[0] + m[1] * m[1] + m[2] * m[2] + m[3] * m[3]; }
    f[v] = m;
  }
  var field = vec4f();
  for (var j = 0u; j < min(count, STAGED); j++) {
    let about = staged[j * POINT + VECTORS];
    var delta = select(vec4f(), norms + about.y, EXPANDED);
    for (var v = 0u; v < VECTORS; v++) {
      let g = staged[j * POINT + v];
      delta = advance(advance(advance(advance(delta, f[v][0], g.x), f[v][1], g.y), f[v][2], g.z), f[v][3], g.w);
    }
    field = fma(similarity(delta), vec4f(about.x), field);
  }
  return dot(field, bitcast<vec4f>(stored[at + (ROWS - 1) * LANES]));
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
  let query = vec2u(queries[group.x].xy);
  let tile = stored[group.y].xy;
  var product = 0f;
  for (var first = 0u; first < query.y; first += STAGED) {
    let count = min(STAGED, query.y - first);
    workgroupBarrier();
    for (var i = lane; i < count * POINT; i += LANES) {
      staged[i] = queries[query.x + first * POINT + i] * select(1f, -2f, EXPANDED && i % POINT < VECTORS);
    }
    workgroupBarrier();
    var sum = 0f;
    for (var i = 0u; i < tile.y; i++) {
      sum += quartet(tile.x + i * ROWS * LANES + lane, count);
    }
    product += sum;
  }
  products[(group.x * groups.y + group.y) * LANES + lane] = product;
}
