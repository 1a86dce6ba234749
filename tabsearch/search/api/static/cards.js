// The cards of the hits and of the example.

import * as api from "./api.js";
import { button, counted, el, searchLink } from "./dom.js";
import { drawGrid } from "./grid.js";

const PAIRS_SHOWN = 4;
const MAX_ANSWER_LENGTH = 60; // A longer cell reads better in its table.
const MANY_ROWS = 100; // More than this may come in several pages.

const pathOf = (headings) => headings.filter(Boolean).join(" › ");
const titleOf = ({ caption, context, source }) =>
  caption || pathOf([context.title, context.section]) || context.sheet || fileName(source);
const fileName = (path) => path.split(/[/\\]/).pop();
export const columnName = (table, column) => pathOf(table.headers[column]) || `Column ${column}`;

export function hitCard(hit) {
  const isColumn = hit.column !== undefined && hit.text === undefined;
  const name = hit.text ?? (isColumn ? columnName(hit, hit.column) : null);
  const marks = { cells: hit.evidence.cells, columns: isColumn ? [hit.column] : [] };
  const score = el("span", { className: "score", title: "Score" }, hit.score.toFixed(2));
  const weak = hit.weak && el("span", { className: "tag" }, "weak match");
  const card = el(
    "li",
    { className: `card hit${hit.weak ? " weak" : ""}` },
    el("div", { className: "top" }, el("h3", {}, name ?? titleOf(hit)), weak, score),
    el("p", { className: "context" }, name ? `in ${titleOf(hit)}` : contextOf(hit)),
    evidenceOf(hit, isColumn),
  );
  const similar = searchLink({ table: hit.id }, { className: "quiet" }, "Similar tables");
  card.append(...tableParts(hit, marks, { table: hit.id }, [similar]));
  return card;
}

export function exampleCard(example, query) {
  const { column, joinable, k, ...subject } = query;
  const marks = { cells: [], columns: column === undefined ? [] : [Number(column)] };
  const number = Number(query.number ?? 1);
  const other = (step, label) =>
    number + step >= 1 &&
    number + step <= example.tables &&
    searchLink({ ...subject, number: number + step }, { className: "quiet" }, label);
  const label = example.tables > 1 ? `example ${number} of ${example.tables}` : "example";
  const tag = el("span", { className: "tag" }, label);
  return el(
    "div",
    { className: "card example" },
    el("div", { className: "top" }, el("h3", {}, titleOf(example)), tag),
    tableParts(example, marks, subject, [other(-1, "Previous table"), other(1, "Next table")]),
  );
}

function contextOf({ caption, context }) {
  return caption && context.title !== caption ? context.title : "";
}

function evidenceOf({ id, text, evidence }, isColumn) {
  const line = (...parts) => el("p", { className: "evidence" }, ...parts);
  if (text !== undefined) {
    const others = evidence.occurrences.filter((place) => place.id !== id);
    const links = others.map(({ id: table, caption, source }) =>
      searchLink({ table }, { className: "chip" }, caption || fileName(source)),
    );
    return links.length > 0 && line("Also in ", links);
  }
  if (isColumn) return null;
  const [cell] = evidence.cells;
  if (cell?.text && cell.text.length <= MAX_ANSWER_LENGTH) {
    const path = pathOf([...cell.row_path, ...cell.column_path]);
    return line(el("span", { className: "answer" }, path && `${path} `, el("mark", {}, cell.text)));
  }
  const pairs = evidence.columns.filter((pair) => pair.query_header && pair.header);
  const leaf = (header) => header.split(" › ").pop();
  const chips = pairs.slice(0, PAIRS_SHOWN).map(({ query_header: mine, header }) => {
    const title = `${mine} ≈ ${header}`;
    return el("span", { className: "chip", title }, `${leaf(mine)} ≈ ${leaf(header)}`);
  });
  return chips.length > 0 && line(chips);
}

/** The grid, and the lines below it. An uploaded example has no id, and so no more rows to get. */
function tableParts(table, marks, subject, links) {
  const { id, rendering, notes } = table;
  const holder = el("div", {}, drawGrid(rendering, marks, subject));
  const problem = el("p", { className: "problem", role: "alert" });
  const attempt = (action) => async (event) => {
    const control = event.currentTarget;
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    problem.textContent = "";
    await action().catch((error) => (problem.textContent = error.message));
    control.ariaBusy = null;
  };

  async function showPage(row) {
    const page = await api.pageAt(id, row);
    const turn = (to, label) => button(label, attempt(() => turnTo(to)));
    const grid = drawGrid(page.rendering, marks, subject);
    holder.replaceChildren(el("div", { className: "whole" }, grid, pager(page, turn)));
    holder.append(...notes.map((note) => el("p", { className: "note" }, note)));
  }
  async function turnTo(row) {
    await showPage(row);
    holder.querySelector("[tabindex='0']").focus({ preventScroll: true });
  }

  const bodyRows = rendering.height - rendering.header_rows;
  const shownRows = rendering.rows.length - rendering.header_rows;
  const verb = bodyRows > MANY_ROWS ? "Browse" : "Show all";
  const more = shownRows < bodyRows ? `${verb} ${counted(bodyRows, "row")}` : "Show notes";
  const toggle = button(more, attempt(async () => {
    const isOpening = toggle.ariaExpanded === "false";
    if (isOpening) await showPage(marks.cells[0]?.row ?? 0);
    else holder.replaceChildren(drawGrid(rendering, marks, subject));
    Object.assign(toggle, { ariaExpanded: `${isOpening}`, textContent: isOpening ? "Show less" : more });
  }));
  toggle.ariaExpanded = "false";

  const hasMore = id && (shownRows < bodyRows || notes.length > 0);
  const tidy = id && button("Tidy CSV", attempt(() => download(id)));
  const actions = el("div", { className: "actions" }, hasMore && toggle, links, tidy);
  return [holder, problem, el("div", { className: "bottom" }, actions, sourceOf(table))];
}

function pager({ start, stop, rendering: { height, header_rows: top } }, turn) {
  if (start <= top && stop >= height) return null;
  const [first, last, all] = [start + 1, stop, height].map((n) => (n - top).toLocaleString("en"));
  return el(
    "div",
    { className: "pager" },
    start > top && turn(start - 1, "Earlier rows"),
    el("span", {}, `Rows ${first}–${last} of ${all}`),
    stop < height && turn(stop, "Later rows"),
  );
}

function sourceOf({ source, context }) {
  const place = [context.member, context.sheet, context.range, context.page && `page ${context.page}`];
  const address = context.doi ? `https://doi.org/${encodeURI(context.doi)}` : context.url;
  const original =
    /^https?:\/\//i.test(address ?? "") &&
    el("a", { href: address, title: address, target: "_blank", rel: "noreferrer" }, "Original");
  const short = [fileName(source), ...place].filter(Boolean).join(" · ");
  const summary = el("summary", { title: source }, short);
  return el("div", { className: "source" }, el("details", {}, summary, source), original);
}

async function download(id) {
  const href = URL.createObjectURL(await api.tidyCsv(id));
  el("a", { href, download: `${id}-tidy.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
