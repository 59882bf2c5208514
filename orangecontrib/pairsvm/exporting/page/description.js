// A fitted model as plain numbers. predictor/description.py says what each of them means.
// A script here follows the Python file of its name, if any, for one row at a time.

/**
 * @typedef {Record<"centre" | "width" | "squashed" | "mean" | "spread" | "clip_from" | "clip_to"
 *   | "known_from" | "known_to", number[]>} Scaling
 * @typedef {Record<"centre" | "unit" | "low" | "high", number[]>} ZScores
 *
 * @typedef {object} Spread
 * @property {number[][]} means
 * @property {number[]} shares
 * @property {number[][]} loadings
 * @property {number} noise
 * @property {number[][]} draws
 * @property {number[]} yes_or_no
 *
 * @typedef {object} Svm
 * @property {"linear" | "rbf" | "laplacian"} kernel
 * @property {number} gamma
 * @property {number[]} dims
 * @property {number[]} scales
 * @property {number[]} support
 * @property {number[]} coefficients
 * @property {number} bias
 *
 * @typedef {object} Predictor
 * @property {number[]} features
 * @property {Scaling} scaling
 * @property {number[][]} vectors
 * @property {ZScores} z_scores
 * @property {number[][]} code
 * @property {Svm[][]} svms
 * @property {number[]} slopes
 * @property {number[][]} coefficients
 * @property {number[]} intercepts
 * @property {"coupling" | "dag" | "vote" | "vote by sign"} decoding
 * @property {number[]} class_order
 * @property {number[]} class_weights
 * @property {number[] | null} share_factors
 * @property {number[]} costs
 * @property {Spread} spread
 * @property {number[]} learnt_gaps
 * @property {boolean} learnt_blanks
 * @property {Machine[][]} [machines] once it was asked
 */

const WILD = 8;
const FAR = 1e6;
const DECIMAL_NINES = [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9];
const NINES = new Set([
  ...Array.from({ length: 11 }, (_, more) => Number("9".repeat(2 + more))),
  ...DECIMAL_NINES,
  ...DECIMAL_NINES.map(Math.fround),
]);

/**
 * Which values are missing, or far-out codes such as -999.
 * @type {(scaling: Scaling, row: number[]) => boolean[]}
 */
function unknownValues({ known_from, known_to, centre }, row) {
  return row.map((value, at) => {
    if (!(value < known_from[at] || value > known_to[at])) return Number.isNaN(value);
    const larger = Math.max(Math.abs(value), Math.abs(centre[at]));
    const sameSize = Math.abs(value - centre[at]) < larger / 2;
    return NINES.has(Math.abs(value)) && !sameSize;
  });
}

/**
 * What the SVMs read, in single precision. An unknown value gets the mean, which is zero.
 * @type {(scaling: Scaling, row: number[], clipped?: boolean) => number[]}
 */
function scaledValues(scaling, row, clipped = true) {
  const unknown = unknownValues(scaling, row);
  return row.map((value, at) => {
    const kept = clipped ? clip(value, scaling.clip_from[at], scaling.clip_to[at]) : value;
    const widths = (kept - scaling.centre[at]) / scaling.width[at];
    const squashed = scaling.squashed[at] ? Math.asinh(widths) : widths;
    const scaled = (squashed - scaling.mean[at]) / scaling.spread[at];
    return unknown[at] || Number.isNaN(scaled) ? 0 : Math.fround(clip(scaled, -FAR, FAR));
  });
}

/** @type {(scale: ZScores, row: number[], unknown: boolean[]) => number[]} */
function zScoresOf({ centre, unit, low, high }, row, unknown) {
  return row.map((value, at) =>
    unknown[at] ? 0 : (clip(value, low[at], high[at]) - centre[at]) / unit[at],
  );
}

/**
 * What an answer multiplies the chances in the training population by.
 * @param {Predictor} model
 */
function leanOf(model) {
  return model.share_factors ?? model.class_weights;
}
