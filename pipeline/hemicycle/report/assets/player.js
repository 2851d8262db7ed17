// The position in a recording. It moves whether or not the browser can play the source.
"use strict";

const NEAR = 0.05; // seconds: players round the times that they seek to

// Sends "move" whenever the position changes, and "seek" before that if playing did not change it.
class Player extends EventTarget {
  time = 0;
  #stopAt = Infinity;
  #timer;

  constructor(video, duration) {
    super();
    Object.assign(this, { video, duration });
    video.addEventListener("loadedmetadata", () => this.time && (video.currentTime = this.time));
    video.addEventListener("timeupdate", () => video.readyState && this.#follow());
  }

  get isPlaying() {
    return !this.video.paused && !this.video.error;
  }

  seek(time) {
    this.time = clamp(time, 0, this.duration);
    this.#stopAt = Infinity;
    if (this.video.readyState) this.video.currentTime = this.time;
    for (const kind of ["seek", "move"]) this.dispatchEvent(new Event(kind));
  }

  play(from = this.time, until = Infinity) {
    this.seek(from);
    this.#stopAt = until;
    playQuietly(this.video);
  }

  toggle() {
    if (this.isPlaying) this.video.pause();
    else this.play();
  }

  #follow() {
    this.time = this.video.currentTime;
    const left = this.#stopAt - this.time;
    clearTimeout(this.#timer);
    if (left <= NEAR) {
      this.#stopAt = Infinity;
      this.video.pause();
    } else if (left < 1 && this.isPlaying) {
      this.#timer = setTimeout(() => this.#follow(), 1000 * left); // "timeupdate" comes only four times a second
    }
    this.dispatchEvent(new Event("move"));
  }
}
