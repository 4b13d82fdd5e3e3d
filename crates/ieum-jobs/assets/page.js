"use strict";

const byId = (id) => document.getElementById(id);

// Strings become text nodes, so that nothing a user wrote is ever read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const figure = (number, decimals = 0) =>
  number.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

/** A column is its head, or for numbers its head and their decimals. */
function table(columns, rows) {
  const cell = (tag) => (content, at) => {
    const decimals = Array.isArray(columns[at]) ? columns[at][1] : null;
    const shown = typeof content === "number" ? figure(content, decimals) : content;
    return element(tag, { className: decimals === null ? "" : "number" }, shown);
  };
  const heads = columns.map((column) => [column].flat()[0]);
  return element("table", {},
    element("thead", {}, element("tr", {}, ...heads.map(cell("th")))),
    element("tbody", {}, ...rows.map((cells) => element("tr", {}, ...cells.map(cell("td"))))));
}
