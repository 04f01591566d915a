// Adds sorting, filtering and a side-by-side view. The page reads whole without it.
"use strict";

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/**
 * Orders a table's rows by a column, and the other way on a second press. Cells
 * go by their data-sort number, with the unmeasured last; row headers by text.
 * @param {HTMLElement} heading
 */
function sortBy(heading) {
  const table = heading.closest("table");
  const ascending = heading.ariaSort !== "ascending";
  const sign = ascending ? 1 : -1;
  all("thead th", table).forEach((other) => other.removeAttribute("aria-sort"));
  heading.ariaSort = ascending ? "ascending" : "descending";
  const rows = all("tbody tr", table).sort((first, second) => {
    const a = first.cells[heading.cellIndex];
    const b = second.cells[heading.cellIndex];
    if (a.tagName === "TH") return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    if (!a.dataset.sort || !b.dataset.sort) return Number(!a.dataset.sort) - Number(!b.dataset.sort);
    return sign * (Number(a.dataset.sort) - Number(b.dataset.sort));
  });
  rows.forEach((row) => table.tBodies[0].append(row));
}

/** @type {Record<string, (row: HTMLElement) => boolean>} */
const filters = {
  all: () => true,
  split: (row) => new Set(all("td[data-sort]", row).map((cell) => cell.dataset.sort)).size > 1,
  failed: (row) => row.querySelector(".fail") !== null,
  unsolved: (row) => row.querySelector(".pass") === null,
  "false-ok": (row) => row.querySelector(".false-ok") !== null,
  error: (row) => row.querySelector(".error") !== null,
};

/** Shows the tasks that fit the search and the chosen filter. */
function filterTasks() {
  const wanted = document.getElementById("search").value.trim().toLowerCase();
  const fits = filters[document.getElementById("show").value];
  const rows = all(".grid tbody tr");
  for (const row of rows) {
    row.hidden = !fits(row) || !row.cells[0].textContent.toLowerCase().includes(wanted);
  }
  document.getElementById("shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} tasks`;
}

/** Shows the attempt that the address names, or the two of "#A-1-1+B-1-1". */
function showAttempts() {
  all("article.beside").forEach((article) => article.classList.remove("beside"));
  const named = location.hash.slice(1).split("+", 2).map((id) => document.getElementById(id));
  const articles = named.filter((element) => element?.tagName === "ARTICLE");
  articles.forEach(offerOthers);
  if (articles.length < 2) return;
  articles.forEach((article) => article.classList.add("beside"));
  document.getElementById("attempts").scrollIntoView();
}

/**
 * Links an attempt to each other one at its task, to be read beside it.
 * @param {HTMLElement} article
 */
function offerOthers(article) {
  const row = document.getElementById(`at-${article.id}`).closest("tr");
  const links = [];
  for (const chip of all("a.chip", row)) {
    const id = chip.hash.slice(1);
    if (id === article.id) continue;
    const [run, , sample] = id.split("-");
    const link = chip.cloneNode();
    link.removeAttribute("id");
    link.hash = `${article.id}+${id}`;
    link.textContent = `${run}${sample} ${chip.textContent}`;
    links.push(" ", link);
  }
  article.querySelector(".others").replaceChildren(links.length > 0 ? "Read beside:" : "", ...links);
}

for (const heading of all("table.sortable thead th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}
document.getElementById("filters").hidden = false;
document.getElementById("filters").addEventListener("input", filterTasks);
addEventListener("hashchange", showAttempts);
filterTasks();
showAttempts();
