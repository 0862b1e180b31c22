// Changing one factor of a recipe while its totals are kept.

const tidy = (value) => Number(value.toPrecision(12));
const onStep = ({ step, decimals }, value) => Number((Math.round(value / step) * step).toFixed(decimals));
const inTotal = (study, j) => study.totals.some(({ weights }) => weights[j] !== 0);

// Recipe `x` with its `free` factors moved to meet every total, or null if their ranges do not allow it.
// They move in proportion to their amounts, so the other parts of a mixture keep their ratios (Cox's
// direction). One that reaches the end of its range stays there, and the others take up the rest.
function balanced({ totals, factors }, x, free) {
  const gaps = (recipe) => totals.map(({ weights, total }) => total - dot(weights, recipe));
  const sizes = totals.map(({ weights }) => dot(weights.map(Math.abs), x.map(Math.abs)));
  const isMet = (recipe) => gaps(recipe).every((gap, k) => Math.abs(gap) <= 1e-10 * sizes[k]);
  const ends = (j) => [Math.min(factors[j].low, x[j]), Math.max(factors[j].high, x[j])];
  const recipe = [...x];
  while (!isMet(recipe)) {
    // A part that is absent stays so, unless no other can move.
    const present = free.filter((j) => x[j] !== 0);
    const wanted = shifted(totals, recipe, present, (j) => Math.abs(x[j]), gaps(recipe));
    const moved = isMet(wanted) ? wanted : shifted(totals, recipe, free, () => 1, gaps(recipe));
    if (!isMet(moved)) return null;
    const stopped = free.filter((j) => tidy(moved[j]) !== tidy(clip(moved[j], ...ends(j))));
    if (!stopped.length) return moved;
    for (const j of stopped) recipe[j] = clip(moved[j], ...ends(j));
    free = free.filter((j) => !stopped.includes(j));
  }
  return recipe;
}

// The least change of the `free` factors that closes the totals' `gaps`, each weighted by its `ease`.
function shifted(totals, x, free, ease, gaps) {
  const directions = totals.map(({ weights }) => weights.map((w, j) => (free.includes(j) ? w * ease(j) : 0)));
  const effects = directions.map((direction) => totals.map(({ weights }) => dot(weights, direction)));
  return addTo([...x], 1, combination(directions, leastSquares(effects, gaps)));
}

const takers = (study, j, held) =>
  indices(study.factors.length).filter((k) => k !== j && !held.has(k) && inTotal(study, k));

// Recipe `x` with factor j at `value`, or null if the factors that are not `held` cannot keep the totals.
function withFactor(study, x, j, value, held) {
  const recipe = x.with(j, value);
  return inTotal(study, j) ? balanced(study, recipe, takers(study, j, held)) : recipe;
}

// As withFactor, but going as far towards `value` as the totals allow, and in amounts that a lab can weigh.
function towards(study, x, j, value, held) {
  const at = (amount) => withFactor(study, x, j, amount, held);
  if (!inTotal(study, j)) return at(value);
  let [reached, refused] = at(value) ? [value, value] : [x[j], value];
  for (let halving = 0; halving < 50 && reached !== refused; halving++) {
    const middle = (reached + refused) / 2;
    if (at(middle)) reached = middle;
    else refused = middle;
  }
  const factor = study.factors[j];
  const back = reached + (Math.sign(x[j] - value) * factor.step) / 2;
  const recipe = at(value) ?? at(onStep(factor, reached)) ?? at(onStep(factor, back));
  return recipe ? weighable(study, recipe, takers(study, j, held).filter((k) => recipe[k] !== x[k])) : x;
}

// Rounds the `moved` factors from the smallest up. The largest completes the total.
function weighable(study, x, moved) {
  const order = moved.toSorted((a, b) => Math.abs(x[a]) - Math.abs(x[b]));
  order.forEach((j, place) => {
    const { low, high } = study.factors[j];
    const rounded = clip(onStep(study.factors[j], x[j]), Math.min(low, x[j]), Math.max(high, x[j]));
    x = balanced(study, x.with(j, rounded), order.slice(place + 1)) ?? x;
  });
  return x.map((value, j) => (moved.includes(j) ? tidy(value) : value));
}
