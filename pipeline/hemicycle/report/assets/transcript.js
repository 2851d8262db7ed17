// What is said. It follows the player, and a click on a word goes there.
"use strict";

const READING_MILLISECONDS = 4000; // after the reader scrolls, the text stays put for this long
const RELOAD_MILLISECONDS = 700; // so that a run of edits loads the words once

// A paragraph comes as [speaker, its words with the space that follows each, the start of each word].
class Transcript {
  #paragraphs = [];
  #readAt = -Infinity;
  #timer;

  constructor(session, player) {
    Object.assign(this, { session, player, box: byId("transcript") });
    for (const kind of ["wheel", "touchmove", "pointerdown", "keydown"]) {
      this.box.addEventListener(kind, () => (this.#readAt = performance.now()), { passive: true });
    }
    this.box.addEventListener("click", (event) => this.#seek(event));
    player.addEventListener("seek", () => (this.#readAt = -Infinity));
    player.addEventListener("move", () => this.#follow());
  }

  // The words are a script of their own, so that a long session's page is ready before they are.
  load() {
    const script = element("script", { src: this.box.dataset.src, onload: () => script.remove() });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => document.body.append(script), this.#paragraphs.length ? RELOAD_MILLISECONDS : 0);
  }

  show(paragraphs) {
    this.#paragraphs = paragraphs.map(([number, words, starts]) => {
      let length = 0;
      const places = words.map((word) => (length += word.length) - word.length);
      const speaker = this.session.numbered.get(number);
      const who = element("b", {}, dot(speaker?.colour ?? GREY), speaker?.label ?? "Unknown");
      const node = element("p", {}, who, element("small", {}, clock(starts[0])), element("span", {}, words.join("")));
      return { node, text: node.lastChild.firstChild, starts, places };
    });
    const all = document.createDocumentFragment();
    for (const { node } of this.#paragraphs) all.append(node);
    this.box.replaceChildren(all);
    this.#follow();
  }

  #follow() {
    const time = this.player.time + NEAR;
    const paragraph = this.#paragraphs.findLast(({ starts }) => starts[0] <= time);
    this.box.querySelector(".current")?.classList.remove("current");
    CSS.highlights?.delete("spoken");
    if (!paragraph) return;
    const { node, text, starts, places } = paragraph;
    const at = starts.findLastIndex((start) => start <= time);
    const word = new Range();
    word.setStart(text, places[at]);
    word.setEnd(text, text.data.slice(0, places[at + 1]).trimEnd().length);
    node.classList.add("current");
    CSS.highlights?.set("spoken", new Highlight(word));
    if (performance.now() - this.#readAt < READING_MILLISECONDS) return;
    const depth = word.getBoundingClientRect().top - this.box.getBoundingClientRect().top;
    if (depth < 0 || depth > 0.8 * this.box.clientHeight) this.box.scrollTop += depth - 0.3 * this.box.clientHeight;
  }

  #seek({ target, clientX, clientY }) {
    const paragraph = this.#paragraphs.find(({ node }) => node.contains(target));
    if (!paragraph || !getSelection().isCollapsed) return; // selecting text to copy it is no click
    const caret = document.caretPositionFromPoint?.(clientX, clientY);
    const place = caret?.offsetNode === paragraph.text ? caret.offset : 0;
    this.player.seek(paragraph.starts[paragraph.places.findLastIndex((begins) => begins <= place)]);
  }
}
