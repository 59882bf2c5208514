// Cells that go back to a spreadsheet.

/** @typedef {(string | number)[][]} Cells */

const FORMULA = /^[=+\-@"']/;
// The letters in what a spreadsheet takes for a date, a time or a number.
const VALUE_WORDS = new RegExp(
  "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember|t)?|" +
    "oct(ober)?|nov(ember)?|dec(ember)?|\\d ?([ap]m?|[et])",
  "gi",
);

/**
 * With an apostrophe where a spreadsheet would change it: into a formula, a quotation, a date or
 * another number. A plain number comes back as itself.
 * @type {(value: string | number, mark: DecimalMark) => string}
 */
function writtenCell(value, mark) {
  if (typeof value === "number") return value.toFixed(5).replace(".", mark);
  const cell = value.replace(/[\s\u0085]+/g, " ").trim();
  const number = numberWith(cell, mark);
  if (/^-?[\d.,]{1,11}$/.test(cell) && `${number}`.replace(".", mark) === cell) return cell;
  const isValue = /\d/.test(cell) && !/\p{L}/u.test(cell.replace(VALUE_WORDS, ""));
  return isValue || FORMULA.test(cell) ? `'${cell}` : cell;
}

/** @type {(lines: Cells, mark: DecimalMark) => string} */
function cellsText(lines, mark) {
  return lines.map((cells) => cells.map((cell) => writtenCell(cell, mark)).join("\t")).join("\n");
}

/**
 * A pasted apostrophe stays in sight, so here a cell's format says that it is text: in Excel's
 * way and in LibreOffice's. What could run as a formula keeps its apostrophe all the same.
 * @type {(lines: Cells, mark: DecimalMark) => string}
 */
function cellsHtml(lines, mark) {
  /** @param {string | number} value */
  const tagged = (value) => {
    const cell = writtenCell(value, mark).replace(/&/g, "&amp;").replace(/</g, "&lt;");
    if (!cell.startsWith("'") || FORMULA.test(cell.slice(1))) return `<td>${cell}</td>`;
    return `<td style="mso-number-format:'\\@'" sdnum="1033;0;@">${cell.slice(1)}</td>`;
  };
  const rows = lines.map((cells) => `<tr>${cells.map(tagged).join("")}</tr>`);
  return `<meta charset="utf-8"><table>${rows.join("")}</table>`;
}

/**
 * Excel takes a file for UTF-8 only if it starts with the byte order mark.
 * @type {(lines: Cells, mark: DecimalMark) => string}
 */
function cellsCsv(lines, mark) {
  /** @param {string | number} cell */
  const quoted = (cell) => `"${writtenCell(cell, mark).replace(/"/g, '""')}"`;
  const separator = mark === "," ? ";" : ",";
  return `\ufeff${lines.map((cells) => `${cells.map(quoted).join(separator)}\r\n`).join("")}`;
}
