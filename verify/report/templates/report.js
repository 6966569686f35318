"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];
const filters = document.querySelector(".filters");
const FILTER = "verdict";

function show(verdict) {
  const claims = all(".claim");
  for (const claim of claims) claim.hidden = verdict !== "" && claim.dataset.verdict !== verdict;
  for (const chapter of all(".chapter")) chapter.hidden = !chapter.querySelector(".claim:not([hidden])");
  for (const button of all(".filters button")) button.setAttribute("aria-pressed", button.value === verdict);
  const shown = claims.filter((claim) => !claim.hidden).length;
  filters.querySelector("output").value = verdict && `Showing ${shown} of ${claims.length} claims: ${verdict} only`;
}

function address(verdict, hash) {
  const url = new URL(location);
  if (verdict) url.searchParams.set(FILTER, verdict);
  else url.searchParams.delete(FILTER);
  url.hash = hash;
  return url;
}

const target = (hash) => document.getElementById(hash.slice(1));

// The address holds the filter, so that Back, reloading and a shared link show the same claims.
function followAddress() {
  const asked = new URL(location).searchParams.get(FILTER);
  show(all(".filters button").some((button) => button.value === asked) ? asked : "");
  // A link must reach its claim even if the filter hides it.
  if (target(location.hash)?.closest("[hidden]")) {
    history.replaceState(null, "", address("", location.hash));
    show("");
    target(location.hash).scrollIntoView();
  }
}

if (filters) {
  filters.hidden = false;
  for (const button of all(".filters button")) {
    button.addEventListener("click", () => {
      const stuck = filters.getBoundingClientRect().top <= 0;
      history.replaceState(null, "", address(button.value, "claims"));
      show(button.value);
      if (stuck) document.getElementById("claims").scrollIntoView();
    });
  }
  // The browser would restore the position before the filter, and so land on another claim.
  addEventListener("click", (event) => {
    const leaving = event.target.closest("a")?.getAttribute("href")?.startsWith("#");
    if (leaving) history.replaceState({ top: scrollY }, "");
  });
  addEventListener("popstate", () => {
    followAddress();
    const top = history.state?.top;
    requestAnimationFrame(() => (top === undefined ? target(location.hash)?.scrollIntoView() : scrollTo(0, top)));
    history.replaceState(null, "");
  });
  followAddress();
}

// Paper cannot be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = all("details:not([open])");
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
