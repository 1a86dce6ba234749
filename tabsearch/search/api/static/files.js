// Files that the user chooses, drops or pastes.

import * as api from "./api.js";
import { byId, counted, el } from "./dom.js";

export function onChosen(buttonId, inputId, take) {
  const input = byId(inputId);
  byId(buttonId).onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files];
    input.value = ""; // So that choosing the same file again counts as a change.
    if (files.length > 0) take(files);
  };
}

export function onExample(take) {
  onChosen("choose", "example", ([file]) => take(file));
  const isDragging = (state) => document.body.classList.toggle("dragging", state);
  document.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    isDragging(true);
  };
  document.ondragleave = (event) => event.relatedTarget || isDragging(false);
  const accept = (event, file) => {
    isDragging(false);
    if (!file) return;
    event.preventDefault();
    take(file);
  };
  document.ondrop = (event) => accept(event, event.dataTransfer.files[0]);
  document.onpaste = (event) => {
    if (!event.target.matches?.("input:not([name=words])")) accept(event, pasted(event.clipboardData));
  };
}

/** Several cells are an example, while one cell or a passage stays text. */
function pasted(clipboard) {
  const [text, html] = ["text/plain", "text/html"].map((type) => clipboard.getData(type));
  const [hasColumns, hasRows] = [text.trim().includes("\t"), text.trim().includes("\n")];
  // The HTML keeps merged cells. The byte-order mark overrules a charset that it names.
  if (/<table/i.test(html) && (hasColumns || hasRows)) return new File(["\ufeff", html], "pasted.html");
  if (hasColumns && hasRows) return new File([text], "pasted.tsv");
  return text ? null : clipboard.files[0];
}

/** One at a time, so that a whole folder's worth never fills the server's queue. */
export async function addDocuments(files) {
  const lines = files.map((file) => el("li", {}, `${file.name}: waiting`));
  byId("uploads").append(...lines);
  for (const [number, file] of files.entries()) {
    const line = lines[number];
    line.textContent = `${file.name}: indexing…`;
    const job = await api.addDocument(file).catch((error) => ({ problems: [error.message] }));
    const isDone = job.state === "done";
    const outcome = isDone ? [`${counted(job.tables, "table")} added`] : [];
    if (job.replaced) outcome.push("replaces the earlier upload of this name");
    line.textContent = `${file.name}: ${[...outcome, ...job.problems].join("; ")}`;
    line.className = isDone ? "done" : "problem";
  }
}
