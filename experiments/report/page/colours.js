// Colour scales in bands, as filled contours have them.

// Both ramps change steadily in lightness, and neither sets red against green.
const SEQUENTIAL = [[32, 22, 78], [44, 66, 142], [30, 120, 160], [44, 168, 152], [140, 205, 118], [236, 230, 122],
                    [255, 250, 214]];
const DIVERGING = [[16, 48, 110], [44, 116, 184], [146, 194, 224], [250, 250, 248], [246, 176, 134], [208, 82, 60],
                   [116, 12, 34]];
const MISSING = [176, 176, 176];
const RUN_COLOURS = ["#1b62a5", "#d9741a", "#3d4550"];  // A, B, and their difference

function colourAlong(ramp, fraction) {
  const place = fraction * (ramp.length - 1);
  const below = Math.min(Math.floor(place), ramp.length - 2);
  return ramp[below].map((value, i) => Math.round(value + (place - below) * (ramp[below + 1][i] - value)));
}

/**
 * Bands between round `bounds`, and one beyond each end: `colours[i]` lies below `bounds[i]`. The outermost half
 * percent of the values may fall in those two, so that a few peaks do not take the colours from the rest.
 * Differences, and values that are as much of one sign as of the other, get a scale that is centred on zero.
 */
function colourScale(values, isDifference) {
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  const [least, greatest] = [sorted[0] ?? 0, sorted.at(-1) ?? 0];
  const tail = Math.floor(0.005 * sorted.length);
  let [low, high] = [sorted[tail] ?? 0, sorted.at(-1 - tail) ?? 0];
  if (high - low <= 0.01 * (greatest - least)) [low, high] = [least, greatest];
  const isCentred = isDifference || Math.min(-low, high) > 0.05 * Math.max(-low, high);
  if (isCentred) [low, high] = [Math.min(low, -high), Math.max(-low, high)];
  const ramp = isCentred ? DIVERGING : SEQUENTIAL;
  if (areAlike(low, high)) {
    const colour = colourAlong(ramp, 0.5);
    return {only: sorted.length > 0 ? low : NaN, colourOf: (value) => Number.isNaN(value) ? MISSING : colour};
  }

  const step = roundStep(high - low, 20);
  const bounds = multiples(step, Math.floor(low / step + 1e-6), Math.ceil(high / step - 1e-6));
  const colours = multiples(1 / bounds.length, 0, bounds.length).map((fraction) => colourAlong(ramp, fraction));
  const [hasUnder, hasOver] = [least < bounds[0], greatest > bounds.at(-1)];
  const neutral = colourAlong(ramp, 0.5);
  const colourOf = (value) => {
    if (Number.isNaN(value)) return MISSING;
    if (isCentred && value === 0) return neutral;
    const band = 1 + Math.floor((value - bounds[0]) / step);
    return colours[Math.max(hasUnder ? 0 : 1, Math.min(band, bounds.length - (hasOver ? 0 : 1)))];
  };
  return {bounds, step, colours, hasUnder, hasOver, colourOf};
}

/** Its top left corner is at the origin. */
function colourBar(scale, name, unit, width) {
  const fill = (colour) => `rgb(${colour.join(" ")})`;
  const text = (x, y, words) => svg("text", {x, y, "text-anchor": "middle"}, words);
  if (!scale.bounds) return [text(width / 2, 16, `Everywhere ${withUnit(numberText(scale.only), unit)}`)];

  const {bounds, colours, step} = scale;
  const [point, thickness] = [12, 11];
  const band = (width - 2 * point) / (bounds.length - 1);
  const {power, labels} = labelsOf(bounds, step);
  const needed = (14 + 7 * Math.max(...labels.map((label) => label.length))) / band;
  const stride = [1, 2, 4, 5, 10].find((count) => count >= needed) ?? 10;
  const end = (base, tip, colour) =>
    svg("polygon", {points: `${base},0 ${tip},${thickness / 2} ${base},${thickness}`, fill: fill(colour), class: "end"});
  return [
    scale.hasUnder && end(point, 0, colours[0]),
    scale.hasOver && end(width - point, width, colours.at(-1)),
    bounds.slice(1).map((_, i) => svg("rect", {class: "band", x: point + i * band, width: band, height: thickness,
                                               fill: fill(colours[i + 1]), "shape-rendering": "crispEdges"})),
    svg("rect", {class: "edge", x: point, width: width - 2 * point, height: thickness}),
    bounds.map((bound, i) => Math.round(bound / step) % stride === 0 &&
        svg("g", {class: "bound", transform: `translate(${point + i * band} ${thickness})`},
            svg("line", {class: "edge", y2: 3}), text(0, 15, labels[i]))),
    svg("g", {class: "bar-title"}, text(width / 2, thickness + 31, titleText(name, unit, power))),
  ];
}
