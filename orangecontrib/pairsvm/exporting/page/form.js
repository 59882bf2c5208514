// The form for one case.

const MOST_OPEN_FIELDS = 40;
const RANGE_WARNING = "Outside the training range";

/** @typedef {ReturnType<typeof addField>} FormField */

/** @param {Field} field @param {number} k */
function addField(field, k) {
  const { name, categories, low, high } = field;
  const [unit, description] = [pageNotes.units[k], pageNotes.descriptions[k]];
  const control = document.createElement(categories.length ? "select" : "input");
  control.id = `field-${k}`;
  if (categories.length) {
    control.append(new Option("", ""), ...categories.map((own, at) => new Option(own, `${at}`)));
  }
  // An iPhone's number pad has no minus.
  if (low !== null && low >= 0) control.inputMode = "decimal";
  const title = unit ? `${name} (${unit})` : name;
  const label = element("label", "", title, element("small", "", description));
  label.setAttribute("for", control.id);
  const hasRange = !categories.length && low !== null && high !== null;
  const range = element("span", "quiet", hasRange ? `${low} to ${high}` : "");
  const mark = element("p", "mark");
  [range.id, mark.id] = [`range-${k}`, `mark-${k}`];
  control.setAttribute("aria-describedby", hasRange ? `ranges ${range.id} ${mark.id}` : mark.id);
  if (hasRange) byId("ranges").hidden = false;
  byId("fields").append(element("div", "field", label, control, range, mark));
  return { field, title, control, mark };
}

/** Also marks the field, if its value is unreadable or outside its range. @param {FormField} own */
function readField({ field, title, control, mark }) {
  const [{ name, categories, low, high }, text] = [field, control.value];
  /** @type {number | string | null} */
  let value = null;
  let fault = "";
  try {
    if (text) value = categories.length ? categories[Number(text)] : readTyped(text, name, field);
  } catch (error) {
    fault = /** @type {Error} */ (error).message;
  }
  const isOutside =
    typeof value === "number" && (value < (low ?? value) || value > (high ?? value));
  control.setAttribute("aria-invalid", `${Boolean(fault)}`);
  mark.className = fault ? "mark fault" : isOutside ? "mark warning" : "mark";
  mark.textContent = isOutside ? `${RANGE_WARNING}. Check the decimal point and the unit.` : fault;
  return { name, title, value, fault, isOutside };
}

/** @param {ReturnType<typeof readField>[]} entries */
function caseNotes(entries) {
  const faults = entries.filter(({ fault }) => fault);
  if (faults.length) return faults.map(({ fault }) => element("p", "fault", fault));
  if (entries.every(({ value }) => value === null)) {
    return [element("p", "quiet", "Enter what you know. The answer appears here as you type.")];
  }
  const row = Object.fromEntries(entries.map(({ name, value }) => [name, value]));
  const [answer] = pageModel.predict([row]);
  const grounds = verdictGrounds(answer).map((text) => element("p", "grounds", text));
  const meaning = pageNotes.meanings[pageModel.classes.indexOf(answer.predicted)];
  const outside = entries.filter(({ isOutside }) => isOutside).map(({ name }) => name);
  const why = element("summary", "", "Why not ruled out?");
  return [
    verdictNote(answer),
    ...(meaning ? [element("p", "meaning", `${answer.predicted}: ${meaning}`)] : []),
    ...grounds.slice(0, 1),
    ...caseWarnings(row, answer, outside),
    ...(doubtOf(answer) ? [] : [...decidingNotes(row, answer), ...chanceBars(answer)]),
    ...(grounds.length > 1 ? [element("details", "", why, ...grounds.slice(1))] : []),
  ];
}

/** In place of the form, which may be folded. @param {ReturnType<typeof readField>[]} entries */
function printedCase(entries) {
  const known = entries.filter(({ value }) => value !== null);
  const empty = entries.filter(({ value }) => value === null).map(({ name }) => name);
  const lines = [
    ["Case", /** @type {HTMLInputElement} */ (byId("case-name")).value],
    ["Printed", new Date().toLocaleString()],
    ...known.map(({ title, value }) => [title, `${value}`]),
    ...(empty.length ? [["No value", someNames(empty)]] : []),
  ];
  const rows = lines.map((cells) => element("tr", "", ...cells.map((c) => element("td", "", c))));
  return element("table", "", ...rows);
}

function setUpForm() {
  const fields = pageModel.fields.map(addField);
  const show = () => {
    const notes = caseNotes(fields.map(readField));
    byId("answer").replaceChildren(...notes);
    const hasWarning = notes.some((note) => note.matches(".warning"));
    byId("brief").textContent = (hasWarning ? "⚠ " : "") + notes[0].textContent;
  };
  byId("fold").toggleAttribute("open", fields.length <= MOST_OPEN_FIELDS);
  byId("form").addEventListener("input", show);
  byId("form").addEventListener("submit", (event) => event.preventDefault());
  byId("form").addEventListener("reset", () => setTimeout(show)); // it fires before the clearing
  window.addEventListener("beforeprint", () =>
    byId("entered").replaceChildren(printedCase(fields.map(readField))),
  );
  show();
}
