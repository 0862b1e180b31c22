// Whether the data support a recipe. This repeats Region.distance and Region.nearest of space/region.py.

// The position of the nearest of the rows `X`, and its distance. Another level of a category counts as 1.
function nearestRow({ X, span, numeric }, x) {
  let least = Infinity;
  let position = 0;
  for (let i = 0; i < X.length; i++) {
    const row = X[i];
    let sum = 0;
    for (let j = 0; j < x.length && sum < least; j++) {
      const gap = numeric[j] ? (x[j] - row[j]) / span[j] : Number(x[j] !== row[j]);
      sum += gap * gap;
    }
    if (sum < least) {
      least = sum;
      position = i;
    }
  }
  return { position, distance: Math.sqrt(least) };
}

// How far `point` lies past the ends of any principal axis, as a share of that axis's length.
function overshoot({ extents: { axes, low, high }, rounding, thinnest }, point) {
  const past = (along, k) => Math.abs(along - clip(along, low[k], high[k])) - rounding;
  const shares = combination(axes, point, point.length).map(
    (along, k) => past(along, k) / Math.max(high[k] - low[k], thinnest),
  );
  return Math.max(0, ...shares);
}

// Given a `bar`, the result is only sure to be on the right side of it, which is much quicker.
function regionDistance(region, x, bar = NaN) {
  const { X, low, span, numeric, blended, tied } = region;
  const z = x.map((value, j) => (value - low[j]) / span[j]);
  const point = new Float64Array(blended.length).map((_, k) => z[blended[k]]);
  const isFree = (j) => numeric[j] && !blended.includes(j);
  const beyond = Math.hypot(...z.map((share, j) => (isFree(j) ? share - clip(share, 0, 1) : 0)));
  const strange = x.filter((value, j) => !numeric[j] && !X.some((row) => row[j] === value)).length;
  const unmet = region.neverMet.filter(([a, b]) => x[a] > 0 && x[b] > 0).length;
  const past = overshoot(region, point);
  const total = (offHull) => Math.hypot(Math.max(offHull, past), beyond) + strange + unmet;
  if (total(0) > bar) return total(0);

  const hull = region.hulls.find(({ levels }) => levels.every((level, k) => level === x[tied[k]]));
  const hullBar = Math.sqrt((bar - strange - unmet) ** 2 - beyond ** 2);
  const offHull = hull ? hullDistance(hull.corners, point, hullBar) : 1;
  if (!region.partial || offHull <= hullBar) return total(offHull);
  return total(Math.min(offHull, nearestRow(region, x).distance));
}

const extrapolated = (region, x) => regionDistance(region, x, region.reach) > region.reach;
