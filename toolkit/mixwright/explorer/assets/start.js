// Unpacks each explorer of the page, and keeps its state: the start, the recipe, and what is held.

const SLICE_MS = 50; // Curves that take longer let the page respond in between.

// The inverse of packing.py. A matrix becomes an array of its rows, which also has all of its `cells`.
async function unpacked(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, length)), (_, value) => {
    if (value?.float) return Number(value.float);
    if (!value?.array) return value;
    const [rows, width] = value.shape;
    const Kind = value.array === "<f8" ? Float64Array : Int32Array;
    const flat = new Kind(buffer, 8 + length + value.place, rows * (width ?? 1));
    const row = (i) => flat.subarray(i * width, (i + 1) * width);
    return width === undefined ? flat : Object.assign(indices(rows).map(row), { cells: flat });
  });
}

function explore(root, study) {
  const shown = indices(study.outputs.length).filter((k) => !study.outputs[k].hidden);
  const held = new Set(indices(study.factors.length).filter((j) => study.factors[j].held));
  let [start, now] = [null, null];
  // While one factor is moved, the others follow from where they were when it began. So dragging a part of
  // a mixture to its end and back restores the recipe, and that factor's own curve need not be made again.
  let move = {};
  let drawn = null;

  const starts = startPanel(study, begin, () => begin(start.x, start.label));
  const status = statusPanel(study, begin);
  const readouts = shown.map((k) => readout(study, k));
  const rows = study.factors.map((_, j) => factorRow(study, j, shown, set.bind(null, j), hold.bind(null, j)));

  function begin(x, label) {
    start = { ...assessed(study, x), label };
    move = {};
    starts.started(label);
    show(x);
  }

  function set(j, value) {
    if (move.j !== j) move = { j, from: now.x };
    const x = value === move.from[j] ? move.from : towards(study, move.from, j, value, held);
    show(x, x[j] !== value);
    return drawn;
  }

  function hold(j, on) {
    if (on) held.add(j);
    else held.delete(j);
    move = {};
    show(now.x);
  }

  function show(x, stopped = false) {
    now = assessed(study, x);
    for (const part of [starts, status, ...readouts]) part.show(now, start);
    rows.forEach((row, j) => row.show(now, start, stopped && j === move.j));
    for (const row of rows) row.outdated();
    drawn = inSlices(now);
  }

  // Puts each factor's curve into `made`, starting from the one that the reader is moving.
  function* curves(made) {
    const away = (j) => Math.abs(j - (move.j ?? 0));
    for (const j of indices(rows.length).sort((a, b) => away(a) - away(b))) {
      const [values, moving] = [sweep(study.factors[j], now.x[j]), j === move.j];
      const known = moving && String(values) === String(move.values);
      made.set(j, known ? move.points : yield* curve(study, moving ? move.from : now.x, j, values, held));
      if (moving) Object.assign(move, { values, points: made.get(j) });
    }
  }

  // Draws the curves that are ready after each slice of time, and gives up once the recipe has changed.
  async function inSlices(point) {
    const made = new Map();
    const work = curves(made);
    while (now === point) {
      const until = performance.now() + SLICE_MS;
      let done = false;
      while (!done && performance.now() < until) done = work.next().done;
      const axes = shown.map((k) => outputAxis(study, k, now, [start, ...made.values()].flat()));
      made.forEach((points, j) => rows[j].draw(points, now, start, axes));
      if (done) return;
      await new Promise((resume) => setTimeout(resume));
    }
  }

  const cells = element("div.cells", {}, ...readouts.map(({ node }) => node));
  root.style.setProperty("--outputs", shown.length);
  root.querySelector("p").replaceWith(
    ...notes(study),
    starts.node,
    element("div", {}, element("div.row.head", {}, status.summary, cells), ...rows.map(({ node }) => node)),
    status.node,
    sheetPanel(study, () => now, begin),
  );
  const first = study.starts.find(({ chosen }) => chosen);
  begin(first.x, first.label);

  // For the tests, the benchmark, and a page's own scripts. `set` resolves once every curve is drawn.
  function assess(x) {
    const point = assessed(study, x);
    const distances = study.regions.map((region) => regionDistance(region, x));
    const nearest = study.runs.rows[nearestRow(study.runs, x).position];
    return { ...point, distances, nearest, verdicts: verdicts(study, point) };
  }
  return { factors: study.factors, recipe: () => now.x, assess, set };
}

// A notebook runs this script apart from its own element, so it looks for any that has not been started.
for (const root of document.querySelectorAll(".mw-explorer")) {
  const data = root.querySelector('script[type="text/plain"]');
  root.explorer ??= unpacked(data.textContent).then((study) => explore(root, study));
}
