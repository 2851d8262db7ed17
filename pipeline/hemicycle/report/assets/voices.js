// Buttons that play a few seconds of someone's voice: {src, start, end}, a stretch of a sound file.
"use strict";

const voices = Object.assign(new Audio(), { preload: "none" });
let voiceHeard = null; // {control, end}

// play() rejects when a pause overtakes it, and when the source is bad, which the error event reports.
function playQuietly(media) {
  media.play().catch(() => {});
}

function stopVoice() {
  voices.pause();
  if (voiceHeard) voiceHeard.control.ariaPressed = "false";
  voiceHeard = null;
}

function voiceButton({ src, start, end }) {
  const control = button("Voice", toggle, { className: "voice", ariaPressed: "false" });
  function toggle() {
    const again = voiceHeard?.control === control;
    stopVoice();
    if (again) return;
    byId("video")?.pause();
    if (voices.getAttribute("src") !== src) voices.src = src;
    voiceHeard = { control, end };
    control.ariaPressed = "true";
    voices.currentTime = start;
    playQuietly(voices);
  }
  return control;
}

voices.addEventListener("timeupdate", () => voices.currentTime >= voiceHeard?.end && stopVoice());
for (const kind of ["ended", "error"]) voices.addEventListener(kind, stopVoice);
byId("video")?.addEventListener("play", stopVoice);
