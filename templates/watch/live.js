// Added to a page by --watch. It reloads the page at the same place, and shows the watcher's news over it.
(() => {
  const version = document.currentScript.dataset.version;
  const page = decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html$/, "");

  const place = sessionStorage.getItem(`place:${page}`);
  if (place !== null) {
    sessionStorage.removeItem(`place:${page}`);
    const restore = () => scrollTo({ top: Number(place), behavior: "instant" });
    restore();
    document.fonts.ready.then(restore);
  }

  // A shadow tree is out of reach of the page's styles.
  const host = document.body.appendChild(document.createElement("div"));
  host.id = "optreport-news";
  const root = host.attachShadow({ mode: "open" });
  root.innerHTML = `<style>
    :host { display: block; clear: both; }
    aside { position: fixed; inset: auto 0 0; z-index: 1000; max-height: 45vh; display: flex; flex-direction: column; }
    #state, section { font: 14px/1.4 system-ui; text-align: left; color: #111; background: #f1f6fa; }
    #state { position: fixed; top: 0; right: 0; z-index: 1000; max-width: 100vw; }
    #state div { padding: 0.3em 0.8em; overflow-wrap: anywhere; }
    #outdated { background: #ffe9a8; font-weight: bold; }
    section { padding: 0.6em 1em; border-top: 3px solid #0072b2; min-height: 1.4em; overflow: auto; }
    #faults { border-color: #d55e00; background: #fdf3ec; }
    #warnings { border-color: #e69f00; background: #fffaeb; }
    pre { margin: 0.3em 0 0; white-space: pre-wrap; overflow-wrap: anywhere; }
    button { float: right; }
    @media print { aside, #busy { display: none; } #state { position: static; } }
  </style>
  <div id="state" role="status"><div id="outdated" hidden></div><div id="busy" hidden></div></div>
  <aside>
    <section id="faults" role="alert" tabindex="0" hidden><b>To mend</b><pre></pre></section>
    <section id="changes" tabindex="0" hidden><button>Close</button><b>What changed</b><pre></pre></section>
    <section id="warnings" tabindex="0" hidden><button>Close</button><b>Warnings</b><pre></pre></section>
  </aside>`;

  // The page gets as much room below its end as the news covers.
  const aside = root.querySelector("aside");
  const makeRoom = () => (host.style.height = `${aside.offsetHeight}px`);
  new ResizeObserver(makeRoom).observe(aside);

  // What was closed stays closed, through reloads too, until it has something else to say.
  const show = (id, text) => {
    const section = root.getElementById(id);
    (section.querySelector("pre") ?? section).textContent = text;
    section.hidden = !text || text === sessionStorage.getItem(`closed:${id}:${page}`);
    if (!section.hidden) sessionStorage.removeItem(`closed:${id}:${page}`);
  };
  for (const button of root.querySelectorAll("button")) {
    const section = button.parentElement;
    button.onclick = () => {
      sessionStorage.setItem(`closed:${section.id}:${page}`, section.querySelector("pre").textContent);
      section.hidden = true;
    };
  }

  const listen = () => {
    const address = new URL(`.news?page=${encodeURIComponent(page)}`, location);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    socket.onmessage = (event) => {
      const news = JSON.parse(event.data);
      if (news.version && news.version !== version) {
        socket.onmessage = null;
        show("outdated", "Loading the new page…");
        sessionStorage.setItem(`place:${page}`, scrollY);
        location.reload();
        return;
      }
      for (const id of ["faults", "changes", "warnings"]) show(id, news[id].join("\n"));
      for (const id of ["outdated", "busy"]) show(id, news[id]);
      host.dataset.state = news.outdated ? "outdated" : news.busy ? "current" : "finished";
    };
    socket.onclose = () => {
      show("outdated", "No longer watching, so this page may be out of date.");
      show("busy", "");
      host.dataset.state = "outdated";
      setTimeout(listen, 500);
    };
  };
  listen();
})();
