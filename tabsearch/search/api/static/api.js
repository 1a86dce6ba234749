// The page's requests. Addresses are relative, so that a proxy may serve it under any path.

import { parameters } from "./dom.js";

const KEY = "tabsearch-key";

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(KEY, key);

async function request(path, { headers = {}, ...options } = {}) {
  if (hasKey()) headers.Authorization = `Bearer ${sessionStorage.getItem(KEY)}`;
  const response = await fetch(`v1/${path}`, { headers, ...options }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => null);
  const message = reply?.error?.message ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

const json = async (path, options) => (await request(path, options)).json();

/** `query` holds the parameters of the page's address, and `file` is the example, if any. */
export function search(query, file, signal) {
  const number = (text) => (text === undefined ? undefined : Number(text));
  const column = number(query.column);
  const shared = {
    where: (query.where ?? "").split(";").filter((condition) => condition.trim()),
    source: query.source,
    joinable: Boolean(query.joinable),
    k: number(query.k),
    render: true,
  };
  if (file) {
    const options = { ...shared, name: query.file, number: query.number, column_number: column };
    return json(`search/file?${parameters(options)}`, { method: "POST", body: file, signal });
  }
  const { q: text, entity, table } = query;
  const body = JSON.stringify({ ...shared, text, entity, table, column });
  const headers = { "Content-Type": "application/json" };
  return json("search", { method: "POST", headers, body, signal });
}

export const status = () => json("status");

const tablePath = (id, options) => `tables/${encodeURIComponent(id)}?${parameters(options)}`;

export const pageAt = async (id, row) => (await json(tablePath(id, { row }))).page;

export const tidyCsv = async (id) => (await request(tablePath(id, { format: "tidy" }))).blob();

/** Resolves to the job once it has ended. */
export async function addDocument(file) {
  let job = await json(`documents/${encodeURIComponent(file.name)}`, { method: "PUT", body: file });
  while (job.state === "queued" || job.state === "running") {
    job = await json(`jobs/${job.id}?wait=20`);
  }
  return job;
}
