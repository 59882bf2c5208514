// Cells as people type and paste them, and cells that go back to a spreadsheet.

/** @typedef {Record<string, number | string | null>} ReadRow */
/** @typedef {"." | ","} DecimalMark */

const GAP_WORDS = new Set(["", "?", "na", "n/a", "#n/a", "nan", "null", "-", "."]);
const NUMBER_FORMS = {
  ".": /^[+-]?(?=\.?\d)([1-9]\d{0,2}([, '’]\d{3})+|\d*)(\.\d*)?(e[+-]?\d+)?$/i,
  ",": /^[+-]?(?=,?\d)([1-9]\d{0,2}([. '’]\d{3})+|\d*)(,\d*)?(e[+-]?\d+)?$/i,
};
const MOST_MISSING_NAMED = 8;
const SEPARATORS = ["\t", ";", ","];
// What Orange writes in the two lines below the column names.
const ORANGE_TYPE = /^(c|continuous|d|discrete)$/;
const ORANGE_ROLE = /^(class|meta|ignore|\S+=.*|)$/;
// The letters in what a spreadsheet takes for a date, a time or a number.
const VALUE_WORDS = new RegExp(
  "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember|t)?|" +
    "oct(ober)?|nov(ember)?|dec(ember)?|\\d ?([ap]m?|[et])",
  "gi",
);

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
  if (GAP_WORDS.has(plainSpelling(text))) return null;
  const [point, comma] = [numberWith(text, "."), numberWith(text, ",")];
  const readings = [...new Set([point, comma].filter(Number.isFinite))];
  if (/^[^%]*\d\s*%\s*$/.test(text)) {
    throw new Error(
      `${place}: '${text.trim()}' has a per cent sign, and 5% could mean 5 or 0.05. ` +
        "Give plain numbers, on the scale of the training range in the form.",
    );
  }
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

/** The size of the field's largest values; 0 if unknown. @param {Field} [field] */
function sizeOf(field) {
  return Math.max(Math.abs(field?.low ?? 0), Math.abs(field?.high ?? 0));
}

/**
 * A point is a decimal point, unless 1.400 could well be 1400 in this field.
 * @type {(text: string, field?: Field) => DecimalMark | null}
 */
function assumedMark(text, field) {
  const mayBeThousands = Math.abs(numberWith(text, ",")) <= 2 * sizeOf(field);
  return text.includes(",") || mayBeThousands ? null : ".";
}

/**
 * A number from the form, whose ranges have decimal points.
 * @param {string} text
 * @param {string} name
 * @param {Field} [field]
 */
function readTyped(text, name, field) {
  const cure = "Type it without a thousands separator, or with one more decimal.";
  return readNumber(text, assumedMark(text, field), name, cure);
}

/**
 * A category that the model does not know stays as it is.
 * @param {string} text
 * @param {Field} field
 */
function readCategory(text, field) {
  const alike = categoriesMeant(field, text);
  if (alike.length === 1) return alike[0];
  // With a decimal comma, 2,0 is the category 2.
  const number = numberWith(text, markProvedBy(text) ?? ".");
  const [whole, other] = Number.isInteger(number) ? categoriesMeant(field, number) : [];
  if (whole !== undefined && other === undefined) return whole;
  return GAP_WORDS.has(plainSpelling(text)) ? null : text.trim();
}

/**
 * A quoted cell may hold separators and line breaks.
 * @param {string} text
 * @param {string} separator
 */
function splitCells(text, separator) {
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\n]*))([${separator}\\n])`, "gy");
  const whole = text.replace(/\r\n?/g, "\n").replace(/\n?$/, "\n");
  /** @type {string[][]} */
  const lines = [[]];
  for (const [, quoted, bare, end] of whole.matchAll(cell)) {
    lines[lines.length - 1].push(quoted?.replace(/""/g, '"') ?? bare);
    if (end === "\n") lines.push([]);
  }
  return lines.slice(0, -1);
}

/**
 * The cells, and the line that names most of the fields: a title may stand above it.
 * Text from a CSV file is split by the separator that reveals most names.
 * @param {string} text
 * @param {readonly Field[]} fields
 */
function tableIn(text, fields) {
  const keys = new Set(fields.map(({ name }) => plainName(name)));
  let best = { lines: [[""]], heading: 0, named: 0 };
  for (const separator of SEPARATORS) {
    const lines = splitCells(text, separator);
    for (const [heading, cells] of lines.entries()) {
      const named = new Set(cells.map(plainName).filter((key) => keys.has(key))).size;
      if (named > best.named) best = { lines, heading, named };
      if (named === keys.size) return best;
    }
  }
  return best;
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
  const indices = names.map((name, field) => {
    const alike = [...keys.keys()].filter((at) => keys[at] === nameKeys[field]);
    const same = alike.filter((at) => trimmed[at] === name);
    // Where the model has both "a" and "A", only the exact name will do.
    const hasTwin = nameKeys.indexOf(nameKeys[field]) !== nameKeys.lastIndexOf(nameKeys[field]);
    const found = same.length || hasTwin ? same : alike.filter((at) => !needed.has(trimmed[at]));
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

/**
 * `rows` has an entry for each pasted line: null for one that holds no case.
 * @param {string} text
 * @param {readonly Field[]} fields
 * @param {DecimalMark} localMark the reader's own
 * @returns {{rows: (ReadRow | null)[], heading: number, mark: DecimalMark}}
 */
function readPasted(text, fields, localMark) {
  const { lines, heading } = tableIn(text, fields);
  const indices = indicesOfColumns(lines[heading], fields);
  const needed = lines.map((cells) => indices.map((at) => cells[at] ?? ""));
  // A name beside empty cells is a case too: of tick boxes, empty cells are the values.
  const isCase = belowHeadings(needed, heading, fields).map(
    (isBelow, line) => isBelow && lines[line].some((cell) => cell.trim()),
  );
  if (!isCase.includes(true)) {
    throw new Error("There are no values below the column names. Copy the rows with them.");
  }
  const numbers = needed.flatMap((cells, line) =>
    cells.filter((_, k) => isCase[line] && !fields[k].categories.length),
  );
  const proved = new Set(numbers.map(markProvedBy).filter((mark) => mark !== null));
  /** @type {DecimalMark | null} */
  let mark = proved.size === 1 ? [...proved][0] : null;
  // Where people write decimal points, 1.234 raises no doubt.
  if (!proved.size && localMark === "." && !numbers.some((cell) => cell.includes(","))) mark = ".";
  const cure =
    "In the spreadsheet, turn off thousands separators or show one more decimal, and copy again.";
  const rows = lines.map((cells, line) => {
    if (!isCase[line]) return null;
    if (cells.slice(lines[heading].length).some((cell) => cell.trim())) {
      throw new Error(
        `Row ${line + 1} has more cells than there are column names, so its values may be ` +
          "in the wrong columns. Line them up in a spreadsheet, and copy the cells from there.",
      );
    }
    const entries = fields.map((field, k) => {
      const [cell, place] = [needed[line][k], `Row ${line + 1}, column '${field.name}'`];
      const isCategory = field.categories.length > 0;
      const value = isCategory ? readCategory(cell, field) : readNumber(cell, mark, place, cure);
      return [field.name, value];
    });
    return Object.fromEntries(entries);
  });
  return { rows, heading, mark: mark ?? localMark };
}

/**
 * With an apostrophe where a spreadsheet would change it: into a formula, a quotation, a date or
 * another number. A plain number comes back as itself.
 * @param {string} name
 * @param {DecimalMark} mark
 */
function textCell(name, mark) {
  const cell = name.replace(/[\s\u0085]+/g, " ").trim();
  const number = numberWith(cell, mark);
  if (/^-?[\d.,]{1,11}$/.test(cell) && `${number}`.replace(".", mark) === cell) return cell;
  const isValue = /\d/.test(cell) && !/\p{L}/u.test(cell.replace(VALUE_WORDS, ""));
  return isValue || /^[=+\-@"']/.test(cell) ? `'${cell}` : cell;
}

/** @type {(lines: (string | number)[][], mark: DecimalMark) => string} */
function cellsText(lines, mark) {
  /** @param {string | number} cell */
  const written = (cell) =>
    typeof cell === "number" ? cell.toFixed(5).replace(".", mark) : textCell(cell, mark);
  return lines.map((cells) => cells.map(written).join("\t")).join("\n");
}
