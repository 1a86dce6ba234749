// Everything under the search form, for one reply.

import { columnName, exampleCard, hitCard } from "./cards.js";
import { counted, el, notice, searchLink } from "./dom.js";

const DEFAULT_K = 10;
const MORE = 20;
const MAX_K = 1000;

export function summary({ hits, example }, query) {
  if (query.entity) return `${counted(hits.length, "entity", "entities")} like “${query.entity}”`;
  if (!example) return counted(hits.length, "table");
  if (query.column === undefined) return `${counted(hits.length, "table")} like this one`;
  const relation = query.joinable ? "with the values of" : "like";
  return `${counted(hits.length, "column")} ${relation} “${columnName(example, query.column)}”`;
}

export function results(reply, query) {
  const { hits, example } = reply;
  const k = Number(query.k ?? DEFAULT_K);
  const heading = el("h2", { tabIndex: -1 }, summary(reply, query));
  const deeper = { ...query, k: Math.min(k + MORE, MAX_K) };
  return [
    example && exampleCard(example, query),
    el("div", { className: "summary" }, heading, query.column !== undefined && rankings(query)),
    hits.length === 0 && nothing(query),
    el("ol", {}, hits.map(hitCard)),
    hits.length === k && k < MAX_K && searchLink(deeper, { className: "more" }, "More results"),
  ].filter(Boolean);
}

function rankings(query) {
  const option = (label, joinable) => {
    const ariaCurrent = Boolean(joinable) === Boolean(query.joinable) ? "true" : null;
    return searchLink({ ...query, joinable }, { ariaCurrent }, label);
  };
  return el("nav", { ariaLabel: "Ranking" }, option("Similar", null), option("Joinable", 1));
}

function nothing({ where, source }) {
  const advice =
    where || source
      ? "No table passes the filters. Try a wider condition, another unit or another source."
      : "Try other words, or another example.";
  return notice("Nothing found", advice);
}
