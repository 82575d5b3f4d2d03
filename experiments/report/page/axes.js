// An axis has a name and a unit, and either `values` or the `limits` of what is drawn along it. It may be `log` or
// `reversed`, and may bring its own `ticks` and the `text` of a value.

function degreesText(value, positive, negative) {
  return `${numberText(Math.abs(value), 5)}°${value > 0 ? positive : value < 0 ? negative : ""}`;
}

/** An axis of a file, as it is best read. */
function readableAxis({name, unit, values}, logPressure = false) {
  const vertical = {reversed: true, log: logPressure && values.every((value) => value > 0), isPressure: true};
  switch (name) {
    case "lat":
      return {name: "Latitude", unit: "1", values, limits: [-90, 90], ticks: multiples(30, -3, 3),
              text: (value) => degreesText(value, "N", "S")};
    case "lon":
      return {name: "Longitude", unit: "1", values, limits: [0, 360], ticks: multiples(60, 0, 6), isCyclic: true,
              text: (value) => degreesText(value, "E", "W")};
    case "plev":
      return {name: "Pressure", unit: "hPa", values: values.map((value) => value / 100), ...vertical};
    case "lev":
    case "ilev":
      return {name: "Model level, about p / pₛ", unit, values, ...vertical};
    case "wavenumber":
      return {name: "Total wavenumber", unit, values, log: true};
  }
  const isLong = unit === "m" && Math.max(...extentOf(values).map(Math.abs)) >= 2000;
  return isLong ? {name, unit: "km", values: values.map((value) => value / 1000)} : {name, unit, values};
}

/** `longest` [s] settles the unit, so that the series of one field share it. */
function timeAxis(times, clock, longest) {
  if (clock === null) return {name: "Time", unit: "1", values: times};
  const [unit, length] =
      longest > 3 * clock.year ? ["Years", clock.year] : longest > 2 * 86400 ? ["Days", 86400] : ["Hours", 3600];
  return {name: `${unit} since ${clock.start}`, unit: "1", values: times.map((time) => time / length)};
}

function placeText(axis, value) {
  return `${axis.name}: ${axis.text ? axis.text(value) : withUnit(numberText(value), axis.unit)}`;
}

function logTicks(low, high, room) {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const stride = Math.ceil((last - first) / room);
  const factors = (last - first) * 3 <= room + 2 ? [1, 2, 5] : [1];
  const values = multiples(1, first, last).filter((power) => power % stride === 0)
      .flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`)))
      .filter((value) => value >= low && value <= high);
  return {values, power: 0, labels: values.map((value) => numberText(value))};
}

/** Lays an axis along so many pixels, with about one tick in `spacing`. `at` gives a value's pixel. */
function laidOut(axis, length, spacing) {
  const measure = axis.log ? Math.log10 : (value) => value;
  let [low, high] = axis.limits ?? extentOf(axis.values.filter((value) => !axis.log || value > 0));
  if (low > high) [low, high] = [1, 1];
  if (areAlike(low, high)) {
    const margin = Math.abs(low) > 1e-290 ? Math.abs(low) / 100 : 1;
    [low, high] = [low - margin, high + margin];
  }
  const room = Math.max(2, length / spacing);
  let ticks = axis.log ? logTicks(low, high, room) : null;
  if (axis.ticks) {
    const values = axis.ticks.filter((_, i) => room >= 3.5 || i % 3 === 0);
    ticks = {values, power: 0, labels: values.map(axis.text)};
  } else if (ticks === null || ticks.values.length < 3) {
    const step = roundStep(high - low, Math.max(room, 5));
    const values = multiples(step, Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9));
    ticks = {values, ...labelsOf(values, step)};
  }
  const at = (value) => {
    const fraction = (measure(value) - measure(low)) / (measure(high) - measure(low));
    return length * (axis.reversed ? 1 - fraction : fraction);
  };
  return {...axis, low, high, ticks, at, title: titleText(axis.name, axis.unit, ticks.power)};
}

/** The index of the pixel in a list that is nearest to another. */
function nearest(pixels, pixel) {
  let [best, least] = [0, Infinity];
  pixels.forEach((other, i) => {
    if (Math.abs(other - pixel) < least) [best, least] = [i, Math.abs(other - pixel)];
  });
  return best;
}

/**
 * Draws two axes across a figure, and gives `area`, the group to draw in. `heightOf` takes the area's width, and `tip`
 * a place in it, for which it gives lines of text. Pixels count from the area's top left corner.
 */
function plotFrame(figure, xAxis, yAxis, heightOf, tip, footer = 0) {
  const whole = figure.clientWidth;
  const [top, right] = [8, 18];
  const longest = Math.max(...laidOut(yAxis, heightOf(whole - 80), 42).ticks.labels.map((label) => label.length));
  const left = 30 + Math.round(7.5 * Math.max(longest, 4));
  const width = whole - left - right;
  const height = Math.round(heightOf(width));
  const x = laidOut(xAxis, width, 70);
  const y = laidOut({...yAxis, reversed: !yAxis.reversed}, height, 42);

  const area = svg("g");
  const showAt = (event) => {
    const corner = event.target.getBoundingClientRect();
    showTip(event, tip(event.clientX - corner.left, event.clientY - corner.top));
  };
  const inner = svg("g", {transform: `translate(${left} ${top})`},
      x.ticks.values.map((value, i) => svg("g", {class: "x-tick", transform: `translate(${x.at(value)} ${height})`},
          svg("line", {class: "grid", y2: -height}), svg("line", {class: "edge", y2: 4}),
          svg("text", {y: 17, "text-anchor": "middle"}, x.ticks.labels[i]))),
      y.ticks.values.map((value, i) => svg("g", {class: "y-tick", transform: `translate(0 ${y.at(value)})`},
          svg("line", {class: "grid", x2: width}), svg("line", {class: "edge", x2: -4}),
          svg("text", {x: -7, y: 4, "text-anchor": "end"}, y.ticks.labels[i]))),
      svg("text", {class: "x-title", x: width / 2, y: height + 34, "text-anchor": "middle"}, x.title),
      svg("text", {class: "y-title", transform: `translate(${13 - left} ${height / 2}) rotate(-90)`,
                   "text-anchor": "middle"}, y.title),
      area,
      svg("rect", {class: "edge", width, height}),
      svg("rect", {class: "probe", width, height, pointermove: showAt, pointerdown: showAt, pointerleave: hideTip}));
  figure.append(svg("svg", {width: whole, height: top + height + 40 + footer, overflow: "visible"}, inner));
  return {area, x, y, width, height};
}
