// This file drives MathJax 3.2.2, whose components mathjax.py has loaded. Its entry points are
// start, define, typeset and names, which take and give JSON.
"use strict";

const { core, input, output, adaptors, handlers } = MathJax._;
const { TEXCLASS } = core.MmlTree.MmlNode;
const { CommandMap, RegExpMap } = input.tex.SymbolMap;
const { Configuration } = input.tex.Configuration;
const TexError = input.tex.TexError.default;
const Newcommand = input.tex.newcommand.NewcommandMethods.default;
const ParseUtil = input.tex.ParseUtil.default;

const PACKAGES = [
  "base", "ams", "amscd", "boldsymbol", "braket", "cancel", "centernot", "color", "gensymb", "mathtools", "mhchem",
  "newcommand", "textcomp", "textmacros", "upgreek", "optreport",
];
const DEFINITION_MAPS = ["new-Command", "new-Delimiter", "new-Environment", "mathtools-paired-delims"];
const FIRST_VALUE = 0xe100; // as in mathjax.py
const SMALL_CAPITALS = 0.8;
// Words are set in the text's fonts. Each has the variant that supplies what it lacks.
const TEXT_FACES = {
  normal: "text", bold: "text-bold", italic: "text-italic", "-tex-mathit": "text-italic",
  "bold-italic": "text-bold-italic", monospace: "code", "small-caps": "small-caps",
};
const MATHML_ATTRIBUTES = new Set(["display", "mathvariant", "linethickness", "notation", "accent", "accentunder"]);

let tex, svg, page, values;

// ---- Additions to TeX ----

function refuse(cause) {
  throw new TexError("Refused", cause.replaceAll("%", "%%"));
}

function valueAtom(parser, character, mathvariant) {
  const index = character.charCodeAt(0) - FIRST_VALUE;
  const { kind, parts, compound } = values[index];
  const token = (kind, text) => parser.create("token", kind, mathvariant ? { mathvariant } : {}, text);
  const nodes = parts.flatMap(([text, power]) => [
    ...(text ? [token(kind, text)] : []),
    ...(power ? [parser.create("node", "msup", [token("mn", "10"), token("mn", power)])] : []),
  ]);
  const atom = parser.create("node", "TeXAtom", nodes);
  atom.attributes.set("data-value", index);
  atom.setProperty("compound", compound);
  return atom;
}

function pushValue(parser, character) {
  const index = character.charCodeAt(0) - FIRST_VALUE;
  const { kind, parts } = values[index];
  parser.Push(kind === "mo"
    ? parser.create("token", "mo", { "data-value": index, stretchy: false }, parts[0][0])
    : valueAtom(parser, character, parser.stack.env.font));
}

function pushValueInText(parser, character) {
  parser.saveText();
  parser.PushMath(valueAtom(parser, character, parser.stack.env.mathvariant));
}

const commands = {
  NewCommand(parser, name) {
    parser.GetStar();
    Newcommand.NewCommand(parser, name);
  },
  ProvideCommand(parser, name) {
    parser.GetStar();
    const start = parser.i;
    const known = parser.lookup("macro", parser.GetArgument(name).trim().slice(1));
    const { map } = parser.configuration.handlers.retrieve("new-Command");
    const before = new Map(map);
    parser.i = start;
    Newcommand.NewCommand(parser, name);
    if (known) parser.configuration.handlers.retrieve("new-Command").map = before;
  },
  SmallCaps(parser, name) {
    parser.PushAll(ParseUtil.internalMath(parser, parser.GetArgument(name), undefined, "small-caps"));
  },
  SmallCapsInText(parser, name) {
    parser.Push(parser.ParseTextArg(name, { mathvariant: "small-caps" }));
  },
  Refuse(parser, name, cause) {
    refuse(`${name} ${cause}`);
  },
};

function addToTex() {
  const noReference = ["Refuse", "cannot stand here. Put the reference outside the formula"];
  const references = { ref: noReference, eqref: noReference };
  const value = /^[\ue100-\uf8ff]$/;
  new RegExpMap("optreport-values", pushValue, value);
  new RegExpMap("optreport-text-values", pushValueInText, value);
  new CommandMap("optreport-commands", {
    newcommand: "NewCommand", renewcommand: "NewCommand", DeclareRobustCommand: "NewCommand",
    providecommand: "ProvideCommand", textsc: "SmallCaps", ...references,
  }, commands);
  new CommandMap("optreport-text-commands", {
    textsc: "SmallCapsInText", "\\": ["Refuse", "cannot break a line inside \\text"], ...references,
  }, commands);
  Configuration.create("optreport", {
    priority: 0, handler: { character: ["optreport-values"], macro: ["optreport-commands"] },
  });
  Configuration.create("optreport-text", {
    priority: 0, parser: "text", handler: { character: ["optreport-text-values"], macro: ["optreport-text-commands"] },
  });
}

// A value such as −3 or 1 × 10⁻⁷ takes parentheses before a power and after a division sign.
function bracketValues({ data }) {
  for (const atom of data.getList("TeXAtom").filter((node) => node.getProperty("compound"))) {
    let whole = atom;
    while (whole.parent.childNodes.length === 1 && whole.parent.parent) whole = whole.parent;
    const siblings = whole.parent.childNodes;
    const before = siblings[siblings.indexOf(whole) - 1]?.coreMO();
    const raised = ["msup", "msubsup"].includes(whole.parent.kind) && siblings[0] === whole;
    const divides = whole.parent.isKind("mrow") || whole.parent.isInferred;
    if (!raised && !(divides && before?.isToken && ["/", "÷"].includes(before.getText()))) continue;
    const bracket = (text) =>
      atom.factory.create("mo", { stretchy: false }, [atom.factory.create("text").setText(text)]);
    const row = atom.childNodes[0];
    row.setChildren([bracket("("), ...row.childNodes, bracket(")")]);
    values[atom.attributes.get("data-value")].bracketed = true;
  }
}

// MathJax spaces the words of \operatorname{arg\,min} as operators, and the whole as none once it has limits.
function spaceOperators({ data }) {
  for (const atom of data.getList("TeXAtom").filter((node) => node.texClass === TEXCLASS.OP)) {
    const words = atom.childNodes[0].childNodes;
    if (words.length < 2) continue;
    for (const word of words) word.setProperty("autoOP", false);
    const scripts = atom.parent;
    if (!(scripts.isKind("msubsup") || scripts.isKind("munderover")) || scripts.childNodes[0] !== atom) continue;
    const whole = atom.factory.create("TeXAtom", { texClass: TEXCLASS.OP });
    whole.texClass = TEXCLASS.OP;
    scripts.parent.replaceChild(whole, scripts);
    whole.appendChild(scripts);
  }
}

// The page places the numbers, so they are taken out of the rows, and no table fills the line.
function takeNumbers({ data }) {
  for (const table of data.getList("mtable")) {
    delete table.attributes.getAllAttributes().width;
    const isSpread = /fit/.test(table.attributes.getExplicit("columnwidth")); // as flalign is
    if (isSpread) table.attributes.set("columnspacing", "0em 2em ".concat("2em 0em 2em ".repeat(9)).trim());
    table.setChildren(table.childNodes.map((row) => {
      if (!row.isKind("mlabeledtr")) return row;
      const [label, ...cells] = row.childNodes;
      const number = /^number\s(\d+)$/.exec(label.findNodes("mtext")[0]?.getText());
      if (!number) refuse("\\tag cannot stand here. Put {#eq-name} after the closing $$");
      const plain = data.nodeFactory.create("node", "mtr", cells);
      plain.setProperty("number", Number(number[1]));
      return plain;
    }));
  }
}

// ---- Our fonts in place of MathJax's ----

// Where a variant has a form of its own that our fonts lack, such as a large bracket, MathJax's outline stays.
function useFonts(font, metrics) {
  const original = font.getChar.bind(font);
  const fallbacks = Object.fromEntries(Object.entries(TEXT_FACES).map(([variant, face]) => [face, variant]));
  for (const face in fallbacks) font.createVariant(face);
  fallbacks["small-caps"] = "text";
  const glyph = ([face, character, height, depth, width, slant, skew], scale = 1) => {
    const em = (size) => (size * scale) / 1000;
    const name = `#${face} ${character.codePointAt(0)} ${scale} ${width}`; // drawing.py reads this "outline"
    return [em(height), em(depth), em(width), { p: name, ic: em(slant), sk: em(skew) }];
  };
  const find = (variant, code) => {
    const letter = String.fromCodePoint(code);
    const capital = variant === "small-caps" && letter.toUpperCase() !== letter && letter.toUpperCase();
    if (capital.length === 1 && metrics.text[capital.charCodeAt(0)]) {
      return glyph(metrics.text[capital.charCodeAt(0)], SMALL_CAPITALS);
    }
    const own = metrics[variant === "-tex-mathit" ? "text-italic" : variant]?.[code];
    if (own) return glyph(own);
    if (variant in fallbacks) return find(fallbacks[variant], code);
    const theirs = original(variant, code);
    const special = variant === "-size4" || (variant !== "italic" && theirs !== original("normal", code));
    const ours = metrics.normal[code];
    if (special && theirs) return theirs;
    return ours ? glyph(ours) : theirs?.[3]?.smp ? find("normal", theirs[3].smp) : theirs;
  };
  font.delimiters[0x2016] = font.delimiters[0x2225]; // its smallest \left\lVert is too short for a norm
  const found = new Map();
  font.getChar = (variant, code) => {
    const key = `${variant} ${code}`;
    if (!found.has(key)) found.set(key, find(variant, code));
    return found.get(key);
  };
}

function useTextFonts(root) {
  root.walkTree((node) => {
    const face = node.isKind("mtext") && TEXT_FACES[node.attributes.get("mathvariant")];
    if (!face) return;
    node.attributes.set("mathvariant", face);
    const isValue = node.parent.parent.attributes.getExplicit("data-value") !== undefined;
    if (face === "code" || isValue) return;
    for (const text of node.childNodes) text.setText(text.getText().replaceAll("---", "—").replaceAll("--", "–"));
  });
}

// ---- What goes back to Python ----

// Only attributes that carry meaning are kept, so that a formula cannot bring a link or a style.
function mathml(node) {
  const escaped = (text) => String(text).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  if (node.isKind("text")) return escaped(node.getText());
  const inside = node.childNodes.map(mathml).join("");
  if (node.isInferred) return inside;
  const tag = ["TeXAtom", "mstyle", "mpadded", "MathChoice"].includes(node.kind) ? "mrow" : node.kind;
  const attributes = Object.entries(node.attributes.getAllAttributes())
    .filter(([name]) => MATHML_ATTRIBUTES.has(name))
    .map(([name, value]) => ` ${name}="${escaped(value === "-tex-calligraphic" ? "script" : value)}"`)
    .filter((attribute) => !/"-|small-caps/.test(attribute));
  return `<${tag}${attributes.join("")}>${inside}</${tag}>`;
}

function element(node) {
  return [node.kind, node.attributes ?? {}, node.children?.map(element) ?? [], node.value ?? ""];
}

function breakAfter({ node }) {
  if (node.attributes.getExplicit("linebreak") === "newline") return "line";
  const space = node.isKind("mstyle") && node.childNodes[0].childNodes.length === 1 && node.childNodes[0].childNodes[0];
  if (space && space.isKind("mspace") && parseFloat(space.attributes.get("width")) >= 1) {
    return space.attributes.get("width").endsWith("em") ? "quad" : "";
  }
  return { [TEXCLASS.REL]: "relation", [TEXCLASS.BIN]: "operator" }[node.texClass] ?? "";
}

function atoms(row) {
  let x = 0;
  return row.childNodes.map((child) => {
    const { L, w, R, h, d, rscale } = child.getOuterBBox();
    const left = x + L * rscale;
    x += (L + w + R) * rscale;
    const box = { left, right: left + w * rscale, height: h * rscale, depth: d * rscale };
    return { ...box, after: breakAfter(child), element: element(child.element) };
  });
}

// The wrapper that holds all of a formula, past the groups that hold only one thing.
function innermost(wrapper) {
  const isGroup = ({ node }) => ["math", "TeXAtom", "inferredMrow"].includes(node.kind);
  return isGroup(wrapper) && wrapper.childNodes.length === 1 ? innermost(wrapper.childNodes[0]) : wrapper;
}

// An alignment is given row by row, so that each can have a number and a page can end between two.
function lines(math, display) {
  const table = innermost(math);
  const number = math.node.getProperty("number") ?? null;
  const isRuled = (name) => /solid|dashed/.test(table.node.attributes.get(name));
  const hasRows = table.node.isKind("mtable") && table.childNodes.length > 0;
  if (!display || number !== null || !hasRows || ["rowlines", "columnlines", "frame"].some(isRuled)) {
    return [{ number, gap: 0, atoms: atoms(math.childNodes[0]) }];
  }
  return table.childNodes.map((row) => {
    delete row.element.attributes.transform;
    const box = { left: 0, right: table.getBBox().w, height: row.H, depth: row.D };
    const number = row.node.getProperty("number") ?? null;
    return { number, gap: row.tSpace * 2, atoms: [{ ...box, after: "", element: element(row.element) }] };
  });
}

// ---- The entry points ----

function compile(source, display) {
  const item = new page.options.MathItem(source, tex, display);
  item.setMetrics(16, 16 * svg.font.params.x_height, 1e6, 1e6, 1);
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

function start(metrics) {
  addToTex();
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
