// One recipe's prediction and interval. This repeats models/surrogate.py, intervals.py and fitted.py.

const sigmoid = (z) => 1 / (1 + Math.exp(-z));
const ACTIVATIONS = { linear: (z) => z, relu: (z) => Math.max(z, 0), sigmoid, tanh: Math.tanh };

// Each maps inputs to a list of outputs.
const FORMS = {
  Polynomial: ({ linear, quadratic }, z) => [dot(z, linear) + dot(z, combination(quadratic, z))],

  Kernels({ centres, gammas, weights }, z) {
    const squares = new Float64Array(z.length);
    let sum = 0;
    for (let m = 0; m < centres.length; m++) {
      const centre = centres[m];
      for (let d = 0; d < z.length; d++) squares[d] = (z[d] - centre[d]) * (z[d] - centre[d]);
      for (let t = 0; t < gammas.length; t++) sum += weights[t][m] * Math.exp(-dot(gammas[t], squares));
    }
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
  const explained = dot(combination(leverage.inverse, across), across);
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
