// Whether a batch of new rows, taken together, differs from the training rows.

/**
 * @typedef {object} HeldOutDistances
 * @property {number[]} usual
 * @property {number[]} usual_log
 * @property {number} log_spread
 * @property {number[]} tested
 * @property {number[]} units
 */

const JUDGED_ROWS = 200; // spread over the batch
const MOST_UNITS = 40; // a larger batch must differ as much as one of so many
const FURTHER = 3; // standard errors
const OFFSET = 3; // times what chance gives, with many columns
const WILDEST = 4; // times the usual distance: no single row makes a batch differ
const ROUNDS = 10; // of estimating the batch's own shares of the classes
const MOVED = 1 / 3; // of the column that moved most

/**
 * Where a row lies among the classes.
 * @param {Predictor} model
 * @param {number[]} row
 */
function placedRow({ scaling, spread, z_scores }, row) {
  const unknown = unknownValues(scaling, row);
  const low = scaling.centre.map((middle, at) => middle - WILD * scaling.width[at]);
  const high = scaling.centre.map((middle, at) => middle + WILD * scaling.width[at]);
  const z = zScoresOf({ ...z_scores, low, high }, row, unknown);
  const { distances, factors } = conditioned(spread, z, unknown, spread.means);
  const nearest = argmin(distances);
  const least = distances[nearest] / meanOf(unknown.map((gap) => Number(!gap)));
  const fits = softmax(distances.map((distance) => distance / -2));
  return { unknown, z, factors, nearest, least, fits };
}

/** @type {(heldOut: HeldOutDistances, rows: ReturnType<placedRow>[], units: number) => boolean} */
function liesFurther({ usual_log, log_spread, tested }, rows, units) {
  const further = meanOf(rows.map((row) => Math.log(row.least) - usual_log[row.nearest]));
  const mix = tested.map((_, at) => meanOf(rows.map((row) => Number(row.nearest === at))));
  const variance = 1 / units + sumOf(mix.map((share, at) => share ** 2 / (tested[at] + 1)));
  return !(further / log_spread <= FURTHER * Math.sqrt(variance));
}

/**
 * By rows and classes. A batch may be all of one class, so it gives its own shares.
 * @param {number[][]} fits
 */
function batchChances(fits) {
  let chances = fits;
  for (let round = 0; round < ROUNDS; round++) {
    const mix = meanRow(chances);
    chances = fits.map((own) => asShares(times(own, mix)));
  }
  return chances;
}

/**
 * The columns that moved most, first; none unless the batch lies further out, or to one side.
 * `independent` counts the batch's independent observations.
 * @param {Predictor} model
 * @param {HeldOutDistances} heldOut
 * @param {number[][]} batch
 * @param {number} independent
 */
function movedColumns(model, heldOut, batch, independent) {
  const stride = Math.ceil(batch.length / JUDGED_ROWS);
  const rows = batch
    .filter((row, at) => at % stride === 0 && unknownValues(model.scaling, row).includes(false))
    .map((row) => placedRow(model, row));
  if (!rows.length) return [];
  const { means, loadings, noise } = model.spread;
  const [width, units] = [batch[0].length, Math.min(independent, rows.length, MOST_UNITS)];

  const chances = batchChances(rows.map((row) => row.fits));
  const explained = rows.map((row, at) =>
    weightedSum(weightedSum(chances[at], row.factors, loadings.length), loadings, width),
  );
  const residuals = rows.map((row, at) =>
    filledFrom(explained[at], minus(row.z, weightedSum(chances[at], means, width)), row.unknown),
  );
  const usual = rows.map((row) => heldOut.usual[row.nearest]);
  const weights = rows.map(
    (row, at) => Math.sqrt(Math.min((WILDEST * usual[at]) / row.least, 1)) / rows.length,
  );
  const mean = weightedSum(weights, residuals, width);
  const [noGaps, origin] = [mean.map(() => false), mean.map(() => 0)];
  const [offset] = conditioned(model.spread, mean, noGaps, [origin]).distances;
  const byChance =
    meanOf(usual) / units +
    sumOf(meanRow(chances).map((mix, at) => (mix ** 2 * heldOut.usual[at]) / heldOut.units[at]));
  // Few columns average less of the chance away.
  const isCentred = offset <= (OFFSET + OFFSET / width) * byChance;
  if (isCentred && !liesFurther(heldOut, rows, units)) return [];

  // How far each column lies from what the others suggest for it.
  const solve = factorSolver(loadings, noise);
  const moves = mean.map((_, column) => {
    const own = loadings.map((axis) => axis[column]);
    const misses = rows.map((_, at) => residuals[at][column] - explained[at][column]);
    const known = rows.filter((row) => !row.unknown[column]).length;
    return dot(misses, misses) / Math.max(known, 1) / (1 - dot(own, solve(own)));
  });
  const enough = MOVED * largestOf(moves);
  return largestFirst(moves).filter((column) => moves[column] >= enough);
}
