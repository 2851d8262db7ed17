// Puts a person's page together.
"use strict";

const data = pageData();
const [person] = data.people;
const spoken = new SpeakingTime(data, show);
const calendar = new Calendar(byId("calendar"));
const listing = new Listing(byId("sessions"));

function show() {
  const sessions = totalsBy(spoken.rows, (row) => row.session).sort((a, b) => newestFirst(a.key, b.key));
  for (const session of sessions) session.link = `../${speakerLink(session.rows[0])}`;
  const inChair = sum(
    spoken.rows.filter((row) => row.inChair),
    "seconds",
  );
  showFacts(byId("facts"), {
    [sessions.length === 1 ? "Session" : "Sessions"]: count(sessions.length),
    [sum(sessions, "turns") === 1 ? "Turn" : "Turns"]: count(sum(sessions, "turns")),
    "Speaking time": spokenLength(sum(spoken.rows, "seconds")),
    ...(inChair && { "Of it, in the chair": spokenLength(inChair) }),
  });
  byId("nothing").hidden = sessions.length > 0;
  calendar.show(spoken.rows);
  const columns = [
    { heading: "Session", value: (total) => total.key.id },
    { heading: "Date", value: (total) => total.key.date, kind: "short" },
    ...spoken.sessionFacets.map(({ heading, value }) => ({ heading, value: (total) => value(total.key), minor: true })),
    { ...facetColumn(spoken.personFacets[0]), minor: true },
    { heading: "Role", value: (total) => (total.rows.some((row) => row.inChair) ? "chair" : null), minor: true },
    { heading: "Turns", value: (total) => total.turns, kind: "count", minor: true },
    { heading: "Speaking time", value: (total) => total.seconds, kind: "time" },
  ];
  listing.show(columns, sessions);
}

byId("face").replaceWith(portrait({ ...person, face: data.sample.face, colour: PALETTE[0] }));
if (data.sample.voice) byId("actions").prepend(voiceButton(data.sample.voice));
show();
