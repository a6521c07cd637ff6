// One panel, which opens beside what asked for it, or at the far end of a narrow screen.
const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean)); // strings stay text
  return element;
};
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const panel = make("aside", { id: "panel", hidden: true, tabIndex: -1, role: "dialog" });
document.body.append(panel);
let opener = null;

function closePanel() {
  if (panel.contains(document.activeElement)) opener?.focus({ preventScroll: true });
  opener?.classList.remove("opened");
  panel.hidden = true;
  opener = null;
}

// A passing panel follows the pointer or the focus, and takes neither.
function openPanel(anchor, label, content, passing = false) {
  closePanel();
  const close = make("button", { className: "close", ariaLabel: "Close", onclick: closePanel }, "×");
  panel.replaceChildren(...(passing ? [] : [close]), ...content.filter(Boolean));
  Object.assign(panel, { hidden: false, ariaLabel: label, className: passing ? "passing" : "", scrollTop: 0 });
  const box = anchor.getBoundingClientRect();
  const below = innerHeight - box.bottom > Math.min(panel.scrollHeight + 20, box.top);
  const left = Math.max(8, Math.min(box.left - 40, document.documentElement.clientWidth - panel.offsetWidth - 8));
  panel.style.setProperty("--room", `${(below ? innerHeight - box.bottom : box.top) - 16}px`);
  panel.style.setProperty("--left", `${scrollX + left}px`);
  panel.style.setProperty("--top", `${scrollY + (below ? box.bottom + 6 : box.top - 6)}px`);
  panel.classList.toggle("above", !below);
  opener = anchor;
  anchor.classList.add("opened");
  if (!passing) panel.focus({ preventScroll: true });
}

addEventListener("keydown", (event) => event.key === "Escape" && closePanel());
addEventListener("click", (event) => {
  if (opener && !panel.contains(event.target) && !opener.contains(event.target)) closePanel();
});
panel.addEventListener("focusout", (event) => {
  if (event.relatedTarget && !panel.contains(event.relatedTarget) && event.relatedTarget !== opener) closePanel();
});

// The panel lies at the end of the document, but for the Tab key it follows what opened it.
panel.addEventListener("keydown", (event) => {
  if (event.key !== "Tab") return;
  const stops = all("button, a[href], summary, [tabindex='0']", panel).filter((stop) => stop.checkVisibility());
  if (event.shiftKey && [panel, stops[0]].includes(event.target)) {
    event.preventDefault();
    closePanel();
  } else if (!event.shiftKey && event.target === stops.at(-1)) {
    closePanel(); // the browser then moves on from the opener
  }
});
