// Adds editing to a person's page.
"use strict";

const tools = [
  { label: person.name ? "Rename…" : "Name…", key: "n", act: () => nameSomeone(person) },
  { label: "Merge…", key: "m", act: () => mergeSomeone(person) },
];
byId("actions").append(...tools.map(toolButton));
onKeys(document, Object.fromEntries(tools.map(({ key, act }) => [key, act])));
