// Follows a running debate. The server renders each state, so its words pass the same gate.
(() => {
  "use strict";
  const RETRY_MS = 3000;
  const ticker = document.getElementById("live");
  // After a dropped connection the browser reconnects, and says which event it had last.
  const events = new EventSource(ticker.dataset.events);
  let isStale = false;
  let isRefreshing = false;

  // Changes only what differs, so that the reader keeps their place, focus and open sections.
  function patch(shown, fresh) {
    if (shown.isEqualNode(fresh)) return;
    if (shown.nodeType !== Node.ELEMENT_NODE || shown.nodeName !== fresh.nodeName) {
      shown.replaceWith(fresh);
      return;
    }
    for (const name of shown.getAttributeNames()) {
      if (name !== "open" && !fresh.hasAttribute(name)) shown.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) shown.setAttribute(name, value);
    const wanted = [...fresh.childNodes];
    wanted.forEach((child, index) => {
      const here = shown.childNodes[index] ?? null;
      const kept = child.id
        ? [...shown.children].find((each) => each.id === child.id)
        : !here?.id && here;
      if (!kept) {
        shown.insertBefore(child, here);
        return;
      }
      if (kept !== here) shown.insertBefore(kept, here);
      patch(kept, child);
    });
    while (shown.childNodes.length > wanted.length) shown.lastChild.remove();
  }

  async function refresh() {
    isStale = true;
    if (isRefreshing) return;
    isRefreshing = true;
    while (isStale) {
      isStale = false;
      try {
        const response = await fetch(location.pathname, { cache: "no-cache" });
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        patch(document.getElementById("debate"), page.querySelector("#debate"));
      } catch {
        isStale = true;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    isRefreshing = false;
  }

  events.addEventListener("open", () => {
    ticker.textContent = document.querySelector(".status.running") ? "Following live." : "";
  });
  events.addEventListener("error", () => {
    const isLost = events.readyState === EventSource.CLOSED;
    ticker.textContent = isLost ? "No longer live. Reload the page." : "Reconnecting…";
  });
  events.addEventListener("entry", (event) => {
    ticker.textContent = `Live: ${JSON.parse(event.data).summary}`;
    refresh();
  });
  events.addEventListener("end", () => {
    events.close();
    ticker.textContent = "The debate is over.";
  });
})();
