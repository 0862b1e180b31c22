// What a study says of a recipe, and of the recipes along one factor. Nothing here touches the page.

const CURVE_POINTS = 17; // A chart is 100 to 300 pixels wide, and the recipe adds a point of its own.

// Factors, responses and formulas in one list. What is not shown is NaN.
function withFormulas({ outputs }, x, responses) {
  const values = [...x];
  outputs.forEach(({ steps, hidden }, k) => {
    values.push(hidden ? NaN : steps ? evaluated(steps, values) : responses[k]);
  });
  return values;
}

// `intervals` has the prediction, low and high of each output that has a model. `outside` is by region.
function assessed(study, x) {
  const intervals = study.outputs.map(({ model }) => model && withInterval(model, x));
  const values = withFormulas(study, x, intervals.map((interval) => interval?.[0]));
  const outside = study.regions.map((region) => extrapolated(region, x));
  return { x, values, intervals, outside };
}

// Whether a model behind the value at `position` lacks support there. A formula of factors never does.
function unsupported(study, point, position) {
  const output = study.outputs[position - study.factors.length];
  if (output?.steps) return namesIn(output.steps).some((name) => unsupported(study, point, name));
  return Boolean(output?.model) && point.outside[output.region];
}

// Each limit and constraint is "met", "broken", "unknown" where it rests on a response that is not shown,
// or "doubtful" where the predictions meet it, but an end of one of their intervals does not.
function verdicts(study, { x, values, intervals }) {
  const centres = intervals.map((interval) => interval?.[0]);
  const ends = intervals.flatMap((interval, k) =>
    (interval ?? []).slice(1).map((end) => withFormulas(study, x, centres.with(k, end))),
  );
  return study.demands.map((demand) => {
    const names = namesIn([...demand.left, ...demand.right]);
    if (names.some((name) => study.outputs[name - x.length]?.hidden)) return "unknown";
    if (!holds(demand, values)) return "broken";
    return ends.every((each) => holds(demand, each)) ? "met" : "doubtful";
  });
}

// The values over which factor j is drawn: its levels, or its range and any value typed beyond that.
function sweep(factor, current) {
  if (factor.levels) return indices(factor.levels.length);
  const [low, high] = [Math.min(factor.low, current), Math.max(factor.high, current)];
  return indices(CURVE_POINTS).map((i) => tidy(low + ((high - low) * i) / (CURVE_POINTS - 1)));
}

// The assessed recipes along factor j. It yields after each, so that the caller can let the page respond.
function* curve(study, x, j, values, held) {
  const points = [];
  for (const value of values) {
    const recipe = withFactor(study, x, j, value, held) ?? towards(study, x, j, value, held);
    if (recipe[j] !== points.at(-1)?.x[j]) points.push(assessed(study, recipe));
    yield;
  }
  return points;
}
