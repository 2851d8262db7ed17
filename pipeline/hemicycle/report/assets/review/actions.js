// The edits that a session's page, a person's page and the queue share, with the questions that they ask.
"use strict";

const SOMEBODY_NEW = { label: "Somebody new", note: "without a name", to: {} };

// Whom the chooser offers: names suggested for `person`, those `nearby`, the rest of the archive, and the register.
async function candidates({ person = null, nearby = [] }) {
  const known = await server.get("choices.json").catch(() => ({ people: [], members: [], suggestions: [] }));
  const named = (note) => (row) => ({
    label: row.name,
    note: note(row),
    to: { name: row.name, official_id: row.official_id },
  });
  const ofArchive = (note) => (row) => ({ ...row, note: note(row), to: { person: row.person } });
  const here = new Set([person, ...nearby.map((speaker) => speaker.person)]);
  return [
    ...known.suggestions.filter((row) => row.person === person).map(named((row) => `suggested: ${row.evidence}`)),
    ...nearby.filter((row) => row.person && row.person !== person).map(ofArchive(() => "in this session")),
    ...known.people.filter((row) => !here.has(row.person)).map(ofArchive((row) => counted(row.sessions, "session"))),
    ...known.members.map(named((row) => [row.party, "register", row.official_id].filter(Boolean).join(" · "))),
  ];
}

// A new name can mean that the old one was misspelt, or that one `speaker` ({session, numbers}) is somebody else.
async function nameSomeone(who, { nearby, speaker } = {}) {
  const options = candidates({ person: who.person, nearby }).then((all) =>
    all.map((option) => ({ ...option, isObscure: option.to.person && !option.name })),
  );
  const choice = await choose(`Who is ${who.label}?`, options, { text: who.name ?? "" });
  if (!choice) return;
  let scope = "person";
  if (who.name && speaker) {
    const everywhere = `In ${counted(who.sessions, "session")}, keeping the party`;
    const whole = choice.to.person
      ? `Merge ${who.label} into ${choice.label}`
      : `Rename ${who.label} to ${choice.label}`;
    scope = await ask("Is the name wrong, or the speaker?", [
      { label: whole, note: everywhere, value: "person" },
      {
        label: `Move this speaker to ${choice.label}`,
        note: `Only here; ${who.label} stays as they are elsewhere`,
        value: "speaker",
      },
    ]);
  }
  if (scope === "person") await server.edit(() => ({ type: "rename", person: who.person, to: choice.to }));
  else if (scope) await moveSpeaker(speaker, choice.to);
}

async function mergeSomeone(who, nearby) {
  const options = candidates({ person: who.person, nearby }).then((all) => all.filter((option) => option.to.person));
  const choice = await choose(`Merge ${who.label} into whom?`, options, { takesNew: false });
  if (choice) await server.edit(() => ({ type: "rename", person: who.person, to: choice.to }));
}

// A person can be several speakers of a session, which then have `notes` to tell them apart.
async function moveSpeaker({ session, numbers, notes }, to) {
  const answers = numbers.map((number, at) => ({ label: `Speaker ${number}`, note: notes?.[at], value: number }));
  const speaker = numbers.length > 1 ? await ask("Which of this person's speakers?", answers) : numbers[0];
  if (speaker) await server.edit(() => ({ type: "move", session, speaker, to }));
}

// A turn is {start, end, number}.
const turnEdit = (type, session, turn) => ({ type, session, speaker: turn.number, span: [turn.start, turn.end] });

async function giveTurn(session, turn, person, nearby) {
  const options = candidates({ nearby }).then((all) => [...all.filter(({ to }) => to.person !== person), SOMEBODY_NEW]);
  const choice = await choose(`Who speaks at ${timeSpan(turn)}?`, options);
  if (choice) await server.edit(() => ({ ...turnEdit("give", session, turn), to: choice.to }));
}

// A tool is {label, key, act}. Its button shows its key.
function toolButton({ label, key, act }) {
  const hint = key && element("kbd", { ariaHidden: "true" }, { Delete: "Del" }[key] ?? key.toUpperCase());
  return element("button", { type: "button", onclick: act, ariaKeyShortcuts: key }, label, hint);
}
