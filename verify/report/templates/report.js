"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];
const filters = document.querySelector(".filters");

function filter(verdict) {
  const claims = all(".claim");
  for (const claim of claims) claim.hidden = verdict !== "" && claim.dataset.verdict !== verdict;
  for (const chapter of all(".chapter")) chapter.hidden = !chapter.querySelector(".claim:not([hidden])");
  for (const button of all(".filters button")) button.setAttribute("aria-pressed", button.value === verdict);
  const shown = claims.filter((claim) => !claim.hidden).length;
  filters.querySelector("output").value = verdict && `Showing ${shown} of ${claims.length} claims: ${verdict} only`;
}

// A link must reach its claim even if the filter hides it.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target?.closest("[hidden]")) return;
  filter("");
  target.scrollIntoView();
}

if (filters) {
  filters.hidden = false;
  for (const button of all(".filters button")) {
    button.addEventListener("click", () => {
      const stuck = filters.getBoundingClientRect().top <= 0;
      filter(button.value);
      if (stuck) document.getElementById("claims").scrollIntoView();
    });
  }
  addEventListener("click", (event) => reveal(event.target.closest("a")?.getAttribute("href") ?? ""));
  addEventListener("hashchange", () => reveal(location.hash));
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
