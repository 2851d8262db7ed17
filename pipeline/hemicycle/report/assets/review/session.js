// Adds editing to a session's page.
"use strict";

const ADDED_SECONDS = 1; // the length that is offered for a new turn

const currentTurn = () => session.selected ?? session.turnAt(player.time);
const sayHowToSelect = () => server.say("Select a turn first: click it, or press J.");

// Those who speak nearest to a time come first, as a wrong turn is most often a neighbour's.
function speakersNear(time) {
  const distance = ({ start, end }) => Math.max(start - time, time - end, 0);
  return distinct(session.turns.toSorted((a, b) => distance(a) - distance(b)).map((turn) => turn.speaker));
}

function speakerOf(card) {
  const note = (number) => {
    const turns = session.turns.filter((turn) => turn.number === number);
    return `${counted(turns.length, "turn")}, the first at ${clock(turns[0].start)}`;
  };
  return { session: data.id, numbers: card.numbers, notes: card.numbers.map(note) };
}

// `details` is given the selected turn and the position at which the key was pressed.
function editTurn(type, details = () => ({})) {
  const { time } = player;
  const pressedOn = currentTurn();
  if (!pressedOn) return sayHowToSelect();
  return server.edit(() => {
    const turn = session.turns.includes(pressedOn) ? pressedOn : (session.successorOf(pressedOn) ?? pressedOn);
    return { ...turnEdit(type, data.id, turn), ...details(turn, time) };
  });
}

async function split() {
  const { time } = player;
  const number = currentTurn()?.number;
  if (await editTurn("cut", () => ({ at: time }))) session.select(session.turnAt(time, session.numbered.get(number)));
}

async function addTurn() {
  const span = { start: player.time, end: Math.min(player.time + ADDED_SECONDS, session.duration) };
  const talking = session.speakersAt(player.time);
  const nearby = speakersNear(player.time).sort((a, b) => talking.includes(a) - talking.includes(b));
  const options = candidates({ nearby }).then((all) => [...all, SOMEBODY_NEW]);
  const choice = await choose("Who else speaks here?", options, { span });
  if (choice && (await server.edit(() => ({ type: "add", session: data.id, span: choice.span, to: choice.to })))) {
    session.select(session.closestTo({ start: choice.span[0], end: choice.span[1] }));
  }
}

const withTurn = (act) => () => (currentTurn() ? act(currentTurn()) : sayHowToSelect());
const TURN_TOOLS = [
  { label: "Confirm", key: "c", act: () => editTurn("confirm") },
  {
    label: "Give to…",
    key: "g",
    act: withTurn((turn) => giveTurn(data.id, turn, turn.speaker.person, speakersNear(turn.start))),
  },
  { label: "Start here", key: "[", act: () => editTurn("edges", (turn, time) => ({ to: [time, turn.end] })) },
  { label: "End here", key: "]", act: () => editTurn("edges", (turn, time) => ({ to: [turn.start, time] })) },
  { label: "Split", key: "s", act: split },
  { label: "Delete", key: "Delete", act: () => editTurn("delete") },
  { label: "Add…", key: "a", act: addTurn },
];

function speakerTools(card) {
  const tools = [
    { label: "Name…", key: "n", act: () => nameSomeone(card, { nearby: session.speakers, speaker: speakerOf(card) }) },
    { label: "Merge…", key: "m", act: () => mergeSomeone(card, session.speakers) },
    { label: "Detach", key: "d", act: () => moveSpeaker(speakerOf(card), {}) },
    {
      label: card.in_chair ? "Not chair" : "Chair",
      key: "h",
      act: () =>
        server.edit(() => ({ type: "chair", session: data.id, speaker: card.numbers[0], is_chair: !card.in_chair })),
    },
  ];
  return card.person ? tools : []; // someone who was forgotten has none
}

const SPEAKER_TOOLS = speakerTools({ person: true }).map((tool, at) => {
  return { ...tool, act: withTurn((turn) => speakerTools(turn.speaker)[at]?.act()) };
});

function showSelected() {
  const turn = session.selected;
  byId("selected").textContent = turn
    ? `Selected: ${turn.speaker.label}, ${timeSpan(turn)}, confidence ${percent(turn.confidence)}`
    : "Select a turn to edit it: click it, or press J";
}

const tools = [...TURN_TOOLS, ...SPEAKER_TOOLS, { label: "Undo", key: "u", act: () => server.undo() }];
byId("tools").append(...tools.map(toolButton));
onKeys(document, {
  ...Object.fromEntries(tools.map(({ key, act }) => [key, act])),
  Backspace: () => editTurn("delete"),
});
cards.moreActions = (card) => speakerTools(card).map(({ label, act }) => button(label, act));
session.addEventListener("look", showSelected);
letEdgesBeDragged(timeline, (turn, to) => server.edit(() => ({ ...turnEdit("edges", data.id, turn), to })));

new Stream(player, data.id, (cause) => (byId("cause").textContent = cause));
server.refresh = async () => {
  const edited = await server.get(`sessions/${encodeURIComponent(data.id)}.json`);
  if (edited.labelling === data.labelling) session.load({ ...data, ...edited });
  else location.reload(); // a run has labelled the session again, so its shots and its plot are new too
};
server.watch();
byId("timeline").focus({ preventScroll: true });
