const $ = (selector) => document.querySelector(selector);
const mark = $("#mark");

// Requests go one at a time, so that each carries the version that the last one returned.
let queue = Promise.resolve();
let unsaved = false; // The form holds a mark that the server has not confirmed.
let edits = 0;
let leaving = false; // A key pressed now is meant for the next answer, so it must not mark this one.

const enqueue = (job) => (queue = queue.then(job));

/** Send a form. Returns the reply, or shows the problem and returns null. */
async function post(form, submitter) {
  let problem = "The server does not answer. Is `autograder review` still running?";
  try {
    const body = new URLSearchParams(new FormData(form, submitter));
    const response = await fetch(form.action, { method: "POST", body });
    if (response.ok) {
      $("#problem").hidden = true;
      return await response.json();
    }
    if (response.headers.get("Content-Type").startsWith("text/plain")) problem = await response.text();
    else problem = `The server refused it: ${response.statusText}.`;
  } catch {}
  $("#problem span").textContent = problem;
  $("#problem").hidden = false;
  return null;
}

async function flush() {
  if (!unsaved) return;
  const sent = edits;
  const saved = await post(mark);
  if (!saved) return void ($("#state").textContent = "not saved");
  mark.elements.version.value = saved.version;
  $("#score").textContent = saved.score;
  $("#changed")?.remove();
  unsaved = edits !== sent;
  if (!unsaved) $("#state").textContent = `${saved.state}, saved`;
}

/** Once the mark is safe, run `step`, which returns whether the page is being left. */
function leave(step) {
  leaving = true;
  enqueue(async () => {
    await flush();
    leaving = !unsaved && (await step());
  });
}

const go = (address) => (location.assign(address), true);
const reload = () => (location.reload(), true);

// Points that the marker has not set follow the rubric: up from zero, or down from full marks.
let implied = mark?.elements.points.value === "";
let timer;

function edited(delay = 0) {
  if (implied) {
    const worths = (selector) => [...mark.querySelectorAll(selector)].map((box) => +box.dataset.worth);
    const ticked = worths(":checked");
    const awards = [...ticked, ...worths("[data-worth]")].find(Boolean) > 0;
    const empty = !ticked.length && !mark.elements.comment.value.trim();
    mark.elements.points.value = empty ? "" : awards ? 0 : +mark.dataset.most;
  }
  unsaved = true;
  edits += 1;
  $("#state").textContent = "saving…";
  clearTimeout(timer);
  timer = setTimeout(() => enqueue(flush), delay);
}

mark?.addEventListener("input", ({ target }) => {
  if (target.name === "points") implied = false;
  if (target.value || target.name !== "points") edited(600);
});
mark?.addEventListener("change", () => {
  implied ||= mark.elements.points.value === "";
  edited();
});
mark?.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.dataset.points) {
    const points = +button.dataset.points;
    mark.elements.points.value = points;
    for (const box of mark.querySelectorAll(":checked")) {
      box.checked = points ? box.dataset.worth >= 0 : box.dataset.worth <= 0; // Full means full.
    }
    implied = false;
  } else if (button.id === "clear") {
    for (const box of mark.querySelectorAll(":checked")) box.checked = false;
    mark.elements.comment.value = "";
    implied = true;
  }
  edited();
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  if (leaving || (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm))) return;
  leave(async () => {
    const reply = await post(form, submitter);
    if (reply && form.matches("#new-item")) {
      const box = Object.assign(document.createElement("input"), { type: "checkbox", name: "item" });
      Object.assign(box, { value: reply.id, checked: true, hidden: true }).dataset.worth = reply.points;
      mark.append(box);
      edited();
      await flush();
    }
    return Boolean(reply) && !unsaved && reload();
  });
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a:not([target])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (!leaving) leave(() => go(link.href));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { target, key } = event;
  if (target.matches("input:not([type=checkbox]), textarea, select")) {
    if (key === "Escape" || (key === "Enter" && !event.shiftKey && target.form === mark)) {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  const control = [...document.querySelectorAll("[data-key]")]
    .find(({ dataset }) => dataset.key.split(" ").includes(key.toLowerCase()));
  if (!control || leaving || (event.repeat && !control.href)) return;
  event.preventDefault();
  if (control.matches("input:not([type=checkbox]), textarea")) {
    control.focus();
    if (control.name === "points") control.select();
    else control.setSelectionRange(control.value.length, control.value.length);
  } else control.click();
});

$("#names").addEventListener("click", ({ target }) => {
  document.cookie = `names=${target.value}; path=${$("#home").pathname}; samesite=strict`;
  leave(reload);
});
$("#problem button").addEventListener("click", () => {
  unsaved = false;
  reload();
});

for (const panel of document.querySelectorAll("[data-remember]")) {
  panel.open = JSON.parse(sessionStorage.getItem(panel.id)) ?? panel.open;
  panel.addEventListener("toggle", () => sessionStorage.setItem(panel.id, panel.open));
}
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && reload());
