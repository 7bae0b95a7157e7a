"use strict";

const NARROWEST_PANEL = 270, AXIS_ROOM = 80, MOST_LEGEND_COLUMNS_ON_A_PHONE = 2, SETTLE_MS = 200;
const COPIED_MS = 2000;
// The interpreter evaluates expressions without eval(), which the page's policy forbids.
const OPTIONS = { actions: false, renderer: "svg", ast: true };

const specOf = (figure) => JSON.parse(figure.querySelector("script").textContent);

// The saved layout, refitted to the page. The page has its own heading.
function fitted(figure, room, spare) {
  const { title, ...spec } = specOf(figure);
  const [panels] = spec.vconcat;
  panels.columns = Math.max(1, Math.min(panels.columns, Math.floor(room / NARROWEST_PANEL)));
  const width = Math.max(120, Math.floor((room - spare) / panels.columns) - AXIS_ROOM);
  spec.params[0].value = width;
  for (const panel of panels.concat) panel.width = width;
  if (room < 2 * NARROWEST_PANEL) spec.config.legend.columns = MOST_LEGEND_COLUMNS_ON_A_PHONE;
  return spec;
}

async function draw(figure) {
  const chart = figure.querySelector(".chart");
  const room = figure.clientWidth;
  let drawn = await vegaEmbed(chart, fitted(figure, room, 0), OPTIONS);
  // How much room the axes take is known only once they are drawn.
  const excess = chart.querySelector("svg").getAttribute("width") - room;
  if (excess > 0) {
    drawn.finalize();
    drawn = await vegaEmbed(chart, fitted(figure, room, excess), OPTIONS);
  }
  await improveTooltips(drawn.view);
  return drawn;
}

// Leaves out what a row lacks, and opens on a tap too, since a finger does not hover.
function improveTooltips(view) {
  const plain = view.tooltip();
  const known = (row) => Object.entries(row).filter(([, cell]) => !/^(null|NaN)$/.test(cell));
  const show = (handler, event, item, row) => plain(handler, event, item, row && Object.fromEntries(known(row)));
  view.addEventListener("click", (event, item) => show(null, event, item, item?.tooltip));
  return view.tooltip(show).runAsync();
}

async function copy(figure, button) {
  await navigator.clipboard.writeText(figure.querySelector("pre").textContent);
  button.textContent = "Copied";
  setTimeout(() => { button.textContent = "Copy SQL"; }, COPIED_MS);
}

async function save(figure, format) {
  const { view, finalize } = await vegaEmbed(document.createElement("div"), specOf(figure), OPTIONS);
  const link = document.createElement("a");
  link.href = await view.toImageURL(format, format === "png" ? 3 : 1);
  link.download = `${figure.id}.${format}`;
  link.click();
  finalize();
}

function tabulate(figure) {
  const rows = specOf(figure).data.values;
  const names = Object.keys(rows[0]).filter((name) => !name.startsWith("_"));
  const table = document.createElement("table");
  const add = (tag, cells) => {
    const line = table.insertRow();
    for (const cell of cells) line.appendChild(document.createElement(tag)).textContent = cell;
  };
  add("th", names);
  for (const row of rows) add("td", names.map((name) => row[name]));
  figure.querySelector(".data div").replaceChildren(table);
}

const figures = [...document.querySelectorAll("figure")];
const views = new Map();
let drawnWidth = 0, drawing = Promise.resolve();

async function drawAll() {
  if (document.body.clientWidth === drawnWidth) return;
  drawnWidth = document.body.clientWidth;
  delete document.body.dataset.drawn;
  for (const figure of figures) {
    views.get(figure)?.finalize();
    // One figure that fails must not take the others with it.
    views.set(figure, await draw(figure).catch((error) => console.error(figure.id, error)));
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.dataset.drawn = drawnWidth;
}

for (const figure of figures) {
  for (const button of figure.querySelectorAll("[data-save]")) {
    button.addEventListener("click", () => save(figure, button.dataset.save));
  }
  figure.querySelector("[data-copy]").addEventListener("click", (event) => copy(figure, event.target));
  figure.querySelector(".data").addEventListener("toggle", () => tabulate(figure), { once: true });
}
const redraw = () => { drawing = drawing.then(drawAll); };
// Dragging a window and capturing the page both pass through widths that do not last.
let settling;
window.addEventListener("resize", () => {
  clearTimeout(settling);
  settling = setTimeout(redraw, SETTLE_MS);
});
redraw();
