// A session's speakers and turns, and which of them the user is looking at.
"use strict";

const LINGER_SECONDS = 3; // for which a turn stays the current one after it began, however short it is

// Sends "load" when the data is new, and "look" when that or the highlighted speaker or the selected turn changes.
class Session extends EventTarget {
  speakers = [];
  turns = [];
  shots = [];
  points = [];
  highlighted = null;
  selected = null;
  #ranks = new Map(); // by speaker number. An edit changes nobody's colour or lane.

  load(data) {
    Object.assign(this, { id: data.id, duration: data.duration, der: data.der });
    this.speakers = data.speakers.map((speaker) => ({ ...speaker, rank: this.#rank(speaker.numbers) }));
    this.speakers.sort((a, b) => a.rank - b.rank);
    for (const speaker of this.speakers) speaker.colour = colourOf(speaker.rank);
    this.numbered = new Map(this.speakers.flatMap((speaker) => speaker.numbers.map((number) => [number, speaker])));
    const span = ([start, end, number, confidence]) => ({
      start,
      end,
      number,
      confidence,
      speaker: this.numbered.get(number),
    });
    this.turns = data.turns.map(span);
    this.shots = data.shots.map(span);
    this.points = data.points.map(([start, number, x, y]) => ({ start, speaker: this.numbered.get(number), x, y }));
    this.points = this.points.filter((point) => point.speaker); // an edit may have taken all of a speaker's turns
    const hasSameTimes = ({ start, end }) => start === this.selected.start && end === this.selected.end;
    this.highlighted &&= this.numbered.get(this.highlighted.numbers[0]) ?? null;
    this.selected &&= this.successorOf(this.selected) ?? this.turns.find(hasSameTimes) ?? null;
    for (const kind of ["load", "look"]) this.dispatchEvent(new Event(kind));
  }

  #rank(numbers) {
    for (const number of numbers) if (!this.#ranks.has(number)) this.#ranks.set(number, this.#ranks.size);
    return Math.min(...numbers.map((number) => this.#ranks.get(number)));
  }

  highlight(speaker) {
    this.highlighted = speaker;
    this.dispatchEvent(new Event("look"));
  }

  select(turn) {
    if (turn === this.selected) return;
    this.selected = turn;
    this.dispatchEvent(new Event("look"));
  }

  emphasis(speaker) {
    return !this.highlighted || speaker === this.highlighted ? 1 : 0.25;
  }

  turnsOf(speaker) {
    return speaker ? this.turns.filter((turn) => turn.speaker === speaker) : this.turns;
  }

  turnsAt(time) {
    return this.turns.filter(({ start, end }) => start <= time + NEAR && time + NEAR < end);
  }

  // Of several, the one that began last.
  turnAt(time, speaker = null) {
    return this.turnsAt(time).findLast((turn) => !speaker || turn.speaker === speaker) ?? null;
  }

  speakersAt(time) {
    return distinct(this.turnsAt(time).map((turn) => turn.speaker));
  }

  // What has become of a turn from before the data was last loaded, if its speaker still has some of it.
  successorOf(turn) {
    return this.closestTo(
      turn,
      this.turns.filter(({ number }) => number === turn.number),
    );
  }

  // The turn that is most like a stretch, by their common time over their joint time.
  closestTo({ start, end }, turns = this.turns) {
    const similarity = (turn) => {
      const common = Math.min(end, turn.end) - Math.max(start, turn.start);
      return common / (Math.max(end, turn.end) - Math.min(start, turn.start));
    };
    return turns.filter((turn) => similarity(turn) > 0).sort((a, b) => similarity(b) - similarity(a))[0] ?? null;
  }

  isStillSelected(time) {
    const { start, end } = this.selected ?? {};
    return start - NEAR <= time && time <= Math.max(end, start + LINGER_SECONDS);
  }

  // The turn after (1) or before (-1) the current one, of the highlighted speaker if there is one.
  step(time, direction, speaker = this.highlighted) {
    const turns = this.turnsOf(speaker);
    if (this.isStillSelected(time) && turns.includes(this.selected)) {
      const neighbour = turns[turns.indexOf(this.selected) + direction];
      const isLeftBehind = direction > 0 && neighbour?.start < time - LINGER_SECONDS;
      if (!isLeftBehind) return neighbour;
    }
    const last = turns.findLastIndex((turn) => turn.start <= time + NEAR);
    return turns[direction > 0 ? last + 1 : time < turns[last]?.end ? last - 1 : last];
  }
}
