// What the timeline and the plot share.
"use strict";

// A cleared drawing context that measures in CSS pixels and is sharp on dense screens.
function freshPen(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = "middle";
  return pen;
}

// A canvas cannot read the stylesheet's colours, so its own style carries the ones it needs.
function inksOf(canvas) {
  const style = getComputedStyle(canvas);
  return { ink: style.color, faint: style.borderTopColor, rule: style.borderRightColor, wash: style.borderBottomColor };
}

function keepDrawn(canvas, draw) {
  new ResizeObserver(draw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

function shortened(pen, text, room) {
  const letters = [...text];
  if (pen.measureText(text).width <= room) return text;
  while (letters.length && pen.measureText(`${letters.join("")}…`).width > room) letters.pop();
  return `${letters.join("")}…`;
}

function addTooltip(target, describe) {
  const tip = document.body.appendChild(element("div", { className: "tooltip", hidden: true }));
  target.addEventListener("pointerleave", () => (tip.hidden = true));
  target.addEventListener("pointermove", (event) => {
    tip.textContent = describe(event);
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20), 0)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  });
}
