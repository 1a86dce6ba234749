// Small helpers. Strings given as children become text, never markup.

export const byId = (id) => document.getElementById(id);

export function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function button(label, onclick, className = "quiet") {
  return el("button", { type: "button", className, onclick }, label);
}

export function notice(title, ...lines) {
  const paragraphs = lines.map((line) => el("p", {}, line));
  return el("div", { className: "notice" }, el("h2", {}, title), paragraphs);
}

export function counted(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

export function parameters(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) =>
    [value].flat().map((each) => [name, each]),
  );
  return new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== ""));
}

/** A link to another search. It is a real link, so it also opens in a new tab. */
export function searchLink(query, properties, ...children) {
  return el("a", { href: `?${parameters(query)}`, ...properties }, ...children);
}
