// From a row to class probabilities.

/**
 * @typedef {object} Answered
 * @property {number[]} probabilities
 * @property {number[]} chances the same, without the lean of class weights
 * @property {number} predicted
 * @property {number[]} optimistic what each probability could well be, were the gaps known
 * @property {number} unsettled the chance that knowing them would change the class
 * @property {Completions | null} drawn if there are gaps
 */

/**
 * The classes' shares for a row whose `gaps` have been filled.
 * @type {(model: Predictor, row: number[], gaps: boolean[]) => number[]}
 */
function decoded(model, row, gaps) {
  const { scaling, code } = model;
  const scaled = scaledValues(scaling, row);
  // A bound that is itself a code marks a class, and is left to the SVMs.
  const unknown = unknownValues(scaling, row).map(
    (gap, at) => gap || row[at] === scaling.known_from[at] || row[at] === scaling.known_to[at],
  );
  const z = zScoresOf(model.z_scores, row, unknown);
  /** @param {number} pair */
  const decide = (pair) => pairDecision(model, pair, scaled, gaps);
  /** @type {(decision: number, pair: number) => number} */
  const logOdds = (decision, pair) =>
    model.slopes[pair] * decision + dot(model.coefficients[pair], z) + model.intercepts[pair];

  if (model.decoding === "dag") {
    return knockOut(code, model.class_order, (pair) => logOdds(decide(pair), pair));
  }
  const decisions = code.map((_, pair) => decide(pair));
  const odds = decisions.map(logOdds);
  const shares = (isPairwise(code) ? couple : likelihood)(code, odds);
  if (model.decoding === "coupling") return shares;
  return putFirst(shares, vote(code, model.decoding === "vote" ? odds : decisions));
}

/** @type {(model: Predictor, row: number[], gaps: boolean[]) => number[]} */
function chancesOf(model, row, gaps) {
  return asShares(decoded(model, row, gaps).map((share, at) => share / model.class_weights[at]));
}

/** @type {(model: Predictor, chances: number[]) => Omit<Answered, "drawn">} */
function settledAnswer(model, chances) {
  const probabilities = asShares(times(chances, leanOf(model)));
  return {
    probabilities,
    chances: model.share_factors ? probabilities : chances,
    predicted: argmax(times(probabilities, model.costs)),
    optimistic: probabilities,
    unsettled: 0,
  };
}

/**
 * `row` has the model's columns, with NaN where a value is unknown.
 * @type {(model: Predictor, row: number[]) => Answered}
 */
function answerOf(model, row) {
  const gaps = openGaps(model, row);
  if (!gaps.includes(true)) {
    return { ...settledAnswer(model, chancesOf(model, row, gaps)), drawn: null };
  }
  const drawn = completions(model, row);
  if (!gaps.includes(false)) {
    const optimistic = model.costs.map(() => 1);
    return { ...settledAnswer(model, model.spread.shares), optimistic, unsettled: 1, drawn };
  }
  const each = drawn.rows.map((complete) => chancesOf(model, complete, gaps));
  const mean = weightedSum(drawn.weights, each, model.costs.length);
  const whole = settledAnswer(
    model,
    mean.map((chance, at) => chance + drawn.undrawn[at]),
  );
  const answers = each.map((chances) => settledAnswer(model, chances));
  const optimistic = whole.probabilities.map((own, at) =>
    Math.max(own, Number(drawn.fitting[at]), ...answers.map((one) => one.probabilities[at])),
  );
  const agreeing = drawn.weights.map((weight, draw) =>
    answers[draw].predicted === whole.predicted ? weight : 0,
  );
  // The draws go by training's shares. A change counts if it is likely, or if it is costly.
  const [factors, agreed] = [shareFactorsOf(model), weightedSum(agreeing, each, mean.length)];
  const kept = [factors, times(factors, model.costs)].map(
    (stakes) => dot(agreed, stakes) / (dot(mean, stakes) + dot(drawn.undrawn, stakes)),
  );
  return { ...whole, optimistic, unsettled: 1 - Math.min(...kept), drawn };
}

/** @param {Predictor} model */
function shareFactorsOf(model) {
  return model.share_factors ?? model.costs.map(() => 1);
}

/**
 * The predicted class and those that reach their thresholds, the most probable first.
 * @type {(answered: Answered, thresholds: number[] | null) => number[]}
 */
function plausibleClasses({ probabilities, predicted, optimistic }, thresholds) {
  // As precise as the thresholds, so that a tie with one stays a tie.
  return largestFirst(probabilities).filter(
    (at) => at === predicted || (thresholds && Math.fround(optimistic[at]) >= thresholds[at]),
  );
}
