// Likely complete rows for a row with gaps, from how the training rows vary.

/**
 * `weights` and `undrawn` add up to one.
 * @typedef {object} Completions
 * @property {number[][]} rows by draws
 * @property {number[]} weights by draws
 * @property {number[]} undrawn by classes: the chances of those that got no draw
 * @property {boolean[]} fitting those of them that the known values fit as well as most
 */

/**
 * The unknown values to average over. Of the others, training has shown what they mean.
 * @type {(model: Predictor, row: number[]) => boolean[]}
 */
function openGaps(model, row) {
  const unknown = unknownValues(model.scaling, row);
  const isBlank = unknown.every(Boolean) && !model.learnt_blanks;
  return unknown.map((gap, at) => gap && (isBlank || !model.learnt_gaps[at]));
}

/** @type {(loadings: number[][], noise: number) => (pulls: number[]) => number[]} */
function factorSolver(loadings, noise) {
  return solverOf(
    loadings.map((own, a) => loadings.map((other, b) => dot(own, other) + (a === b ? noise : 0))),
  );
}

/**
 * For the row less each point, on its known columns: the squared distance, and the factors.
 * Those times the loadings are what the known columns suggest for the others.
 * @param {Spread} spread
 * @param {number[]} z
 * @param {boolean[]} unknown
 * @param {number[][]} points
 */
function conditioned(spread, z, unknown, points) {
  const known = unknown.map((gap) => Number(!gap));
  const loadings = spread.loadings.map((axis) => times(axis, known));
  const solve = factorSolver(loadings, spread.noise);
  /** @type {{distances: number[], factors: number[][]}} */
  const found = { distances: [], factors: [] };
  for (const point of points) {
    const rest = times(minus(z, point), known);
    const pulls = loadings.map((axis) => dot(axis, rest));
    const factors = solve(pulls);
    found.distances.push(Math.max((dot(rest, rest) - dot(pulls, factors)) / spread.noise, 1e-9));
    found.factors.push(factors);
  }
  return found;
}

/**
 * Half of the draws go by the classes' chances, and half as if all were equally common.
 * @type {(model: Predictor, fits: number[], chances: number[]) => number[]}
 */
function drawnClasses({ spread, class_order }, fits, chances) {
  let reached = 0;
  const ends = class_order.slice(0, -1).map((at) => (reached += fits[at] + chances[at]));
  return Array.from({ length: 2 * spread.draws.length }, (_, draw) => {
    const step = (draw + 0.5) / spread.draws.length;
    return class_order[ends.filter((end) => end < step).length];
  });
}

/**
 * Rounds, in place, the columns of categories and others that hold only 0 and 1.
 * @type {(model: Predictor, gaps: boolean[], rows: number[][]) => void}
 */
function roundCategories({ features, spread }, gaps, rows) {
  for (const feature of new Set(features.filter((_, at) => gaps[at] && spread.yes_or_no[at]))) {
    const own = indicesOf(features.map((other) => other === feature));
    for (const row of rows) {
      const most = largestOf(own.map((at) => row[at]));
      for (const at of own) row[at] = Number(own.length > 1 ? row[at] === most : row[at] > 0.5);
    }
  }
}

/**
 * The draws are fixed numbers, so a row's completions depend on that row alone.
 * @type {(model: Predictor, row: number[]) => Completions}
 */
function completions(model, row) {
  const { means, draws, loadings, shares } = model.spread;
  const { centre, unit } = model.z_scores;
  const [unknown, gaps] = [unknownValues(model.scaling, row), openGaps(model, row)];
  const z = zScoresOf(model.z_scores, row, unknown);
  const points = [...means, row.map(() => 0), ...draws];
  const { distances, factors } = conditioned(model.spread, z, unknown, points);

  const fits = softmax(distances.slice(0, means.length).map((distance) => distance / -2));
  const chances = asShares(times(fits, shares));
  const drawn = drawnClasses(model, fits, chances);
  const counts = means.map((_, at) => drawn.filter((own) => own === at).length);

  // Matheron's rule: a free draw, moved by what it misses of the known values; and its mirror.
  const moves = factors.slice(means.length + 1).map((own) => minus(own, factors[means.length]));
  const rows = drawn.map((own, index) => {
    const [draw, sign] = [Math.floor(index / 2), index % 2 ? -1 : 1];
    const moved = factors[own].map((factor, at) => factor + sign * moves[draw][at]);
    return weightedSum(moved, loadings, row.length).map(
      (suggested, at) =>
        centre[at] + unit[at] * (suggested + means[own][at] + sign * draws[draw][at]),
    );
  });
  roundCategories(model, gaps, rows);
  return {
    rows: rows.map((values) => filledFrom(values, row, gaps)),
    weights: drawn.map((own) => chances[own] / counts[own]),
    undrawn: chances.map((chance, at) => (counts[at] ? 0 : chance)),
    fitting: fits.map((fit, at) => !counts[at] && fit > 0.5 / means.length),
  };
}

/** @type {(values: number[], row: number[], gaps: boolean[]) => number[]} */
function filledFrom(values, row, gaps) {
  return row.map((value, at) => (gaps[at] ? values[at] : value));
}
