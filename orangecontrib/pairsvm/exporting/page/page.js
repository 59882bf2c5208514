// The form, the paste box and their answers. Users' names enter the page only as text nodes.

const pageModel = loadModel(JSON.parse(byId("model").textContent ?? ""));
/** @typedef {ReturnType<typeof pageModel.predict>[number]} ShownAnswer */

const MOST_OPEN_FIELDS = 40;
const MOST_SHOWN_ROWS = 1000;
const MOST_NAMED = 5;
const FEWEST_BARS = 8;
const LOCAL_MARK = (1.5).toLocaleString().includes(",") ? "," : ".";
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

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** 100% and 0% would claim certainty. @param {number} share */
function percentText(share) {
  return share > 0.99 ? ">99%" : share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
}

/** @param {readonly string[]} names */
function someNames(names) {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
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

/** @param {unknown} error */
function faultNote(error) {
  return element("p", "fault", /** @type {Error} */ (error).message);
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

/** @param {(HTMLInputElement | HTMLSelectElement)[]} controls */
function caseNotes(controls) {
  /** @type {HTMLElement[]} */
  const faults = [];
  const entries = pageModel.fields.map(({ name, categories }, k) => {
    const control = controls[k];
    control.removeAttribute("aria-invalid");
    if (!control.value) return [name, null];
    try {
      const text = control.value;
      return [name, categories.length ? categories[Number(text)] : readTyped(text, name)];
    } catch (error) {
      control.setAttribute("aria-invalid", "true");
      faults.push(faultNote(error));
      return [name, null];
    }
  });
  if (faults.length) return faults;
  if (entries.every(([, value]) => value === null)) {
    return [element("p", "quiet", "Enter what you know. The answer appears here as you type.")];
  }
  const row = Object.fromEntries(entries);
  const [answer] = pageModel.predict([row]);
  return [
    element("p", "kind", "Verdict: the plausible classes"),
    element("p", "verdict", verdictText(answer)),
    ...answer.flags.map(flagNote),
    ...nextStepNotes(row, answer),
    ...chanceBars(answer),
  ];
}

function setUpForm() {
  const controls = pageModel.fields.map(({ name, categories, low, high }, k) => {
    const control = document.createElement(categories.length ? "select" : "input");
    control.id = `field-${k}`;
    if (categories.length) {
      control.append(new Option("", ""), ...categories.map((own, at) => new Option(own, `${at}`)));
    }
    const label = element("label", "", name);
    label.setAttribute("for", control.id);
    const hasRange = !categories.length && low !== null && high !== null;
    const range = element("span", "quiet", hasRange ? `${low} to ${high}` : "");
    range.id = `range-${k}`;
    control.setAttribute("aria-describedby", hasRange ? `ranges ${range.id}` : "");
    if (hasRange) byId("ranges").hidden = false;
    byId("fields").append(element("div", "field", label, control, range));
    return control;
  });
  const show = () => byId("answer").replaceChildren(...caseNotes(controls));
  byId("fold").toggleAttribute("open", controls.length <= MOST_OPEN_FIELDS);
  byId("form").addEventListener("input", show);
  byId("form").addEventListener("change", show);
  byId("form").addEventListener("submit", (event) => event.preventDefault());
  byId("form").addEventListener("reset", () => setTimeout(show)); // it fires before the clearing
  show();
}

/** @param {ReadRow[]} rows @param {ShownAnswer[]} answers */
function batchNotes(rows, answers) {
  const flagged = answers.filter(({ flags }) => flags.length).length;
  let count = `Rows answered: ${rows.length}. With a flag: ${flagged}.`;
  if (rows.length > MOST_SHOWN_ROWS) {
    count += ` The table shows the first ${MOST_SHOWN_ROWS}; the box below it holds all.`;
  }
  const warnings = pageModel.fields.flatMap(({ name, categories }) => {
    const values = categories.length ? [...new Set(rows.map((row) => row[name]))] : [];
    const strange = values.filter((own) => own !== null && !categories.includes(`${own}`));
    if (!strange.length) return [];
    return [
      `In '${name}', the model does not know ${someNames(strange.map((own) => `'${own}'`))}, ` +
        `and reads that as a missing value. Check the spelling: it knows ${someNames(categories)}.`,
    ];
  });
  const { differs, features } = pageModel.checkBatch(rows);
  if (differs) {
    const where = features.length ? `, most in ${someNames(features)}` : "";
    warnings.unshift(
      `These rows differ from the training rows${where}. The answers may still be right, but ` +
        "the promise does not hold. Check the units; if they are right, ask the model's author " +
        "to train it again with about ten such rows and their true classes.",
    );
  }
  return [element("p", "", count), ...warnings.map((text) => element("p", "warning", text))];
}

/**
 * Fills the table and the box to copy from, and gives the notes on the whole.
 * @param {string} text
 */
function answerPasted(text) {
  const { rows, heading, mark } = readPasted(text, pageModel.fields, LOCAL_MARK);
  const filled = rows.filter((row) => row !== null);
  const answers = pageModel.predict(filled);
  const headings = ["Verdict", "Predicted", "Flags", "Measure next"];
  headings.push(...pageModel.classes.map((name) => `Probability of ${name}`));
  /** @type {HTMLElement[]} */
  const shown = [];
  let answered = 0;
  const lines = rows.map((row, line) => {
    if (!row) return line === heading ? headings : headings.map(() => "");
    const answer = answers[answered++];
    const { predicted, probabilities } = answer;
    const verdict = verdictText(answer);
    const flags = answer.flags.map((flag) => FLAG_WORDS[flag][0]).join(", ");
    const next = (answer.flags.includes("unknown") && pageModel.nextToMeasure(row)?.feature) || "";
    if (shown.length < MOST_SHOWN_ROWS) {
      const cells = [`${line + 1}`, verdict, percentText(probabilities[predicted]), flags, next];
      shown.push(element("tr", "", ...cells.map((cell) => element("td", "", cell))));
    }
    return [verdict, predicted, flags, next, ...pageModel.classes.map((own) => probabilities[own])];
  });
  const raised = Object.keys(FLAG_WORDS).filter((flag) =>
    answers.some(({ flags }) => flags.includes(flag)),
  );
  byId("rows").replaceChildren(...shown);
  byId("legend").replaceChildren(...raised.map(flagNote));
  /** @type {HTMLTextAreaElement} */ (byId("copy")).value = cellsText(lines, mark);
  return batchNotes(filled, answers);
}

function setUpPasting() {
  const paste = /** @type {HTMLTextAreaElement} */ (byId("paste"));
  const copy = /** @type {HTMLTextAreaElement} */ (byId("copy"));
  paste.addEventListener("input", () => {
    byId("results").hidden = true;
    byId("messages").replaceChildren();
    byId("copied").replaceChildren();
    if (!paste.value.trim()) return;
    try {
      byId("messages").append(...answerPasted(paste.value));
      byId("results").hidden = false;
    } catch (error) {
      byId("messages").append(faultNote(error));
    }
  });
  byId("copy-all").addEventListener("click", () => {
    copy.select();
    // Unlike navigator.clipboard, this also works on a plain http address.
    const isCopied = document.execCommand("copy");
    byId("copied").textContent = isCopied ? "Copied." : "Selected: now copy with Ctrl+C or ⌘C.";
  });
}

Object.assign(window, { pairsvm: pageModel });
setUpForm();
setUpPasting();
