// The components in the order in which they run, with arrows for the fields that pass between them.

function componentView({name, fields}) {
  return [html("h3", {}, name), html("table", {}, fields.map((field) => html("tr", {class: "major"},
      html("td", {class: "faint number"}, field.verb), html("td", {}, titleText(field.name, field.unit)),
      html("td", {class: "faint"}, field.note))))];
}

function wiringDiagram({components, edges, lags}) {
  const [pitch, boxWidth, boxHeight, reach] = [48, 230, 38, 130];
  const details = html("div");
  const links = edges.filter(({from, to}) => from !== to).map(({from, to, changes, fields}) => {
    const side = to > from ? 1 : -1;
    const x = reach + (side > 0 ? boxWidth : 0);
    const [start, end] = [from, to].map((place) => place * pitch + boxHeight / 2 + (changes ? 5 : -5));
    const far = x + side * (24 + 1.3 * (reach - 24) * Math.abs(to - from) / components.length);
    const verb = changes ? "changes, in" : "supplies to";
    const lines = [`${components[from].name} ${verb} ${components[to].name}:`, ...fields];
    const element = svg("g", {class: changes ? "link changes" : "link",
                              pointermove: (event) => showTip(event, lines), pointerleave: hideTip},
        svg("path", {d: `M${x} ${start}C${far} ${start} ${far} ${end} ${x + 7 * side} ${end}`}),
        svg("polygon", {points: `${x},${end} ${x + 8 * side},${end - 3.5} ${x + 8 * side},${end + 3.5}`}));
    return {from, to, element};
  });
  const choose = (place) => {
    nodes.forEach((node, other) => node.classList.toggle("chosen", other === place));
    for (const {from, to, element} of links) element.classList.toggle("chosen", from === place || to === place);
    details.replaceChildren(...componentView(components[place]));
  };
  const nodes = components.map(({name, type, every}, place) => svg("g", {
    class: "node", transform: `translate(${reach} ${place * pitch})`, role: "button", tabindex: 0,
    click: () => choose(place), focus: () => choose(place)},
    svg("rect", {width: boxWidth, height: boxHeight, rx: 5}),
    svg("text", {x: 10, y: 16, "font-weight": 600}, shortened(name, 26)),
    svg("text", {x: 10, y: 31, class: "faint"},
        type === "output" ? "output stream" : shortened(`${type === name ? "" : `${type}, `}every ${every}`, 36))));
  if (components.length > 0) choose(0);

  const [width, height] = [boxWidth + 2 * reach, components.length * pitch];
  return [
    html("div", {class: "wiring"},
         svg("svg", {width, height, viewBox: `0 -1 ${width} ${height}`}, links.map(({element}) => element), nodes),
         details),
    lags.length > 0 && html("details", {}, html("summary", {}, "Values that are read before their writer has run"),
                            html("ul", {}, lags.map((lag) => html("li", {}, lag)))),
  ];
}

function wiringView(runs) {
  const areSame = JSON.stringify(runs[0].wiring) === JSON.stringify(runs.at(-1).wiring);
  return [
    notes(["Components run from the top down. Blue arrows supply fields, and orange ones change another component's. " +
           "Choose a component to see its fields."]),
    (areSame ? runs.slice(0, 1) : runs).map((run, place) => [
      runs.length > 1 && html("h3", {}, areSame ? "A and B" : SIDE_NAMES[place]),
      run.wiring ? wiringDiagram(run.wiring) : notes(["The run's folder has no wiring.json."]),
    ]),
  ];
}
