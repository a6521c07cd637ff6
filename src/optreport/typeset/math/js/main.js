// This file drives MathJax 3.2.2. It shares one scope with its neighbours, and its entry points are
// start, define, typeset and names, which take and give JSON.
"use strict";

const { input, output, adaptors, handlers } = MathJax._;

const PACKAGES = [
  "base", "ams", "amscd", "boldsymbol", "braket", "cancel", "centernot", "color", "gensymb", "mathtools", "mhchem",
  "newcommand", "textcomp", "textmacros", "upgreek", "verb", "optreport",
];
const DEFINITION_MAPS = ["new-Command", "new-Delimiter", "new-Environment", "mathtools-paired-delims"];

let tex, svg, page;

function compile(source, display) {
  const item = new page.options.MathItem(source, tex, display);
  item.setMetrics(16, 16 * svg.font.params.x_height, 1e6, 1e6, 1);
  tex.reset(); // it would remember labels
  item.root = tex.compile(item, page);
  return item;
}

// MathJax puts a numbered equation into a table of one cell.
function unwrapEquation(root) {
  const [table, ...others] = root.childNodes[0].childNodes;
  const row = !others.length && table?.isKind("mtable") && table.childNodes.length === 1 && table.childNodes[0];
  if (!row || row.childNodes.length !== 1 || row.getProperty("number") === undefined) return;
  root.setProperty("number", row.getProperty("number"));
  root.childNodes[0].setChildren(row.childNodes[0].childNodes[0].childNodes);
}

function layOut(item) {
  Object.assign(svg, { math: item, pxPerEm: 16, nodeMap: new Map(), container: svg.html("div") });
  item.root.setTeXclass(null);
  const math = svg.factory.wrap(item.root);
  math.getOuterBBox();
  math.toSVG(svg.svg("g"));
  return math;
}

const definitionMaps = () => DEFINITION_MAPS.map((name) => tex.parseOptions.handlers.retrieve(name));
const colours = () => tex.parseOptions.packageData.get("color").model;
let defined = [];

// Each formula starts from the document's definitions, whatever the one before has defined.
function restoreDefinitions() {
  definitionMaps().forEach((symbols, index) => (symbols.map = new Map(defined[index])));
  colours().userColors = new Map(defined[DEFINITION_MAPS.length]);
}

function answer(work) {
  try {
    return JSON.stringify(work());
  } catch (error) {
    if (!(error instanceof TexError)) throw error;
    return JSON.stringify({ error: { kind: error.id, message: error.message } });
  }
}

function start(metrics, symbols) {
  addToTex(JSON.parse(symbols));
  tex = new input.tex_ts.TeX({
    packages: PACKAGES,
    textmacros: { packages: ["text-base", "textcomp", "optreport-text"] },
    digits: /^(?:[0-9]+(?:\{,\}[0-9]{3}|,0[0-9]{2}(?![0-9]))*(?:\.[0-9]*)?|\.[0-9]+)/, // 1,000 is one number
    maxBuffer: 50000,
    maxMacros: 10000,
    formatError: (_, error) => { throw error; },
  });
  tex.postFilters.add(spaceOperators, -5.7);
  tex.postFilters.add(bracketValues, -5.6);
  tex.postFilters.add(takeNumbers, -5.5);
  svg = new output.svg_ts.SVG({ fontCache: "none", font: new output.svg.fonts.tex_ts.TeXFont() });
  useFonts(svg.font, JSON.parse(metrics));
  const handler = new handlers.html.HTMLHandler.HTMLHandler(adaptors.liteAdaptor.liteAdaptor());
  page = handler.create("", { InputJax: tex, OutputJax: svg });
  svg.setDocument(page);
}

function define(request) {
  const { source, fresh } = JSON.parse(request);
  if (fresh) defined = [];
  restoreDefinitions();
  return answer(() => {
    const { root } = compile(source, false);
    if (root.findNodes("text").length) refuse("this is not only a definition");
    defined = [...definitionMaps().map((symbols) => symbols.map), colours().userColors];
    return {};
  });
}

function typeset(request) {
  const { source, display, printed } = JSON.parse(request);
  values = printed;
  restoreDefinitions();
  return answer(() => {
    const item = compile(source, display);
    unwrapEquation(item.root);
    const markup = mathml(item.root);
    useTextFonts(item.root);
    const bracketed = values.flatMap((value, index) => (value.bracketed ? [index] : []));
    const result = { mathml: markup, lines: lines(layOut(item), display), bracketed };
    const breaks = item.root.findNodes("mspace").filter((space) => space.attributes.getExplicit("linebreak") === "newline");
    if (breaks.some((space) => space.parent.parent !== item.root)) {
      refuse("\\\\ cannot break a line inside a group. Use \\begin{aligned} … \\end{aligned}");
    }
    return result;
  });
}

// Lists the macros or the environments, for a suggestion after a slip.
function names(kind) {
  const maps = [...tex.parseOptions.handlers.get(kind)._configuration].map(({ item }) => item.map ?? new Map());
  return JSON.stringify(maps.flatMap((map) => [...map.keys()].map((name) => name.replace(/^\\/, ""))));
}
