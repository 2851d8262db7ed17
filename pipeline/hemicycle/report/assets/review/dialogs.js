// The two dialogs: choosing a person or a name, and answering a question. Each resolves to null if it is cancelled.
"use strict";

const OPTIONS_SHOWN = 8;

function showDialog(dialog, title, listen) {
  return new Promise((resolve) => {
    const answer = (value) => {
      dialog.close();
      resolve(value);
    };
    dialog.querySelector("h2").textContent = title;
    dialog.oncancel = dialog.querySelector(".cancel").onclick = () => answer(null);
    listen(answer);
    dialog.showModal();
  });
}

// Answers are {label, note, value}.
function ask(question, answers) {
  return showDialog(byId("question"), question, (answer) => {
    const option = ({ label, note, value }) =>
      button(element("span", {}, label, element("small", {}, note)), () => answer(value));
    byId("answers").replaceChildren(...answers.map(option));
  });
}

// An option is {label, note, colour, to}, where `to` is {person}, {name, official_id}, or {} for somebody new.
// One that `isObscure` is offered only once something is typed.
// `options` is a promise, so that typing can begin at once. With a `span`, the user can also change its times.
// `text` is there to be edited, and `takesNew` offers what was typed as a new name.
function choose(title, options, { span = null, text = "", takesNew = true } = {}) {
  const [dialog, typed, list] = [byId("chooser"), byId("typed"), byId("options")];
  let [all, shown, at] = [null, [], 0];

  function mark(index) {
    at = clamp(index, 0, shown.length - 1);
    [...list.children].forEach((item, row) => (item.ariaSelected = String(row === at)));
    typed.setAttribute("aria-activedescendant", `option-${at}`);
  }

  function show() {
    if (!all) return;
    shown = matchingOptions(all, typed.value.trim(), takesNew);
    const item = ({ label, note, colour }, row) => {
      const pick = () => {
        mark(row);
        dialog.querySelector("form").requestSubmit();
      };
      const parts = [dot(colour ?? "transparent"), element("span", {}, label), element("small", {}, note)];
      return element("li", { id: `option-${row}`, role: "option", onclick: pick }, ...parts);
    };
    list.replaceChildren(...shown.map(item));
    mark(0);
  }

  const ready = options.then((given) => {
    all = given.map((option) => ({ ...option, words: wordsOf(option.label) }));
    show();
  });
  typed.value = text;
  typed.select();
  typed.oninput = show;
  list.replaceChildren();
  byId("times").hidden = !span;
  for (const [field, time] of [
    [byId("from"), span?.start],
    [byId("until"), span?.end],
  ]) {
    field.value = clock(time ?? 0, 2);
    field.oninput = () =>
      field.setCustomValidity(Number.isNaN(parseTime(field.value)) ? "Write a time such as 1:02.5" : "");
    field.oninput();
  }
  typed.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    mark(at + step);
  };
  return showDialog(dialog, title, (answer) => {
    dialog.querySelector("form").onsubmit = async (event) => {
      event.preventDefault();
      await ready;
      if (shown[at]) answer({ ...shown[at], span: [byId("from"), byId("until")].map(({ value }) => parseTime(value)) });
    };
  });
}

// An exact match first, then the others in their order, and then the text itself as a new name. Enter takes the first,
// so this is stricter than a search: "Member 1" does not find "Member 12".
function matchingOptions(all, text, takesNew) {
  const wanted = wordsOf(text);
  const begins = (word) => (own) => (/\d$/.test(word) ? own === word : own.startsWith(word));
  const matches = (option) => (text || !option.isObscure) && wanted.every((word) => option.words.some(begins(word)));
  const isExact = (option) => option.words.toSorted().join() === wanted.toSorted().join();
  const found = all.filter(matches).sort((a, b) => isExact(b) - isExact(a));
  const isNew = takesNew && text && !all.some(({ label }) => label === text);
  return [...found.slice(0, OPTIONS_SHOWN), ...(isNew ? [{ label: text, note: "new name", to: { name: text } }] : [])];
}
