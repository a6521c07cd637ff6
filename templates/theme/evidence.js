// Each computed number, claim, table and figure opens what stands behind it. evidence.py gathers that.
const evidence = JSON.parse(document.getElementById("evidence").textContent);

const code = (text) => make("code", {}, text);
const pairs = (rows, marked = () => false) =>
  make("dl", {}, ...rows.flatMap(([name, value]) => {
    const className = marked(name) ? "marked" : "";
    return [make("dt", { className }, name), make("dd", { className }, value)];
  }));
const fold = (summary, open, ...content) => make("details", { open }, make("summary", {}, ...summary), ...content);

function stepOf(result, open = false) {
  const step = evidence.steps[result.step];
  const listing = fold(["The code of ", code(result.step), " in ", code(step.file)], open, make("pre", { tabIndex: 0 }, step.code));
  return make("div", {}, ...result.notes.map((note) => make("p", {}, `Provenance: ${note}.`)), listing);
}

function testOf(name) {
  const finding = evidence.results[name];
  return [
    make("p", {}, "The finding ", code(name), make("b", {}, finding.holds ? " holds" : " is false"),
      finding.test ? `: ${finding.test}.` : "."),
    finding.about && make("p", {}, finding.about),
    finding.evidence.length && pairs(finding.evidence),
  ];
}

// The number is right whether or not its finding holds, so the verdict is left to the claim's mark.
function measuredBy(finding, name, column) {
  const inputs = finding.inputs.flatMap((path) => [", ", code(path)]).slice(1);
  return [
    make("p", {}, code(column), " in ", code(finding.path), ". The finding ", code(name), " works it out",
      inputs.length && " from ", ...inputs, "."),
    finding.evidence.length && pairs(finding.evidence, (key) => key === column.split(/[.[]/)[0]),
    stepOf(finding),
  ];
}

function runsOf(runs) {
  const rest = runs.count - runs.values.length;
  return fold([`The ${runs.count.toLocaleString("en")} values of `, code(runs.metric), " behind it"], true,
    pairs(runs.values.map(([label, value]) => [`${runs.by} ${label}`, value])),
    make("p", {}, rest ? `${rest.toLocaleString("en")} more are in ` : "From ", code(evidence.results[runs.name].path), "."));
}

function numberOf({ exact, operation, parts, name, column, row }) {
  const heading = make("p", { className: "exact" }, exact);
  if (parts) {
    return [heading, make("p", {}, "The text works it out as ", code(operation), ", from:"), ...parts.flatMap(numberOf)];
  }
  const result = evidence.results[name];
  if (result.kind === "finding") return [heading, ...measuredBy(result, name, column)];
  const [cells, runs] = [result.rows[row], result.runs[`${row} ${column}`]];
  const isPart = (key) => [column, `${column}_mean`, `${column}_std`].includes(key);
  return [
    heading,
    make("p", {}, code(column), row !== null && row >= 0 ? ` in row ${row + 1} of ` : " in ", code(result.path), ". ",
      result.about),
    cells && fold(["The row"], !runs, pairs(Object.entries(cells), isPart)),
    runs && runsOf(runs),
    stepOf(result),
    runs && stepOf(evidence.results[runs.name]),
  ];
}

function opens(element, label, content) {
  const toggle = (event) => {
    if (event.type === "keydown" && !["Enter", " "].includes(event.key)) return;
    if (event.type === "click" && !getSelection().isCollapsed && element.contains(getSelection().anchorNode)) return;
    event.preventDefault();
    if (opener === element) closePanel();
    else openPanel(element, label, content());
  };
  element.addEventListener("click", toggle);
  element.addEventListener("keydown", toggle);
  Object.assign(element, { tabIndex: 0, ariaHasPopup: "dialog" }).classList.add("evidenced");
  return element;
}

for (const span of all("main [data-value]:not(a [data-value])")) {
  opens(span, "Evidence", () => numberOf(evidence.values[span.dataset.value])).role = "button";
}

for (const mark of all("[data-test]")) {
  const name = mark.dataset.test;
  const finding = evidence.results[name];
  Object.assign(mark, { role: "button", ariaLabel: `The test of this claim: ${name}` });
  mark.classList.add(finding.holds ? "holds" : "fails");
  opens(mark, "The claim's test", () => [...testOf(name), stepOf(finding, true)]);
}

// A table is one stop for the Tab key, and the arrows move among its numbers.
function openCells(table, name) {
  const headers = [...table.rows[0].cells];
  const grid = [...table.tBodies[0].rows].map((row) =>
    [...row.cells].filter((cell) => {
      const column = headers[cell.cellIndex]?.dataset.column;
      const number = Number(cell.dataset.row ?? row.dataset.row); // a cell may show another row than its line
      const cells = cell.dataset.row !== "" && evidence.results[name].rows[number];
      if (!column || !cells) return false;
      const exact = cells[column] ?? `${cells[`${column}_mean`]} ± ${cells[`${column}_std`]}`;
      opens(cell, "Evidence", () => numberOf({ exact, name, column, row: number })).tabIndex = -1;
      return true;
    }));
  const moves = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
  if (grid[0]?.[0]) grid[0][0].tabIndex = 0;
  table.addEventListener("keydown", (event) => {
    const row = grid.findIndex((cells) => cells.includes(event.target));
    if (row < 0 || !moves[event.key]) return;
    const [down, right] = moves[event.key];
    const next = grid[row + down]?.[grid[row].indexOf(event.target) + right];
    if (!next) return;
    event.preventDefault();
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  });
}

async function download(file, key) {
  const bytes = Uint8Array.from(atob(evidence.files[key]), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const href = URL.createObjectURL(await new Response(stream, { headers: { "Content-Type": "text/csv" } }).blob());
  make("a", { href, download: file }).click();
}

for (const [label, block] of Object.entries(evidence.blocks)) {
  const figure = document.getElementById(label);
  const result = evidence.results[block.result];
  const files = block.files.map(([file, key]) =>
    key ? make("button", { onclick: () => download(file, key), ariaLabel: `Download ${file}` }, `↓ ${file}`)
      : make("span", {}, `${file} is too large to include`));
  const about = () => [make("p", {}, code(result.path), ". ", result.about), stepOf(result, true)];
  figure.append(make("div", { className: "tools" }, ...files, opens(make("button", {}, "code"), "Code", about)));
  if (result.kind === "table") openCells(figure.querySelector("table"), block.result);
}
