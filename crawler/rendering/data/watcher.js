// Runs before a rendered page's own scripts, and tells the crawler how far they have come.
(() => {
  const LONGEST_AWAITED = 6000; // milliseconds
  const timers = new Set();
  const firstFolder = document.URL.replace(/[^/]*([?#].*)?$/, "");

  for (const [set, clear] of [["setTimeout", "clearTimeout"], ["setInterval", "clearInterval"]]) {
    const start = window[set], stop = window[clear];
    window[set] = (action, delay, ...rest) => {
      if (typeof action !== "function" || delay > LONGEST_AWAITED) return start(action, delay, ...rest);
      const id = start((...given) => {
        if (set === "setTimeout") timers.delete(id);
        action(...given);
      }, delay, ...rest);
      timers.add(id);
      return id;
    };
    window[clear] = id => (timers.delete(id), stop(id));
  }

  // It would send packets that the crawler never sees.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete window[name];

  // A copy in which web components have their content in place. Its document is inert, so nothing in it runs or loads.
  const flattened = (node, inert) => {
    const copy = inert.importNode(node, false);
    const slotted = node.localName === "slot" ? node.assignedNodes?.() ?? [] : [];
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) copy.append(flattened(child, inert));
    return copy;
  };

  const watcher = {
    // A hash of the text less its numbers, which clocks and counters change, and whether more may come.
    glance() {
      let hash = 0;
      for (const character of (document.body?.innerText ?? "").replace(/[\d\s]+/g, "")) {
        hash = (hash * 31 + character.codePointAt(0)) | 0;
      }
      return [hash, timers.size > 0 || document.readyState !== "complete"];
    },

    // Left in a stored page, scripts would build it anew over our markup.
    html(withScripts, mostCharacters) {
      const root = flattened(document.documentElement, document.implementation.createHTMLDocument());
      const unwanted = withScripts ? "noscript" : "noscript, script:not([type*=json i]), meta[charset]";
      for (const element of root.querySelectorAll(unwanted)) element.remove();
      if (!withScripts) root.querySelector("head")?.insertAdjacentHTML("afterbegin", '<meta charset="utf-8">');
      // A script may have moved the page to another address, to which its links are then relative.
      if (document.baseURI.replace(/[^/]*([?#].*)?$/, "") !== firstFolder && !root.querySelector("base[href]")) {
        root.querySelector("head")?.append(Object.assign(root.ownerDocument.createElement("base"), { href: document.baseURI }));
      }
      return `<!doctype html>\n${root.outerHTML}`.slice(0, mostCharacters);
    },
  };
  Object.defineProperty(window, "webglossWatcher", { value: Object.freeze(watcher) });
})();
