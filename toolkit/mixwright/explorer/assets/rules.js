// Formulas and constraints, from the steps that space/formula.py made of them. No text is ever run.

// Round-off decides no comparison, and one with a missing value is missing.
const comparison = (holds) => (a, b) =>
  Number.isFinite(a + b) ? Number(holds(Math.abs(a - b) <= 1e-12 * Math.abs(b) ? b : a, b)) : NaN;

// A function's `length` says how many values it takes from the stack.
const OPERATIONS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "^": (a, b) => (a === 1 ? 1 : a ** b),
  negate: (a) => -a,
  "<=": comparison((a, b) => a <= b),
  ">=": comparison((a, b) => a >= b),
  "<": comparison((a, b) => a < b),
  ">": comparison((a, b) => a > b),
  "=": comparison((a, b) => a === b),
  "!=": comparison((a, b) => a !== b),
  abs: Math.abs,
  exp: Math.exp,
  log: Math.log,
  log10: Math.log10,
  max: Math.max,
  min: Math.min,
  sqrt: Math.sqrt,
};

// NaN where the arithmetic has no finite result.
function evaluated(steps, values) {
  const stack = [];
  for (const [kind, value] of steps) {
    if (kind === "apply") stack.push(OPERATIONS[value](...stack.splice(-OPERATIONS[value].length)));
    else stack.push(kind === "name" ? values[value] : value);
  }
  return Number.isFinite(stack[0]) ? stack[0] : NaN;
}

const namesIn = (steps) => steps.filter(([kind]) => kind === "name").map(([, position]) => position);

// As Penalty.violation of space/rules.py is 0.
function holds({ left, right, relation, slack }, values) {
  const gap = evaluated(left, values) - evaluated(right, values);
  const excess = relation === "=" ? Math.abs(gap) : relation.includes(">") ? -gap : gap;
  return excess <= (relation.includes("=") ? slack : -slack);
}
