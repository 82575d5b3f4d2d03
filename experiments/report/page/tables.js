// Tables with a column for each run, and for their difference.

/** Bars from a common zero, for values within `limits`. */
function barsOf(values, [low, high]) {
  const percent = (value) => 100 * value / (high - low || 1);
  return values.map((value, run) => Number.isFinite(value) && html("div", {
    style: `margin-left: ${percent(Math.min(value, 0) - low)}%; width: ${percent(Math.abs(value))}%; ` +
           `background: ${RUN_COLOURS[run]}`}));
}

/**
 * A row has a `name`, a `style`, `values` by run (undefined where a run has none) and perhaps a `remark`. Rows whose
 * style is "major" get bars if `hasBars`.
 */
function valueTable(heading, rows, {hasBars = false, digits = 5} = {}) {
  const hasTwoRuns = rows[0]?.values.length > 1;
  const limits = extentOf([0, ...rows.filter((row) => row.style === "major").flatMap((row) => row.values.slice(0, 2))]);
  const cell = (value) => html("td", {class: "number"}, value === undefined ? "" : numberText(value, digits));
  const withDifference = (values) =>
    values.length !== 2 ? values : [...values, values.includes(undefined) ? undefined : values[1] - values[0]];
  return html("table", {},
      html("thead", {}, html("tr", {}, html("th", {}, heading[0]),
          (hasTwoRuns ? SIDE_NAMES : [heading[1]]).map((name, run) =>
            html("th", {class: "number", style: hasTwoRuns ? `color: ${RUN_COLOURS[run]}` : ""}, name)),
          hasBars && html("th"), html("th"))),
      html("tbody", {}, rows.map(({name, style, values, remark}) => html("tr", {class: style},
          html("th", {}, name), withDifference(values).map(cell),
          hasBars && html("td", {class: "bars"}, style === "major" && barsOf(values, limits)),
          html("td", {class: "faint"}, remark)))));
}

/** The keys of some maps, each once, in order. */
function keysOf(maps) {
  return [...new Set(maps.flatMap((map) => [...map.keys()]))];
}

/** A map, since a component may be called "constructor". */
function mapOf(object) {
  return new Map(Object.entries(object ?? {}));
}

function sumOf(values) {
  return values.length === 0 ? undefined : values.reduce((sum, value) => sum + value);
}

function meansView(streams, hasTwoRuns) {
  const isFlat = (field) => (field.levels?.values.length ?? 1) === 1;
  const listed = streams.filter((stream) => stream.fields.some(isFlat));
  if (listed.length === 0) return null;
  const periods = ["Mean", "Mean of the second half", "Last record"];
  const cards = html("div", {class: "cards"});
  const show = (period) => cards.replaceChildren(...listed.map((stream) => {
    const frameOf = ({frames}) =>
      period === 2 ? frames.length - 1 : Math.max(0, frames.findIndex(({name}) => name === periods[period]));
    const fields = stream.fields.filter(isFlat);
    const rows = fields.map((field) => ({
      name: titleText(field.name + (field.levels ? ` at ${levelText(field, 0)}` : ""), field.unit),
      style: "major",
      remark: field.longName === field.name ? "" : field.longName,
      values: (hasTwoRuns ? [0, 1, DIFFERENCE] : [0]).map((run) =>
        field.sides.find((side) => side.run === run)?.profiles[frameOf(field)][0]),
    }));
    const times = new Set(fields.flatMap((field) => field.frames[frameOf(field)].times));
    return html("div", {}, html("h3", {}, stream.name, " ", html("span", {class: "faint"}, [...times].join("; "))),
                valueTable(["Field", "Value"], rows, {digits: 6}));
  }));
  show(0);
  return [html("div", {class: "controls"}, html("label", {}, "Time", menu("period", periods, 0, show))), cards];
}

/** Without `subtracts`, the column of differences stays empty. */
function budgetCard(name, budgets, subtracts) {
  const lines = budgets.map((budget) => mapOf(budget?.components));
  const rows = keysOf(lines).flatMap((component) => {
    const own = lines.map((line) => line.get(component));
    const fluxes = own.map((line) => mapOf(line?.fluxes));
    const change = {name: component, style: "major", values: own.map((line) => line?.change)};
    return keysOf(fluxes).length === 0 ? [change] : [
      change,
      ...keysOf(fluxes).map((flux) => ({name: flux, style: "minor", values: fluxes.map((all) => all.get(flux))})),
      {name: "residual", style: "minor", values: own.map((line) => line?.residual)},
    ];
  });
  if (rows.length === 0) return null;
  const total = (key) => lines.map((line) => sumOf([...line.values()].map((entry) => entry[key])));
  rows.push({name: "All components", style: "sum", values: total("change")},
            {name: "residual", style: "minor", values: total("residual")});
  if (!subtracts) rows.forEach((row) => row.values.push(undefined));
  const {unit} = budgets.find((budget) => budget);
  const title = name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  return html("div", {"data-budget": name}, html("h3", {}, titleText(title, unit)),
              valueTable(["Component", "Change"], rows, {hasBars: true, digits: 4}));
}

function budgetsView(runs) {
  const budgets = runs.map((run) => mapOf(run.summary?.budgets));
  const periods = new Set(budgets.flatMap((all) => [...all.values()]).filter(({since}) => since)
      .map(({since, until}) => ` from ${since} to ${until}`));
  const cards = keysOf(budgets).map((name) => budgetCard(name, budgets.map((all) => all.get(name)), periods.size < 2))
      .filter(Boolean);
  if (cards.length === 0) return notes([runs.some((run) => run.summary) ? "No component keeps a budget." : NO_SUMMARY]);
  return [
    notes([`Global mean rates${[...periods].join(" in A, and")}` +
           (periods.size < 2 ? "." : " in B. The times differ, so they are not subtracted; compare the means instead."),
           "Under each component's change of the air and of its own stores stand the fluxes that it declares, and " +
           "the residual: the change less those."]),
    html("div", {class: "cards"}, cards),
  ];
}

const NO_SUMMARY = "A run writes these when it reaches its end or its wall_limit.";

function timersView(runs) {
  const summaries = runs.map((run) => run.summary);
  if (!summaries.some(Boolean)) return notes([NO_SUMMARY]);
  const timers = summaries.map((summary) => mapOf(summary?.timers));
  const rowOf = (name, style, seconds) => ({
    name, style,
    values: seconds.map((time, run) =>
      time === undefined ? undefined : 1000 * time / Math.max(1, summaries[run].steps - summaries[run].first_step)),
    remark: seconds.map((time, run) =>
      time === undefined ? "–" : `${(100 * time / summaries[run].seconds).toFixed(1)}%`).join(", "),
  });
  const rows = keysOf(timers).map((name) => rowOf(name, "major", timers.map((all) => all.get(name))));
  rows.sort((a, b) => extentOf(b.values)[1] - extentOf(a.values)[1]);
  rows.push(rowOf("Whole step", "sum", summaries.map((summary) => summary?.seconds)));
  return [notes(["Wall-clock milliseconds a step on rank 0, and shares of the whole, since the run began or resumed."]),
          valueTable(["Part", "ms"], rows, {hasBars: true, digits: 3})];
}
