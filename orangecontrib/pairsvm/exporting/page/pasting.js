// The paste box, and the answers for its rows.

const MOST_SHOWN_ROWS = 1000;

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
