// The FLsD space: one dot per sample, in its speaker's colour.
"use strict";

const PLOT_MARGIN = 44;
const DOT_REACH_PIXELS = 12; // how near the pointer must come to a dot
const NAMED_CLOUDS = 8;

function spacePlot(canvas, session, player) {
  const quantile = (points, axis, share) =>
    points.map((point) => point[axis]).sort((a, b) => a - b)[Math.floor(points.length * share)];
  const place = ({ x, y }) => [
    PLOT_MARGIN + x * (canvas.clientWidth - 2 * PLOT_MARGIN),
    PLOT_MARGIN + (1 - y) * (canvas.clientHeight - 2 * PLOT_MARGIN),
  ];

  function drawLabels(pen, inks) {
    const taken = [];
    Object.assign(pen, {
      globalAlpha: 1,
      fillStyle: inks.ink,
      strokeStyle: inks.wash,
      lineWidth: 4,
      lineJoin: "round",
    });
    for (const speaker of session.highlighted ? [session.highlighted] : session.speakers.slice(0, NAMED_CLOUDS)) {
      const own = session.points.filter((point) => point.speaker === speaker);
      if (!own.length) continue;
      const [x, y] = place({ x: quantile(own, "x", 0.5), y: quantile(own, "y", 0.9) });
      const { width } = pen.measureText(speaker.label);
      const [left, line] = [clamp(x - width / 2, 4, canvas.clientWidth - width - 4), y - 16];
      if (taken.some((other) => Math.abs(other.line - line) < 14 && other.left < left + width && left < other.right))
        continue;
      taken.push({ left, right: left + width, line });
      pen.strokeText(speaker.label, left, line);
      pen.fillText(speaker.label, left, line);
    }
  }

  function draw() {
    if (!session.points.length) return;
    const [pen, inks] = [freshPen(canvas), inksOf(canvas)];
    const radius = clamp(110 / Math.sqrt(session.points.length), 1.8, 5);
    pen.fillStyle = inks.wash;
    pen.roundRect(0, 0, canvas.clientWidth, canvas.clientHeight, 8);
    pen.fill();
    for (const point of session.points.toSorted((a, b) => session.emphasis(a.speaker) - session.emphasis(b.speaker))) {
      pen.fillStyle = point.speaker.colour;
      pen.globalAlpha = 0.75 * session.emphasis(point.speaker) ** 1.5;
      pen.beginPath();
      pen.arc(...place(point), radius, 0, 2 * Math.PI);
      pen.fill();
    }
    drawLabels(pen, inks);
  }

  function nearest(event) {
    let [best, reach] = [null, DOT_REACH_PIXELS];
    for (const point of session.points) {
      const [x, y] = place(point);
      const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
      if (distance < reach) [best, reach] = [point, distance];
    }
    return best;
  }

  keepDrawn(canvas, draw);
  addTooltip(canvas, (event) => {
    const point = nearest(event);
    return point ? `${point.speaker.label}\n${clock(point.start)}` : "";
  });
  canvas.addEventListener("click", (event) => {
    const point = nearest(event);
    if (point) player.play(point.start);
  });
  session.addEventListener("look", draw);
}
