// The picture or its stand-in, and the bar that keeps the position, the speaker and Pause in view.
"use strict";

function setUpScreen(session, player) {
  const { video } = player;
  const screen = byId("screen");

  function showState(playable = !video.error) {
    const hasPicture = playable && video.videoWidth > 0;
    video.hidden = byId("toggle").disabled = !playable;
    byId("unplayable").hidden = playable;
    byId("stand-in").hidden = hasPicture;
    screen.classList.toggle("sound", !hasPicture);
  }

  function showPosition() {
    const talking = session.speakersAt(player.time);
    const who = talking.map((speaker) => speaker.label).join(" and ");
    byId("now").textContent = [clock(player.time), who].filter(Boolean).join(" · ");
    Object.assign(byId("timeline"), { ariaValueNow: player.time.toFixed(1), ariaValueText: byId("now").textContent });
    byId("moment").textContent = player.time.toFixed(1);
    const floor = who || "Nobody is speaking";
    if (byId("floor").textContent === floor) return;
    byId("floor").textContent = floor;
    byId("portraits").replaceChildren(...talking.slice(0, 1).map(portrait));
  }

  video.addEventListener("error", () => showState(false));
  video.addEventListener("loadedmetadata", () => showState());
  byId("copy").addEventListener("change", ({ target }) => {
    if (target.files.length) video.src = URL.createObjectURL(target.files[0]);
  });
  byId("toggle").addEventListener("click", () => player.toggle());
  for (const kind of ["play", "pause", "error"]) {
    video.addEventListener(kind, () => (byId("toggle").textContent = player.isPlaying ? "Pause" : "Play"));
  }
  player.addEventListener("move", showPosition);
  session.addEventListener("load", showPosition);
  showState(screen.hasAttribute("data-playable") && !video.error);
  floatWhenOutOfSight(screen, video);
}

// Once played, the picture follows the reader down the page, until it is closed or its place comes back into sight.
function floatWhenOutOfSight(screen, video) {
  let [inSight, wanted] = [true, false];
  const place = () => document.body.classList.toggle("floating", !inSight && wanted && video.videoWidth > 0);
  new IntersectionObserver((changes) => {
    inSight = changes.at(-1).isIntersecting;
    if (inSight) wanted = !video.paused;
    place();
  }).observe(screen);
  video.addEventListener("play", () => {
    wanted = true;
    place();
  });
  byId("close-picture").addEventListener("click", () => {
    wanted = false;
    place();
  });
  const keepClear = () => document.body.style.setProperty("--bar", `${byId("bar").offsetHeight}px`);
  new ResizeObserver(keepClear).observe(byId("bar"));
}
