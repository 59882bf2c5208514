// Starts the page. Users' names enter the page only as text nodes.

const pageModel = loadModel(JSON.parse(byId("model").textContent ?? ""));
/** @typedef {ReturnType<typeof pageModel.predict>[number]} ShownAnswer */
/** In the order of the classes and fields. @type {Record<string, string[]>} */
const pageNotes = JSON.parse(byId("notes").textContent ?? "");

const MOST_NAMED = 5;
const LOCAL_MARK = (1.5).toLocaleString().includes(",") ? "," : ".";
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

/** @param {readonly string[]} names */
function someNames(names) {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** @param {unknown} error */
function faultNote(error) {
  return element("p", "fault", /** @type {Error} */ (error).message);
}

Object.assign(window, { pairsvm: pageModel });
setUpForm();
setUpPasting();
