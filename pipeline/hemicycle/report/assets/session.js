// Puts a session's page together.
"use strict";

const SKIP_SECONDS = 5;
const NUDGE_SECONDS = 0.1;
const ZOOM_STEP = 2;
const DOUBTFUL_TURNS = 9;

const data = pageData();
const session = new Session();
const player = new Player(byId("video"), data.duration);
const timeline = new Timeline(session, player);
const cards = new Cards(session, player);
const transcript = byId("transcript") && new Transcript(session, player);

function showFigures() {
  const { speakers, turns } = session;
  showFacts(byId("facts"), {
    Length: spokenLength(session.duration),
    "Speaking time": spokenLength(sum(speakers, "seconds")),
    [speakers.length === 1 ? "Speaker" : "Speakers"]: count(speakers.length),
    [turns.length === 1 ? "Turn" : "Turns"]: count(turns.length),
    ...(session.der !== null && { DER: `${session.der.toFixed(1)} %` }),
  });
  if (speakers.length) drawSeats(byId("seats"), leading(speakers.toSorted((a, b) => b.seconds - a.seconds)));
  else byId("seats").replaceChildren(element("p", {}, "No speech was found in this recording."));
  byId("plot").hidden = !session.points.length;
}

function showDoubtfulTurns() {
  const wrongSeconds = ({ start, end, confidence }) => (1 - confidence) * (end - start);
  const turns = session.turns.filter(wrongSeconds).sort((a, b) => wrongSeconds(b) - wrongSeconds(a));
  const row = (turn) =>
    element(
      "tr",
      {},
      element(
        "td",
        {},
        button(clock(turn.start), () => playTurn(turn)),
      ),
      element("td", {}, dot(turn.speaker.colour), ` ${turn.speaker.label}`),
      element("td", { className: "number" }, spokenLength(turn.end - turn.start)),
      element("td", { className: "number" }, percent(turn.confidence)),
    );
  const body = byId("doubtful").querySelector("tbody");
  keepingFocus(body, () => body.replaceChildren(...turns.slice(0, DOUBTFUL_TURNS).map(row)));
  byId("doubtful").hidden = !turns.length;
}

function playTurn(turn) {
  player.play(turn.start, turn.end);
  session.select(turn);
}

function goToTurn(direction) {
  const turn = session.step(player.time, direction);
  if (!turn) return;
  player.seek(turn.start);
  session.select(turn);
  timeline.box.scrollIntoView({ block: "nearest" });
}

const skip = (direction) => player.seek(player.time + direction * Math.max(SKIP_SECONDS, timeline.span / 100));
const PAGE_KEYS = {
  " ": () => player.toggle(),
  k: () => goToTurn(-1),
  j: () => goToTurn(1),
  r: () => session.selected && playTurn(session.selected),
  ",": () => player.seek(player.time - NUDGE_SECONDS),
  ".": () => player.seek(player.time + NUDGE_SECONDS),
  "+": () => timeline.zoom(ZOOM_STEP),
  "=": () => timeline.zoom(ZOOM_STEP),
  "-": () => timeline.zoom(1 / ZOOM_STEP),
  0: () => timeline.show(0, session.duration),
  Escape: () => session.highlight(null),
};
onKeys(document, PAGE_KEYS);
// Elsewhere, these keys scroll the page.
onKeys(byId("timeline"), {
  ArrowLeft: () => skip(-1),
  ArrowRight: () => skip(1),
  ArrowUp: PAGE_KEYS.k,
  ArrowDown: PAGE_KEYS.j,
  Home: () => player.seek(0),
  End: () => player.seek(session.duration),
});
for (const control of document.querySelectorAll("[data-key]"))
  control.addEventListener("click", PAGE_KEYS[control.dataset.key]);

// Playing carries the selection along. A seek leaves it, so that an edge can be moved to anywhere.
player.video.addEventListener("timeupdate", () => {
  if (player.isPlaying && !session.isStillSelected(player.time)) session.select(session.turnAt(player.time));
});
session.addEventListener("load", showFigures);
session.addEventListener("load", showDoubtfulTurns);
session.addEventListener("load", () => transcript?.load());
listenToGestures(timeline);
spacePlot(byId("space"), session, player);
setUpScreen(session, player);

// Once every script has run, since those of `hemicycle review` add to the page.
addEventListener("DOMContentLoaded", () => {
  session.load(data);
  setUpLinks(session, player);
});
