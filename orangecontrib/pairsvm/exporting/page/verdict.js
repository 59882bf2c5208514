// An answer in words and bars. The verdict's words are those of explanation/verdict.py.

/**
 * @typedef {object} Case classes go by their indices
 * @property {number} predicted
 * @property {number[]} chances
 * @property {number[]} plausible
 * @property {number[]} reached plausible even without what the missing values could be
 */

const FEWEST_BARS = 8;
const MOST_LEFT_OUT = 40; // each costs one more answer, at every key
const MOST_DECIDING = 3;
const MOST_LISTED = 4;
const LISTED = "in the test, some of its real cases scored this low";
const LIKELIER = "it is likelier than the answer";
const HIDDEN = "the missing values could speak for it";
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
  unknown: ["missing values", "Knowing them could change the class. Measure what is named."],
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
 * How often such an answer was right, then each class down to the last plausible one.
 * @param {ShownAnswer} answer
 */
function verdictGrounds(answer) {
  const { labels, band_edges, records, unlisted } = pageModel.wording;
  const { predicted, chances, plausible, reached } = answer.case;
  if (doubtOf(answer) || !records.length) return [];
  const band = band_edges.filter((edge) => chances[predicted] >= edge).length;
  const others = otherClasses(answer);
  while (others.length && !plausible.includes(others[others.length - 1])) others.pop();
  const sentences = others.map((at) => {
    const name = `${labels[at]} (${percentText(chances[at])})`;
    if (!plausible.includes(at)) return `${name} ${unlisted[at]}.`;
    const why = reached.includes(at) ? LISTED : HIDDEN;
    return `${name} cannot be ruled out: ${chances[at] > chances[predicted] ? LIKELIER : why}.`;
  });
  return [records[predicted][band], ...sentences];
}

/** @param {string} flag */
function flagNote(flag) {
  const [name, advice] = FLAG_WORDS[flag];
  return element("p", "warning", element("strong", "", `${name}: `), advice);
}

/** @param {ShownAnswer} answer */
function chanceBars(answer) {
  const { chances, plausible } = answer.case;
  const shown = largestFirst(chances).filter(
    (at, rank) => rank < FEWEST_BARS || chances[at] >= 0.01 || plausible.includes(at),
  );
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

/** @param {ReadRow} row @param {ShownAnswer} answer */
function nextStepNotes(row, answer) {
  return [...measureNotes(row, answer), ...decidingNotes(row, answer)];
}

/**
 * The values without which, one at a time, the named class's chance would fall the most.
 * @param {ReadRow} row @param {ShownAnswer} answer
 */
function decidingNotes(row, answer) {
  const { predicted, chances } = answer.case;
  const known = Object.keys(row).filter((name) => !isGap(row[name]));
  if (doubtOf(answer) || known.length > MOST_LEFT_OUT) return [];
  const without = pageModel.predict(known.map((name) => ({ ...row, [name]: null })));
  const left = without.map((own) => own.case.chances[predicted]);
  const parts = largestFirst(left.map((chance) => -chance))
    .filter((at) => left[at] < chances[predicted] - 0.01)
    .slice(0, MOST_DECIDING)
    .map((at) => `${percentText(left[at])} without ${known[at]}`);
  const name = pageModel.wording.labels[predicted];
  const text = parts.length
    ? `What speaks most for ${name}: its chance would fall to ${parts.join(", ")}.`
    : `No single value decides: leaving out any one would hardly lower the chance of ${name}.`;
  return [element("p", "deciding", text)];
}

/** @param {ReadRow} row @param {ShownAnswer} answer */
function measureNotes(row, answer) {
  const next = answer.flags.includes("unknown") ? pageModel.nextToMeasure(row) : null;
  if (!next) return [];
  const classes = [...new Set(next.outcomes.map(({ predicted }) => predicted))];
  const range = classes.length > 1 ? ` Its value could point to ${classes.join(" or ")}.` : "";
  const advice = element("strong", "", `Measure next: ${next.feature}.`);
  return [element("p", "", advice, range)];
}
