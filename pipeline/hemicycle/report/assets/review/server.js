// Talking to `hemicycle review`: sending edits, undoing them, and noticing changes that were made elsewhere.
"use strict";

const POLL_MILLISECONDS = 2000;
const MESSAGE_MILLISECONDS = 8000;
const REFUSED = 409; // the status of an edit that cannot be made, however often it is sent

class Server {
  refresh = async () => this.#reload(); // brings the page up to date; most pages set a quicker way
  #settings = JSON.parse(byId("review").textContent);
  #version = this.#settings.version;
  #turn = Promise.resolve();
  #said = null;
  #timer;

  constructor() {
    byId("undo").addEventListener("click", () => this.undo());
    byId("dismiss").addEventListener("click", () => (byId("message").hidden = true));
    onKeys(document, { u: () => this.undo(), "Ctrl+z": () => this.undo() });
    const said = JSON.parse(sessionStorage.getItem("message"));
    sessionStorage.removeItem("message");
    if (said) this.say(...said);
  }

  url(path) {
    return this.#settings.top + path;
  }

  async fetch(path, options) {
    const response = await fetch(this.url(path), options).catch((error) => {
      throw error.name === "AbortError" ? error : new Error("`hemicycle review` does not answer. Is it still running?");
    });
    if (!response.ok) throw new Error(await response.text(), { cause: response.status });
    return response;
  }

  async get(path) {
    return (await this.fetch(path)).json();
  }

  // `describe` gives the edit only once the earlier ones are on the page, so quick keystrokes each see the last's result.
  // Resolves to the number of the decision, if one was made.
  edit(describe) {
    return this.#inTurn(async () => {
      const edit = describe();
      if (!edit) return null;
      let change = {};
      try {
        change = await (await this.fetch("edits", { method: "POST", body: JSON.stringify(edit) })).json();
        this.#version = change.version;
      } catch (error) {
        change = { text: `Not saved. ${error.message}`, isRefused: error.cause === REFUSED };
      }
      // An undo that did not get through stays the next one, or the key would take back an earlier edit instead.
      if (edit.type !== "undo" && change.number) this.#made = [...this.#made, change.number];
      else if (change.version || change.isRefused) this.#made = this.#made.filter((number) => number !== edit.number);
      await this.refresh().catch(() => {});
      this.say(change.text, { isFault: !change.version, canUndo: change.number && edit.type !== "undo" });
      return change.number;
    });
  }

  // For a page that is simpler to load again than to redraw. It then shows the message of the edit.
  #reload() {
    addEventListener("pagehide", () => sessionStorage.setItem("message", JSON.stringify(this.#said)));
    location.reload();
  }

  // The last edit that was made in this tab.
  undo() {
    return this.edit(() => {
      const number = this.#made.at(-1);
      return number ? { type: "undo", number } : this.say("Nothing that was done in this tab is left to undo.");
    });
  }

  say(text, { isFault = false, canUndo = false } = {}) {
    const message = byId("message");
    this.#said = [text, { isFault, canUndo }];
    message.hidden = false;
    message.firstElementChild.textContent = text;
    message.classList.toggle("fault", isFault);
    byId("undo").hidden = !canUndo;
    clearTimeout(this.#timer);
    if (!isFault) this.#timer = setTimeout(() => (message.hidden = true), MESSAGE_MILLISECONDS);
  }

  // Refreshes the page when another tab, a command or a run changes the archive.
  async watch() {
    const look = async () => {
      const { version } = await this.get("version.json");
      if (version === this.#version || document.querySelector("dialog[open]")) return;
      await this.refresh();
      this.#version = version;
    };
    while (true) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      if (!document.hidden) await this.#inTurn(look).catch(() => {}); // the next edit reports what is wrong
    }
  }

  get #made() {
    return JSON.parse(sessionStorage.getItem(this.#key) ?? "[]");
  }

  set #made(numbers) {
    sessionStorage.setItem(this.#key, JSON.stringify(numbers));
  }

  // With the token, as the same port may later serve another archive.
  get #key() {
    return `made ${location.pathname.split("/")[1]}`;
  }

  #inTurn(task) {
    const done = this.#turn.then(task);
    this.#turn = done.catch(() => {});
    return done;
  }
}

const server = new Server();
