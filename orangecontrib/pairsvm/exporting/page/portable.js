// A model that reads rows by their columns' names and answers with the classes' names.

/**
 * @typedef {{name: string, categories: string[], low: number | null, high: number | null}} Field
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
 *
 * @typedef {Record<string, unknown>} NamedRow a number, a category or null, by column
 *
 * @typedef {object} NamedAnswer
 * @property {string} predicted
 * @property {Record<string, number>} probabilities
 * @property {string[]} plausible
 * @property {string[]} flags
 */

/**
 * A category is its place. A gap or a new category is NaN.
 * @type {(field: Field, row: NamedRow) => number}
 */
function fieldValue({ name, categories }, row) {
  // Every object inherits keys such as "constructor", which may also name a column.
  if (!Object.prototype.hasOwnProperty.call(row, name)) {
    throw new Error(`The column “${name}” is missing. Add it, even if it stays empty.`);
  }
  const value = row[name];
  if (value === null || value === undefined) return NaN;
  if (Number.isNaN(value)) return NaN;
  if (categories.length) return categoryPlace(name, categories, value);
  if (typeof value !== "number" || !Number.isFinite(value)) {
    throw new Error(`The column “${name}” needs a number, but holds “${value}”.`);
  }
  return value;
}

/** @type {(column: string, categories: string[], value: unknown) => number} */
function categoryPlace(column, categories, value) {
  if (typeof value === "string" && categories.includes(value)) return categories.indexOf(value);
  const isNumber = typeof value !== "string";
  const meant = categoryMeaning(String(value), isNumber);
  const alike = categories.filter((label) => categoryMeaning(label, isNumber) === meant);
  if (alike.length > 1) {
    throw new Error(
      `In the column “${column}”, “${value}” could mean “${alike[0]}” or “${alike[1]}”. ` +
        "Give the exact spelling.",
    );
  }
  return alike.length ? categories.indexOf(alike[0]) : NaN;
}

/**
 * 2 and 2.0 are one category. Codes such as 1.1 and 1.10 are two, unless given as numbers.
 * @type {(label: string, isNumber: boolean) => string | number}
 */
function categoryMeaning(label, isNumber) {
  const number = /^[\s\d.e+-]+$/i.test(label) && /\d/.test(label) ? Number(label) : NaN;
  const counts = isNumber ? !Number.isNaN(number) : Number.isInteger(number);
  return counts ? number : label.trim().toLowerCase();
}

/** @type {(step: Step, values: number[]) => number} */
function stepValue({ sources, weights, offset, table, unknown }, values) {
  const read = sources.map((source) => values[source]);
  const value = table ? (table[Math.trunc(read[0])] ?? NaN) : offset + dot(weights, read);
  return Number.isNaN(value) ? (unknown ?? NaN) : value;
}

/** @type {(portable: Portable, row: NamedRow) => number[]} */
function predictorRow({ fields, steps, inputs }, row) {
  const values = fields.map((field) => fieldValue(field, row));
  for (const step of steps) values.push(stepValue(step, values));
  return inputs.map((at) => values[at]);
}

/** @type {(portable: Portable, named: NamedRow) => NamedAnswer} */
function namedAnswer(portable, named) {
  const { classes, predictor, limits, thresholds } = portable;
  const row = predictorRow(portable, named);
  const answered = answerOf(predictor, row);
  return {
    predicted: classes[answered.predicted],
    // Unlike assignment, this also makes a key of "__proto__".
    probabilities: Object.fromEntries(classes.map((own, at) => [own, answered.probabilities[at]])),
    plausible: plausibleClasses(answered, thresholds).map((at) => classes[at]),
    flags: flagsOf(predictor, limits, row, answered),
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

    /** @param {NamedRow[]} rows */
    predict: (rows) => rows.map((row) => namedAnswer(portable, row)),

    /**
     * The outcomes go by the feature's rising value; each has its own class's probability.
     * @param {NamedRow} row
     */
    nextToMeasure(row) {
      const turn = bestTurn(predictor, limits, predictorRow(portable, row));
      const feature = turn && fieldOf.get(turn.feature);
      if (!feature) return null;
      const outcomes = turn.answers.map(({ predicted, probabilities }) => ({
        predicted: classes[predicted],
        probability: probabilities[predicted],
      }));
      return { feature, outcomes };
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
