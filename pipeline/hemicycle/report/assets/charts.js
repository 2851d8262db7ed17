// Shares of time, as the seats of a hemicycle and as bars. A share is {label, seconds, colour, link}.
"use strict";

const PALETTE = ["#3f76b5", "#d9822b", "#2f9181", "#c2504f", "#8465b3", "#8f9a31", "#cc6c9f", "#48a5c9"];
const GREY = "#aab0b8";
const GOLDEN_ANGLE = 137.5; // keeps neighbours in rank far apart in hue

const colourOf = (rank) => PALETTE[rank] ?? `hsl(${(rank * GOLDEN_ANGLE) % 360} 38% ${46 + 6 * (rank % 3)}%)`;

// Seven rows, in order from left to right.
const SEATS = [42, 51, 60, 69, 78, 87, 96]
  .flatMap((radius) => {
    const gaps = Math.round((Math.PI * radius) / 9.3);
    return Array.from({ length: gaps + 1 }, (_, seat) => ({ radius, angle: (Math.PI * seat) / gaps }));
  })
  .sort((a, b) => a.angle - b.angle);

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// The first few, and the rest as one.
function leading(shares) {
  const rest = shares.slice(PALETTE.length);
  if (rest.length < 2) return shares;
  const others = { label: `${count(rest.length)} others`, seconds: sum(rest, "seconds"), colour: GREY };
  return [...shares.slice(0, PALETTE.length), others];
}

function drawSeats(box, shares) {
  const total = sum(shares, "seconds");
  let [taken, reached] = [0, 0];
  const seat = ({ radius, angle }) =>
    svgElement("circle", { cx: -radius * Math.cos(angle), cy: -radius * Math.sin(angle), r: 3.7 });
  const benches = shares.map((share) => {
    reached += share.seconds;
    const first = taken;
    taken = Math.round((SEATS.length * reached) / total);
    return svgElement("g", { fill: share.colour }, ...SEATS.slice(first, taken).map(seat));
  });
  const caption = [
    svgElement("text", { y: -8 }, spokenLength(total)),
    svgElement("text", { y: 2 }, "of speaking time"),
  ];
  const entry = ({ label, seconds, colour }) =>
    element(
      "li",
      {},
      dot(colour),
      element("span", { className: "clip" }, label),
      element("small", {}, percent(seconds / total)),
    );
  box.replaceChildren(
    svgElement("svg", { class: "seats", viewBox: "-101 -101 202 106", "aria-hidden": true }, ...benches, ...caption),
    element("ul", { className: "legend" }, ...shares.map(entry)),
  );
}

function drawBars(box, shares) {
  const longest = Math.max(...shares.map((share) => share.seconds));
  const row = ({ label, seconds, colour = PALETTE[0], link }) => [
    link ? element("a", { className: "clip", href: link, title: label }, label) : element("span", {}, label),
    element("span", { className: "bar", "--share": seconds / longest, "--colour": colour }),
    element("small", {}, spokenLength(seconds)),
  ];
  box.replaceChildren(...shares.flatMap(row));
}
