// Why an answer should not be trusted, and what to measure to settle it.

/**
 * @typedef {object} Limits
 * @property {number[]} lowest
 * @property {number[]} highest
 * @property {number[]} has_codes
 * @property {number[][]} weights
 * @property {Novelty | null} novelty
 * @property {HeldOutDistances} held_out
 */

const RELIED_WEIGHT = 0.1; // features matter if they hold this much of a pair's weight together
const WILD_WEIGHT = 0.01; // less is enough for values far outside
const OUTSIDE = 0.1; // past the training range, in widths of it
const FAR_OUTSIDE = 1;
const CLOSE_ODDS = 2;
const UNSETTLED = 0.1; // the chance that knowing a row's gaps would change its class
const FEATURES_TRIED = 8;
const VALUES_TRIED = 6;

/** @type {(model: Predictor, answered: Answered) => number} */
function runnerUp(model, { chances, predicted }) {
  const order = model.class_order.slice().reverse(); // among equals, the larger class
  return order[argmax(order.map((at) => (at === predicted ? -1 : chances[at])))];
}

/** @type {(model: Predictor, limits: Limits, row: number[], answered: Answered) => string[]} */
function flagsOf(model, limits, row, answered) {
  const { chances, predicted, drawn } = answered;
  const rival = runnerUp(model, answered);
  const [own, theirs] = [chances[predicted], chances[rival]];
  const favoured = theirs > own * (1 + 1e-9);
  const opposed = model.code.map((sides) => Number(sides[predicted] * sides[rival] < 0));
  const weights = weightedSum(asShares(opposed), limits.weights, row.length);
  const flags = {
    unlike: isUnlike(model, limits, row, drawn),
    outside: isOutside(model, limits, row, weights),
    unknown: answered.unsettled >= UNSETTLED,
    close: (own < CLOSE_ODDS * theirs || own < 0.5) && !favoured,
    favoured,
  };
  return Object.entries(flags).flatMap(([flag, raised]) => (raised ? [flag] : []));
}

/**
 * Each open gap counts as the mean of its completions.
 * @type {(model: Predictor, limits: Limits, row: number[], drawn: Completions | null) => boolean}
 */
function isUnlike(model, { novelty }, row, drawn) {
  if (!novelty) return false;
  const mean = drawn ? weightedSum(asShares(drawn.weights), drawn.rows, row.length) : row;
  const expected = filledFrom(mean, row, openGaps(model, row));
  return noveltyScore(novelty, scaledValues(model.scaling, expected, false)) > 1;
}

/**
 * Whether values past the training range, or codes, matter to the two likeliest classes.
 * @type {(model: Predictor, limits: Limits, row: number[], weights: number[]) => boolean}
 */
function isOutside(model, limits, row, weights) {
  const unknown = unknownValues(model.scaling, row);
  let [outsideWeight, wildWeight] = [0, 0];
  row.forEach((value, at) => {
    const [low, high] = [limits.lowest[at], limits.highest[at]];
    const beyond = Math.max(low - value, value - high) / (high - low);
    const isCode = unknown[at] && !Number.isNaN(value);
    const isWild = isCode ? !limits.has_codes[at] : beyond > FAR_OUTSIDE;
    if (isWild || (beyond > OUTSIDE && !isCode)) outsideWeight += weights[at];
    // A wild value may be what made these two classes meet, so other pairs' weights count too.
    if (isWild) wildWeight += largestOf(limits.weights.map((pair) => pair[at]));
  });
  return outsideWeight >= RELIED_WEIGHT - 1e-6 || wildWeight >= WILD_WEIGHT;
}

/**
 * The row with likely values in its `own` columns, rising, and the chance of each.
 * @param {number[]} row
 * @param {boolean[]} own
 * @param {Completions} drawn
 */
function likelyValues(row, own, { rows, weights }) {
  const keys = indicesOf(own).reverse();
  const order = [...rows.keys()].sort(
    (a, b) => keys.map((at) => rows[a][at] - rows[b][at]).find(Boolean) ?? 0,
  );
  const length = order.length / VALUES_TRIED;
  const runs = Array.from({ length: VALUES_TRIED }, (_, at) =>
    order.slice(at * length, (at + 1) * length),
  );
  // A run stands by its middle draw; but for the lowest, so that both ends are tried.
  return {
    tried: runs.map((run, at) => filledFrom(rows[run[at ? Math.floor(length / 2) : 0]], row, own)),
    shares: asShares(runs.map((run) => sumOf(run.map((draw) => weights[draw])))),
  };
}

/**
 * The missing feature whose likely values move the probabilities most; -1 without gaps.
 * @param {Predictor} model
 * @param {Limits} limits
 * @param {number[]} row
 */
function bestTurn(model, limits, row) {
  const gaps = openGaps(model, row);
  if (!gaps.includes(true)) return -1;
  const drawn = completions(model, row);
  const heavy = new Array(largestOf(model.features) + 1).fill(0);
  for (const at of indicesOf(gaps)) {
    heavy[model.features[at]] += sumOf(limits.weights.map((pair) => pair[at])) + 1e-9;
  }
  const missing = largestFirst(heavy).filter((feature) => heavy[feature] > 0);
  let best = -1;
  let most = -1;
  for (const feature of missing.slice(0, FEATURES_TRIED)) {
    const own = gaps.map((gap, at) => gap && model.features[at] === feature);
    const { tried, shares } = likelyValues(row, own, drawn);
    const answers = tried.map((each) => answerOf(model, each));
    // From training's shares to the model's, with each class counted by its cost.
    const back = shareFactorsOf(model).map((factor) => 1 / factor);
    const stakes = answers.map(({ probabilities: own }) => dot(own, model.costs) / dot(own, back));
    const weights = asShares(times(shares, stakes));
    const each = answers.map((one) => asShares(times(one.probabilities, model.costs)));
    const mean = weightedSum(weights, each, model.costs.length);
    const moves = each.map((weighed) => squaredDistance(weighed, mean));
    const moved = dot(weights, moves);
    if (moved > most + 1e-9) [best, most] = [feature, moved];
  }
  return best;
}
