// The form for one case.

const MOST_OPEN_FIELDS = 40;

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
