// Contents that follow the reader, previews of cross-references, signs of what scrolls, and figures that a tap enlarges.
const contents = document.getElementById("contents");
if (contents) {
  const wide = matchMedia("(min-width: 1180px)");
  const fit = () => (contents.open = wide.matches);
  fit();
  wide.addEventListener("change", fit);
  const links = all("a", contents);
  links.forEach((link) => link.addEventListener("click", fit));
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || wide.matches || !contents.open) return;
    if (contents.contains(document.activeElement)) contents.querySelector("summary").focus();
    fit();
  });
  addEventListener("click", (event) => contents.contains(event.target) || fit());
  const follow = () => {
    const current = links.findLast((link) => targetOf(link).getBoundingClientRect().top < innerHeight / 3);
    links.forEach((link) => (link.ariaCurrent = link === current ? "location" : null));
  };
  addEventListener("scroll", follow, { passive: true });
}

function targetOf(link) {
  return document.getElementById(decodeURIComponent(link.hash.slice(1)));
}

function previewOf(link) {
  const target = targetOf(link);
  const parts = /^H\d$/.test(target.tagName) ? [target, target.nextElementSibling] : [target];
  const copy = make("div", { className: "preview" }, ...parts.map((part) => part?.cloneNode(true)));
  all(".tools, .back, [data-test]", copy).forEach((part) => part.remove());
  all("*", copy).forEach((part) => {
    ["id", "tabindex", "role"].forEach((name) => part.removeAttribute(name));
    part.classList.remove("evidenced");
  });
  return copy;
}

for (const link of all('main a[href^="#"]:not(.back)')) {
  const isFree = () => !opener || panel.classList.contains("passing");
  const show = () => isFree() && openPanel(link, "Preview", [previewOf(link)], true);
  const hide = () => opener === link && isFree() && closePanel();
  let touched = false;
  link.addEventListener("pointerdown", (event) => (touched = event.pointerType === "touch"));
  link.addEventListener("pointerenter", (event) => event.pointerType === "mouse" && show());
  link.addEventListener("focus", () => link.matches(":focus-visible") && opener !== link && show());
  link.addEventListener("pointerleave", hide);
  link.addEventListener("blur", hide);
  link.addEventListener("click", (event) => {
    if (!touched) return hide();
    event.preventDefault(); // a finger cannot hover, so its first tap previews
    const go = make("a", { href: link.hash, className: "go", onclick: closePanel }, "Go there");
    openPanel(link, "Preview", [previewOf(link), go]);
  });
}

// A shadow alone is easy to miss where only half a digit is out of sight.
const overflows = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    requestAnimationFrame(() => target.classList.toggle("scrolls", target.scrollWidth > target.clientWidth + 1));
  }
});
document.fonts.ready.then(() => all("main .frame, main .equation .body").forEach((frame) => overflows.observe(frame)));

for (const image of all(".picture > img")) {
  image.addEventListener("click", () => image.parentElement.classList.toggle("enlarged"));
}
