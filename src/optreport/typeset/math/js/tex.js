// What we add to MathJax's TeX: printed values, a few commands, and filters that mend the parsed formula.
"use strict";

const { TEXCLASS } = MathJax._.core.MmlTree.MmlNode;
const { CommandMap, RegExpMap } = MathJax._.input.tex.SymbolMap;
const { Configuration } = MathJax._.input.tex.Configuration;
const TexError = MathJax._.input.tex.TexError.default;
const Newcommand = MathJax._.input.tex.newcommand.NewcommandMethods.default;
const ParseUtil = MathJax._.input.tex.ParseUtil.default;

const FIRST_VALUE = 0xe100; // as in mathjax.py

let values; // the printed values of the formula in hand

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
    const macros = parser.configuration.handlers.retrieve("new-Command");
    const before = new Map(macros.map);
    parser.i = start;
    Newcommand.NewCommand(parser, name);
    if (known) macros.map = before;
  },
  SmallCaps(parser, name) {
    parser.PushAll(ParseUtil.internalMath(parser, parser.GetArgument(name), undefined, "small-caps"));
  },
  SmallCapsInText(parser, name) {
    parser.Push(parser.ParseTextArg(name, { mathvariant: "small-caps" }));
  },
  Text(parser, _name, text) {
    parser.text += text;
  },
  Font(parser, _name, mathvariant) {
    parser.saveText();
    parser.stack.env.mathvariant = mathvariant;
  },
  Refuse(parser, name, cause) {
    refuse(`${name} ${cause}`);
  },
};

// Reads this TeX in place of the command or character that the parser has just passed.
function expand(parser, source) {
  parser.string = ParseUtil.addArgs(parser, source, parser.string.slice(parser.i));
  parser.i = 0;
}

// `named` and `typed` give the TeX of symbols' names and of typed characters, as symbols.py has them.
function addToTex({ named, typed }) {
  const expandName = (parser, name) => {
    if (Object.hasOwn(named, name)) return expand(parser, named[name]);
    throw new TexError("UndefinedControlSequence", "Undefined control sequence %1", `\\${name}`);
  };
  const typedCharacter = new RegExp(`^[${Object.keys(typed).join("")}]$`);
  new RegExpMap("optreport-typed", (parser, character) => expand(parser, typed[character]), typedCharacter);
  const noReference = ["Refuse", "cannot stand here. Put the reference outside the formula"];
  const references = { ref: noReference, eqref: noReference };
  const value = /^[\ue100-\uf8ff]$/;
  new RegExpMap("optreport-values", pushValue, value);
  new RegExpMap("optreport-text-values", pushValueInText, value);
  new CommandMap("optreport-commands", {
    newcommand: "NewCommand", renewcommand: "NewCommand", DeclareRobustCommand: "NewCommand",
    providecommand: "ProvideCommand", textsc: "SmallCaps", ...references,
    intertext: ["Refuse", "can stand only after a \\\\ of align, alignat or gather"],
    boldmath: ["Refuse", "cannot be set. Write \\bm{…}"],
  }, commands);
  new CommandMap("optreport-text-commands", {
    textsc: "SmallCapsInText", "\\": ["Refuse", "cannot break a line inside \\text"], ...references,
    ldots: ["Text", "…"], dots: ["Text", "…"], ss: ["Text", "ß"],
    bfseries: ["Font", "bold"], itshape: ["Font", "italic"], normalfont: ["Font", "normal"],
  }, commands);
  new RegExpMap("optreport-text-signs", (parser, sign) => void (parser.text += sign), /^[_^&#]$/);
  Configuration.create("optreport", {
    priority: 0, handler: { character: ["optreport-values", "optreport-typed"], macro: ["optreport-commands"] },
    fallback: { macro: expandName },
  });
  Configuration.create("optreport-text", {
    priority: 0, parser: "text",
    handler: { character: ["optreport-text-values", "optreport-text-signs"], macro: ["optreport-text-commands"] },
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
    if (isSpread) table.attributes.set("columnspacing", Array(10).fill("0em 1em 1em").join(" "));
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
