// Chooses about WANT nearest signatures for each query, one workgroup a query.
//
// Each thread finds the least key of its share. The WANT-th of those is the floor: about
// WANT keys lie below it, and they are the list. Nothing is sorted.

struct Entry { place: u32, product: f32 }
struct List { count: u32, floor: f32, entries: array<Entry, CAPACITY> }

@group(0) @binding(0) var<storage> selves: array<f32>;
@group(0) @binding(1) var<storage> products: array<f32>;
@group(0) @binding(2) var<storage, read_write> lists: array<List>;

const THREADS = 256u;
const FAR = 3e38f;
var<workgroup> least: array<f32, THREADS>;
var<workgroup> threshold: f32;
var<workgroup> count: atomic<u32>;

// A lower bound on SQFD² − ⟨query, query⟩.
fn key(place: u32, product: f32) -> f32 {
  let own = selves[place];
  return own - 2 * product - SLACK * (abs(own) + 2 * abs(product));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let held = arrayLength(&selves);
  let row = group.x * ((held + LANES - 1) / LANES * LANES);

  var mine = FAR;
  for (var place = thread; place < held; place += THREADS) {
    mine = min(mine, key(place, products[row + place]));
  }
  least[thread] = mine;
  workgroupBarrier();

  var rank = 0u;
  for (var other = 0u; other < THREADS; other++) {
    rank += u32(least[other] < mine || (least[other] == mine && other < thread));
  }
  if rank == WANT { threshold = mine; }
  workgroupBarrier();

  let bar = threshold;
  if mine <= bar {
    for (var place = thread; place < held; place += THREADS) {
      let product = products[row + place];
      if key(place, product) < bar {
        let slot = atomicAdd(&count, 1);
        if slot < CAPACITY { lists[group.x].entries[slot] = Entry(place, product); }
      }
    }
  }
  workgroupBarrier();

  if thread == 0 {
    let found = atomicLoad(&count);
    lists[group.x].count = min(found, CAPACITY);
    lists[group.x].floor = select(bar, -FAR, found > CAPACITY);
  }
}
