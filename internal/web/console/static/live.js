// Keeps the parts marked data-live up to date, by fetching the page again.
"use strict";

const REFRESH_EVERY_MS = 2000;

function replace(part, fresh) {
  if (fresh.innerHTML === part.innerHTML) return;
  // The keyboard's place is kept by finding the same link again.
  const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
  part.replaceChildren(...fresh.childNodes);
  if (focused) {
    [...part.querySelectorAll("a")].find((a) => a.getAttribute("href") === focused)?.focus({ preventScroll: true });
  }
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(10000) });
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    // Replacing text while someone is copying it would drop their selection.
    const selection = getSelection();
    if (!selection.isCollapsed && part.contains(selection.anchorNode)) continue;
    replace(part, page.getElementById(part.id));
  }
}

async function keepFresh() {
  if (!document.hidden) {
    document.getElementById("stale").hidden = await refresh().then(() => true, () => false);
  }
  setTimeout(keepFresh, REFRESH_EVERY_MS);
}

if (document.querySelector("[data-live]")) setTimeout(keepFresh, REFRESH_EVERY_MS);
