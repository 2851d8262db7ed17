// The timeline under a mouse, a touchpad or fingers: click, drag, pinch and the wheel.
"use strict";

const DRAG_PIXELS = 4; // a press that moves less is a click
const NARROW_PIXELS = 12; // a click on a narrower turn goes to its start

function listenToGestures(timeline) {
  const { box, session, player } = timeline;
  const pointers = new Map(); // where each pointer that is down lies, by its id
  let press = null;

  function click({ lane, time, row }) {
    if (time === undefined) return;
    const isTurn = row && !lane.pale;
    const isNarrow = isTurn && timeline.x(row.end) - timeline.x(row.start) < NARROW_PIXELS;
    player.seek(isNarrow || (isTurn && (time < row.start || time > row.end - 2 * NEAR)) ? row.start : time);
    if (isTurn) session.select(row);
  }

  function move(event) {
    if (!pointers.has(event.pointerId)) return;
    press.dragged ||= pointers.size > 1 || Math.abs(event.offsetX - press.x) > DRAG_PIXELS;
    if (!press.dragged) return;
    const before = [...pointers.values()];
    const after = [...pointers.set(event.pointerId, event.offsetX).values()];
    const middle = (places) => (places[0] + places.at(-1)) / 2;
    const spread = (places) => Math.max(Math.abs(places[0] - places.at(-1)), 20);
    timeline.zoom(spread(after) / spread(before), timeline.timeAt(middle(before)));
    timeline.show(timeline.from + timeline.timeAt(middle(before)) - timeline.timeAt(middle(after)));
  }

  box.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    if (!pointers.size) press = { x: event.offsetX, hit: timeline.hit(event) };
    else press.dragged = true;
    pointers.set(event.pointerId, event.offsetX);
    box.setPointerCapture(event.pointerId);
  });
  box.addEventListener("pointermove", move);
  box.addEventListener("pointerup", (event) => pointers.has(event.pointerId) && !press.dragged && click(press.hit));
  box.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));

  box.addEventListener("wheel", (event) => {
    const { deltaX, deltaY } = event;
    // Browsers report a pinch on a touchpad as the wheel with Ctrl. The plain wheel is left to scroll the page.
    if (event.ctrlKey || event.metaKey)
      timeline.zoom(Math.exp(clamp(-deltaY / 100, -0.4, 0.4)), timeline.timeAt(event.offsetX));
    else if (Math.abs(deltaX) > Math.abs(deltaY))
      timeline.show(timeline.from + (deltaX / timeline.width) * timeline.span);
    else return;
    event.preventDefault();
  });

  const centre = ({ buttons, offsetX }) => {
    if (buttons) timeline.show(((offsetX - timeline.gutter) / timeline.width) * session.duration - timeline.span / 2);
  };
  for (const kind of ["pointerdown", "pointermove"]) byId("overview").addEventListener(kind, centre);
}
