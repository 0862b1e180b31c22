// The curves and the Pareto front. A chart is drawn from 0 to 100 each way, and the style sheet sizes it.

// `at` maps a value to its place from 0 to 100, and `value` is the inverse.
function axis(values, logarithmic = false) {
  const [to, from] = logarithmic ? [Math.log, Math.exp] : [Number, Number];
  const known = values.map(to).filter(Number.isFinite);
  const low = known.reduce((a, b) => Math.min(a, b), Infinity);
  const high = known.reduce((a, b) => Math.max(a, b), -Infinity);
  return {
    low: from(low),
    high: from(high),
    // Far beyond the frame, a line leaves it at the same place, and a browser may not draw it at all.
    at: (value) => clip(50 + (100 * (to(value) - (low + high) / 2)) / (high - low || Infinity), -1e4, 1e4),
    value: (place) => from(low + ((high - low) * place) / 100),
  };
}

const isDrawn = ([x, y]) => Number.isFinite(x + y);
const place = ([x, y]) => `${x.toFixed(2)} ${(100 - y).toFixed(2)}`;
const line = (points) => (points.length && points.every(isDrawn) ? `M${points.map(place).join("L")}` : "");
// A stroke with a round cap is a dot that stays round however the chart is stretched.
const dots = (points) => points.filter(isDrawn).map((point) => `M${place(point)}h0.001`).join("");

// Joins the neighbours that are both drawn and that pass `test`, so that dashes run on unbroken.
function stretches(points, test) {
  const joins = (i) => i > 0 && isDrawn(points[i - 1]) && isDrawn(points[i]) && test(i - 1, i);
  const step = (point, i) => (joins(i - 1) ? "" : `M${place(points[i - 1])}`) + `L${place(point)}`;
  return points.map((point, i) => (joins(i) ? step(point, i) : "")).join("");
}

// A frame with a path for each of `layers`, and text at the ends of its axes.
function chart(title, layers) {
  const paths = layers.map((name) => element(`path.${name}`));
  const svg = element("svg", { viewBox: "-4 -6 108 112", preserveAspectRatio: "none" }, ...paths);
  const [top, bottom, across] = [element("span"), element("span"), element("div.across")];
  const up = element("div.up", {}, top, bottom);
  const caption = element("div.title", {}, title);
  const node = element("div.chart", { "aria-hidden": "true" }, caption, up, svg, across);
  return {
    node,
    svg,
    caption,
    draw(shapes) {
      layers.forEach((name, k) => paths[k].setAttribute("d", shapes[name] ?? ""));
    },
    label(ends, texts) {
      setText(bottom, ends[0]);
      setText(top, ends[1]);
      if (across.textContent !== texts.join("")) {
        across.replaceChildren(...texts.map((text) => element("span", {}, text)));
      }
    },
    pointer(event) {
      const { left, bottom: base, width, height } = svg.getBoundingClientRect();
      return [(108 * (event.clientX - left)) / width - 4, (112 * (base - event.clientY)) / height - 6];
    },
  };
}

// Output k's axis, which all of its charts share so that their slopes compare. It holds the measurements,
// the limits, the recipe's interval, and those of `points` that the data support.
function outputAxis(study, k, now, points) {
  const [output, position] = [study.outputs[k], study.factors.length + k];
  const sound = points.filter((each) => !unsupported(study, each, position));
  const heights = [now, ...sound].map(({ values }) => values[position]);
  const fixed = [output.low, output.high, ...limitsOn(study, position), ...(now.intervals[k] ?? [])];
  return axis([...fixed, ...heights], isLogarithmic(output));
}

const MOST_NAMED_LEVELS = 12; // The names of more would overlap.

// Output k along factor j. `choose` is given the value that the reader points at.
function curveChart(study, j, k, choose) {
  const [factor, output, position] = [study.factors[j], study.outputs[k], study.factors.length + k];
  const layers = ["band", "bars", "limit", "guess", "line", "hollow", "marks", "cursor", "start", "now"];
  const frame = chart(output.label, layers);
  const limits = limitsOn(study, position);
  const names = factor.levels?.length <= MOST_NAMED_LEVELS ? factor.levels : [];
  frame.node.classList.toggle("mwx-levels", Boolean(factor.levels));
  let across;
  const point = (event) => across && choose(across.value(clip(frame.pointer(event)[0], 0, 100)));
  frame.svg.addEventListener("click", point);
  // A finger that slides over a chart means to scroll.
  frame.svg.addEventListener("pointermove", (event) => {
    if (event.buttons === 1 && event.pointerType === "mouse") point(event);
  });

  function draw(curvePoints, now, start, up) {
    const points = factor.levels ? curvePoints : [...curvePoints, now].sort((a, b) => a.x[j] - b.x[j]);
    const values = sweep(factor, now.x[j]);
    across = axis(factor.levels ? [-0.5, values.length - 0.5] : values);
    const trace = (height) => points.map((each) => [across.at(each.x[j]), up.at(height(each))]);
    const middle = trace((each) => each.values[position]);
    const [low, high] = [1, 2].map((end) => (output.model ? trace((each) => each.intervals[k][end]) : []));
    const weak = points.map((each) => unsupported(study, each, position));
    const here = across.at(now.x[j]);
    const shapes = factor.levels
      ? {
          bars: low.map((end, i) => line([end, high[i]])).join(""),
          marks: dots(middle.filter((_, i) => !weak[i])),
          hollow: dots(middle.filter((_, i) => weak[i])),
        }
      : {
          band: line([...low, ...high.toReversed()]),
          line: stretches(middle, (a, b) => !weak[a] && !weak[b]),
          guess: stretches(middle, (a, b) => weak[a] || weak[b]),
        };
    frame.draw({
      ...shapes,
      limit: limits.map((value) => line([[-4, up.at(value)], [104, up.at(value)]])).join(""),
      cursor: line([[here, -6], [here, 106]]),
      start: line([[-4, up.at(start.values[position])], [104, up.at(start.values[position])]]),
      now: dots([[here, up.at(now.values[position])]]),
    });
    const ends = [up.low, up.high].map((value) => printed(output, value));
    frame.label(ends, factor.levels ? names : [exactly(across.low, 4), exactly(across.high, 4)]);
  }
  return { node: frame.node, draw };
}

// The numbers with which a demand compares the value at `position` alone.
function limitsOn({ demands }, position) {
  const isBare = (steps) => steps.length === 1 && namesIn(steps)[0] === position;
  return demands
    .flatMap(({ left, right }) => (isBare(left) ? [right] : isBare(right) ? [left] : []))
    .filter((steps) => !namesIn(steps).length)
    .map((steps) => evaluated(steps, []));
}

// The recipes on two of `goals`, which are columns of study.front. `choose` is given a recipe's place.
function frontChart(study, goals, choose) {
  const variables = goals.map((goal) => [...study.factors, ...study.outputs][study.goals[goal]]);
  const frame = chart("", ["hollow", "marks", "now"]);
  let [now, places] = [null, []];
  const pickers = ["Across", "Up"].map((name, first) => {
    const options = variables.map((each, i) => option(heading(each), i));
    const picker = element("select", { onchange: () => draw(now) }, ...options);
    picker.value = first;
    return { picker, node: element("label", {}, `${name} `, picker) };
  });
  frame.svg.addEventListener("click", (event) => {
    const [x, y] = frame.pointer(event);
    const { width, height } = frame.svg.getBoundingClientRect();
    const gaps = places.map(([a, b]) => Math.hypot((a - x) * width, (b - y) * height));
    choose(gaps.reduce((best, gap, i) => (gap < gaps[best] ? i : best), 0));
  });

  function draw(point) {
    now = point;
    const [across, up] = pickers.map(({ picker }) => {
      const [goal, variable] = [goals[picker.value], variables[picker.value]];
      const [values, own] = [study.front.map((row) => row[goal]), now.values[study.goals[goal]]];
      const scale = axis([...values, own], isLogarithmic(variable));
      const ends = [scale.low, scale.high].map((value) => printed(variable, value));
      return { places: values.map(scale.at), own: scale.at(own), ends, title: heading(variable) };
    });
    places = across.places.map((x, i) => [x, up.places[i]]);
    frame.draw({
      hollow: dots(places),
      marks: dots(places.filter((_, i) => study.starts[i].chosen)),
      now: dots([[across.own, up.own]]),
    });
    frame.label(up.ends, [across.ends[0], across.title, across.ends[1]]);
    setText(frame.caption, up.title);
  }
  const axes = goals.length > 2 ? pickers.map(({ node }) => node) : [];
  const hint = element("p.quiet", {}, "Pick a recommended recipe to start from. The orange point is yours.");
  return { node: element("div.front", {}, frame.node, element("div.bar", {}, ...axes), hint), draw };
}
