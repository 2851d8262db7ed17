// Who spoke how long in which session, and the filters that every figure about it follows.
"use strict";

const MOST_CHOICES = 300; // a column with more values, such as a title, is searched in its table instead
const NOT_GIVEN = "(not given)";

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

class SpeakingTime {
  constructor({ sessions, people, memberships, spoken }, onChange) {
    this.everySession = sessions;
    this.everyRow = spoken.map(([session, speaker, person, membership, inChair, turns, seconds]) => {
      return {
        session: sessions[session],
        speaker,
        person: people[person],
        ...memberships[membership],
        inChair,
        turns,
        seconds,
      };
    });
    // A facet is something to filter or group by: {name, heading, value(session or row)}.
    const facets = (kind, rows) =>
      distinct(rows.flatMap((row) => Object.keys(row.extra))).map((column) => ({
        name: `${kind}.${column}`,
        heading: capitalised(column),
        value: ({ extra }) => (Object.hasOwn(extra, column) && extra[column]) || null,
      }));
    this.sessionFacets = facets("session", sessions);
    this.personFacets = [
      { name: "party", heading: "Party", value: (row) => row.party },
      ...facets("person", memberships),
    ];
    this.form = byId("filters");
    this.#addControls();
    const apply = () => {
      address.set(Object.fromEntries(this.controls.map((control) => [control.name, valueOf(control)])));
      this.#select();
      onChange();
    };
    this.form.addEventListener("change", apply);
    this.form.addEventListener("submit", (event) => event.preventDefault());
    byId("clear").addEventListener("click", () => {
      this.form.reset();
      apply();
    });
    this.#select();
  }

  // For links to pages that have the same filters.
  get query() {
    const chosen = this.controls.filter(valueOf).map((control) => [control.name, valueOf(control)]);
    return chosen.length ? `?${new URLSearchParams(chosen)}` : "";
  }

  #addControls() {
    const labelled = (text, control) => element("label", {}, text, control);
    const day = (name, text) => labelled(text, element("input", { type: "date", name }));
    const choice = ({ name, heading, value }, rows) => {
      const values = distinct([...rows.map((row) => value(row) ?? NOT_GIVEN), address.get(name) || null]);
      const options = values.sort(collator.compare).map((text) => new Option(text, text));
      const isUseful = address.get(name) || (values.length > 1 && values.length <= MOST_CHOICES);
      return isUseful && labelled(heading, element("select", { name }, new Option("All", ""), ...options));
    };
    const chair = element("input", { type: "checkbox", name: "chair", value: "out" });
    const labels = [
      ...(this.everySession.some((session) => session.date) ? [day("since", "From"), day("until", "To")] : []),
      ...this.sessionFacets.map((facet) => choice(facet, this.everySession)),
      ...this.personFacets.map((facet) => choice(facet, this.everyRow)),
      this.everyRow.some((row) => row.inChair) &&
        element("label", { className: "tick" }, chair, "Leave out time in the chair"),
    ].filter(Boolean);
    this.form.prepend(...labels);
    this.form.hidden = !labels.length;
    this.controls = labels.map((label) => label.control);
    for (const control of this.controls) {
      if (control === chair) chair.checked = Boolean(address.get("chair"));
      else control.value = address.get(control.name);
    }
  }

  #select() {
    const chosen = new URLSearchParams(this.query);
    const [since, until] = [chosen.get("since"), chosen.get("until")];
    const given = (facets) => facets.filter(({ name }) => chosen.has(name));
    const [ofSessions, ofPeople] = [given(this.sessionFacets), given(this.personFacets)];
    const fits = (one, facets) => facets.every(({ name, value }) => (value(one) ?? NOT_GIVEN) === chosen.get(name));
    const inPeriod = ({ date }) => !(since || until) || (date && date >= (since ?? date) && date <= (until ?? date));

    const held = new Set(this.everySession.filter((session) => inPeriod(session) && fits(session, ofSessions)));
    const counts = (row) => held.has(row.session) && fits(row, ofPeople) && !(row.inChair && chosen.has("chair"));
    this.rows = this.everyRow.filter(counts);
    this.sessions = ofPeople.length ? distinct(this.rows.map((row) => row.session)) : [...held];
    byId("clear").hidden = !chosen.size;
  }
}

const valueOf = (control) => (control.type === "checkbox" && !control.checked ? "" : control.value);

// The rows with each key added up, the longest first.
function totalsBy(rows, key) {
  const total = ([group, own]) => ({
    key: group,
    rows: own,
    seconds: sum(own, "seconds"),
    turns: sum(own, "turns"),
    sessions: distinct(own.map((row) => row.session)).length,
  });
  return [...Map.groupBy(rows, key)].map(total).sort((a, b) => b.seconds - a.seconds);
}

// A table's column of a facet's values in totals. A person's party, say, may change between sessions.
const facetColumn = ({ heading, value }) => ({
  heading,
  value: (total) => distinct(total.rows.map(value)).join(", ") || null,
});
const newestFirst = (a, b) => (b.date ?? "").localeCompare(a.date ?? "") || collator.compare(a.id, b.id);
const speakerLink = (row) => `${row.session.link}#speaker=${row.speaker}`;
