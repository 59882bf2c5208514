// The paste box, and the answers for its rows.

/**
 * @typedef {PastedLine & {cells: Cells[number], flags: string[], isDoubtful: boolean}} AnsweredLine
 * `cells` are those to copy back
 */

const ROWS_AT_ONCE = 200;
const SLICE_MILLISECONDS = 30;

/** @type {{lines: AnsweredLine[], cells: Cells, heading: number, mark: DecimalMark}} */
let batch = { lines: [], cells: [], heading: 0, mark: "." };
let nextSlice = 0;

/** @param {string} id */
function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @type {(line: PastedLine, warning: string) => AnsweredLine} */
function answeredLine(line, warning) {
  const { row, faults } = line;
  if (!row) {
    const cells = faults.length ? ["Not answered", "", faults.join(" ")] : [];
    return { ...line, cells, flags: [], isDoubtful: faults.length > 0 };
  }
  const [answer] = pageModel.predict([row]);
  const { predicted, probabilities, plausible, flags } = answer;
  const words = flags.map((flag) => FLAG_WORDS[flag][0]).join(", ");
  const next = (flags.includes("unknown") && pageModel.nextToMeasure(row)) || "";
  const chances = pageModel.classes.map((own) => probabilities[own]);
  const cells = [verdictText(answer), predicted, words, next, ...chances, warning];
  return { ...line, cells, flags, isDoubtful: flags.length > 0 || plausible.length > 1 };
}

/** @param {number} count how many rows to show at most */
function showRows(count = ROWS_AT_ONCE) {
  const { checked } = inputById("doubtful");
  const wanted = batch.lines.filter((line) => (checked ? line.isDoubtful : line.cells.length));
  const shown = wanted.slice(0, count).map(({ number, id, cells: [verdict, , flags, next] }) => {
    const cells = [number, id, verdict, flags, next ?? ""];
    return element("tr", "", ...cells.map((cell) => element("td", "", `${cell}`)));
  });
  byId("rows").replaceChildren(...shown);
  byId("more").hidden = shown.length === wanted.length;
  byId("shown").textContent = `Shown: ${shown.length} of ${wanted.length}.`;
}

/**
 * Fills the notes, the table and the box to copy from. It yields the share that is done.
 * @param {string} text
 */
function* answerPasted(text) {
  if (!text.trim()) return;
  const { fields } = pageModel;
  const { lines: read, heading, mark, note } = yield* readPasted(text, fields, LOCAL_MARK);
  const rows = rowsOf(read);
  if (!rows.length) throw new Error(faultsText(read));
  checkTerms(fields, rows);
  yield 0;
  const warnings = batchWarnings(rows);
  const warning = warnings.map(([fact]) => fact).join(" ");
  const headings = ["Verdict", "Predicted", "Flags", "Measure next"];
  headings.push(...pageModel.classes.map((name) => `Probability of ${name}`), "Warning");
  /** @type {AnsweredLine[]} */
  const lines = [];
  for (const line of read) yield lines.push(answeredLine(line, warning)) / read.length;
  const cells = lines.map((line) => headings.map((_, at) => line.cells[at] ?? ""));
  cells[heading] = headings;
  batch = { lines, cells, heading, mark };
  inputById("copy").value = cellsText(cells, mark);
  yield 1;
  const raised = Object.keys(FLAG_WORDS).filter((flag) =>
    lines.some(({ flags }) => flags.includes(flag)),
  );
  showRows();
  byId("legend").replaceChildren(...raised.map((flag) => flagNote(flag)));
  byId("messages").replaceChildren(...batchNotes(lines, note, warnings));
  byId("results").hidden = false;
}

/** The browser gets its turn between slices. @param {Generator<number, void>} work */
function workInSlices(work) {
  const end = performance.now() + SLICE_MILLISECONDS;
  try {
    for (let step = work.next(); !step.done; step = work.next()) {
      if (performance.now() < end) continue;
      byId("progress").setAttribute("value", `${step.value}`);
      byId("working").hidden = false;
      nextSlice = setTimeout(workInSlices, 0, work);
      return;
    }
  } catch (error) {
    byId("messages").replaceChildren(faultNote(error));
  }
  byId("working").hidden = true;
}

/** Drops the work on any earlier text. @param {string} [text] to put in the box first */
function startAnswering(text) {
  if (text !== undefined) inputById("paste").value = text;
  clearTimeout(nextSlice);
  byId("results").hidden = true;
  byId("messages").replaceChildren();
  byId("copied").replaceChildren();
  workInSlices(answerPasted(inputById("paste").value));
}

/** Excel saves text as UTF-16, as UTF-8 or in the Windows code page. @param {Uint8Array} bytes */
function fileText(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes.includes(0)) throw new Error("This is no CSV file. Save it as CSV, and open that.");
  const text = new TextDecoder().decode(bytes);
  return text.includes("\ufffd") ? new TextDecoder("windows-1252").decode(bytes) : text;
}

async function openCsv() {
  const file = inputById("file").files?.[0];
  if (!file) return;
  startAnswering("");
  try {
    startAnswering(fileText(new Uint8Array(await file.arrayBuffer())));
  } catch (error) {
    byId("messages").replaceChildren(faultNote(error));
  }
  inputById("file").value = ""; // so that the same file can be opened again, once mended
}

function saveCsv() {
  const { lines, cells, heading, mark } = batch;
  const named = lines.map(({ number, id }, at) => [`${number}`, id, ...cells[at]]);
  named[heading] = ["Row", "ID", ...cells[heading]];
  const link = document.createElement("a");
  const text = cellsCsv(named.slice(heading), mark);
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = "answers.csv";
  link.click();
}

function setUpPasting() {
  const copy = inputById("copy");
  byId("paste").addEventListener("input", () => startAnswering());
  byId("clear-rows").addEventListener("click", () => startAnswering(""));
  byId("open").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", openCsv);
  byId("save").addEventListener("click", saveCsv);
  byId("doubtful").addEventListener("change", () => showRows());
  byId("more").addEventListener("click", () => showRows(2 * byId("rows").childElementCount));
  copy.addEventListener("copy", (event) => {
    if (copy.selectionStart || copy.selectionEnd !== copy.value.length) return;
    event.clipboardData?.setData("text/plain", copy.value);
    event.clipboardData?.setData("text/html", cellsHtml(batch.cells, batch.mark));
    event.preventDefault();
  });
  byId("copy-all").addEventListener("click", () => {
    copy.select();
    // Unlike navigator.clipboard, this also works on a plain http address.
    const isCopied = document.execCommand("copy");
    byId("copied").textContent = isCopied ? "Copied." : "Selected: now copy with Ctrl+C or ⌘C.";
  });
}
