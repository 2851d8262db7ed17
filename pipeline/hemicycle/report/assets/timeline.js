// Speakers and shots against time, on a canvas: a long sitting has too many turns for one element each.
"use strict";

const AXIS_HEIGHT = 26;
const LANE_HEIGHT = 26;
const MOST_LANES = 10;
const SHORTEST_VIEW = 5; // seconds
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200];
const TICK_PIXELS = 64; // the least room for a tick's label
const REACH_PIXELS = { mouse: 2, touch: 10 }; // how near a pointer must come to a turn

class Timeline {
  from = 0;
  lanes = [];
  draft = null; // the selected turn's {start, end} while an edge is dragged

  constructor(session, player) {
    Object.assign(this, { session, player, span: player.duration, box: byId("timeline"), canvas: byId("lanes") });
    keepDrawn(this.canvas, () => this.draw());
    addTooltip(this.box, (event) => this.#describe(this.hit(event)));
    session.addEventListener("look", () => this.draw());
    player.addEventListener("move", () => this.#follow());
  }

  show(from, span = this.span) {
    this.span = span;
    this.from = clamp(from, 0, this.session.duration - span);
    this.draw();
  }

  zoom(factor, about = clamp(this.player.time, this.from, this.from + this.span)) {
    const span = Math.min(Math.max(this.span / factor, SHORTEST_VIEW), this.session.duration);
    this.show(about - ((about - this.from) * span) / this.span, span);
  }

  x(time) {
    return this.gutter + ((time - this.from) / this.span) * this.width;
  }

  draw() {
    this.laneCount = Math.min(this.session.speakers.length, MOST_LANES);
    this.canvas.style.height = `${AXIS_HEIGHT + LANE_HEIGHT * (this.laneCount + (this.session.shots.length > 0))}px`;
    this.gutter = clamp(this.canvas.clientWidth / 3, 110, 170);
    this.width = this.canvas.clientWidth - this.gutter;
    const [pen, inks] = [freshPen(this.canvas), inksOf(this.canvas)];
    this.lanes = this.#chooseLanes();
    this.#drawAxis(pen, inks);
    this.lanes.forEach((lane, row) => this.#drawLane(pen, inks, lane, AXIS_HEIGHT + row * LANE_HEIGHT));
    this.#drawOverview(inks);
    this.#placePlayhead();
  }

  // Those who speak most within the view get a lane each, and the rest share one.
  #chooseLanes() {
    const { speakers, turns, shots, highlighted } = this.session;
    const inView = (row) => Math.min(row.end, this.from + this.span) - Math.max(row.start, this.from);
    const visible = turns.filter((turn) => inView(turn) > 0);
    let own = speakers;
    if (speakers.length > MOST_LANES) {
      const seconds = new Map(highlighted ? [[highlighted, Infinity]] : []);
      for (const turn of visible) seconds.set(turn.speaker, (seconds.get(turn.speaker) ?? 0) + inView(turn));
      const ranked = [...seconds.keys()].sort((a, b) => seconds.get(b) - seconds.get(a));
      const kept = ranked.length > MOST_LANES ? ranked.slice(0, MOST_LANES - 1) : ranked;
      own = speakers.filter((speaker) => kept.includes(speaker));
    }
    const lanes = own.map((speaker) => ({ ...speaker, rows: visible.filter((turn) => turn.speaker === speaker) }));
    const rest = visible.filter((turn) => !own.includes(turn.speaker));
    if (rest.length) lanes.push({ label: `${new Set(rest.map((turn) => turn.speaker)).size} others`, rows: rest });
    if (shots.length)
      lanes[this.laneCount] = { label: "Shots", rows: shots.filter((shot) => inView(shot) > 0), pale: true };
    return lanes;
  }

  #drawAxis(pen, inks) {
    const step = TICK_SECONDS.find((seconds) => (seconds / this.span) * this.width >= TICK_PIXELS) ?? this.span;
    for (let time = Math.ceil(this.from / step) * step; time < this.from + this.span; time += step) {
      const x = Math.round(this.x(time));
      pen.fillStyle = inks.rule;
      pen.fillRect(x, 4, 1, this.canvas.clientHeight);
      pen.fillStyle = inks.faint;
      if (x + 5 + pen.measureText(clock(time)).width < this.canvas.clientWidth) pen.fillText(clock(time), x + 5, 11);
    }
  }

  #drawLane(pen, inks, lane, top) {
    const [y, height] = [top + 4, LANE_HEIGHT - 8];
    pen.fillStyle = inks.wash;
    pen.fillRect(this.gutter, y, this.width, height);
    for (const row of lane.rows) {
      const left = Math.max(this.x(row.start), this.gutter);
      const width = Math.min(this.x(row.end), this.gutter + this.width) - left;
      pen.fillStyle = row.speaker?.colour ?? inks.faint;
      pen.globalAlpha = (lane.pale ? 0.5 : 1) * this.session.emphasis(row.speaker);
      if (width < 4) pen.fillRect(left, y, Math.max(width, lane.pale ? 0 : 1), height);
      else {
        pen.beginPath();
        pen.roundRect(left, y, width - 1.5, height, 3);
        pen.fill();
      }
    }
    pen.globalAlpha = 1;
    if (lane.rows.includes(this.session.selected))
      this.#outline(pen, inks, this.draft ?? this.session.selected, y, height);
    pen.fillStyle = lane.colour ?? inks.rule;
    pen.beginPath();
    pen.arc(7, y + height / 2, 5, 0, 2 * Math.PI);
    pen.fill();
    pen.fillStyle = lane.colour ? inks.ink : inks.faint;
    pen.fillText(shortened(pen, lane.label, this.gutter - 28), 20, y + height / 2 + 1);
  }

  #outline(pen, inks, { start, end }, y, height) {
    const left = Math.max(this.x(start), this.gutter);
    Object.assign(pen, { strokeStyle: inks.ink, lineWidth: 2 });
    pen.beginPath();
    pen.roundRect(left - 1.5, y - 1.5, Math.max(this.x(end) - left, 2.5) + 1.5, height + 3, 4);
    pen.stroke();
  }

  #drawOverview(inks) {
    const { duration, turns } = this.session;
    const pen = freshPen(byId("overview"));
    const scale = this.width / duration;
    pen.fillStyle = inks.faint;
    pen.fillText("Whole session", 20, 12);
    pen.translate(this.gutter, 0);
    for (const turn of turns) {
      pen.fillStyle = turn.speaker.colour;
      pen.globalAlpha = this.session.emphasis(turn.speaker);
      pen.fillRect(turn.start * scale, 7, (turn.end - turn.start) * scale, 8);
    }
    pen.globalAlpha = 1;
    pen.strokeStyle = this.span < duration ? inks.ink : inks.rule;
    pen.roundRect(this.from * scale + 0.5, 1.5, Math.max(this.span * scale - 1, 3), 19, 3);
    pen.stroke();
  }

  #holds(time) {
    return time >= this.from && time <= this.from + this.span;
  }

  #placePlayhead() {
    this.following = this.#holds(this.player.time);
    byId("playhead").hidden = !this.following;
    byId("playhead").style.translate = `${this.x(this.player.time)}px`;
  }

  // A jump always brings the view along; playback does so unless the user has moved the view away.
  #follow() {
    const { time } = this.player;
    const jumped = Math.abs(time - (this.lastTime ?? 0)) > 1;
    this.lastTime = time;
    if (!this.#holds(time) && (jumped || this.following)) this.show(time - this.span / 10);
    else this.#placePlayhead();
  }

  timeAt(x) {
    return this.from + ((x - this.gutter) / this.width) * this.span;
  }

  // What lies at a point. The tooltip and a click both ask here, so they mean the same turn.
  hit({ offsetX, offsetY, pointerType }) {
    const lane = this.lanes[Math.floor((offsetY - AXIS_HEIGHT) / LANE_HEIGHT)];
    if (offsetX < this.gutter) return { lane };
    const time = clamp(this.timeAt(offsetX), 0, this.session.duration);
    const reach = (REACH_PIXELS[pointerType] ?? REACH_PIXELS.mouse) * (this.span / this.width);
    const distance = ({ start, end }) => Math.max(start - time, time - end, 0);
    const near = (lane?.rows ?? []).filter((row) => distance(row) <= reach);
    const [row] = near.sort((a, b) => distance(a) - distance(b) || b.start - a.start);
    return { lane, time, row };
  }

  #describe({ lane, time, row }) {
    if (time === undefined) return lane?.label ?? "";
    if (!row) return clock(time);
    const who = lane.pale ? `Shot${row.speaker ? ` of ${row.speaker.label}` : ""}` : row.speaker.label;
    return `${who}\n${timeSpan(row)}`;
  }
}
