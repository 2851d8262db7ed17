// A card for each speaker. Only the first few are shown at once, as hundreds would bury the rest of the page.
"use strict";

const FIRST_CARDS = 12;

class Cards {
  moreActions = () => []; // a second row of buttons for a speaker
  #limit = FIRST_CARDS;
  #made = new Map(); // by speaker

  constructor(session, player) {
    Object.assign(this, { session, player, search: byId("find"), more: byId("all-cards") });
    this.search.addEventListener("input", () => this.#show());
    this.more.addEventListener("click", () => {
      this.#limit = Infinity;
      this.#show();
      byId("cards").children[FIRST_CARDS].querySelector("button").focus();
    });
    session.addEventListener("load", () => this.#made.clear());
    session.addEventListener("look", () => this.#show());
    player.addEventListener("move", () => this.#mark());
  }

  #show() {
    const { speakers, highlighted } = this.session;
    const wanted = this.search.value.trim();
    const matches = matcher(wanted);
    const shown = speakers.filter((speaker, rank) =>
      wanted ? matches(searchable(speaker.label, ...details(speaker))) : rank < this.#limit || speaker === highlighted,
    );
    for (const speaker of shown) if (!this.#made.has(speaker)) this.#made.set(speaker, this.#card(speaker));
    const [cards, old] = [shown.map((speaker) => this.#made.get(speaker)), [...byId("cards").children]];
    if (cards.length !== old.length || cards.some((card, at) => card !== old[at])) {
      keepingFocus(byId("cards"), () => byId("cards").replaceChildren(...cards));
    }
    byId("speakers").hidden = !speakers.length;
    this.search.hidden = speakers.length <= FIRST_CARDS && !wanted;
    this.more.hidden = Boolean(wanted) || speakers.length <= this.#limit;
    this.more.textContent = `Show all ${count(speakers.length)} speakers`;
    this.#mark();
  }

  #mark() {
    const talking = this.session.speakersAt(this.player.time);
    for (const [speaker, card] of this.#made) {
      card.classList.toggle("talking", talking.includes(speaker));
      card.querySelector(".highlight").ariaPressed = String(speaker === this.session.highlighted);
    }
  }

  #card(speaker) {
    const { session, player } = this;
    const share = speaker.seconds / sum(session.speakers, "seconds");
    const playNext = () => {
      const turn = session.step(player.time, 1, speaker) ?? session.turnsOf(speaker)[0];
      player.play(turn.start);
      session.select(turn);
    };
    const highlight = () => session.highlight(session.highlighted === speaker ? null : speaker);
    const spoken = `${spokenLength(speaker.seconds)} · ${counted(speaker.turns, "turn")}`;
    const more = this.moreActions(speaker);
    const body = element(
      "div",
      {},
      element("h3", {}, speaker.link ? element("a", { href: speaker.link }, speaker.label) : speaker.label),
      element("small", {}, details(speaker).join(" · ")),
      element("p", { className: "share" }, element("small", {}, spoken), element("strong", {}, percent(share))),
      element("span", { className: "bar", "--share": share }),
      element(
        "p",
        { className: "actions" },
        speaker.voice && voiceButton(speaker.voice),
        button("Next turn", playNext),
        button("Highlight", highlight, { className: "highlight" }),
      ),
    );
    const footer = more.length > 0 && element("p", { className: "actions" }, ...more);
    const properties = { className: "panel card", id: `speaker-${speaker.numbers[0]}`, ariaLabel: speaker.label };
    return element("article", { ...properties, "--colour": speaker.colour }, portrait(speaker), body, footer);
  }
}

function details({ party, in_chair: inChair, numbers }) {
  return [party, inChair && "in the chair", `speaker ${numbers.join(", ")}`].filter(Boolean);
}
