// Draws the plots that Plot.java describes, and fits and sorts the tables.
// @ts-check
/// <reference lib="dom" />

/** @typedef {{name: string, colour?: number, role: "measured" | "ceiling" | "cache", x: number[], y: number[]}} Curve */
/** @typedef {{across: string, up: string, logarithmic: boolean, categories: string[], curves: Curve[]}} Plot */

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#8c564b", "#7f8c00", "#222222"];
const GREY = "#9aa3af66";
const DASHES = { measured: [], ceiling: [6, 4], cache: [2, 3] };
const FEW_POINTS = 40;

/** @type {new (canvas: HTMLCanvasElement, settings: object) => unknown} */
const ChartLibrary = Reflect.get(globalThis, "Chart");

/** @param {Curve} curve */
function colourOf(curve) {
  return curve.colour === undefined ? GREY : COLOURS[curve.colour];
}

/** @param {Plot} plot @param {Curve} curve */
function dataset(plot, curve) {
  const colour = colourOf(curve);
  const leading = curve.role === "measured" && curve.colour !== undefined;
  return {
    label: curve.name,
    data: curve.x.map((x, i) => ({ x: plot.categories[x] ?? x, y: curve.y[i] })),
    borderColor: colour,
    backgroundColor: colour,
    borderDash: DASHES[curve.role],
    borderWidth: leading ? 2 : 1.25,
    pointRadius: curve.x.length === 1 || (leading && curve.x.length <= FEW_POINTS) ? 3 : 0,
    maxBarThickness: 64,
    clip: false,
  };
}

/** @param {Plot} plot */
function axisAcross(plot) {
  if (!plot.logarithmic) {
    return plot.categories.length > 0 ? { type: "category" } : { type: "linear", min: 0 };
  }
  const powers = plot.curves.flatMap((curve) => curve.x).map(Math.log2);
  const lowest = Math.floor(powers.reduce((a, b) => Math.min(a, b)));
  const highest = Math.max(lowest + 1, Math.ceil(powers.reduce((a, b) => Math.max(a, b))));
  return {
    type: "logarithmic",
    min: 2 ** lowest,
    max: 2 ** highest,
    ticks: { callback: String },
    // Dataset sizes are thought of in powers of two.
    afterBuildTicks: (/** @type {{ticks: {value: number}[]}} */ axis) => {
      axis.ticks = Array.from({ length: highest - lowest + 1 }, (_, i) => ({ value: 2 ** (lowest + i) }));
    },
  };
}

/** @param {HTMLCanvasElement} canvas @param {Plot} plot */
function draw(canvas, plot) {
  new ChartLibrary(canvas, {
    type: plot.categories.length > 0 ? "bar" : "line",
    data: { labels: plot.categories, datasets: plot.curves.map((curve) => dataset(plot, curve)) },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: "en-US",
      interaction: { mode: "nearest", intersect: false },
      scales: {
        x: { ...axisAcross(plot), title: { display: true, text: plot.across } },
        y: { beginAtZero: true, title: { display: true, text: plot.up } },
      },
      plugins: { legend: { display: false } },
    },
  });
}

/** The library's own legend would cut long names off, and take the plot's room. @param {Element} list @param {Plot} plot */
function addLegend(list, plot) {
  const byName = new Map(plot.curves.map((curve) => [curve.colour === undefined ? "others" : curve.name, curve]));
  for (const [name, curve] of byName) {
    const item = list.appendChild(document.createElement("li"));
    item.textContent = name;
    item.className = curve.role;
    item.style.setProperty("--colour", colourOf(curve));
  }
}

/** Stacks each table that would be cut off. */
function fitTables() {
  for (const table of document.querySelectorAll("table")) {
    table.classList.remove("stacked");
    table.classList.toggle("stacked", table.offsetWidth > (table.parentElement?.clientWidth ?? 0));
  }
}

/** Figures sort from the highest first, and an empty cell is always last. @param {HTMLTableElement} table @param {HTMLTableCellElement} heading */
function sortBy(table, heading) {
  const numeric = heading.classList.contains("number");
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
  for (const other of table.rows[0].cells) {
    other.ariaSort = null;
  }
  heading.ariaSort = descending ? "descending" : "ascending";
  const rows = [...table.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    const [textA, textB] = [a, b].map((cell) => cell.textContent ?? "");
    const order = numeric ? Number(a.dataset.key) - Number(b.dataset.key) : textA.localeCompare(textB, "en", { numeric: true });
    return Number(textA === "") - Number(textB === "") || (descending ? -order : order);
  });
  table.tBodies[0].append(...rows);
}

/** @type {Plot[]} */
const plots = JSON.parse(document.getElementById("plots")?.textContent ?? "[]");
const legends = document.querySelectorAll(".legend");
document.querySelectorAll("canvas").forEach((canvas, i) => {
  draw(canvas, plots[i]);
  addLegend(legends[i], plots[i]);
});
for (const table of document.querySelectorAll("table")) {
  for (const heading of table.rows[0].cells) {
    heading.addEventListener("click", () => sortBy(table, heading));
    for (const row of table.tBodies[0].rows) {
      row.cells[heading.cellIndex].dataset.heading = heading.textContent ?? "";
    }
  }
}
fitTables();
addEventListener("resize", fitTables);
document.addEventListener("toggle", fitTables, true);
