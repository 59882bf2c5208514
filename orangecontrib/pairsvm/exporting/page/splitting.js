// From pasted text to lines of cells, and to the columns that the model needs.

const MOST_MISSING_NAMED = 8;
const SEPARATORS = ["\t", ";", ","];
// What Orange writes in the two lines below the column names.
const ORANGE_TYPE = /^(c|continuous|d|discrete)$/;
const ORANGE_ROLE = /^(class|meta|ignore|\S+=.*|)$/;
const MOST_TITLE_LINES = 100;
const MOST_TITLE_COLUMNS = 3;

/** Na, for "Na (%)" or "Na [mg/l]". @param {string} heading */
function withoutUnit(heading) {
  return heading.replace(/[([][^()[\]]*[)\]]\s*$/, "");
}

/**
 * Whether two quotation marks belong to different cells, as ditto and inch marks do.
 * Excel leaves those bare, yet puts the same marks around a cell with a line break.
 * LibreOffice adds none.
 * @type {(whole: string, start: number, inside: string) => boolean}
 */
function areStrayQuotes(whole, start, inside) {
  if (/^[\t\n]/.test(inside) && /\t|\n$/.test(inside)) return true;
  if (!inside.includes("\t")) return false;
  /** @param {number} at */
  const widthAt = (at) =>
    whole.slice(whole.lastIndexOf("\n", at) + 1, whole.indexOf("\n", at)).split("\t").length;
  return widthAt(start) === widthAt(inside.includes("\n") ? start + inside.length + 1 : 0);
}

/**
 * A quoted cell may hold separators and line breaks.
 * @param {string} text
 * @param {string} separator
 */
function splitCells(text, separator) {
  const quoted = new RegExp(`"([^"]*(?:""[^"]*)*)"([${separator}\\n])`, "y");
  const bare = new RegExp(`([^${separator}\\n]*)([${separator}\\n])`, "y");
  const whole = text.replace(/\r\n?/g, "\n").replace(/\n?$/, "\n");
  /** @type {string[][]} */
  const lines = [[]];
  for (let at = 0; at < whole.length; ) {
    quoted.lastIndex = bare.lastIndex = at;
    const inQuotes = quoted.exec(whole);
    const isQuoted = inQuotes && !(separator === "\t" && areStrayQuotes(whole, at, inQuotes[1]));
    const [all, cell, end] = isQuoted ? inQuotes : /** @type {string[]} */ (bare.exec(whole));
    lines[lines.length - 1].push(isQuoted ? cell.replace(/""/g, '"') : cell);
    if (end === "\n") lines.push([]);
    at += all.length;
  }
  return lines.slice(0, -1);
}

/** @type {(lines: string[][], columns: number) => string[][]} */
function turned(lines, columns) {
  return Array.from({ length: columns }, (_, at) => lines.map((cells) => cells[at] ?? ""));
}

/**
 * The cells, and the line that names most of the fields: a title may stand above it.
 * Text from a CSV file is split by the separator that reveals most names.
 * `note` says how cells were read that are not rows below names.
 * @param {string} text
 * @param {readonly Field[]} fields
 */
function* tableIn(text, fields) {
  const names = fields.map(({ name }) => name);
  const keys = new Set(names.map(plainName));
  /** @param {string} cell */
  const keyOf = (cell) => plainName(keys.has(plainName(cell)) ? cell : withoutUnit(cell));
  let best = { lines: [[""]], heading: 0, named: 0, note: "" };
  const splits = [];
  for (const separator of SEPARATORS) {
    const lines = splitCells(text, separator);
    splits.push(lines);
    const width = lines.reduce((most, cells) => Math.max(most, cells.length), 0);
    const rows = lines.slice(0, MOST_TITLE_LINES);
    const columns = turned(lines, width > 1 ? Math.min(width, MOST_TITLE_COLUMNS) : 0);
    for (const [at, cells] of [...rows, ...columns].entries()) {
      yield 0;
      const named = new Set(cells.map(keyOf).filter((key) => keys.has(key))).size;
      if (named <= best.named) continue;
      best = { lines, heading: at, named, note: "" };
      if (at >= rows.length) {
        const note = "The names stand in a column, so each column beside them counts as a row.";
        best = { lines: turned(lines, width), heading: at - rows.length, named, note };
      }
      if (named === keys.size) return best;
    }
  }
  // Only a spectrum has an order that goes without saying.
  if (best.named > names.length / 2 || names.some((name) => isNaN(decimalIn(name)))) return best;
  const values = splits
    .filter((lines) => lines.length === 1 || lines.every((cells) => cells.length === 1))
    .map((lines) => lines.flat())
    .find((cells) => cells.length === names.length);
  const note = `The values have no names, and were read in the order ${someNames(names)}.`;
  return values ? { lines: [names, values], heading: 0, named: names.length, note } : best;
}

/**
 * Whether each line lies below the headings, and does not repeat them.
 * @param {string[][]} lines of the fields' own cells
 * @param {number} heading
 * @param {readonly Field[]} fields
 */
function belowHeadings(lines, heading, fields) {
  /**
   * A line of known categories is a case, whatever else it looks like.
   * @type {(line: number, fits: (cell: string, field: number) => boolean) => boolean}
   */
  const isAll = (line, fits) =>
    lines[line]?.every(fits) && lines[line].some((cell, k) => !isCategory(cell, k));
  /** @type {(cell: string, field: number) => boolean} */
  const isCategory = (cell, k) => categoriesMeant(fields[k], cell).length > 0;
  /** For a column of categories, Orange may list them. @type {typeof isCategory} */
  const isType = (cell, k) =>
    ORANGE_TYPE.test(cell) ||
    fields[k].categories.filter((own) => cell.includes(own.replace(/ /g, "\\ "))).length > 1;
  let last = heading;
  if (isAll(last + 1, isType)) last += isAll(last + 2, (cell) => ORANGE_ROLE.test(cell)) ? 2 : 1;
  return lines.map(
    (_, line) => line > last && !isAll(line, (cell, k) => cell === lines[heading][k]),
  );
}

/**
 * For each field, its index among the headings.
 * @param {string[]} headings
 * @param {readonly Field[]} fields
 */
function indicesOfColumns(headings, fields) {
  const [names, keys] = [fields.map(({ name }) => name.trim()), headings.map(plainName)];
  const trimmed = headings.map((heading) => heading.trim());
  const [needed, nameKeys] = [new Set(names), names.map(plainName)];
  const spare = [...keys.keys()].filter((at) => !nameKeys.includes(keys[at]));
  const bareKeys = headings.map(withoutUnit).map(plainName);
  const indices = names.map((name, field) => {
    const alike = [...keys.keys()].filter((at) => keys[at] === nameKeys[field]);
    const same = alike.filter((at) => trimmed[at] === name);
    // Where the model has both "a" and "A", only the exact name will do.
    const hasTwin = nameKeys.indexOf(nameKeys[field]) !== nameKeys.lastIndexOf(nameKeys[field]);
    let found = same.length || hasTwin ? same : alike.filter((at) => !needed.has(trimmed[at]));
    if (!found.length && !hasTwin) found = spare.filter((at) => bareKeys[at] === nameKeys[field]);
    if (found.length > 1) {
      throw new Error(`${found.length} columns are named '${name}'. Remove or rename all but one.`);
    }
    return found[0] ?? -1;
  });
  const missing = names.filter((_, field) => indices[field] < 0).map((name) => `'${name}'`);
  if (missing.length === 0) return indices;
  const more = missing.length - MOST_MISSING_NAMED;
  const named = missing.slice(0, MOST_MISSING_NAMED).join(", ");
  const cure =
    missing.length === names.length
      ? "Copy the cells from a spreadsheet, with the row of column names."
      : "Check the spelling. If it was not measured, add an empty column with that name.";
  throw new Error(`No column is named ${named}${more > 0 ? ` (and ${more} more)` : ""}. ${cure}`);
}
