// From the outputs of binary machines, one for each row of the code, to class probabilities.

const SUREST = 15; // log odds; keeps every class possible and the coupling well conditioned
const NUDGE = 1e-9; // puts a winner ahead where probabilities tie

/** @param {number[]} logits */
function softmax(logits) {
  const most = largestOf(logits);
  return asShares(logits.map((logit) => Math.exp(logit - most)));
}

/** @param {number[][]} code */
function isPairwise(code) {
  return code.every((sides) => dot(sides, sides) === 2);
}

/**
 * One-vs-one: the second method of Wu, Lin and Weng (2004).
 * @type {(code: number[][], logOdds: number[]) => number[]}
 */
function couple(code, logOdds) {
  const ones = code[0].map(() => 1);
  // Starting from ones leaves the constrained minimum in place and makes the system regular.
  const system = ones.map(() => ones.slice());
  for (let pair = 0; pair < code.length; pair++) {
    let first = 0;
    let second = 0;
    while (code[pair][first] <= 0) first++;
    while (code[pair][second] >= 0) second++;
    const wins = 1 / (1 + Math.exp(-clip(logOdds[pair], -SUREST, SUREST)));
    system[first][first] += (1 - wins) * (1 - wins);
    system[second][second] += wins * wins;
    system[first][second] = system[second][first] = 1 - wins * (1 - wins);
  }
  return asShares(solverOf(system)(ones).map((share) => Math.max(share, 1e-15)));
}

/**
 * Codes with every class in every problem: how likely each class's code word is.
 * @type {(code: number[][], logOdds: number[]) => number[]}
 */
function likelihood(code, logOdds) {
  const classes = code[0].length;
  const opposed = code.map(
    (sides) => sides.filter((side) => side > 0).length * sides.filter((side) => side < 0).length,
  );
  const meanDistance = sumOf(opposed) / ((classes * (classes - 1)) / 2);
  const bounded = logOdds.map((odds) => clip(odds, -4 * SUREST, 4 * SUREST));
  return softmax(weightedSum(bounded, code, classes).map((sum) => sum / 2 / meanDistance));
}

/**
 * The class with most votes; among equals, the one with the larger summed confidence.
 * @type {(code: number[][], outputs: number[]) => number}
 */
function vote(code, outputs) {
  const signs = outputs.map((output) => (output > 0 ? 1 : -1));
  const votes = weightedSum(signs, code, code[0].length);
  const confidence = weightedSum(outputs, code, code[0].length);
  const most = largestOf(votes);
  return argmax(votes.map((count, at) => (count === most ? confidence[at] : -Infinity)));
}

/**
 * Makes the winner the most probable class, by trading places with the one that is.
 * @type {(probabilities: number[], winner: number) => number[]}
 */
function putFirst(probabilities, winner) {
  const best = argmax(probabilities);
  const result = probabilities.slice();
  result[best] = probabilities[winner];
  result[winner] = probabilities[best] + NUDGE;
  return asShares(result);
}

/**
 * The decision DAG: the winner so far meets the next class. `ask` gives a pair's log odds.
 * @type {(code: number[][], order: number[], ask: (pair: number) => number) => number[]}
 */
function knockOut(code, order, ask) {
  const strength = order.map(() => 0);
  let winner = order[0];
  for (const challenger of order.slice(1)) {
    const pair = code.findIndex((sides) => sides[winner] * sides[challenger] < 0);
    const lead = clip(ask(pair), -SUREST, SUREST) * code[pair][challenger];
    strength[challenger] = strength[winner] + lead;
    if (lead > 0) winner = challenger;
  }
  return putFirst(softmax(strength), winner);
}
