const body = document.querySelector("#students tbody");
const rows = [...body.rows];
const dialog = document.querySelector("dialog");
const search = document.querySelector("#students input");

// Students who fail alike share one template, which keeps a large class's report small.
const failures = (ids) =>
  (ids.match(/\d+/g) ?? []).map((id) => document.getElementById(`failure-${id}`).content.cloneNode(true));

document.addEventListener("toggle", ({ target }) => {
  const example = target.querySelector(":scope > [data-failures]");
  example?.replaceChildren(...failures(example.dataset.failures));
}, true);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#student=']");
  if (!link) return;
  event.preventDefault();
  const key = decodeURIComponent(link.hash.slice("#student=".length));
  const { failed, notes } = rows.find((row) => row.dataset.key === key).dataset;
  dialog.querySelector("h2").textContent = link.textContent;
  dialog.querySelector("a").href = `students/${encodeURIComponent(key)}/feedback.html`;
  dialog.querySelector("pre").textContent = notes;
  dialog.querySelector(":scope > div").replaceChildren(...failures(failed));
  dialog.showModal();
});

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const texts = rows.map(({ dataset, cells }) =>
  plain([dataset.key, dataset.ids, cells[0].textContent, cells[1].textContent].join(" ")));

search.addEventListener("input", () => {
  const words = plain(search.value).split(/\s+/);
  rows.forEach((row, i) => { row.hidden = !words.every((word) => texts[i].includes(word)); });
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").textContent = search.value && `${shown} of ${rows.length}`;
});

const collator = new Intl.Collator(undefined, { numeric: true });
for (const header of document.querySelectorAll("#students th")) {
  header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = header.matches(".number")
      ? (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) // No score is not a low score: it goes last.
      : (a, b) => sign * collator.compare(a, b);
    const keyed = rows.map((row) => [row.cells[header.cellIndex].textContent, row]);
    body.replaceChildren();
    body.append(...keyed.sort(([a], [b]) => compare(a, b)).map(([, row]) => row));
  });
}
