// The queue's page: a list of items, and the current one with its player and its tools.
"use strict";

const player = new Player(byId("video"), Infinity);
let [items, at, stretches, tools, stream] = [[], 0, [], [], null];
let isListening = false; // browsers play nothing until the user has acted on the page

function cue(stretch, plays) {
  if (stream?.session !== stretch.session) {
    stream?.close();
    byId("cause").textContent = "";
    stream = new Stream(player, stretch.session, (cause) => (byId("cause").textContent = cause));
  }
  if (plays) player.play(stretch.start, stretch.end);
  else player.seek(stretch.start);
  [...byId("stretches").children].forEach(
    (control, index) => (control.ariaPressed = String(stretches[index] === stretch)),
  );
}

// Of an item's two people, the one who was not heard last.
function playAgain() {
  const last = [...byId("stretches").children].findIndex((control) => control.ariaPressed === "true");
  if (stretches.length) cue(stretches[(last + 1) % stretches.length], true);
}

function openSession() {
  if (!stretches.length) return;
  const [{ session, start }] = stretches;
  location.href = `sessions/${encodeURIComponent(session)}.html#t=${start}`;
}

function showTools(item, suggestions = []) {
  tools = [...describeItem(item, suggestions).tools, { label: "Open the session", key: "o", act: openSession }];
  keepingFocus(byId("tools"), () => byId("tools").replaceChildren(...tools.map(toolButton)));
}

async function showSuggestions(item) {
  const { suggestions } = await server.get("choices.json");
  const own = suggestions.filter(({ person }) => person === item.people[0].person);
  if (own.length && itemKey(items[at]) === itemKey(item)) showTools(item, own);
}

async function showItem() {
  const item = items[at];
  const { title, note } = describeItem(item);
  stretches = [];
  player.video.pause();
  byId("item-title").textContent = title;
  byId("item-note").textContent = note;
  byId("stretches").replaceChildren();
  showTools(item);
  if (item.kind === "unnamed") showSuggestions(item).catch(() => {});
  const found = await stretchesOf(item, address.get("session")).catch(() => []);
  if (itemKey(items[at]) !== itemKey(item)) return;
  stretches = found;
  const control = (stretch) => {
    const face = portrait({ ...stretch.who, face: stretch.face?.replace("../", "") });
    const where = element("small", {}, `${stretch.session} · ${clock(stretch.start)}`);
    return element(
      "button",
      { onclick: () => cue(stretch, true) },
      face,
      element("span", {}, stretch.who.label, where),
    );
  };
  byId("stretches").replaceChildren(...found.map(control));
  if (found.length) cue(found[0], isListening);
}

function goTo(index, before = items[at]) {
  at = clamp(index, 0, items.length - 1);
  byId("item").hidden = !items.length;
  if (!items.length) return player.video.pause();
  [...byId("items").children].forEach((row, place) => (row.ariaSelected = String(place === at)));
  byId("items").setAttribute("aria-activedescendant", `item-${at}`);
  address.set({ at: at || "" });
  if (itemKey(items[at]) === itemKey(before)) return;
  byId("items").children[at].scrollIntoView({ block: "nearest" });
  showItem();
}

function showKinds(counts) {
  const total = Object.values(counts).reduce((a, b) => a + b);
  const kinds = [
    ["", "All", total],
    ...Object.entries(ITEM_KINDS).map(([kind, { heading }]) => [kind, heading, counts[kind]]),
  ];
  const control = ([kind, heading, number]) => {
    const filter = () => {
      address.set({ kind });
      at = 0;
      server.refresh(false).then(() => byId("items").focus());
    };
    return button(`${heading} ${count(number)}`, filter, { ariaPressed: String(kind === address.get("kind")) });
  };
  keepingFocus(byId("kinds"), () => byId("kinds").replaceChildren(...kinds.map(control)));
  const rest = (counts[address.get("kind")] ?? total) - items.length;
  byId("rest").textContent = rest
    ? `${count(rest)} more will move up as these are settled.`
    : items.length
      ? ""
      : "Nothing is left.";
}

// The current item stays if it is still there. If it was settled, the next takes its place.
server.refresh = async (keepsItem = true) => {
  const asked = new URLSearchParams({ kind: address.get("kind"), session: address.get("session") });
  const queue = await server.get(`queue.json?${asked}`);
  const before = items[at] ?? null;
  items = queue.items;
  const row = (item, index) =>
    element(
      "li",
      { id: `item-${index}`, role: "option", onclick: () => goTo(index) },
      element("span", {}, describeItem(item).title, element("small", {}, describeItem(item).note)),
      element("strong", { className: "number" }, spokenLength(item.seconds)),
    );
  byId("items").replaceChildren(...items.map(row));
  showKinds(queue.counts);
  const same = keepsItem ? items.findIndex((item) => itemKey(item) === itemKey(before)) : -1;
  goTo(same < 0 ? at : same, keepsItem ? before : null);
};

const useTool = (key) => () => items.length && tools.find((tool) => tool.key === key)?.act();
onKeys(document, {
  ...Object.fromEntries([..."cgnmxo12", "Delete"].map((key) => [key, useTool(key)])),
  ...Object.fromEntries(
    Object.entries({ ArrowUp: -1, k: -1, ArrowDown: 1, j: 1 }).map(([key, step]) => [key, () => goTo(at + step)]),
  ),
  Backspace: useTool("Delete"),
  r: playAgain,
  " ": () => (player.isPlaying ? player.video.pause() : playAgain()),
});
for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, () => (isListening = true), true);
player.video.addEventListener("loadedmetadata", ({ target }) => target.classList.toggle("sound", !target.videoWidth));
if (address.get("session")) {
  byId("scope").append(
    `, in ${address.get("session")} · `,
    element("a", { href: "queue.html" }, "show the whole archive"),
  );
}
at = parseInt(address.get("at")) || 0;
server.refresh().catch((error) => server.say(error.message, { isFault: true }));
server.watch();
byId("items").focus({ preventScroll: true });
