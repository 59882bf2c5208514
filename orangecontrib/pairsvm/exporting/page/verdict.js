// An answer in words and bars.

const FEWEST_BARS = 8;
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
  return share > 0.99 ? ">99%" : share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
}

/** @param {ShownAnswer} answer */
function verdictText({ predicted, plausible, flags }) {
  const classes = [...new Set([predicted, ...plausible])];
  return classes.join(" or ") + (flags.includes("unlike") ? " (unusual)" : "");
}

/** @param {string} flag */
function flagNote(flag) {
  const [name, advice] = FLAG_WORDS[flag];
  return element("p", "warning", element("strong", "", `${name}: `), advice);
}

/** @param {ShownAnswer} answer */
function chanceBars({ probabilities, plausible }) {
  const order = [...pageModel.classes].sort((a, b) => probabilities[b] - probabilities[a]);
  const shown = order.filter(
    (name, at) => at < FEWEST_BARS || probabilities[name] >= 0.01 || plausible.includes(name),
  );
  const notes = [];
  if (shown.length < order.length) notes.push("Every other class is under 1%.");
  if (plausible.length > 1) {
    notes.push("A class that is hard to find counts as plausible even at a low probability.");
  }
  const bars = shown.map((name) => {
    const bar = element("span", "bar");
    bar.style.width = `${100 * probabilities[name]}%`;
    const parts = [element("span", "", name), bar];
    parts.push(element("span", "", percentText(probabilities[name])));
    return element("div", plausible.includes(name) ? "chance plausible" : "chance", ...parts);
  });
  return [...bars, element("p", "quiet", notes.join(" "))];
}

/** @param {ReadRow} row @param {ShownAnswer} answer */
function nextStepNotes(row, answer) {
  const next = answer.flags.includes("unknown") ? pageModel.nextToMeasure(row) : null;
  if (!next) return [];
  const classes = [...new Set(next.outcomes.map(({ predicted }) => predicted))];
  const range = classes.length > 1 ? ` Its value could point to ${classes.join(" or ")}.` : "";
  const advice = element("strong", "", `Measure next: ${next.feature}.`);
  return [element("p", "", advice, range)];
}
