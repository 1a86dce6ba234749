// The address holds the query. Every action changes the address, and `show` draws what it says.

import * as api from "./api.js";
import { button, byId, counted, el, notice, parameters } from "./dom.js";
import { addDocuments, onChosen, onExample } from "./files.js";
import { results, summary } from "./results.js";

const form = byId("search");
const output = byId("results");
let pending = new AbortController();

const queryIn = (search) => Object.fromEntries(new URLSearchParams(search));
const currentQuery = () => queryIn(location.search);
const filters = () => ({ where: form.where.value.trim(), source: form.source.value.trim() });

/** An example file is too large for an address, so it travels in the history entry. */
function go(query, file = history.state?.file) {
  const address = `?${parameters(query)}`;
  const method = address === location.search && !query.file ? "replaceState" : "pushState";
  history[method]({ file: query.file ? file : null }, "", address);
  for (const line of document.querySelectorAll("#uploads [class]")) line.remove();
  return show();
}

async function show() {
  pending.abort();
  const { signal } = (pending = new AbortController());
  const query = currentQuery();
  fillForm(query);
  output.ariaBusy = "true";
  const view = await viewOf(query, signal).catch(failure);
  if (signal.aborted) return;
  output.ariaBusy = "false";
  output.replaceChildren(...(view.parts ?? []));
  byId("announcement").textContent = view.announcement ?? "";
  byId("welcome").hidden = !view.isWelcome;
  byId("unlock").hidden = !view.isLocked;
  if (view.isLocked) askForKey();
}

async function viewOf(query, signal) {
  const file = query.file && history.state?.file;
  if (query.file && !file) {
    const advice = `It used ${query.file}, which a link cannot carry. Drop or paste it here again.`;
    return { parts: [notice("This search needs its example", advice)] };
  }
  if (query.q || query.entity || query.table || query.where || file) {
    const reply = await api.search(query, file, signal);
    return { parts: results(reply, query), announcement: summary(reply, query) };
  }
  if (await showSize()) return { isWelcome: true };
  const command = el("code", {}, "tabsearch index PATH");
  const advice = ["Choose “Add documents” above, or run ", command, " on the server."];
  return { parts: [notice("The index is empty", advice)] };
}

function failure(error) {
  if (error.status === 401) return { isLocked: true };
  const isPassing = !error.status || error.status >= 500;
  const part = notice(isPassing ? "The search failed" : "That search cannot be run", error.message);
  Object.assign(part, { role: "alert", className: "notice error" });
  if (isPassing) part.append(button("Try again", show, "primary"));
  return { parts: [part] };
}

function fillForm({ q, entity, where, source, file }) {
  form.kind.value = entity ? "entity" : "q";
  form.words.value = q ?? entity ?? "";
  form.where.value = where ?? "";
  form.source.value = source ?? "";
  document.title = [q ?? entity ?? file ?? where, "tabsearch"].filter(Boolean).join(" · ");
  fitPlaceholder();
}

function fitPlaceholder() {
  const isEntity = form.kind.value === "entity";
  form.words.placeholder = isEntity ? "A drug, a place, any name" : "Describe a table, or paste cells";
}

async function showSize() {
  const { tables, sources } = await api.status();
  byId("size").textContent = `${counted(tables, "table")} in ${counted(sources, "file")}`;
  return tables;
}

function askForKey() {
  byId("key-hint").textContent = api.hasKey()
    ? "That key was refused. Try again."
    : "It is the value of TABSEARCH_API_KEY, and is kept only until you close this tab.";
  byId("unlock").key.select();
  byId("unlock").key.focus();
}

async function refresh() {
  await show();
  // The size is only a caption, and `show` has reported any trouble.
  if (byId("unlock").hidden && byId("welcome").hidden) await showSize().catch(() => {});
}

async function followLink(event) {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (event.detail && getSelection().toString() && getSelection().containsNode(link, true)) return;
  const shown = output.querySelectorAll(".hit").length;
  await go(queryIn(link.search));
  if (link.matches(".more")) {
    output.querySelectorAll(".hit")[shown]?.querySelector("[tabindex='0']").focus();
  } else {
    scrollTo(0, 0);
    (output.querySelector(".summary h2") ?? form.words).focus({ preventScroll: true });
  }
}

form.onsubmit = (event) => {
  event.preventDefault();
  const words = form.words.value.trim();
  const { q, entity, k, ...example } = currentQuery();
  go({ ...(words ? { [form.kind.value]: words } : example), ...filters() });
};
form.kind.onchange = fitPlaceholder;
byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  api.setKey(event.target.key.value.trim());
  refresh();
};
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  form.words.focus();
  form.words.select();
});
document.addEventListener("click", followLink);
window.addEventListener("popstate", show);
onExample((file) => go({ file: file.name, ...filters() }, file));
onChosen("add", "documents", (files) => addDocuments(files).then(refresh));
refresh();
