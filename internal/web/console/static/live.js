// Keeps the parts marked data-live up to date, and keeps Back from showing or sending anything old.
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

// A part comes from the address in its data-live, or else from the page's own.
const sourceOf = (part) => part.dataset.live || location.href;

async function refreshFrom(source, parts) {
  const response = await fetch(source, { signal: AbortSignal.timeout(10000) });
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of parts) {
    // Replacing text while someone is copying it would drop their selection.
    const selection = getSelection();
    if (!selection.isCollapsed && part.contains(selection.anchorNode)) continue;
    replace(part, page.getElementById(part.id));
  }
}

function refresh() {
  const parts = [...document.querySelectorAll("[data-live]")];
  const sources = [...new Set(parts.map(sourceOf))];
  return Promise.all(sources.map((source) => refreshFrom(source, parts.filter((part) => sourceOf(part) === source))));
}

async function keepFresh() {
  if (!document.hidden) {
    document.getElementById("stale").hidden = await refresh().then(() => true, () => false);
  }
  setTimeout(keepFresh, REFRESH_EVERY_MS);
}

if (document.querySelector("[data-live]")) setTimeout(keepFresh, REFRESH_EVERY_MS);

// A refused form, or a secret that is shown once, is the answer to a POST. This makes Back and Reload
// fetch the form's page, where they would offer to send it again.
if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address);

// Back may bring a page from memory as it was, whatever its headers say.
addEventListener("pageshow", (event) => event.persisted && location.reload());
