// How far a new row is from the training rows.

/**
 * @typedef {object} Novelty
 * @property {number[]} origin
 * @property {number[]} spread
 * @property {number[][]} axes
 * @property {number[][]} whitener
 * @property {number[][]} centres
 * @property {number} noise
 * @property {number[][]} class_means
 * @property {number[]} centre_limits
 * @property {number} mean_limit
 */

/**
 * From the nearest centre or the nearest class mean. Above 1, the row is unlike the training rows.
 * @type {(novelty: Novelty, scaled: number[]) => number}
 */
function noveltyScore(novelty, scaled) {
  const row = scaled.map((value, at) => (value - novelty.origin[at]) / novelty.spread[at]);
  const along = novelty.axes.map((axis) => dot(axis, row));
  const offAxes = Math.max(dot(row, row) - dot(along, along), 0) / novelty.noise;
  const white = weightedSum(along, novelty.whitener, along.length);
  const toCentres = novelty.centres.map(
    (centre, at) => (squaredDistance(centre, white) + offAxes) / novelty.centre_limits[at],
  );
  const toMeans = novelty.class_means.map((mean) => squaredDistance(mean, white));
  return Math.max(smallestOf(toCentres), smallestOf(toMeans) / novelty.mean_limit);
}
