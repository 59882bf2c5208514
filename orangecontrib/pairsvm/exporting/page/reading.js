// Cells as people type and paste them, and cells that go back to a spreadsheet.

/** @typedef {{name: string, categories: readonly string[]}} NeededColumn */
/** @typedef {Record<string, number | string | null>} ReadRow */
/** @typedef {"." | ","} DecimalMark */

const GAP_WORDS = new Set(["", "?", "na", "n/a", "#n/a", "nan", "null", "-", "."]);
const NUMBER_FORMS = {
  ".": /^[+-]?(?=\.?\d)([1-9]\d{0,2}([, '’]\d{3})+|\d*)(\.\d*)?(e[+-]?\d+)?$/i,
  ",": /^[+-]?(?=,?\d)([1-9]\d{0,2}([. '’]\d{3})+|\d*)(,\d*)?(e[+-]?\d+)?$/i,
};
const MOST_MISSING_NAMED = 8;

/** Without what people vary freely: capitals, spaces and underscores. @param {string} text */
function folded(text) {
  return text.normalize("NFKC").toLowerCase().replace(/[\s_]/g, "");
}

/** NaN if the text is no number with this mark. @param {string} text @param {DecimalMark} mark */
function numberWith(text, mark) {
  const tidy = text.trim().replace(/\s/g, " ").replace(/−/g, "-");
  if (!NUMBER_FORMS[mark].test(tidy)) return NaN;
  return Number(tidy.replace(mark === "." ? /[, '’]/g : /[. '’]/g, "").replace(",", "."));
}

/** The decimal mark that this text proves, if any. @param {string} text */
function markProvedBy(text) {
  const [notPoint, notComma] = [isNaN(numberWith(text, ".")), isNaN(numberWith(text, ","))];
  return notPoint === notComma ? null : notPoint ? "," : ".";
}

/**
 * @param {string} text
 * @param {DecimalMark | null} mark for a number that can be read in two ways
 * @param {string} place where the text stands, for a message
 * @param {string} cure for such a number, if there is no mark
 */
function readNumber(text, mark, place, cure) {
  if (GAP_WORDS.has(folded(text))) return null;
  const [point, comma] = [numberWith(text, "."), numberWith(text, ",")];
  const readings = [...new Set([point, comma].filter(Number.isFinite))];
  if (readings.length === 0) {
    throw new Error(
      `${place}: '${text.trim()}' is not a number. Give a number without its unit, ` +
        "or leave it empty.",
    );
  }
  if (readings.length === 1) return readings[0];
  if (mark) return mark === "." ? point : comma;
  throw new Error(`${place}: '${text.trim()}' could mean ${readings.join(" or ")}. ${cure}`);
}

/**
 * A number from the form, whose ranges have decimal points.
 * @param {string} text
 * @param {string} name
 */
function readTyped(text, name) {
  return readNumber(text, text.includes(",") ? null : ".", name, "Type the one that you mean.");
}

/**
 * A category that the model does not know stays as it is.
 * @param {string} text
 * @param {NeededColumn} field
 */
function readCategory(text, { categories }) {
  if (categories.includes(text)) return text;
  const [key, number] = [folded(text), numberWith(text, markProvedBy(text) ?? ".")];
  // 2 and 2.0 are one category, but codes such as 1.1 and 1.10 are two.
  const alike = categories.filter(
    (own) => folded(own) === key || (Number.isInteger(number) && numberWith(own, ".") === number),
  );
  if (alike.length === 1) return alike[0];
  return GAP_WORDS.has(key) ? null : text.trim();
}

/**
 * Tab-separated lines, in which a quoted cell may hold tabs and line breaks.
 * @param {string} text
 */
function splitCells(text) {
  const whole = text.replace(/\r\n?/g, "\n").replace(/\n?$/, "\n");
  /** @type {string[][]} */
  const lines = [[]];
  for (const [, quoted, bare, end] of whole.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\n]*))([\t\n])/gy)) {
    lines[lines.length - 1].push(quoted?.replace(/""/g, '"') ?? bare);
    if (end === "\n") lines.push([]);
  }
  return lines.slice(0, -1);
}

/**
 * For each field, its place among the headings.
 * @param {string[]} headings
 * @param {readonly NeededColumn[]} fields
 */
function placesOfColumns(headings, fields) {
  const [names, keys] = [fields.map(({ name }) => name.trim()), headings.map(folded)];
  const trimmed = headings.map((heading) => heading.trim());
  const [needed, nameKeys] = [new Set(names), names.map(folded)];
  const places = names.map((name, field) => {
    const alike = [...keys.keys()].filter((place) => keys[place] === nameKeys[field]);
    const same = alike.filter((place) => trimmed[place] === name);
    // Where the model has both "a" and "A", only the exact name will do.
    const hasTwin = nameKeys.indexOf(nameKeys[field]) !== nameKeys.lastIndexOf(nameKeys[field]);
    const found = same.length || hasTwin ? same : alike.filter((at) => !needed.has(trimmed[at]));
    if (found.length > 1) {
      throw new Error(`${found.length} columns are named '${name}'. Remove or rename all but one.`);
    }
    return found[0] ?? -1;
  });
  const missing = names.filter((_, field) => places[field] < 0).map((name) => `'${name}'`);
  if (missing.length === 0) return places;
  const more = missing.length - MOST_MISSING_NAMED;
  const named = missing.slice(0, MOST_MISSING_NAMED).join(", ");
  const cure =
    missing.length === names.length
      ? "Copy the cells from a spreadsheet, with the column names as the first row."
      : "Check the first row. If it was not measured, add an empty column with that name.";
  throw new Error(`No column is named ${named}${more > 0 ? ` (and ${more} more)` : ""}. ${cure}`);
}

/**
 * `rows` has an entry for each pasted line: null for an empty one, and for the `heading` line.
 * @param {string} text
 * @param {readonly NeededColumn[]} fields
 * @param {DecimalMark} localMark the reader's own
 * @returns {{rows: (ReadRow | null)[], heading: number, mark: DecimalMark}}
 */
function readPasted(text, fields, localMark) {
  const lines = splitCells(text);
  const isFilled = lines.map((cells) => cells.some((cell) => cell.trim()));
  const heading = isFilled.indexOf(true);
  const places = placesOfColumns(lines[heading] ?? [], fields);
  if (isFilled.lastIndexOf(true) === heading) {
    throw new Error("These are only the column names. Copy them together with the rows below.");
  }
  const numeric = places.filter((_, field) => !fields[field].categories.length);
  const numbers = lines.slice(heading + 1).flatMap((cells) => numeric.map((at) => cells[at] ?? ""));
  const proved = new Set(numbers.map(markProvedBy).filter((mark) => mark !== null));
  /** @type {DecimalMark | null} */
  let mark = proved.size === 1 ? [...proved][0] : null;
  // Where people write decimal points, 1.234 raises no doubt.
  if (!proved.size && localMark === "." && !numbers.some((cell) => cell.includes(","))) mark = ".";
  const cure =
    "In the spreadsheet, turn off thousands separators or show one more decimal, and copy again.";
  const rows = lines.map((cells, line) => {
    if (line === heading || !isFilled[line]) return null;
    const entries = fields.map((field, k) => {
      const [cell, place] = [cells[places[k]] ?? "", `Row ${line + 1}, column '${field.name}'`];
      const isCategory = field.categories.length > 0;
      const value = isCategory ? readCategory(cell, field) : readNumber(cell, mark, place, cure);
      return [field.name, value];
    });
    return Object.fromEntries(entries);
  });
  return { rows, heading, mark: mark ?? localMark };
}

/** No cell can start a formula or a quotation, or break its row. @param {string[][]} lines */
function cellsText(lines) {
  /** @param {string} cell */
  const inert = (cell) => cell.replace(/[\s\u0085]+/g, " ").trim().replace(/^[=+\-@"]/, "'$&");
  return lines.map((cells) => cells.map(inert).join("\t")).join("\n");
}
