// One recipe's prediction and interval. This repeats models/surrogate.py, intervals.py and fitted.py.

const sigmoid = (z) => 1 / (1 + Math.exp(-z));
const ACTIVATIONS = { linear: (z) => z, relu: (z) => Math.max(z, 0), sigmoid, tanh: Math.tanh };

// Each maps inputs to a list of outputs.
const FORMS = {
  Polynomial: ({ linear, quadratic }, z) => [dot(z, linear) + quadraticForm(quadratic, z)],

  Kernels(form, z) {
    const [exponents, weights] = [kernelExponents(form, z), form.weights.cells];
    let sum = 0;
    for (let i = 0; i < weights.length; i++) sum += weights[i] * Math.exp(-exponents[i]);
    return [sum];
  },

  Trees({ roots, feature, left, right, number }, z) {
    const single = new Float32Array(z);
    let sum = 0;
    for (let node of roots) {
      while (left[node]) node += single[feature[node]] <= number[node] ? left[node] : right[node];
      sum += number[node];
    }
    return [sum];
  },

  Network: ({ weights, biases, activations }, z) =>
    activations.reduce(
      (h, name, k) => addTo(combination(weights[k], h), 1, biases[k]).map(ACTIVATIONS[name]),
      z,
    ),
};

// For each term and centre. Along a curve, most inputs stay as they were in the call before, so the form
// remembers their share. That makes an update twice as quick.
function kernelExponents(form, z) {
  const size = form.weights.cells.length;
  const last = (form.last ??= { z, steady: new Float64Array(size), whole: new Float64Array(size) });
  const changed = indices(z.length).filter((d) => z[d] !== last.z[d]);
  if (String(changed) !== last.changed) {
    last.steady.fill(0);
    for (const d of indices(z.length)) if (!changed.includes(d)) addExponents(last.steady, form, d, z[d]);
  }
  last.whole.set(last.steady);
  for (const d of changed) addExponents(last.whole, form, d, z[d]);
  return Object.assign(last, { z, changed: String(changed) }).whole;
}

function addExponents(exponents, { columns, gammas }, d, value) {
  const column = columns[d];
  for (let t = 0, i = 0; t < gammas.length; t++) {
    const gamma = gammas[t][d];
    for (let m = 0; m < column.length; m++) {
      const gap = value - column[m];
      exponents[i++] += gamma * gap * gap;
    }
  }
}

function encoded({ source, level, centre, scale, bend }, x) {
  return centre.map((_, d) => {
    const raw = level[d] < 0 ? x[source[d]] : Number(x[source[d]] === level[d]);
    const z = (raw - centre[d]) / scale[d];
    return bend[d] ? Math.asinh(z * bend[d]) / bend[d] : z;
  });
}

function onLinkScale({ offset, parts }, x) {
  const outputs = ({ encoding, form }) => FORMS[form.kind](form, encoded(encoding, x));
  return parts.reduce((sum, part) => sum + combination(part.mixing, outputs(part))[0], offset[0]);
}

// The leverage's kernel between two coded rows. The inputs of one factor are next to each other.
function tiersBetween({ tiers: { encoding, gamma }, weights, level }, a, b) {
  let linear = 0;
  let squares = 0;
  let within = 0;
  let category = 0;
  let apart = 0;
  for (let d = 0; d < a.length; d++) {
    const product = a[d] * b[d];
    linear += product;
    apart += (a[d] - b[d]) * (a[d] - b[d]);
    if (encoding.level[d] < 0) squares += product * product;
    else category += product;
    if (d + 1 === a.length || encoding.source[d + 1] !== encoding.source[d]) {
      within += category * category;
      category = 0;
    }
  }
  const pairs = (linear * linear - squares - within) / 2;
  const smooth = Math.exp(-gamma * apart);
  return level + (weights[0] * linear + weights[1] * pairs + weights[2] * squares + weights[3] * smooth);
}

function leverageVariance(leverage, x) {
  const z = encoded(leverage.tiers.encoding, x);
  const across = new Float64Array(leverage.centres.map((centre) => tiersBetween(leverage, z, centre)));
  const explained = quadraticForm(leverage.inverse, across);
  return 1 + Math.max(tiersBetween(leverage, z, z) - explained, 0);
}

function onOwnScale({ link, low, high }, z) {
  if (link === "logit") return low + (high - low) * sigmoid(z);
  return clip(link === "log" ? Math.exp(Math.min(z, 150)) : z, low, high);
}

// The prediction, and the two ends of its interval.
function withInterval(model, x) {
  const centre = clip(onLinkScale(model.surrogate, x), ...model.held);
  const growth = model.leverage ? leverageVariance(model.leverage, x) ** model.power : 1;
  const [below, above] = model.logWidths.map((logs) => Math.exp(interpolate(centre, model.knots, logs)));
  return [centre, centre - below * growth, centre + above * growth].map((z) => onOwnScale(model.scale, z));
}
