// Feeds a player with the segments that the server makes of a recording, a few ahead of the position.
"use strict";

const SEGMENTS_AHEAD = 3;
const KEPT_SECONDS = 120; // on each side of the position

class Stream {
  #source = new MediaSource();
  #loading = null; // {number, abort}
  #closed = new AbortController();

  // `onFault` is given the reason if the recording cannot be played.
  constructor(player, session, onFault) {
    Object.assign(this, { player, session, onFault, path: `streams/${encodeURIComponent(session)}` });
    this.#source.addEventListener("sourceopen", () => this.#open().catch((error) => this.#fail(error)), { once: true });
    player.video.src = URL.createObjectURL(this.#source);
  }

  close() {
    this.#closed.abort();
    this.#loading?.abort.abort();
  }

  async #open() {
    URL.revokeObjectURL(this.player.video.src);
    this.about = await server.get(`${this.path}.json`);
    if (this.#closed.signal.aborted) return;
    this.#source.duration = this.about.duration;
    this.buffer = this.#source.addSourceBuffer(this.about.type);
    const options = { signal: this.#closed.signal };
    this.player.addEventListener("move", () => this.#fill(), options);
    for (const kind of ["seeking", "play"]) this.player.video.addEventListener(kind, () => this.#fill(), options);
    this.#fill();
  }

  #holds(number) {
    const { buffered } = this.buffer;
    const [start, end] = [
      number * this.about.seconds,
      Math.min((number + 1) * this.about.seconds, this.about.duration),
    ];
    for (let at = 0; at < buffered.length; at++) {
      if (buffered.start(at) <= start + NEAR && end - NEAR <= buffered.end(at)) return true;
    }
    return false;
  }

  // The segments that are needed soon, in order.
  #wanted() {
    const { video, time } = this.player;
    const first = Math.min(
      Math.floor((video.readyState ? video.currentTime : time) / this.about.seconds),
      this.about.count - 1,
    );
    const numbers = Array.from({ length: video.paused ? 2 : 1 + SEGMENTS_AHEAD }, (_, step) => first + step);
    return numbers.filter((number) => number < this.about.count);
  }

  async #fill() {
    if (this.#closed.signal.aborted || this.#source.readyState === "closed") return;
    const wanted = this.#wanted();
    if (this.#loading) return wanted.includes(this.#loading.number) || this.#loading.abort.abort();
    const number = wanted.find((one) => !this.#holds(one));
    if (number === undefined) {
      if (wanted.includes(this.about.count - 1) && this.#source.readyState === "open") this.#source.endOfStream();
      return;
    }
    this.#loading = { number, abort: new AbortController() };
    await this.#load(number, this.#loading.abort.signal).catch(
      (error) => error.name === "AbortError" || this.#fail(error),
    );
    this.#loading = null;
    this.#fill();
  }

  async #load(number, signal) {
    const bytes = await (await server.fetch(`${this.path}/${number}.mp4`, { signal })).arrayBuffer();
    const start = number * this.about.seconds;
    for (const [from, to] of [
      [0, start - KEPT_SECONDS],
      [start + KEPT_SECONDS, this.about.duration],
    ]) {
      if (from < to) await this.#update(() => this.buffer.remove(from, to));
    }
    this.buffer.timestampOffset = start;
    await this.#update(() => this.buffer.appendBuffer(bytes));
    if (!this.#holds(number)) throw new Error("This browser could not decode the recording");
  }

  #update(change) {
    return new Promise((resolve) => {
      this.buffer.addEventListener("updateend", resolve, { once: true });
      change();
    });
  }

  #fail(error) {
    if (this.#closed.signal.aborted) return;
    this.close();
    this.onFault(`${error.message}.`);
    if (this.#source.readyState === "open") this.#source.endOfStream("network"); // makes the player report an error
  }
}
