// Elements and printed numbers. Text enters the page only as text nodes, so a user's words stay words.

const SVG_TAGS = ["svg", "path"];
const SVG_NAMESPACE = "http://www.w3.org/2000/svg"; // A name, which is never fetched.

// element("p.note", { title: "…", onclick() {} }, "text", child). Classes get the prefix mwx-.
function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = SVG_TAGS.includes(tag)
    ? document.createElementNS(SVG_NAMESPACE, tag)
    : document.createElement(tag);
  made.classList.add(...classes.map((name) => `mwx-${name}`));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) made.addEventListener(key.slice(2), value);
    else made.setAttribute(key, value);
  }
  made.append(...children);
  return made;
}

const button = (text, onclick) => element("button", { type: "button", onclick }, text);
const option = (text, value) => element("option", { value }, text);

// A screen reader would announce the same words again.
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const heading = ({ label, unit }) => (unit ? `${label} (${unit})` : label);
const withUnit = (text, unit) => (unit === "" || unit === "%" ? text + unit : `${text}\u00a0${unit}`);
const isLogarithmic = (output) => output.model?.scale.link === "log";
const trueMinus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");

// To three digits of the output's studied range or, on a log scale, of the value itself.
function printed(output, value) {
  if (!Number.isFinite(value)) return "–";
  const size = (isLogarithmic(output) ? 0 : output.high - output.low) || Math.abs(value) || 1;
  const decimals = Math.max(0, 2 - Math.floor(Math.log10(size)));
  if (Math.abs(value) < 1e7 && (decimals < 7 || value === 0)) return trueMinus(value.toFixed(decimals % 7));
  const digits = clip(Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(size)) + 2, 2, 12);
  const [mantissa, power] = value.toExponential(digits).split("e");
  const raised = [...String(Number(power))].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] ?? "⁻").join("");
  return `${trueMinus(mantissa)}\u00a0×\u00a010${raised}`;
}

// A value that was set or measured, which is not rounded to suit a range.
const exactly = (value, digits = 6) => trueMinus(String(Number(value.toPrecision(digits))));
const setting = (factor, value) => factor.levels?.[value] ?? withUnit(exactly(value), factor.unit);
const signed = (text) => (/[1-9]/.test(text) && !text.startsWith("−") ? `+${text}` : text);
const settings = (factors, x) => factors.map((each, j) => `${each.label} ${setting(each, x[j])}`).join(", ");
