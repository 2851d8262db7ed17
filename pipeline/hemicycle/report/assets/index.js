// Puts the archive's page together.
"use strict";

const PEOPLE_CHARTED = 10;

const data = pageData();
const spoken = new SpeakingTime(data, show);
const calendar = new Calendar(byId("calendar"));
const listings = Object.fromEntries(
  [...document.querySelectorAll(".listing")].map((one) => [one.id, new Listing(one)]),
);
const groupings = spoken.personFacets.filter((facet) => spoken.everyRow.some(facet.value));

function show() {
  const people = totalsBy(spoken.rows, (row) => row.person).filter((total) => total.key);
  for (const person of people) {
    person.label = person.key.label;
    person.link = person.key.link ? person.key.link + spoken.query : speakerLink(person.rows[0]);
  }
  showFacts(byId("facts"), {
    [spoken.sessions.length === 1 ? "Session" : "Sessions"]: count(spoken.sessions.length),
    Recorded: spokenLength(sum(spoken.sessions, "duration")),
    "Speaking time": spokenLength(sum(spoken.rows, "seconds")),
    [people.length === 1 ? "Person" : "People"]: count(people.length),
    Named: count(people.filter((person) => person.key.name).length),
  });
  byId("nothing").hidden = spoken.sessions.length > 0;
  byId("shares").hidden = !people.length;
  if (people.length) showShares(people);
  calendar.show(spoken.rows);
  showSessions();
  showPeople(people);
  showScores();
}

function showShares(people) {
  const facet = groupings.find(({ name }) => name === byId("grouping").value);
  const totals = totalsBy(spoken.rows, facet?.value ?? ((row) => row.person));
  // A party keeps its colour whatever the filters.
  const order = (facet ? totalsBy(spoken.everyRow, facet.value) : totals).map(({ key }) => key).filter(Boolean);
  const share = ({ key, seconds }) => ({ label: key.label ?? key, seconds, colour: colourOf(order.indexOf(key)) });
  const unknown = facet ? `No ${facet.heading.toLowerCase()} given` : "Unidentified";
  drawSeats(byId("seats"), [
    ...leading(totals.filter(({ key }) => key).map(share)),
    ...totals.filter(({ key }) => !key).map(({ seconds }) => ({ label: unknown, seconds, colour: GREY })),
  ]);
  const colour = (person) => {
    const key = facet ? facet.value(person.rows.at(-1)) : person.key;
    return key ? colourOf(order.indexOf(key)) : GREY;
  };
  drawBars(
    byId("leaders"),
    people.slice(0, PEOPLE_CHARTED).map((person) => ({ ...person, colour: colour(person) })),
  );
}

function showSessions() {
  const rows = Map.groupBy(spoken.rows, (row) => row.session);
  const own = (session) => rows.get(session) ?? [];
  const speakers = (session) => distinct(own(session).map((row) => row.person ?? row.speaker)).length;
  const columns = [
    { heading: "Session", value: (session) => session.id },
    { heading: "Date", value: (session) => session.date, kind: "short" },
    ...spoken.sessionFacets.map((facet) => ({ ...facet, minor: true })),
    { heading: "Note", value: (session) => (session.incomplete ? "incomplete file" : null) },
    { heading: "Speakers", value: speakers, kind: "count", minor: true },
    { heading: "Speaking time", value: (session) => sum(own(session), "seconds"), kind: "time" },
    { heading: "Length", value: (session) => session.duration, kind: "time", minor: true },
  ];
  listings.sessions.show(columns, spoken.sessions.toSorted(newestFirst));
}

function showPeople(people) {
  const columns = [
    { heading: "Person", value: (person) => person.label },
    ...spoken.personFacets.map((facet) => ({ ...facetColumn(facet), minor: facet.name !== "party" })),
    { heading: "Sessions", value: (person) => person.sessions, kind: "count", minor: true },
    { heading: "Turns", value: (person) => person.turns, kind: "count", minor: true },
    { heading: "Speaking time", value: (person) => person.seconds, kind: "time" },
  ];
  listings.people.show(columns, people);
}

function showScores() {
  const scored = spoken.sessions.filter((session) => session.scores);
  const hasTotal = data.total_scores && scored.length && spoken.sessions.length === data.sessions.length;
  const column = ([key, heading]) => {
    return { heading, value: (row) => row.scores[key], kind: key.endsWith("speakers") ? "count" : "figure" };
  };
  listings.scores.show(
    [{ heading: "Session", value: (row) => row.id }, ...Object.entries(data.score_headings).map(column)],
    hasTotal ? [{ id: "All scored sessions", scores: data.total_scores }, ...scored] : scored,
  );
}

function showThroughput() {
  const times = (ratio) => `${count(Math.round(ratio))}×`;
  const { run_seconds: took, run_media_seconds: recorded } = data.latest_run;
  drawBars(byId("stages"), data.stages);
  showFacts(byId("paces"), {
    "Real time, per worker": times(sum(data.sessions, "duration") / sum(data.stages, "seconds")),
    ...(took && { "Real time, in the latest run": times(recorded / took), "The latest run took": spokenLength(took) }),
  });
}

byId("grouping").append(...groupings.map(({ heading, name }) => new Option(`by ${heading.toLowerCase()}`, name)));
byId("grouping").append(new Option("by person", "person"));
if (address.get("by")) byId("grouping").value = address.get("by");
byId("grouping").hidden = !groupings.length;
byId("grouping").addEventListener("change", ({ target }) => {
  address.set({ by: target.value });
  show();
});
listings.failures.show(
  ["source", "stage", "reason"].map((key) => ({ heading: capitalised(key), value: (row) => row[key] })),
  data.failures,
);
if (data.stages.length) showThroughput();
show();
