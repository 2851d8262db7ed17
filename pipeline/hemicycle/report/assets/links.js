// The address follows the position. It can name a moment (#t=1:55), a speaker (#speaker=3), or both.
"use strict";

const ADDRESS_MILLISECONDS = 500; // browsers refuse a page that rewrites its address much more often
const PROPER_SPEECH = 20; // seconds

function setUpLinks(session, player) {
  let timer = null;

  function follow() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const speaker = session.numbered.get(parseInt(asked.get("speaker")));
    const time = parseTime(asked.get("t") ?? "");
    if (speaker) session.highlight(speaker);
    if (Number.isFinite(time)) player.seek(time);
    else if (speaker) player.seek(properSpeech(session.turnsOf(speaker)).start);
    if (speaker || Number.isFinite(time)) session.select(session.turnAt(player.time, speaker));
  }

  function write() {
    timer = null;
    const speaker = session.highlighted ? `&speaker=${session.highlighted.numbers[0]}` : "";
    history.replaceState(null, "", `#t=${clock(player.time, 2).replace(".00", "")}${speaker}`);
  }

  async function copy({ target }) {
    write();
    try {
      await navigator.clipboard.writeText(location.href);
      target.textContent = "Copied";
      setTimeout(() => (target.textContent = "Copy link"), 2000);
    } catch {
      prompt("The link to this moment", location.href); // browsers keep the clipboard from pages on plain HTTP
    }
  }

  addEventListener("hashchange", follow);
  byId("share").addEventListener("click", copy);
  follow();
  player.addEventListener("move", () => (timer ??= setTimeout(write, ADDRESS_MILLISECONDS)));
}

// The first turn that is no mere remark, or else the longest.
function properSpeech(turns) {
  const merit = ({ start, end }) => Math.min(end - start, PROPER_SPEECH);
  return turns.reduce((best, turn) => (merit(turn) > merit(best) ? turn : best));
}
