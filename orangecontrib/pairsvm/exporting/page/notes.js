// What is said about pasted rows as a whole.

/** @typedef {[fact: string, advice: string]} BatchWarning the fact goes with each copied answer */

const MOST_LISTED_FAULTS = 50;
const OTHER_SCALE = 10; // times beyond an end of the training range
const SLIVER = 500; // of a range that starts at zero, values in thousands fill less than 1 in this
const FEWEST_FOR_SLIVER = 5;

/** @type {(field: Field, values: number[]) => BatchWarning[]} */
function scaleWarnings(field, values) {
  const sizes = values.filter(Boolean).map(Math.abs);
  const median = sizes.sort((a, b) => a - b)[Math.floor(sizes.length / 2)];
  const size = sizeOf(field);
  const isSliver = sizes.length >= FEWEST_FOR_SLIVER && sizes[sizes.length - 1] < size / SLIVER;
  const isSmall = isSliver || median < (field.low ?? 0) / OTHER_SCALE;
  if (!size || !(isSmall || median > size * OTHER_SCALE)) return [];
  const advice =
    `Its values are around ${median}, but training had ${field.low} to ${field.high}. If one ` +
    "of them is in thousands or another unit, convert it: until then the promise does not hold.";
  return [[`'${field.name}' seems to be in other units.`, advice]];
}

/** @type {(field: Field, values: string[]) => BatchWarning[]} */
function categoryWarnings({ name, categories }, values) {
  const strange = [...new Set(values)].filter((own) => !categories.includes(own));
  if (!strange.length) return [];
  const fact = `In '${name}', the model does not know ${someNames(strange.map((s) => `'${s}'`))}.`;
  const advice = `That counts as missing. Check the spelling: it knows ${someNames(categories)}.`;
  return [[fact, advice]];
}

/** @param {ReadRow[]} rows */
function batchWarnings(rows) {
  /** @type {string[]} */
  const empty = [];
  const warnings = pageModel.fields.flatMap((field) => {
    const values = rows.map((row) => row[field.name]).filter((value) => value !== null);
    if (!values.length) empty.push(`'${field.name}'`);
    if (field.categories.length) return categoryWarnings(field, values.map(String));
    return scaleWarnings(field, values.map(Number));
  });
  const more = warnings.splice(MOST_NAMED).length;
  if (more) warnings.push([`More columns with such faults: ${more}.`, "Mend these to see them."]);
  if (empty.length) {
    const advice = "If it was measured, copy it too: the answers are less sure without it.";
    warnings.push([`No row has a value for ${someNames(empty)}.`, advice]);
  }
  const { differs, features } = pageModel.checkBatch(rows);
  if (differs) {
    const where = features.length ? `, most in ${someNames(features)}` : "";
    warnings.unshift([
      `These rows differ from the training rows${where}, so the promise does not hold.`,
      "The answers may still be right. Check the units; if they are right, ask the model's " +
        "author to train it again with about ten such rows and their true classes.",
    ]);
  }
  return warnings;
}

/** Each fault once, with its rows. @param {PastedLine[]} lines */
function faultsText(lines) {
  /** @type {Map<string, number[]>} */
  const found = new Map();
  for (const { number, faults } of lines) {
    for (const fault of faults) {
      if (!found.has(fault)) found.set(fault, []);
      found.get(fault)?.push(number);
    }
  }
  const listed = [...found]
    .slice(0, MOST_LISTED_FAULTS)
    .map(([fault, rows]) => `${rows.length > 1 ? "Rows" : "Row"} ${rows.join(", ")}, ${fault}`);
  const more = found.size - listed.length;
  return listed.join("\n") + (more ? `\nAnd ${more} more.` : "");
}

/** @type {(lines: AnsweredLine[], note: string, warnings: BatchWarning[]) => HTMLElement[]} */
function batchNotes(lines, note, warnings) {
  const answered = lines.filter(({ row }) => row);
  const doubtful = answered.filter(({ isDoubtful }) => isDoubtful).length;
  const unread = lines.filter(({ faults }) => faults.length).length;
  const asides = lines.filter((own) => own.aside).map((own) => `row ${own.number} (${own.aside})`);
  const said = [`Rows answered: ${answered.length}, of which doubtful: ${doubtful}.`, note];
  if (asides.length) said.push(`Left blank, as totals or notes: ${someNames(asides)}.`);
  const faults = `Rows not answered: ${unread}.\n${faultsText(lines)}`;
  return [
    element("p", "", said.join(" ")),
    ...warnings.map((warning) => element("p", "warning", warning.join(" "))),
    ...(unread ? [element("p", "fault", faults)] : []),
  ];
}
