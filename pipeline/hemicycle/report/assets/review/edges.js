// Dragging an edge of the selected turn on the timeline.
"use strict";

const GRIP_PIXELS = 5;
const SHORTEST_TURN = 0.1; // seconds

// `onMoved` is given the turn and its new [start, end].
function letEdgesBeDragged(timeline, onMoved) {
  const { box, session } = timeline;
  let drag = null; // {turn, edge, x}

  function edgeAt(event) {
    const turn = session.selected;
    const isWide = turn && timeline.x(turn.end) - timeline.x(turn.start) >= 3 * GRIP_PIXELS;
    if (!isWide || event.offsetX < timeline.gutter || !timeline.hit(event).lane?.rows.includes(turn)) return undefined;
    return ["start", "end"].find((edge) => Math.abs(timeline.x(turn[edge]) - event.offsetX) <= GRIP_PIXELS);
  }

  // These listen while the event is captured, and so come before the timeline's own gestures.
  const listen = (kind, act) =>
    box.parentElement.addEventListener(kind, (event) => box.contains(event.target) && act(event), true);
  listen("pointerdown", (event) => {
    const edge = !event.button && event.isPrimary && edgeAt(event);
    if (!edge) return;
    drag = { turn: session.selected, edge, x: event.offsetX };
    box.setPointerCapture(event.pointerId);
    event.stopPropagation();
  });
  listen("pointermove", (event) => {
    box.classList.toggle("gripped", Boolean(drag || edgeAt(event)));
    if (!drag || (!timeline.draft && Math.abs(event.offsetX - drag.x) <= DRAG_PIXELS)) return;
    const { start, end } = drag.turn;
    const limits = drag.edge === "start" ? [0, end - SHORTEST_TURN] : [start + SHORTEST_TURN, session.duration];
    timeline.draft = { start, end, [drag.edge]: clamp(timeline.timeAt(event.offsetX), ...limits) };
    timeline.draw();
  });
  listen("pointerup", () => {
    if (drag && timeline.draft) onMoved(drag.turn, [timeline.draft.start, timeline.draft.end]);
    else if (drag) timeline.player.seek(drag.turn[drag.edge]);
  });
  listen("lostpointercapture", () => {
    drag = timeline.draft = null;
    timeline.draw();
  });
}
