// Numbers as they arrive, and as they are written.

/** Gives the values, with NaN for what is missing, and the step to which packing has rounded them. */
function unpacked(slice) {
  if (Array.isArray(slice)) return {values: slice.map((value) => value ?? NaN), step: 0};
  const bytes = atob(slice.codes);
  const step = (slice.high - slice.low) / 65534;
  const values = Array.from({length: bytes.length / 2}, (_, i) => {
    const code = bytes.charCodeAt(2 * i) + 256 * bytes.charCodeAt(2 * i + 1);
    return code === 65535 ? NaN : slice.low + code * step;
  });
  return {values, step};
}

/** Without what is not finite; [Infinity, -Infinity] if nothing is left. */
function extentOf(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return [low, high];
}

function numberText(value, digits = 6) {
  if (!Number.isFinite(value)) return "missing";
  const rounded = Number(value.toPrecision(digits));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e6);
  return isPlain ? String(rounded) : rounded.toExponential().replace("+", "");
}

/** With no digit that packing has made up. */
function packedText(value, step) {
  if (step === 0) return numberText(value);
  const last = 10 ** Math.ceil(Math.log10(step));
  return numberText(Math.round(value / last) * last, 12);
}

function raised(digits) {
  return String(digits).replace(/./g, (letter) => "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"["-0123456789".indexOf(letter)]);
}

function unitText(unit) {
  return unit === "1" ? "" : unit.replace(/([A-Za-z)])\^?(-?\d+)/g, (_, base, power) => base + raised(power));
}

function withUnit(text, unit) {
  return text === "missing" ? text : `${text} ${unitText(unit)}`.trim();
}

/** "Precipitation [10⁻⁵ kg m⁻² s⁻¹]" */
function titleText(name, unit, power = 0) {
  const inside = `${power === 0 ? "" : `10${raised(power)}`} ${unitText(unit)}`.trim();
  return inside === "" ? name : `${name} [${inside}]`.trim();
}

/** The least of 1, 2 and 5 times a power of ten that cuts a span into at most `count` parts. */
function roundStep(span, count) {
  const decade = 10 ** Math.floor(Math.log10(span / count));
  return decade * [1, 2, 5, 10].find((factor) => factor * decade * count >= span * (1 - 1e-9));
}

function multiples(step, first, last) {
  return Array.from({length: last - first + 1}, (_, i) => (first + i) * step);
}

/** Labels for multiples of a step, and the power of ten that they leave out. */
function labelsOf(values, step) {
  const decade = Math.floor(Math.log10(Math.max(...values.map(Math.abs))) + 1e-9);
  const power = Number.isFinite(decade) && (decade < -2 || decade > 5) ? decade : 0;
  const decimals = Math.max(0, power - Math.floor(Math.log10(step) + 1e-9));
  return {power, labels: values.map((value) => (value / 10 ** power).toFixed(decimals))};
}

/** Whether two numbers are too close for an axis between them. */
function areAlike(low, high) {
  return high - low <= 1e-12 * Math.max(Math.abs(low), Math.abs(high)) + 1e-300;
}
