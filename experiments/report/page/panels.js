// The figures of one field at one frame and level. A field's `sides` are its runs, and their difference if there are
// two. A panel has a `kind`, a `title`, a `subtitle` and a function that draws it once its figure has a width.

const DIFFERENCE = 2;
const SIDE_NAMES = ["A", "B", "B − A"];
const TOTAL_NAMES = {planet: "Global mean", box: "Horizontal mean", spectrum: "Sum", column: "Value", number: "Value"};

class Panels {
  /** `choice` has the `frame`, the place in the field's `shownLevels`, and `logPressure`. */
  constructor(field, choice, hasTwoRuns) {
    Object.assign(this, {field, hasTwoRuns, frame: choice.frame, shown: choice.level});
    this.level = field.shownLevels[choice.level];
    this.levelAxis = field.levels && readableAxis(field.levels, choice.logPressure);
    this.levelCount = field.levels?.values.length ?? 1;
    this.where = field.levels ? `at ${levelText(field, this.level)}` : "";
  }

  /** Those of one run stand in pairs; with two runs, each kind has a row. */
  rows() {
    const kinds = [this.maps(), this.sections(), this.history(), this.profiles(), this.series()];
    const all = kinds.flat();
    return (this.field.sides.length > 1 ? kinds : [all.slice(0, 2), all.slice(2)]).filter((row) => row.length > 0);
  }

  totals() {
    return this.field.sides.map((side) => ({
      name: this.titled([side], `${TOTAL_NAMES[side.kind]} ${this.where}`.trim()),
      text: withUnit(numberText(side.profiles[this.frame][this.level]), this.field.unit),
    }));
  }

  titled(sides, title) {
    return this.hasTwoRuns ? `${sides.map((side) => SIDE_NAMES[side.run]).join(" and ")}: ${title}` : title;
  }

  when(sides) {
    const {times, isMean} = this.field.frames[this.frame];
    const own = sides.length === 1 && sides[0].run !== DIFFERENCE ? [times[this.field.sides.indexOf(sides[0])]] : times;
    return (isMean ? "mean, " : "") + [...new Set(own)].join("; ");
  }

  quantity(side) {
    return {name: (side.run === DIFFERENCE ? "Δ " : "") + shortened(this.field.name, 24), unit: this.field.unit};
  }

  /** A panel for each side that `pictureOf` gives a picture. The runs share a scale. */
  coloured(kind, pictureOf) {
    const drawn = this.field.sides.map((side) => ({side, picture: pictureOf(side)})).filter(({picture}) => picture);
    const scales = [false, true].map((isDifference) => {
      const alike = drawn.filter(({side}) => (side.run === DIFFERENCE) === isDifference);
      return colourScale(alike.flatMap(({picture}) => picture.rows.flatMap((row) => row.values)), isDifference);
    });
    return drawn.map(({side, picture}) => ({
      kind, title: this.titled([side], picture.title), subtitle: picture.subtitle, weight: picture.aspect ? 6 : 2,
      draw: (figure) => colourPlot(figure, picture, scales[Number(side.run === DIFFERENCE)], this.quantity(side)),
    }));
  }

  /** A panel for the runs and one for their difference, of the sides that `curveOf` gives a curve. */
  curved(kind, curveOf) {
    const drawn = this.field.sides.map((side) => ({side, curve: curveOf(side)})).filter(({curve}) => curve);
    const groups = [];
    for (const one of drawn) {
      const last = groups.at(-1);
      if (last && one.side.run !== DIFFERENCE && last[0].curve.axis.name === one.curve.axis.name) last.push(one);
      else groups.push([one]);
    }
    return groups.map((group) => {
      const sides = group.map(({side}) => side);
      const curves = group.map(({side, curve}) => ({
        ...curve, colour: RUN_COLOURS[side.run], name: this.hasTwoRuns ? SIDE_NAMES[side.run] : this.field.name}));
      const {title, subtitle, log} = curves[0];
      return {
        kind, title: this.titled(sides, title), subtitle: subtitle ?? this.when(sides), weight: 2,
        draw: (figure) => curvePlot(figure, curves, {...this.quantity(sides[0]), log}, kind === "profile"),
      };
    });
  }

  maps() {
    return this.coloured("map", (side) => {
      if (side.maps.length === 0) return null;
      const slice = side.maps[this.frame * this.field.shownLevels.length + this.shown];
      const {values, step} = unpacked(slice);
      const [yAxis, xAxis] = side.axes.map((axis) => readableAxis(axis));
      const width = xAxis.values.length;
      const range = [slice.low, slice.high].map((limit) => numberText(limit, 4)).join(" to ");
      return {
        xAxis, yAxis, title: `Map ${this.where}`.trim(), subtitle: this.when([side]),
        remark: slice.low < slice.high && `From ${withUnit(range, this.field.unit)}`,
        rows: yAxis.values.map((_, j) => ({values: values.slice(j * width, (j + 1) * width), step})),
        aspect: side.kind === "planet" ? 0.5 : aspectOf(...side.axes),
      };
    });
  }

  sections() {
    const rowOf = (side, level) => unpacked(side.sections[this.frame * this.levelCount + level]);
    const storedAxis = (side) => side.axes.at(side.kind === "planet" ? 0 : -1);
    const titleOf = ({kind, axes}) => kind === "planet" ? "Zonal mean" : kind === "spectrum" ? "Spectrum" :
                                      axes.length === 2 ? `Mean along ${axes[0].name}` : "Section";
    const isCurve = (side) => this.levelCount === 1 || side.kind === "spectrum";
    return [
      ...this.coloured("section", (side) => side.sections.length > 0 && !isCurve(side) && {
        xAxis: readableAxis(storedAxis(side)), yAxis: this.levelAxis, title: titleOf(side), subtitle: this.when([side]),
        rows: this.levelAxis.values.map((_, level) => rowOf(side, level)),
        aspect: side.kind === "box" && aspectOf(this.field.levels, storedAxis(side)),
      }),
      ...this.curved("section", (side) => {
        if (side.sections.length === 0 || !isCurve(side)) return null;
        const row = rowOf(side, this.level);
        const hasPower = side.kind === "spectrum" && row.values.slice(1).some((value) => value > 0);
        const log = hasPower && side.run !== DIFFERENCE;
        return {...row, axis: readableAxis(storedAxis(side)), title: `${titleOf(side)} ${this.where}`.trim(), log};
      }),
    ];
  }

  timeAxisOf(side) {
    return timeAxis(side.times, this.field.clock, Math.max(...this.field.sides.map(({times}) => times.at(-1) ?? 0)));
  }

  blockText(sides) {
    const blocks = new Set(sides.filter((side) => side.times.length > 0).map((side) => side.block));
    return Math.max(...blocks) === 1 ? "every record" : `means of ${[...blocks].join(" and ")} records`;
  }

  history() {
    return this.coloured("history", (side) => side.axes.length === 0 && side.times.length > 1 &&
        this.levelCount > 1 && side.series.length === this.levelCount && {
      xAxis: this.timeAxisOf(side), yAxis: this.levelAxis, rows: side.series.map(unpacked), title: "Profiles in time",
      subtitle: this.blockText([side]),
    });
  }

  series() {
    if (this.field.sides.every((side) => side.times.length <= 1)) return [];
    return this.curved("series", (side) => side.series.length > 0 && {
      ...unpacked(side.series[this.shown]), axis: this.timeAxisOf(side),
      title: `${TOTAL_NAMES[side.kind]} ${this.where}`.trim(),
      subtitle: this.blockText(side.run === DIFFERENCE ? [side] : this.field.sides.slice(0, 2)),
    });
  }

  profiles() {
    if (this.levelCount === 1) return [];
    return this.curved("profile", (side) => ({
      ...unpacked(side.profiles[this.frame]), axis: this.levelAxis,
      title: side.axes.length === 0 ? "Profile" : `${TOTAL_NAMES[side.kind]} by level`,
    }));
  }
}

function aspectOf(yAxis, xAxis) {
  const [height, width] = [yAxis, xAxis].map((axis) => extentOf(axis.values)).map(([low, high]) => high - low);
  return height / width || 1;
}

function levelText(field, level) {
  const axis = readableAxis(field.levels);
  const value = withUnit(numberText(axis.values[level], 4), axis.unit);
  return axis.unit === "hPa" ? value : axis.isPressure ? `level ${value}` : `${axis.name} = ${value}`;
}
