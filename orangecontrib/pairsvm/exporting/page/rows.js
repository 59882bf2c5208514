// Which pasted lines are cases, and what their cells say.

/**
 * @typedef {object} PastedLine
 * @property {number} number
 * @property {string} id
 * @property {ReadRow | null} row null unless it is a case that could be read
 * @property {string[]} faults why it could not be read
 * @property {string} aside the label of a total, or the text of a footnote
 */

const TOTAL = /^((.* |sub-?)?totals?|sum|summe|gesamt)( ?\(.*\))?:?$/i;
const STATISTIC = /^(mean|average|avg|median|sd|st\.? ?dev|std|count|minimum|maximum)[.:]?$/i;
const EXTREME = /^(min|max)[.:]?$/i;
const FOOTNOTE = /^[*†‡#(¹²³]|^\p{L}+: |(\S+\s+){3}\S/u;
const FEWEST_SUMMED = 3;

/**
 * For each line, its label if it is a total, a statistic or a footnote.
 * @type {(lines: string[][], indices: number[], fields: readonly Field[]) => string[]}
 */
function asidesOf(lines, indices, fields) {
  const known = new Set(fields.flatMap(({ categories }) => categories.map(plainSpelling)));
  const filled = lines.map((cells) => cells.map((cell) => cell.trim()).filter(Boolean));
  const labels = filled.map(([first = ""]) => first);
  const lastCase = filled
    .map((cells, line) => cells.length > 1 && indices.some((at) => lines[line][at]?.trim()))
    .lastIndexOf(true);
  // Max alone is a name, and "average" in several rows is a grade.
  const hasExtremes = labels.filter((label) => EXTREME.test(label)).length === 2;
  return labels.map((label, line) => {
    const isStatistic = STATISTIC.test(label) || (hasExtremes && EXTREME.test(label));
    const isSummary = isStatistic && labels.indexOf(label) === labels.lastIndexOf(label);
    const isNote = line > lastCase && filled[line].length === 1 && FOOTNOTE.test(label);
    const isAside = isSummary || isNote || TOTAL.test(label);
    return isAside && !known.has(plainSpelling(label)) ? label : "";
  });
}

/**
 * Whether the last row is the sum of the others, in each of several columns of numbers.
 * @type {(rows: ReadRow[], fields: readonly Field[]) => boolean}
 */
function endsInSums(rows, fields) {
  const columns = fields
    .map(({ name }) => rows.map((row) => row[name]))
    .filter((values) => typeof values[values.length - 1] === "number")
    .map((values) => values.map(Number));
  const isSum = columns.map((values) => {
    const [last, others] = [values[values.length - 1], values.slice(0, -1)];
    const hasParts = others.filter(Boolean).length >= FEWEST_SUMMED;
    return hasParts && Math.abs(sumOf(others) - last) < Math.abs(last) / 1000;
  });
  return isSum.filter(Boolean).length >= Math.max(2, columns.length / 2);
}

/**
 * Of the columns that the model does not need, the first that tells most cases apart; or -1.
 * @type {(cases: string[][], headings: string[], indices: number[]) => number}
 */
function idColumn(cases, headings, indices) {
  /** @param {number} at */
  const distinct = (at) => new Set(cases.map((cells) => cells[at]).filter(Boolean)).size;
  return headings.findIndex((_, at) => !indices.includes(at) && distinct(at) > cases.length / 2);
}

/**
 * @param {string[]} cells one for each field
 * @param {readonly Field[]} fields
 * @param {(cell: string, field: Field) => DecimalMark | null} markOf
 */
function readRow(cells, fields, markOf) {
  const cure =
    "In the spreadsheet, turn off thousands separators or show one more decimal, and copy again.";
  /** @type {string[]} */
  const faults = [];
  const entries = fields.map((field, k) => {
    const [cell, name] = [cells[k], field.name];
    try {
      if (field.categories.length) return [name, readCategory(cell, field)];
      return [name, readNumber(cell, markOf(cell, field), `column '${name}'`, cure)];
    } catch (error) {
      faults.push(/** @type {Error} */ (error).message);
      return [name, null];
    }
  });
  return { row: faults.length ? null : Object.fromEntries(entries), faults };
}

/**
 * Why a line's values may be in the wrong columns, if they may.
 * @type {(cells: string[], width: number, indices: number[]) => string[]}
 */
function misfits(cells, width, indices) {
  const isLong = cells.slice(width).some((cell) => cell.trim());
  const isShort = cells.length > 1 && indices.some((at) => at >= cells.length);
  const fault =
    `${isLong ? "more" : "fewer"} cells than there are column names, so the values may be in ` +
    "the wrong columns. Line them up in a spreadsheet, and copy the cells from there.";
  return isLong || isShort ? [fault] : [];
}

/**
 * Gives an entry for each pasted line. It yields wherever the work may pause.
 * @param {string} text
 * @param {readonly Field[]} fields
 * @param {DecimalMark} localMark the reader's own
 */
function* readPasted(text, fields, localMark) {
  const { lines, heading, note } = yield* tableIn(text, fields);
  const headings = lines[heading];
  const indices = indicesOfColumns(headings, fields);
  const needed = lines.map((cells) => indices.map((at) => cells[at] ?? ""));
  const isBelow = belowHeadings(needed, heading, fields);
  const body = lines.map((cells, line) => (isBelow[line] ? cells : []));
  const asides = asidesOf(body, indices, fields);
  // A name beside empty cells is a case too: of tick boxes, empty cells are the values.
  const isCase = body.map((cells, line) => !asides[line] && cells.some((cell) => cell.trim()));
  if (!isCase.includes(true)) {
    throw new Error("There are no values below the column names. Copy the rows with them.");
  }
  /** @type {Set<DecimalMark | null>} */
  const proofs = new Set();
  for (const line of indicesOf(isCase)) {
    yield 0;
    const numbers = needed[line].filter((_, k) => !fields[k].categories.length);
    for (const cell of numbers) proofs.add(markProvedBy(cell));
  }
  proofs.delete(null);
  const proved = proofs.size === 1 ? [...proofs][0] : null;
  /** @type {(cell: string, field: Field) => DecimalMark | null} */
  const markOf = (cell, field) => {
    if (!proofs.size) return localMark === "." ? assumedMark(cell, field) : null;
    // Among decimal points too, 1.400 is in doubt where 1.4 is far too small.
    const isTooSmall = Number(cell) > 0 && Number(cell) < (field.low ?? 0) / OTHER_SCALE;
    return proved === "." && isTooSmall ? assumedMark(cell, field) : proved;
  };
  const cases = lines.filter((_, line) => isCase[line]);
  const idAt = idColumn(cases, headings, indices);
  /** @type {PastedLine[]} */
  const read = [];
  for (const [line, cells] of lines.entries()) {
    yield 0;
    const faults = isCase[line] ? misfits(cells, headings.length, indices) : [];
    const values = isCase[line] && !faults.length ? readRow(needed[line], fields, markOf) : {};
    const id = cells[idAt] ?? "";
    read.push({ number: line + 1, id, aside: asides[line], row: null, faults, ...values });
  }
  const readable = read.filter(({ row }) => row);
  if (endsInSums(rowsOf(readable), fields)) {
    Object.assign(readable[readable.length - 1], { row: null, aside: "the sums" });
  }
  const withUnits = fields
    .map(({ name }, k) => [headings[indices[k]], name])
    .filter(([own, name]) => plainName(own) !== plainName(name))
    .map(([own, name]) => `'${own}' as '${name}'`);
  const units = withUnits.length ? `Read ${someNames(withUnits)}: check the units.` : "";
  return { lines: read, heading, mark: proved ?? localMark, note: `${note} ${units}`.trim() };
}

/** @param {PastedLine[]} lines */
function rowsOf(lines) {
  return lines.flatMap(({ row }) => (row ? [row] : []));
}
