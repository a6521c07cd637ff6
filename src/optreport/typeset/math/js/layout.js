// What goes back to Python: the MathML, and the lines of the layout as mathjax.py describes them.
"use strict";

const MATHML_ATTRIBUTES = new Set(["display", "mathvariant", "linethickness", "notation", "accent", "accentunder"]);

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
