// An answer in words and bars. The verdict's words are those of explanation/verdict.py.

/**
 * @typedef {object} Case classes go by their indices
 * @property {number} predicted
 * @property {number[]} chances
 * @property {number[]} plausible
 * @property {number[]} reached plausible even without what the missing values could be
 */

const MOST_LEFT_OUT = 40; // each costs one more answer, at every key
const MOST_DECIDING = 3;
const MOST_LISTED = 4;
const LEAST_FALL = 0.1; // in log odds, which also move for a chance near 0 or 1
const LEAST_DECIDING = 0.25; // of the largest fall
const LISTED = "Not ruled out, as some real cases scored no higher in the test";
const HIDDEN = "Not ruled out while values are missing";
const LIKELIER = "Likelier than the answer";
/** Each flag's name, and its cause and cure. @type {Record<string, string[]>} */
const FLAG_WORDS = {
  unlike: [
    "unusual",
    "The case lies far from the training rows. Check for a faulty measurement, or a new class.",
  ],
  outside: [
    "out of range",
    "A value lies well past the training range. Check the units, and codes such as -999.",
  ],
  unknown: ["missing values", "Knowing them could change the class."],
  close: ["close call", "The first class has no clear lead. Treat the others as possible."],
  favoured: [
    "against the odds",
    "Another class is more likely, but class weights or costs named this one. " +
      "Expect a false alarm.",
  ],
};

/** 100% and 0% would claim certainty. @param {number} share */
function percentText(share) {
  if (share >= 0.995) return "over 99%";
  return share < 0.005 ? "under 1%" : `${roundedEvenly(100 * share)}%`;
}

/** A half goes to the even side, as in Python. @param {number} value */
function roundedEvenly(value) {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

/** A flag under which no chance holds. @param {ShownAnswer} answer */
function doubtOf({ flags }) {
  const flag = flags.find((own) => own === "unlike" || own === "outside");
  return flag ? FLAG_WORDS[flag][0] : "";
}

/** The likeliest class, if costs are said to name another. @param {ShownAnswer} answer */
function outweighedClass(answer) {
  const { predicted, chances } = answer.case;
  const likeliest = argmax(chances);
  const isAhead = chances[likeliest] > chances[predicted];
  return isAhead && new Set(pageModel.costs).size > 1 && !doubtOf(answer) ? likeliest : null;
}

/** Those that the answer itself does not name, the likeliest first. @param {ShownAnswer} answer */
function otherClasses(answer) {
  const named = [answer.case.predicted, outweighedClass(answer)];
  return largestFirst(answer.case.chances).filter((at) => !named.includes(at));
}

/** @param {ShownAnswer} answer */
function leadingWords(answer) {
  const [{ costs, wording }, { predicted, chances }] = [pageModel, answer.case];
  const [name, share] = [wording.labels[predicted], percentText(chances[predicted])];
  const doubt = doubtOf(answer);
  if (costs.every((cost) => cost === costs[0])) return `${name} (${doubt || share})`;
  if (doubt) return `Treat as ${name} (${doubt})`;
  const likeliest = outweighedClass(answer);
  if (likeliest === null) {
    return `Treat as ${name}: it is the likeliest class (${share})`;
  }
  const ratio = costs[predicted] / costs[likeliest];
  const often = ratio >= 10 ? roundedEvenly(ratio) : roundedEvenly(100 * ratio) / 100;
  return (
    `Treat as ${name}: its chance is ${share}, but missing it costs ` +
    `${often.toLocaleString("en")} times as much as missing ${wording.labels[likeliest]} ` +
    `(${percentText(chances[likeliest])})`
  );
}

/** Short enough for a cell. @param {ShownAnswer} answer */
function verdictText(answer) {
  const others = otherClasses(answer).filter((at) => answer.case.plausible.includes(at));
  const names = others.map((at) => pageModel.wording.labels[at]);
  if (!names.length) return leadingWords(answer);
  if (names.length > MOST_LISTED) names.push(`${names.splice(MOST_LISTED - 1).length} more`);
  const list = [names.slice(0, -1).join(", "), ...names.slice(-1)].filter(Boolean).join(" and ");
  return `${leadingWords(answer)}; ${list} cannot be ruled out`;
}

/**
 * How often such an answer was right, then the classes down to the last plausible one.
 * @param {ShownAnswer} answer
 */
function verdictGrounds(answer) {
  const { labels, band_edges, records, unlisted } = pageModel.wording;
  const { predicted, chances, plausible, reached } = answer.case;
  if (doubtOf(answer) || !records.length) return [];
  const band = band_edges.filter((edge) => chances[predicted] >= edge).length;
  const others = otherClasses(answer);
  while (others.length && !plausible.includes(others[others.length - 1])) others.pop();
  /** @type {Map<string, string[]>} */
  const byReason = new Map();
  for (const at of others) {
    let why = reached.includes(at) ? LISTED : HIDDEN;
    if (chances[at] > chances[predicted]) why = LIKELIER;
    if (!plausible.includes(at)) why = unlisted[at];
    const name = `${labels[at]} (${percentText(chances[at])})`;
    byReason.set(why, [...(byReason.get(why) ?? []), name]);
  }
  const sentences = [...byReason].map(([why, names]) => `${why}: ${names.join(", ")}.`);
  return [records[predicted][band], ...sentences];
}

/** The class stands out from the rest of the sentence. @param {ShownAnswer} answer */
function verdictNote(answer) {
  const [text, label] = [verdictText(answer), pageModel.wording.labels[answer.case.predicted]];
  const end = text.indexOf(label) + label.length;
  return element("p", "verdict", element("strong", "", text.slice(0, end)), text.slice(end));
}

/** @param {string} flag @param {string} advice */
function flagNote(flag, advice = FLAG_WORDS[flag][1]) {
  return element("p", "warning", element("strong", "", `${FLAG_WORDS[flag][0]}: `), advice);
}

/**
 * One for each flag that adds to the verdict.
 * @param {ReadRow} row @param {ShownAnswer} answer
 * @param {string[]} outside the fields whose values lie outside their shown ranges
 */
function caseWarnings(row, answer, outside) {
  /** @type {Record<string, boolean>} */
  const isSaid = {
    outside: outside.length > 0,
    close: answer.case.plausible.includes(otherClasses(answer)[0]),
    favoured: outweighedClass(answer) !== null,
  };
  const notes = answer.flags
    .filter((flag) => !isSaid[flag])
    .map((flag) => flagNote(flag, flag === "unknown" ? measureAdvice(row) : undefined));
  const range = element("p", "warning", `${RANGE_WARNING}: ${someNames(outside)}.`);
  return outside.length ? [range, ...notes] : notes;
}

/** @param {ShownAnswer} answer */
function chanceBars(answer) {
  const { chances, plausible } = answer.case;
  const order = largestFirst(chances);
  const shown = order.filter((at) => chances[at] >= 0.005 || plausible.includes(at));
  const bars = shown.map((at) => {
    const bar = element("span", "bar");
    bar.style.width = `${100 * chances[at]}%`;
    const parts = [element("span", "", pageModel.classes[at]), bar];
    parts.push(element("span", "", percentText(chances[at])));
    return element("div", plausible.includes(at) ? "chance plausible" : "chance", ...parts);
  });
  const rest = shown.length < chances.length ? "Every other class is under 1%." : "";
  return [...bars, element("p", "quiet", rest)];
}

/**
 * The values without which, one at a time, the named class's chance would fall the most.
 * @param {ReadRow} row @param {ShownAnswer} answer
 */
function decidingNotes(row, answer) {
  const { predicted, chances } = answer.case;
  const known = Object.keys(row).filter((name) => !isGap(row[name]));
  if (known.length > MOST_LEFT_OUT) return [];
  const without = pageModel.predict(known.map((name) => ({ ...row, [name]: null })));
  /** @param {number[]} own */
  const logOdds = (own) => Math.log((own[predicted] + 1e-9) / (1 - own[predicted] + 1e-9));
  const falls = without.map((own) => logOdds(chances) - logOdds(own.case.chances));
  const names = largestFirst(falls)
    .filter((at) => falls[at] > Math.max(LEAST_FALL, LEAST_DECIDING * largestOf(falls)))
    .slice(0, MOST_DECIDING)
    .map((at) => known[at]);
  const text = names.length ? `Decided most by ${names.join(", ")}.` : "No single value decides.";
  return [element("p", "deciding", text)];
}

/** @param {ReadRow} row */
function measureAdvice(row) {
  const next = pageModel.nextToMeasure(row);
  return next ? `They could change the answer. Measure next: ${next}.` : undefined;
}
