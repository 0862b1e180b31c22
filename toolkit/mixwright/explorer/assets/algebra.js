// Vectors, least squares, and the distance to a convex hull. A matrix is an array of its rows.

const indices = (count) => Array.from({ length: count }, (_, i) => i);
const clip = (value, low, high) => Math.min(Math.max(value, low), high);

function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

// Adds `times` b to a, in place.
function addTo(a, times, b) {
  for (let i = 0; i < a.length; i++) a[i] += times * b[i];
  return a;
}

function combination(vectors, weights, length = vectors[0].length) {
  const sum = new Float64Array(length);
  for (let i = 0; i < vectors.length; i++) addTo(sum, weights[i], vectors[i]);
  return sum;
}

// vᵀ M v, from the triangle into which contents.py folded M.
function quadraticForm(cells, v) {
  const size = v.length;
  let sum = 0;
  for (let i = 0, cell = 0; i < size; i++) {
    let row = 0;
    for (let k = 0; k <= i; k++) row += cells[cell++] * v[k];
    sum += row * v[i];
  }
  return sum;
}

// As numpy.interp.
function interpolate(x, xs, ys) {
  const next = xs.findIndex((each) => each > x);
  if (next <= 0) return next ? ys.at(-1) : ys[0];
  return ys[next - 1] + ((ys[next] - ys[next - 1]) * (x - xs[next - 1])) / (xs[next] - xs[next - 1]);
}

// The weights of the combination of `vectors` that is nearest to `target`, by Gram–Schmidt.
// A vector that adds nothing to those before it gets 0.
function leastSquares(vectors, target) {
  const basis = [];
  const along = vectors.map((vector) => {
    const rest = new Float64Array(vector);
    const own = basis.map((unit) => project(rest, unit));
    const length = Math.sqrt(dot(rest, rest));
    const adds = length > 1e-12 * Math.sqrt(dot(vector, vector));
    for (let i = 0; i < rest.length; i++) rest[i] = adds ? rest[i] / length : 0;
    basis.push(rest);
    return [...own, adds ? length : Infinity];
  });
  const rest = new Float64Array(target);
  const weights = basis.map((unit) => project(rest, unit));
  for (let k = vectors.length - 1; k >= 0; k--) {
    weights[k] /= along[k][k];
    for (let i = 0; i < k; i++) weights[i] -= weights[k] * along[k][i];
  }
  return weights;
}

// Takes the part along `unit` out of `vector`, and returns its size.
function project(vector, unit) {
  const size = dot(vector, unit);
  addTo(vector, -size, unit);
  return size;
}

// From `point` to the nearest blend of `corners`, by Wolfe's method (Math. Programming 11:128, 1976).
// It stops early, with a value on the same side, once the distance is known to be under or over `bar`.
function hullDistance(corners, point, bar = NaN) {
  if (!point.length) return 0;
  let blend = { members: [], shares: [] };
  let gap = new Float64Array(point.length).fill(1);
  let distance = Infinity;
  for (;;) {
    const entering = leastAlong(corners, gap);
    const offset = addTo(entering.slice(), -1, point);
    const atLeast = blend.members.length ? dot(offset, gap) / distance : 0;
    if (atLeast > bar || distance - atLeast < 1e-10) return distance;
    blend = nearestBlend([...blend.members, offset], [...blend.shares, 0]);
    gap = combination(blend.members, blend.shares);
    const shorter = Math.sqrt(dot(gap, gap));
    if (!(shorter < distance)) return distance; // Round-off allows no more.
    distance = shorter;
    if (distance <= bar || distance < 1e-10) return distance;
  }
}

function leastAlong(vectors, direction) {
  let best = vectors[0];
  let least = Infinity;
  for (const vector of vectors) {
    const along = dot(vector, direction);
    if (along < least) {
      least = along;
      best = vector;
    }
  }
  return best;
}

// Moves `shares` towards the shortest blend of `members`, dropping each member whose share reaches 0.
function nearestBlend(members, shares) {
  for (;;) {
    const [first, ...others] = members;
    const weights = leastSquares(others.map((each) => addTo(first.slice(), -1, each)), first);
    const wanted = [1 - weights.reduce((sum, each) => sum + each, 0), ...weights];
    const room = wanted.map((each, i) => (each < 0 ? shares[i] / (shares[i] - each) : Infinity));
    const step = Math.min(...room);
    if (!(step < Infinity)) return { members, shares: wanted };
    const stays = (_, i) => room[i] > step;
    shares = shares.map((each, i) => each + step * (wanted[i] - each)).filter(stays);
    members = members.filter(stays);
  }
}
