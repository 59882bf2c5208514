// Which names and categories are the same, however they are typed: the twin of spelling.py.

const PLAIN_NUMBER = /^-?\d+([.,]\d+)?(e[-+]?\d+)?$/;
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const LETTER = /^[\p{L}\p{Nl}\p{No}_]/u;
const FEWEST_IN_OTHER_TERMS = 10;

/** Without capitals, spacing and invisible characters. @param {string} text */
function plainSpelling(text) {
  /** Python's casefold. @param {string} sign */
  const fold = (sign) => (sign === "ı" ? sign : sign.toLowerCase().toUpperCase().toLowerCase());
  const folded = [...text.normalize("NFKC")].map(fold).join("");
  const signs = [...folded.replace(/(?! )[\p{C}\p{Z}]/gu, "")];
  // Next to a letter, these marks are more ways to type a space. In numbers they mean something.
  /** @type {(sign: string, at: number) => boolean} */
  const isSpace = (sign, at) => {
    if (!"_-.".includes(sign)) return sign === " ";
    const [before, after] = [signs[at - 1] ?? "", signs[at + 1] ?? ""];
    return LETTER.test(before) && (LETTER.test(after) || (sign === "_" && /\p{Nd}/u.test(after)));
  };
  return signs.filter((sign, at) => !isSpace(sign, at)).join("");
}

/** 1100, 1100.0, 1100,0 and 1.1e3 are one place in a spectrum. @param {string} name */
function plainName(name) {
  const plain = plainSpelling(name);
  return PLAIN_NUMBER.test(plain) ? `${Number(plain.replace(",", "."))}` : plain;
}

/** NaN unless it is a number with a decimal point, or with none. @param {string} text */
function decimalIn(text) {
  return DECIMAL.test(text.trim()) ? Number(text) : NaN;
}

/**
 * 2 and 2.0 are one category. Codes such as 1.1 and 1.10 are two, unless given as numbers.
 * @type {(label: string, isNumber: boolean) => string | number}
 */
function categoryMeaning(label, isNumber) {
  const number = decimalIn(label);
  const counts = isNumber ? !Number.isNaN(number) : Number.isInteger(number);
  return counts ? number : plainSpelling(label).replace(/\.+$/, "");
}

/**
 * The categories that a value could mean.
 * @type {(field: Field, value: unknown) => string[]}
 */
function categoriesMeant(field, value) {
  const isNumber = typeof value !== "string";
  if (!isNumber && field.categories.includes(value)) return [value];
  const own = field.categories.map((label) => ({ label, category: label }));
  const labels = [...field.aliases, ...own];
  const meant = categoryMeaning(String(value), isNumber);
  const exact = labels.filter(({ label }) => label === value);
  const alike = exact.length
    ? exact
    : labels.filter(({ label }) => categoryMeaning(label, isNumber) === meant);
  if (!alike.length && typeof value === "boolean") return categoriesMeant(field, Number(value));
  return [...new Set(alike.map(({ category }) => category))];
}

/**
 * Whether a column has none of the known categories, and a set of its own.
 * @type {(field: Field, filled: unknown[]) => boolean}
 */
function isInOtherTerms(field, filled) {
  const [distinct, known] = [[...new Set(filled)], field.categories.length];
  const hasOwnSet = distinct.length > Math.max(1, known / 2);
  const isPlain = known > 0 && hasOwnSet && filled.length >= FEWEST_IN_OTHER_TERMS;
  return isPlain && distinct.every((value) => !categoriesMeant(field, value).length);
}
