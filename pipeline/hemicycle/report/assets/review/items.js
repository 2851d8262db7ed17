// What each kind of item in the queue says, and what can be done about it.
"use strict";

const edit = (request) => () => server.edit(() => request);

// Each gives {title, note, tools}. `suggestions` are the names that captions and portraits propose for the first person.
const ITEM_KINDS = {
  unnamed: {
    heading: "Unnamed",
    describe: ({ people: [who] }, suggestions) => ({
      title: `Who is ${who.label}?`,
      note: `Heard in ${counted(who.sessions, "session")}.`,
      tools: [
        ...suggestions.slice(0, 1).map(({ name, official_id, evidence }) => ({
          label: `${name} (${evidence})`,
          key: "c",
          act: edit({ type: "rename", person: who.person, to: { name, official_id } }),
        })),
        { label: "Name…", key: "n", act: () => nameSomeone(who) },
        { label: "Merge…", key: "m", act: () => mergeSomeone(who) },
      ],
    }),
  },
  duplicate: {
    heading: "Duplicates",
    describe: ({ people: [kept, other], cause }) => ({
      title: `Is ${other.label} also ${kept.label}?`,
      note:
        cause === "name" ? "Their names are nearly the same." : "Their voices are alike, but not enough to be linked.",
      tools: [
        {
          label: "One person",
          key: "c",
          act: edit({ type: "rename", person: other.person, to: { person: kept.person } }),
        },
        { label: "Two people", key: "x", act: edit({ type: "apart", first: kept.person, second: other.person }) },
      ],
    }),
  },
  conflict: {
    heading: "Conflicts",
    describe: ({ people: [who], session, speaker, names }) => ({
      title: `${names.map(({ name }) => name).join(" or ")}?`,
      note: `Sources disagree about speaker ${speaker} of ${session}.`,
      tools: [
        ...names.map(({ name, official_id, source }, at) => ({
          label: `${name}, by the ${source}`,
          key: String(at + 1),
          act: edit({ type: "move", session, speaker, to: { name, official_id } }),
        })),
        {
          label: "Somebody else…",
          key: "n",
          act: () => nameSomeone(who, { speaker: { session, numbers: [speaker] } }),
        },
      ],
    }),
  },
  turn: {
    heading: "Turns",
    describe({ people: [who], session, speaker, start, end, confidence }) {
      const turn = { number: speaker, start, end };
      const give = async () => {
        const { speakers } = await server.get(`sessions/${encodeURIComponent(session)}.json`);
        return giveTurn(session, turn, who.person, speakers);
      };
      return {
        title: `Is this ${who.label}?`,
        note: `${session}, ${timeSpan(turn)}, confidence ${percent(confidence)}.`,
        tools: [
          { label: "Confirm", key: "c", act: edit(turnEdit("confirm", session, turn)) },
          { label: "Give to…", key: "g", act: give },
          { label: "Delete", key: "Delete", act: edit(turnEdit("delete", session, turn)) },
        ],
      };
    },
  },
};

const describeItem = (item, suggestions = []) => ITEM_KINDS[item.kind].describe(item, suggestions);
const itemKey = (item) =>
  item && JSON.stringify([item.kind, item.people.map(({ person }) => person), item.session, item.start]);

// For each of the item's people, where to hear them: {who, session, start, end, face}.
function stretchesOf(item, session) {
  const asked = new URLSearchParams({ session: item.session ?? session, speaker: item.speaker ?? "" });
  const own = item.kind === "turn" && { start: item.start, end: item.end };
  return Promise.all(
    item.people.map(async (who) => ({ who, ...(await server.get(`samples/${who.person}.json?${asked}`)), ...own })),
  );
}
