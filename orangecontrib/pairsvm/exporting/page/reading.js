// Cells as people type and paste them.

/** @typedef {Record<string, number | string | null>} ReadRow */
/** @typedef {"." | ","} DecimalMark */

const GAP_WORDS = new Set(["", "?", "na", "n/a", "#n/a", "nan", "null", "-", "."]);
const NUMBER_FORMS = {
  ".": /^[+-]?(?=\.?\d)([1-9]\d{0,2}([, '’]\d{3})+|\d*)(\.\d*)?(e[+-]?\d+)?$/i,
  ",": /^[+-]?(?=,?\d)([1-9]\d{0,2}([. '’]\d{3})+|\d*)(,\d*)?(e[+-]?\d+)?$/i,
};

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
  if (/^\s*[<>≤≥]/.test(text)) {
    throw new Error(
      `${place}: '${text.trim()}' is a limit, not a number. Give the number that stood for ` +
        "such results in training; the model's author knows it.",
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
  // A spreadsheet may have kept the apostrophe that marks a cell as text.
  for (const spelling of [text, text.replace(/^'/, "")]) {
    const alike = categoriesMeant(field, spelling);
    if (alike.length === 1) return alike[0];
  }
  if (/^\s*["”“〃]\s*$/.test(text)) {
    throw new Error(`column '${field.name}': a ditto mark. Give the value itself.`);
  }
  // With a decimal comma, 2,0 is the category 2.
  const number = numberWith(text, markProvedBy(text) ?? ".");
  const [whole, other] = Number.isInteger(number) ? categoriesMeant(field, number) : [];
  if (whole !== undefined && other === undefined) return whole;
  return GAP_WORDS.has(plainSpelling(text)) ? null : text.trim();
}
