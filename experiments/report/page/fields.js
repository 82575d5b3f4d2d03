// The list of streams and fields, the controls, and the figures of the field that is chosen.

function frameText(frame) {
  const times = [...new Set(frame.times)];
  return frame.name === "" ? times[0] : times.length === 1 ? `${frame.name}, ${times[0]}` : frame.name;
}

/** The mean of means, or the last state; about 850 hPa, or the middle of a box. */
function firstChoice(field) {
  const frame = field.methods.includes("time: point") ? field.frames.length - 1 : 0;
  const axis = field.levels && readableAxis(field.levels);
  const heights = field.shownLevels.map((level) => axis?.values[level]);
  return {frame, level: axis?.isPressure ? nearest(heights, axis.unit === "hPa" ? 850 : 0.85) : heights.length >> 1};
}

class FieldBrowser {
  constructor(streams, hasTwoRuns) {
    this.hasTwoRuns = hasTwoRuns;
    this.picked = {};  // the texts of the frame and level that the reader chose, which other fields may have too
    this.choice = {logPressure: false};
    this.view = html("div", {class: "field"});
    this.figures = html("div");
    this.list = html("div", {class: "streams"}, streams.map((stream) => html("div", {},
        html("h3", {}, stream.name),
        stream.fields.map((field) => html("button",
            {title: field.longName, click: ({target}) => this.show(field, target)},
            field.name + (hasTwoRuns && field.sides.length === 1 ? ` (${SIDE_NAMES[field.sides[0].run]})` : ""))),
        notes(stream.notes))));
    this.element = html("div", {class: "browser"}, this.list, this.view);
    this.fields = streams.flatMap((stream) => stream.fields);
  }

  /** Once `element` is in the page. */
  start() {
    if (this.fields.length === 0) return;
    const first = Math.max(0, this.fields.findIndex((field) => field.name === "ta"));
    this.show(this.fields[first], this.list.querySelectorAll("button")[first]);
    addEventListener("resize", () => this.view.clientWidth !== this.drawnWidth && this.draw());
  }

  show(field, button) {
    for (const other of this.list.querySelectorAll("button")) other.setAttribute("aria-pressed", other === button);
    this.field = field;
    Object.assign(this.choice, firstChoice(field));
    const toggleLog = ({target}) => {
      this.choice.logPressure = target.checked;
      this.draw();
    };
    const hasPressures = field.levels?.values.length > 1 && readableAxis(field.levels).isPressure;
    this.view.replaceChildren(
        html("h3", {}, titleText(field.longName || field.name, field.unit), " ",
             html("span", {class: "faint"}, field.longName !== field.name && `${field.name} · `, field.methods)),
        html("div", {class: "controls"},
             this.control("frame", "Time", field.frames.map(frameText)),
             field.levels && this.control("level", "Level", field.shownLevels.map((level) => levelText(field, level))),
             hasPressures && html("label", {}, html("input", {
               type: "checkbox", name: "log", change: toggleLog, ...(this.choice.logPressure && {checked: ""})}),
               "Log pressure")),
        ...notes(field.notes), this.figures);
    this.draw();
  }

  /** A menu, and a slider that goes with it. */
  control(key, label, texts) {
    if (texts.includes(this.picked[key])) this.choice[key] = texts.indexOf(this.picked[key]);
    const choose = (index) => {
      select.selectedIndex = slider.value = this.choice[key] = index;
      this.picked[key] = texts[index];
      this.draw();
    };
    const select = menu(key, texts, this.choice[key], choose);
    const slider = html("input", {type: "range", name: key, "aria-label": label, max: texts.length - 1,
                                  value: this.choice[key], input: () => choose(Number(slider.value))});
    return html("label", {}, label, select, texts.length > 2 && slider);
  }

  draw() {
    hideTip();
    this.drawnWidth = this.view.clientWidth;
    // While the figures are empty the page would be shorter, and would scroll.
    this.figures.style.minHeight = `${this.figures.offsetHeight}px`;
    const panels = new Panels(this.field, this.choice, this.hasTwoRuns);
    const rows = panels.rows().map((row) => row.map((panel) => ({
      draw: panel.draw,
      figure: html("figure", {class: panel.kind, style: `flex: ${panel.weight} 1 300px`},
                   html("figcaption", {}, panel.title, html("span", {class: "faint"}, panel.subtitle))),
    })));
    this.figures.replaceChildren(
        html("div", {class: "totals"}, panels.totals().map(({name, text}) =>
          html("span", {}, html("span", {class: "faint"}, name), " ", html("b", {}, text)))),
        ...rows.map((row) => html("div", {class: "row"}, row.map(({figure}) => figure))));
    for (const {figure, draw} of rows.flat()) draw(figure);
    this.figures.style.minHeight = "";
  }
}
