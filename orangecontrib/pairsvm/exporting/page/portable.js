// A model that reads rows by their columns' names and answers with the classes' names.

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string[]} categories
 * @property {number | null} low
 * @property {number | null} high
 * @property {{label: string, category: string}[]} aliases
 *
 * @typedef {object} Step one value, computed from the fields and from earlier steps
 * @property {number[]} sources
 * @property {number[]} weights
 * @property {number} offset
 * @property {number[] | null} table
 * @property {number | null} unknown
 *
 * @typedef {object} Portable
 * @property {string} name
 * @property {string} target
 * @property {string[]} classes
 * @property {Field[]} fields
 * @property {Step[]} steps
 * @property {number[]} inputs
 * @property {Predictor} predictor
 * @property {Limits} limits
 * @property {number[] | null} thresholds
 * @property {{labels: string[], band_edges: number[], records: string[][],
 *   unlisted: string[]}} wording
 *
 * @typedef {Record<string, unknown>} NamedRow a number, a category or null, by column
 *
 * @typedef {object} NamedAnswer
 * @property {string} predicted
 * @property {Record<string, number>} probabilities
 * @property {string[]} plausible
 * @property {string[]} flags
 * @property {Case} case
 */

const GAP_TEXTS = ["", "?", ".", "~", "NA", "nan"];

/**
 * A column with the very name of one field stands for no other.
 * @type {(fields: Field[], row: NamedRow) => unknown[]}
 */
function cellsOf(fields, row) {
  // Every object inherits keys such as "constructor", which may also name a column.
  const spare = new Set(Object.keys(row));
  const isExact = fields.map(({ name }) => spare.delete(name));
  const spelled = isExact.includes(false) ? [...spare].map((key) => [key, plainName(key)]) : [];
  return fields.map(({ name }, at) => {
    if (isExact[at]) return row[name];
    const plain = plainName(name);
    const alike = spelled.filter(([key, own]) => own === plain && spare.delete(key));
    if (alike.length === 1) return row[alike[0][0]];
    throw new Error(
      alike.length
        ? `“${alike[0][0]}” and “${alike[1][0]}” could each mean “${name}”. Give the exact name.`
        : `The column “${name}” is missing. Add it, even if it stays empty.`,
    );
  });
}

/** @param {unknown} value */
function isGap(value) {
  return value === null || value === undefined || value === "" || Number.isNaN(value);
}

/**
 * A category is its index. A gap or a new category is NaN.
 * @type {(field: Field, value: unknown) => number}
 */
function fieldValue(field, value) {
  if (isGap(value)) return NaN;
  if (field.categories.length) return categoryIndex(field, value);
  if (typeof value === "string" && GAP_TEXTS.includes(value.trim())) return NaN;
  const number = typeof value === "string" ? decimalIn(value) : Number(value);
  if (typeof value === "object" || !Number.isFinite(number)) {
    throw new Error(`The column “${field.name}” needs a number, but holds “${value}”.`);
  }
  return number;
}

/** @type {(field: Field, value: unknown) => number} */
function categoryIndex(field, value) {
  const alike = categoriesMeant(field, value);
  if (alike.length > 1) {
    throw new Error(
      `In the column “${field.name}”, “${value}” could mean “${alike[0]}” or “${alike[1]}”. ` +
        "Give the exact spelling.",
    );
  }
  return alike.length ? field.categories.indexOf(alike[0]) : NaN;
}

/** @type {(fields: Field[], rows: NamedRow[]) => void} */
function checkTerms(fields, rows) {
  const cells = rows.map((row) => cellsOf(fields, row));
  for (const [at, field] of fields.entries()) {
    const filled = cells.map((own) => own[at]).filter((value) => !isGap(value));
    if (!isInOtherTerms(field, filled)) continue;
    throw new Error(
      `The column “${field.name}” has values such as “${filled[0]}”, but the model knows only ` +
        `ones such as “${field.categories[0]}”. Give those, or leave the cells empty.`,
    );
  }
}

/** @type {(step: Step, values: number[]) => number} */
function stepValue({ sources, weights, offset, table, unknown }, values) {
  const read = sources.map((source) => values[source]);
  const value = table ? (table[Math.trunc(read[0])] ?? NaN) : offset + dot(weights, read);
  return Number.isNaN(value) ? (unknown ?? NaN) : value;
}

/** @type {(portable: Portable, row: NamedRow) => number[]} */
function predictorRow({ fields, steps, inputs }, row) {
  const values = cellsOf(fields, row).map((value, at) => fieldValue(fields[at], value));
  for (const step of steps) values.push(stepValue(step, values));
  return inputs.map((at) => values[at]);
}

/** @type {(portable: Portable, named: NamedRow) => NamedAnswer} */
function namedAnswer(portable, named) {
  const { classes, predictor, limits, thresholds } = portable;
  const row = predictorRow(portable, named);
  const answered = answerOf(predictor, row);
  const plausible = plausibleClasses(answered, thresholds);
  const reached = plausibleClasses({ ...answered, optimistic: answered.probabilities }, thresholds);
  return {
    predicted: classes[answered.predicted],
    // Unlike assignment, this also makes a key of "__proto__".
    probabilities: Object.fromEntries(classes.map((own, at) => [own, answered.probabilities[at]])),
    plausible: plausible.map((at) => classes[at]),
    flags: flagsOf(predictor, limits, row, answered),
    case: { predicted: answered.predicted, chances: answered.chances, plausible, reached },
  };
}

/**
 * For each feature, the one field that it is computed from. A principal component has none.
 * @type {(portable: Portable) => Map<number, string | null>}
 */
function fieldsOfFeatures({ fields, steps, inputs, predictor }) {
  /** @type {(string | null)[]} */
  const names = fields.map(({ name }) => name);
  for (const { sources } of steps) names.push(sources.length === 1 ? names[sources[0]] : null);
  return new Map(predictor.features.map((feature, at) => [feature, names[inputs[at]]]));
}

/** @param {unknown} plain the parsed JSON of a Portable */
function loadModel(plain) {
  /** @type {Portable} */
  const portable = fromPlain(plain);
  const { name, target, classes, fields, predictor, limits } = portable;
  const fieldOf = fieldsOfFeatures(portable);
  return {
    name,
    target,
    classes,
    fields,
    wording: portable.wording,
    costs: predictor.costs,

    /** @param {NamedRow[]} rows */
    predict(rows) {
      checkTerms(fields, rows);
      return rows.map((row) => namedAnswer(portable, row));
    },

    /** @param {NamedRow} row */
    nextToMeasure(row) {
      return fieldOf.get(bestTurn(predictor, limits, predictorRow(portable, row))) ?? null;
    },

    /** @param {NamedRow[]} rows */
    checkBatch(rows) {
      const batch = rows.map((row) => predictorRow(portable, row));
      const distinct = new Set(batch.map((row) => row.map(Math.fround).join())).size;
      const columns = movedColumns(predictor, limits.held_out, batch, distinct);
      const moved = new Set(columns.map((at) => fieldOf.get(predictor.features[at]) ?? null));
      return { differs: moved.size > 0, features: [...moved].filter((own) => own !== null) };
    },
  };
}
