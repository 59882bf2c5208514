// The little of numpy that answering needs. A matrix is an array of rows.

/** @param {number[]} values */
function sumOf(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** @param {number[]} values */
function meanOf(values) {
  return sumOf(values) / values.length;
}

/** @type {(left: number[], right: number[]) => number} */
function dot(left, right) {
  let total = 0;
  for (let at = 0; at < left.length; at++) total += left[at] * right[at];
  return total;
}

/** @type {(left: number[], right: number[]) => number[]} */
function times(left, right) {
  return left.map((value, at) => value * right[at]);
}

/** @type {(left: number[], right: number[]) => number[]} */
function minus(left, right) {
  return left.map((value, at) => value - right[at]);
}

/** @type {(left: number[], right: number[]) => number} */
function squaredDistance(left, right) {
  let total = 0;
  for (let at = 0; at < left.length; at++) total += (left[at] - right[at]) ** 2;
  return total;
}

/**
 * `weights @ rows`. The width is given, as there may be no rows.
 * @type {(weights: number[], rows: number[][], width: number) => number[]}
 */
function weightedSum(weights, rows, width) {
  const total = new Array(width).fill(0);
  rows.forEach((row, index) => {
    for (let at = 0; at < width; at++) total[at] += weights[index] * row[at];
  });
  return total;
}

/** @param {number[][]} rows */
function meanRow(rows) {
  return rows[0].map((_, at) => meanOf(rows.map((row) => row[at])));
}

/** @param {number[]} values */
function asShares(values) {
  const total = sumOf(values);
  return values.map((value) => value / total);
}

/**
 * The first among equals.
 * @param {number[]} values
 */
function argmax(values) {
  return values.reduce((best, value, at) => (value > values[best] ? at : best), 0);
}

/** @param {number[]} values */
function argmin(values) {
  return argmax(values.map((value) => -value));
}

/** @param {number[]} values */
function largestOf(values) {
  return values.reduce((most, value) => Math.max(most, value), -Infinity);
}

/** @param {number[]} values */
function smallestOf(values) {
  return values.reduce((least, value) => Math.min(least, value), Infinity);
}

/**
 * Indices, by falling value; equals stay in order.
 * @param {number[]} values
 */
function largestFirst(values) {
  return [...values.keys()].sort((a, b) => values[b] - values[a]);
}

/** @param {unknown[]} mask */
function indicesOf(mask) {
  return [...mask.keys()].filter((at) => mask[at]);
}

/** @type {(value: number, low: number, high: number) => number} */
function clip(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * Solves `matrix @ x = side` for any side, by Cholesky's method: all systems here are
 * symmetric and positive definite.
 * @type {(matrix: number[][]) => (side: number[]) => number[]}
 */
function solverOf(matrix) {
  const size = matrix.length;
  const lower = matrix.map((row) => row.slice());
  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      let rest = lower[row][column];
      for (let at = 0; at < column; at++) rest -= lower[row][at] * lower[column][at];
      lower[row][column] = row === column ? Math.sqrt(rest) : rest / lower[column][column];
    }
  }
  return (side) => {
    const x = side.slice();
    for (let row = 0; row < size; row++) {
      for (let at = 0; at < row; at++) x[row] -= lower[row][at] * x[at];
      x[row] /= lower[row][row];
    }
    for (let row = size - 1; row >= 0; row--) {
      for (let at = row + 1; at < size; at++) x[row] -= lower[at][row] * x[at];
      x[row] /= lower[row][row];
    }
    return x;
  };
}
