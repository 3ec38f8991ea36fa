// Keeps the parts marked data-live up to date, in place, so that the reader's focus and selection stay.

const switcher = document.getElementById("live");
const stale = document.getElementById("stale");
const failed = "failed" in document.body.dataset;
let pace = Number(document.body.dataset.refresh);
let paused = false;

function say(text, tone) {
  switcher.hidden = !pace;
  switcher.className = `live ${tone}`;
  if (switcher.textContent !== text) switcher.textContent = text;
}

// What the reader has opened, lit, pressed or typed is not the server's to change.
function isReaders(attribute, element) {
  const typed = ["value", "checked", "selected"].includes(attribute) && element.matches("input:not([type=hidden]), textarea, option");
  return typed || ["open", "data-lit", "aria-busy"].includes(attribute);
}

// A list is held as it is while the reader is on a row that would drop off it.
function losesReadersRow(part, page) {
  const selection = getSelection();
  const places = [document.activeElement, ...(selection.isCollapsed ? [] : [selection.anchorNode, selection.focusNode])];
  return [...part.querySelectorAll("tr[id]")].some((row) => !page.getElementById(row.id) && places.some((place) => row.contains(place)));
}

function update(page) {
  let held = false;
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const part = document.getElementById(fresh.id);
    if (!part) continue;
    if (losesReadersRow(part, page)) held = true;
    else Idiomorph.morph(part, fresh.cloneNode(true), { callbacks: { beforeAttributeUpdated: (name, element) => !isReaders(name, element) } });
  }
  pace = Number(page.body.dataset.refresh);
  stale.hidden = true;
  if (held) say("Held on your row", "waiting");
  else say("Live", "good");
}

function fallBehind(why) {
  say("Out of date", "bad");
  const text = `${why}. This page shows what it last read.`;
  if (stale.textContent !== text) stale.textContent = text;
  stale.hidden = false;
}

// In place of a page that failed, it asks for the whole page, since the live parts alone may not fail.
async function refresh() {
  const reply = await fetch(location.href, { headers: failed ? {} : { "X-Refresh": document.body.dataset.showing } });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (paused) return;
  if (failed) {
    if (reply.status < 500) location.reload();
  } else if (reply.ok) update(page);
  else fallBehind(page.querySelector("#failure h1")?.textContent ?? reply.statusText);
}

if (switcher) {
  switcher.onclick = () => ((paused = !paused) ? say("Paused", "over") : say("Live", "good"));
  if (failed) say("Waiting", "waiting");
  else say("Live", "good");
  while (pace) {
    await new Promise((wake) => setTimeout(wake, pace));
    if (!paused && !document.hidden) await refresh().catch(() => fallBehind("The console has stopped"));
  }
}
