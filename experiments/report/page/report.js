// The page as a whole.

function counted(count, thing) {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}

function factsText(summary, isBox) {
  return [
    `${counted(summary.columns, "column")} × ${counted(summary.levels, "level")}`,
    `${counted(summary.steps, "step")} of ${numberText(summary.dt)} s` +
        (summary.first_step > 0 ? `, the last ${summary.steps - summary.first_step} after a restart` : ""),
    `${summary.device}, ${summary.precision}, ${counted(summary.ranks, "rank")}, ${counted(summary.threads, "thread")}`,
    `${numberText(summary.seconds, 3)} s` + (isBox ? "" : `, ${numberText(summary.sypd, 3)} simulated years a day`),
    `state hash ${summary.state_hash}`,
    `Ferrel ${summary.version}`,
  ].join(" · ");
}

/** Empty for a run that reached its end. */
function troubleText({summary, log}) {
  if (summary) return summary.finished ? "" : "The run stopped for its wall_limit, before its end.";
  const entries = log.split(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d {2}/m);
  if (entries.at(-1).startsWith("error: ")) return `The run is unfinished: ${entries.at(-1).slice(7).trim()}`;
  return "The run is unfinished: it is still going, or was killed.";
}

function runView(run, label) {
  const trouble = troubleText(run);
  return [
    html("p", {}, html("b", {}, label),
         run.name !== run.folder && `Experiment: ${run.name}. `,
         run.summary && html("span", {class: "faint"}, factsText(run.summary, run.wiring?.box))),
    run.origin !== "" && notes([`Branched from ${run.origin}`]),
    trouble !== "" && html("p", {class: "warning"}, trouble),
  ];
}

function changesView(changes) {
  if (changes.length === 0) return notes(["The two experiments are the same."]);
  return html("details", {id: "changes", ...(changes.length <= 8 && {open: ""})},
              html("summary", {}, `${counted(changes.length, "change")} from A to B`),
              html("ul", {}, changes.map((change) => html("li", {}, change))));
}

function filesView(runs) {
  const file = (run, name, text) => html("details", {},
      html("summary", {}, (runs.length > 1 ? `${SIDE_NAMES[run]}: ` : "") + name), html("pre", {}, text));
  return [["experiment.yaml", "experiment"], ["The end of ferrel.log", "log"]].map(([name, key]) =>
    html("div", {class: "cards"}, runs.map((facts, run) => file(run, name, facts[key]))));
}

function drawReport({runs, changes, streams}) {
  const hasTwoRuns = runs.length > 1;
  const browser = new FieldBrowser(streams, hasTwoRuns);
  const sections = [
    ["Fields", streams.length > 0 ? browser.element : notes(["There is no output stream."])],
    ["Means", meansView(streams, hasTwoRuns)],
    ["Budgets", budgetsView(runs)],
    ["Timers", timersView(runs)],
    ["Wiring", wiringView(runs)],
    ["Files", filesView(runs)],
  ].filter(([, content]) => content);

  const title = runs.map((run) => run.folder).join(" and ");
  document.title = `${title} · Ferrel`;
  document.body.append(
      html("header", {}, html("h1", {}, title),
           runs.map((run, place) => runView(run, hasTwoRuns && `${SIDE_NAMES[place]} is ${run.folder}. `)),
           hasTwoRuns && changesView(changes),
           html("nav", {}, sections.map(([name]) => html("a", {href: `#${name.toLowerCase()}`}, name)))),
      ...sections.map(([name, content]) => html("section", {id: name.toLowerCase()}, html("h2", {}, name), content)));
  browser.start();
}
