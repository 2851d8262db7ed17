// What every page uses. The scripts are classic ones, since browsers refuse modules on pages opened from disk.
"use strict";

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const distinct = (values) => [...new Set(values)].filter((value) => value !== null && value !== undefined);
const pageData = () => JSON.parse(byId("data").textContent);
const collator = new Intl.Collator(undefined, { numeric: true });

// Properties that begin with two hyphens are CSS variables. Children that are false or null are left out.
function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--")) made.style.setProperty(name, value);
    else made[name] = value;
  }
  made.append(...children.filter(Boolean));
  return made;
}

const button = (text, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, text);
const dot = (colour) => element("i", { className: "dot", "--colour": colour });

function showFacts(list, figures) {
  const fact = ([term, value]) => element("div", {}, element("dt", {}, term), element("dd", {}, value));
  list.replaceChildren(...Object.entries(figures).map(fact));
}

// A face, or else a coloured tile with the first letter of a name or the number of a nameless person.
function portrait({ face, label, name, colour }) {
  if (face) return element("img", { className: "portrait", alt: "", loading: "lazy", src: face });
  const mark = name ? [...name][0] : label.split(" ").at(-1);
  return element("span", { className: "portrait", ariaHidden: "true", "--colour": colour ?? "var(--faint)" }, mark);
}

// Searches, sorts and filters live in the address, so that Back, Forward and a shared link restore them.
const address = {
  get: (name) => new URLSearchParams(location.search).get(name) ?? "",
  set(changes) {
    const url = new URL(location);
    for (const [name, value] of Object.entries(changes)) {
      if (value) url.searchParams.set(name, value);
      else url.searchParams.delete(name);
    }
    history.replaceState(null, "", url);
  },
};

const REPEATING_KEYS = /^(Arrow.*|[jk,.+=-])$/; // they only move. Holding any other must not make edit after edit

// Calls the action of a key, unless the user is typing, a dialog is open, or the key would press a button.
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const control = event.target.closest("input, select, textarea, dialog, button, a, summary, video");
    const isPress = event.key === " " || event.key === "Enter";
    if (event.defaultPrevented || (control && (isPress || control.closest("input, select, textarea, dialog")))) return;
    // AltGr, by which many layouts type brackets, counts as Ctrl and Alt together.
    const command = event.metaKey || (event.ctrlKey && !event.altKey) ? "Ctrl+" : "";
    const action = actions[command + (event.key.length === 1 ? event.key.toLowerCase() : event.key)];
    if (!action || (event.altKey && event.key.startsWith("Arrow"))) return;
    event.preventDefault();
    if (!event.repeat || REPEATING_KEYS.test(event.key)) action();
  });
}

// Redraws a box. If one of its buttons had the focus, the button in the same place gets it.
function keepingFocus(box, redraw) {
  const at = [...box.querySelectorAll("button")].indexOf(document.activeElement);
  redraw();
  box.querySelectorAll("button")[at]?.focus({ preventScroll: true });
}
