// One drawn table: its marks, its links, and moving through it by keyboard.

import { el, searchLink } from "./dom.js";

// The server escapes every text in a rendering. Nothing else on the page is parsed as HTML.
const asIs = { createHTML: (html) => html };
const trusted = window.trustedTypes?.createPolicy("tables", asIs) ?? asIs;

const SHORT_TEXT = 22;
const LONG_TEXT = 160;
const MAX_NAME_LENGTH = 80;
const NAME = /^[^\p{L}\d]*\p{L}.*\p{L}/u;
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/**
 * `marks` has the `cells` and the `columns` to mark, as places in the whole table.
 * `subject` is the query that names this table as an example.
 */
export function drawGrid(rendering, marks, subject) {
  const template = el("template", { innerHTML: trusted.createHTML(rendering.html) });
  const frame = el("div", { className: "grid", onkeydown: moveFocus }, template.content);
  for (const cell of frame.querySelectorAll("[data-row]")) {
    const place = placeOf(cell);
    const text = ownText(cell);
    const rows = rendering.rows.slice(place.row, place.row + cell.rowSpan);
    const rank = marks.cells.findIndex(({ row, col }) => rows.includes(row) && place.hasColumn(col));
    const isHeader = place.row < rendering.header_rows;
    // A table without headers is asked for its columns through its first row.
    const endsHeader =
      place.row < Math.max(rendering.header_rows, 1) &&
      place.row + cell.rowSpan >= rendering.header_rows;
    cell.classList.toggle("match", rank >= 0);
    cell.classList.toggle("best", rank === 0);
    cell.classList.toggle("chosen", cell.colSpan === 1 && marks.columns.includes(place.col));
    cell.classList.toggle("short", text.length <= SHORT_TEXT);
    if (cell.querySelector("table")) continue;
    if (endsHeader || (isHeader && cell.colSpan === 1)) {
      link(cell, { ...subject, column: place.col }, "Find similar columns");
    } else if (!isHeader && text.length <= MAX_NAME_LENGTH && NAME.test(text)) {
      link(cell, { entity: text }, "Find similar entities");
    } else if (isHeader) {
      cell.append(el("span", { className: "spanning" }, [...cell.childNodes]));
    } else if (text.length > LONG_TEXT) {
      cell.append(el("div", { className: "long" }, [...cell.childNodes]));
    }
  }
  // A table is one stop for the Tab key, and the arrow keys move inside it.
  (frame.querySelector("a") ?? frame).tabIndex = 0;
  requestAnimationFrame(() => reveal(frame));
  return frame;
}

function placeOf(cell) {
  const row = Number(cell.dataset.row);
  const col = Number(cell.dataset.col);
  return { row, col, hasColumn: (other) => col <= other && other < col + cell.colSpan };
}

/** Without footnote marks and nested tables. */
function ownText(cell) {
  const texts = [...cell.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
  return texts.map((node) => node.data).join(" ").trim();
}

function link(cell, query, title) {
  cell.append(searchLink(query, { title, tabIndex: -1, draggable: false }, [...cell.childNodes]));
}

/** Scrolls a wide or long table, and not the page, to its first mark. */
function reveal(frame) {
  const mark = frame.querySelector(".chosen") ?? frame.querySelector(".best");
  if (!mark) return;
  const [inner, outer] = [mark.getBoundingClientRect(), frame.getBoundingClientRect()];
  if (inner.right > outer.right) frame.scrollLeft += inner.right - outer.right + 24;
  if (inner.bottom > outer.bottom) frame.scrollTop += inner.top - outer.top - outer.height / 2;
}

function moveFocus(event) {
  const step = STEPS[event.key];
  if (!step || !event.target.matches("a") || event.altKey || event.metaKey) return;
  const from = placeOf(event.target.parentElement);
  const distance = (link) => {
    const to = placeOf(link.parentElement);
    const [down, across] = [to.row - from.row, to.col - from.col];
    const ahead = down * step[0] + across * step[1];
    return ahead > 0 ? ahead + 1000 * Math.abs(step[0] ? across : down) : Infinity;
  };
  const links = [...event.currentTarget.querySelectorAll("a")];
  const next = links.reduce((best, link) => (distance(link) < distance(best) ? link : best));
  if (distance(next) === Infinity) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}
