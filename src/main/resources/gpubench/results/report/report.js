// Draws the plots that Plot.java describes, and fits and sorts the tables.
// @ts-check
/// <reference lib="dom" />

/** @typedef {{name: string, colour?: number, role: "measured" | "ceiling" | "cache", x: number[], y: number[]}} Curve */
/** @typedef {{name: string, ratio: number, low: number, high: number, faint: boolean}} Interval */
/** @typedef {{across: string, up: string, logarithmic: boolean, categories: string[], curves: Curve[], intervals?: Interval[]}} Plot */

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#8c564b", "#7f8c00", "#222222"];
const GREY = "#9aa3af66";
const DASHES = { measured: [], ceiling: [6, 4], cache: [2, 3] };
const FEW_POINTS = 40;
const FAINT = "#8a93a0";
// Ratios that span this factor get a logarithmic axis.
const WIDE = 8;
const LINE_HEIGHT_PX = 17;

const COMMON_OPTIONS = {
  animation: false,
  maintainAspectRatio: false,
  locale: "en-US",
  interaction: { mode: "nearest", intersect: false },
  plugins: { legend: { display: false } },
};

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
      ...COMMON_OPTIONS,
      scales: {
        x: { ...axisAcross(plot), title: { display: true, text: plot.across } },
        y: { beginAtZero: true, title: { display: true, text: plot.up } },
      },
    },
  });
}

/** Draws a row for each ratio, with a line for its interval. @param {HTMLCanvasElement} canvas @param {Interval[]} intervals */
function drawIntervals(canvas, intervals) {
  const figure = /** @type {HTMLElement} */ (canvas.closest("figure"));
  figure.classList.add("wide");
  // A name may take about two fifths of the width, and so is broken into lines.
  const letters = Math.max(12, Math.floor(figure.clientWidth / 18));
  const names = intervals.map(({ name }) => name.match(new RegExp(`\\S.{0,${letters - 1}}(?= |$)|\\S{1,${letters}}`, "gu")) ?? []);
  const lines = Math.max(...names.map((name) => name.length));
  figure.style.setProperty("--height", `${intervals.length * (lines + 0.75) * LINE_HEIGHT_PX + 70}px`);
  const rows = intervals.map(({ name, low, ratio, high, faint }, y) => ({
    label: name,
    data: [low, ratio, high].map((x) => ({ x, y })),
    borderColor: faint ? FAINT : COLOURS[0],
    backgroundColor: faint ? FAINT : COLOURS[0],
    pointStyle: ["line", "circle", "line"],
    pointRotation: 90,
    pointRadius: [7, 3.5, 7],
    borderWidth: 2,
    clip: false,
  }));
  const [top, bottom] = [-0.5, intervals.length - 0.5];
  const baseline = { label: "baseline", data: [{ x: 1, y: top }, { x: 1, y: bottom }], borderColor: FAINT, borderDash: DASHES.ceiling, borderWidth: 1.25, pointRadius: 0 };
  const span = Math.max(...intervals.map(({ high }) => high)) / Math.min(...intervals.map(({ low }) => low));
  new ChartLibrary(canvas, {
    type: "scatter",
    data: { datasets: [...rows, baseline] },
    options: {
      ...COMMON_OPTIONS,
      showLine: true,
      scales: {
        x: {
          type: span >= WIDE ? "logarithmic" : "linear",
          grace: "5%",
          title: { display: true, text: "times the baseline's rate" },
          afterBuildTicks: (/** @type {{ticks: {value: number}[]}} */ axis) => {
            // On a logarithmic axis, the labels of all ten digits would overlap.
            if (span >= WIDE) axis.ticks = axis.ticks.filter(({ value }) => /^[125]\.00/.test(value.toExponential(2)));
          },
        },
        y: {
          reverse: true,
          min: top,
          max: bottom,
          ticks: { autoSkip: false, callback: (/** @type {number} */ row) => names[row] },
          afterBuildTicks: (/** @type {{ticks: {value: number}[]}} */ axis) => {
            axis.ticks = names.map((_, value) => ({ value }));
          },
        },
      },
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
  const plot = plots[i];
  if (plot.intervals) {
    drawIntervals(canvas, plot.intervals);
  } else {
    draw(canvas, plot);
    addLegend(legends[i], plot);
  }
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
