// The parts of the page. Each is a `node` with a `show` that brings it up to date; start.js holds the state.

// Where to start from: a recipe, or a run by its row number.
function startPanel(study, choose, reset) {
  const group = (label, chosen) => {
    const options = study.starts.flatMap((each, i) => (each.chosen === chosen ? option(each.label, i) : []));
    return options.length ? [element("optgroup", { label }, ...options)] : [];
  };
  const other = element("option", { value: "", disabled: "", hidden: "" });
  const fromRecipe = (i) => choose(study.starts[i].x, study.starts[i].label);
  const recipes = element("select", { onchange: () => fromRecipe(recipes.value) }, other);
  recipes.append(...group("Recipes", true), ...group("The rest of the Pareto front", false));
  const { rows } = study.runs;
  const problem = element("span.problem", { role: "status" });
  const row = element("input", { type: "number", min: rows[0], max: rows.at(-1), onchange: fromRow });

  function fromRow() {
    const position = rows.indexOf(row.valueAsNumber);
    if (position >= 0) choose([...study.runs.X[position]], `Row ${rows[position]}`);
    else if (row.value) setText(problem, `Row ${row.value} is no complete run of this study.`);
  }
  const goals = indices(study.goals.length).filter((goal) => {
    return !study.outputs[study.goals[goal] - study.factors.length]?.hidden;
  });
  const front = goals.length > 1 && study.front.length > 1 ? frontChart(study, goals, fromRecipe) : null;
  const controls = [
    element("label", {}, "Start from ", recipes),
    element("label", {}, "or from the run in row ", row),
    button("Back to the start", reset),
    problem,
  ];
  return {
    node: element("div.starts", {}, element("div.bar", {}, ...controls), front?.node ?? ""),
    started(label) {
      const found = study.starts.findIndex((each) => each.label === label);
      setText(other, label);
      setText(problem, "");
      recipes.value = found < 0 ? "" : found;
      row.value = /^Row (\d+)$/.exec(label)?.[1] ?? "";
    },
    show: (now) => front?.draw(now),
  };
}

// One response or formula: its value, its interval, and its change from the start.
function readout(study, k) {
  const [output, position] = [study.outputs[k], study.factors.length + k];
  const [value, interval, change] = ["div.value", "div.interval", "div.change"].map((name) => element(name));
  const node = element("div.readout", {}, element("div.name", {}, heading(output)), value, interval, change);
  const show = (now, start) => {
    const [own, gap] = [now.values[position], now.values[position] - start.values[position]];
    const [, low, high] = (now.intervals[k] ?? []).map((each) => printed(output, each));
    setText(value, Number.isFinite(own) ? printed(output, own) : "no value");
    setText(interval, output.model ? `${low} to ${high}` : "formula");
    const moved = String(now.x) !== String(start.x);
    setText(change, moved ? `${signed(printed(output, gap))} from start` : "at the start");
    node.classList.toggle("mwx-weak", unsupported(study, now, position));
  };
  return { node, show };
}

const VERDICTS = {
  broken: "✗ Broken",
  doubtful: "≈ In doubt (met by the prediction, but not by all of its range)",
  unknown: "? Not checked, for want of a model",
  met: "✓ Met",
};

// `summary` is one line that stays in sight. `node` has each limit, and the nearest run.
function statusPanel(study, choose) {
  const summary = element("p.summary", { role: "status" });
  const [list, run] = [element("ul.demands"), element("span")];
  let nearest;
  const go = button("Start from this run", () => {
    choose([...study.runs.X[nearest]], `Row ${study.runs.rows[nearest]}`);
  });

  function show(now) {
    const found = verdicts(study, now);
    // A constraint such as 1 <= x <= 2 is two demands with the same words, and the worse verdict stands.
    const texts = [...new Set(study.demands.map(({ text }) => text))];
    const worst = texts.map((text) => {
      const own = found.filter((_, i) => study.demands[i].text === text);
      return Object.keys(VERDICTS).find((verdict) => own.includes(verdict));
    });
    const item = (text, i) => element(`li.${worst[i]}`, {}, `${VERDICTS[worst[i]]}: ${text}`);
    list.replaceChildren(...texts.map(item));
    nearest = nearestRow(study.runs, now.x).position;
    setText(run, describedRun(study, nearest));
    const outside = now.outside.includes(true);
    const those = (verdict, words) => {
      const own = texts.filter((_, i) => worst[i] === verdict);
      return own.length ? ` ${words}: ${own.join("; ")}.` : "";
    };
    const support = outside ? "The data do not support this recipe" : "Supported by the data";
    const limits = those("broken", "Broken") || those("doubtful", "In doubt");
    setText(summary, `${support} (nearest: row ${study.runs.rows[nearest]}).${limits}`);
    summary.classList.toggle("mwx-warning", outside || worst.includes("broken"));
  }
  return { summary, node: element("div", {}, list, element("p.nearest", {}, run, " ", go)), show };
}

function describedRun({ runs, factors, outputs }, position) {
  const measured = [...runs.measured[position]].flatMap((value, k) =>
    Number.isFinite(value) ? [`${outputs[k].label} ${withUnit(exactly(value), outputs[k].unit)}`] : [],
  );
  const result = measured.length ? ` It measured ${measured.join(", ")}.` : "";
  return `The nearest run is row ${runs.rows[position]}: ${settings(factors, runs.X[position])}.${result}`;
}

// A factor's controls, beside its curve for each of the `shown` outputs. `set` takes a value of the factor.
function factorRow(study, j, shown, set, hold) {
  const factor = study.factors[j];
  const control = factor.levels ? levelControl(factor, set) : numberControl(factor, set);
  const charts = shown.map((k) => curveChart(study, j, k, (value) => set(control.nearest(value))));
  const [from, curves] = [element("span.quiet"), element("div.cells", {}, ...charts.map(({ node }) => node))];
  const box = element("input", { type: "checkbox", "aria-label": `Hold ${factor.label}` });
  box.checked = Boolean(factor.held);
  box.addEventListener("change", () => hold(box.checked));
  const under = element("div.pair.under", {}, from);
  if (inTotal(study, j)) under.append(element("label", {}, box, " Hold"));
  return {
    node: element("div.row", {}, element("div.control", {}, ...control.nodes, under), curves),
    show(now, start, stopped) {
      control.show(now.x[j]);
      const moved = now.x[j] === start.x[j] ? "" : `from ${setting(factor, start.x[j])}`;
      setText(from, stopped ? "The total allows no further." : moved);
    },
    outdated: () => curves.classList.add("mwx-outdated"),
    draw(points, now, start, axes) {
      charts.forEach((each, i) => each.draw(points, now, start, axes[i]));
      curves.classList.remove("mwx-outdated");
    },
  };
}

function levelControl(factor, set) {
  const select = element("select", { "aria-label": heading(factor) }, ...factor.levels.map(option));
  select.addEventListener("change", () => set(Number(select.value)));
  return {
    nodes: [element("div.name", {}, heading(factor)), select],
    nearest: (value) => clip(Math.round(value), 0, factor.levels.length - 1),
    show: (value) => (select.value = value),
  };
}

// The slider counts steps, or the values that the study lists. Any other value can be typed.
function numberControl(factor, set) {
  const { low, high, step, listed } = factor;
  const closest = (value) => listed.reduce((a, b) => (Math.abs(b - value) < Math.abs(a - value) ? b : a));
  const stepOf = (value) => (listed ? listed.indexOf(closest(value)) : Math.round(value / step));
  const valueAt = (count) => (listed ? listed[count] : clip(onStep(factor, count * step), low, high));
  const [min, max] = listed
    ? [0, listed.length - 1]
    : [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const slider = element("input", { type: "range", min, max, "aria-label": heading(factor) });
  const typed = element("input", { type: "number", step, "aria-label": heading(factor) });
  let current;
  slider.addEventListener("input", () => set(valueAt(slider.valueAsNumber)));
  typed.addEventListener("change", () => {
    set(Number.isFinite(typed.valueAsNumber) ? Math.max(typed.valueAsNumber, factor.least) : current);
  });
  return {
    nodes: [element("div.name", {}, heading(factor)), element("div.pair", {}, slider, typed)],
    nearest: (value) => valueAt(stepOf(value)),
    show(value) {
      current = value;
      typed.value = tidy(value);
      slider.value = stepOf(value);
      slider.setAttribute("aria-valuetext", setting(factor, value));
    },
  };
}

// How to read the explorer, and what it cannot show.
function notes({ outputs, totals, coverage, synthetic }) {
  const kept = [...new Set(totals.map(({ text }) => text))].join("; ");
  const sentences = [
    synthetic ? "Synthetic data: these predictions say nothing about real materials." : "",
    ...outputs.map(({ label, hidden }) => hidden && `${label} is not shown. ${hidden}`),
    kept && `Each change keeps ${kept}. The other parts make it up in proportion, unless they are held.`,
  ];
  const key =
    `Each range and band should hold ${exactly(100 * coverage)}% of new runs. A curve changes one factor ` +
    "of the recipe, and is dashed and grey where the data do not support it. The dotted line is the " +
    "start's value, and a red line is a limit.";
  return [...sentences.filter(Boolean).map((text) => element("p", {}, text)), element("p.quiet", {}, key)];
}
