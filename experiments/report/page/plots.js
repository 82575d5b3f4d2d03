// The two kinds of plot: curves, and colours over two axes.

/**
 * Each curve has a `name`, a `colour`, and `values` and their `step` at the points of its own `axis`. They run upward
 * if `isProfile`. `quantity` is the axis of the values.
 */
function curvePlot(figure, curves, quantity, isProfile = false) {
  const along = {...curves[0].axis, values: curves.flatMap((curve) => curve.axis.values)};
  const isDrawn = (curve, i) => Number.isFinite(curve.values[i]) && !(quantity.log && curve.values[i] <= 0) &&
                                !(along.log && curve.axis.values[i] <= 0);
  const [low, high] = extentOf(curves.flatMap((curve) => curve.values.filter((_, i) => isDrawn(curve, i))));
  const margin = areAlike(low, high) ? 0 : 0.05 * (high - low);
  const across = {...quantity, limits: quantity.log ? [low / 1.5, high * 1.5] : [low - margin, high + margin]};

  const tip = (left, top) => {
    const pixelsOf = (values) => values.map((isProfile ? y : x).at);
    const place = along.values[nearest(pixelsOf(along.values), isProfile ? top : left)];
    return [placeText(along, place), ...curves.flatMap((curve) => {
      const i = curve.axis.values.indexOf(place);
      return i < 0 ? [] : [`${curve.name}: ${withUnit(packedText(curve.values[i], curve.step), quantity.unit)}`];
    })];
  };
  const {area, x, y, width, height} =
      plotFrame(figure, isProfile ? across : along, isProfile ? along : across, () => 230, tip);

  if (low < 0 && high > 0) {
    const line = isProfile ? {x1: x.at(0), x2: x.at(0), y2: height} : {y1: y.at(0), y2: y.at(0), x2: width};
    area.append(svg("line", {class: "zero", ...line}));
  }
  for (const curve of curves) {
    let path = "";
    curve.axis.values.forEach((place, i) => {
      if (!isDrawn(curve, i)) return;
      const [cx, cy] = isProfile ? [x.at(curve.values[i]), y.at(place)] : [x.at(place), y.at(curve.values[i])];
      path += `${isDrawn(curve, i - 1) ? "L" : "M"}${cx.toFixed(1)} ${cy.toFixed(1)}`;
      const isAlone = !isDrawn(curve, i - 1) && !isDrawn(curve, i + 1);
      if (isAlone || curve.values.length <= 32) area.append(svg("circle", {cx, cy, r: 2.4, fill: curve.colour}));
    });
    area.append(svg("path", {class: "curve", d: path, stroke: curve.colour}));
  }
  if (curves.length > 1) {
    figure.append(html("div", {}, curves.map((curve) =>
      html("span", {class: "key"}, html("i", {style: `background: ${curve.colour}`}), curve.name))));
  }
}

/** For each of `count` pixels along a laid-out axis: the points on either side, and its share of the second. */
function neighboursAlong(axis, length, count) {
  const points = axis.values.map((value, index) => ({index, pixel: axis.at(value)})).sort((a, b) => a.pixel - b.pixel);
  const [first, last] = [points[0], points.at(-1)];
  points.unshift(axis.isCyclic ? {...last, pixel: last.pixel - length} : {...first, pixel: -1});
  points.push(axis.isCyclic ? {...first, pixel: first.pixel + length} : {...last, pixel: length + 1});
  let next = 1;
  return Array.from({length: count}, (_, i) => {
    const pixel = (i + 0.5) * length / count;
    while (points[next].pixel < pixel) ++next;
    const [before, after] = [points[next - 1], points[next]];
    return [before.index, after.index, (pixel - before.pixel) / (after.pixel - before.pixel)];
  });
}

/** Values are interpolated between points, except beside a missing one. */
function paint(rows, x, y, width, height, colourOf) {
  const zoom = Math.min(devicePixelRatio, 2);
  const canvas = html("canvas", {width: Math.round(width * zoom), height: Math.round(height * zoom)});
  const image = new ImageData(canvas.width, canvas.height);
  const columns = neighboursAlong(x, width, canvas.width);
  const blend = (a, b, share) => Number.isNaN(a + b) ? (share < 0.5 ? a : b) : a + share * (b - a);
  let place = 0;
  for (const [above, below, down] of neighboursAlong(y, height, canvas.height)) {
    const line = rows[above].values.map((value, i) => blend(value, rows[below].values[i], down));
    for (const [left, right, along] of columns) {
      const colour = colourOf(blend(line[left], line[right], along));
      for (let i = 0; i < 3; ++i) image.data[place++] = colour[i];
      image.data[place++] = 255;
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  return svg("image", {href: canvas.toDataURL(), width, height, preserveAspectRatio: "none"});
}

/** `rows` has `values` and their `step` for each point of `yAxis`. `aspect`, if any, is height over width. */
function colourPlot(figure, {xAxis, yAxis, rows, aspect, remark}, scale, quantity) {
  const tip = (left, top) => {
    const [i, j] = [nearest(x.values.map(x.at), left), nearest(y.values.map(y.at), top)];
    return [placeText(x, x.values[i]), placeText(y, y.values[j]),
            `${quantity.name}: ${withUnit(packedText(rows[j].values[i], rows[j].step), quantity.unit)}`];
  };
  const heightOf = (width) => Math.max(130, Math.min(aspect ? aspect * width : 0.62 * width, aspect ? 420 : 290));
  const {area, x, y, width, height} = plotFrame(figure, xAxis, yAxis, heightOf, tip, 52);
  const bar = colourBar(scale, quantity.name, quantity.unit, width);
  area.append(paint(rows, x, y, width, height, scale.colourOf),
              svg("g", {transform: `translate(0 ${height + 44})`}, bar));
  if (remark) figure.append(html("p", {class: "faint remark"}, remark));
}
