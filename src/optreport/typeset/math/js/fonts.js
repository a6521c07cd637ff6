// Our fonts in place of MathJax's, by the metrics that templates/theme/fonts/make.py writes.
"use strict";

const SMALL_CAPITALS = 0.8;
// Words are set in the text's fonts. These are their faces, by MathML's variant.
const TEXT_FACES = {
  normal: "text", bold: "text-bold", italic: "text-italic", "-tex-mathit": "text-italic",
  "bold-italic": "text-bold-italic", monospace: "code", "small-caps": "small-caps",
};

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
    if (ours) return glyph(ours);
    if (theirs?.[3]?.smp) return find("normal", theirs[3].smp);
    return theirs ?? (metrics.rare[code] && glyph(metrics.rare[code]));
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
