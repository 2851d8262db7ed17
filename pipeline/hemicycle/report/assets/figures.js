// How figures are written. The data is exact, and each figure is rounded here, once.
"use strict";

const count = (number) => number.toLocaleString("en");
const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

// As a player shows it: 1:02:03, or 1:02:03.45 with two decimals.
function clock(seconds, decimals = 0) {
  const rounded = decimals ? seconds.toFixed(decimals) : String(Math.floor(seconds));
  const [whole, fraction] = rounded.split(".");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (value) => String(value).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}${fraction ? `.${fraction}` : ""}`;
}

const timeSpan = ({ start, end }) => `${clock(start, 2)} – ${clock(end, 2)}`;

// Reads 115.5, 1:55, 0:01:55,5 and 1m55s. Anything else is NaN.
function parseTime(text) {
  const typed = text.trim().replace(",", ".");
  if (/^(\d+:){0,2}\d+(\.\d+)?$/.test(typed)) return typed.split(":").reduce((total, part) => 60 * total + +part, 0);
  const [whole, hours = 0, minutes = 0, seconds = 0] = typed.match(/^(?:(\d+)h)?(?:(\d+)m)?(?:([\d.]+)s?)?$/) ?? [];
  return whole ? 3600 * hours + 60 * minutes + Number(seconds) : NaN;
}

// As people say it: 0.3 s, 48 s, 3 min 20 s, 2 h 5 min, 1,200 h.
function spokenLength(seconds) {
  const units = (...amounts) =>
    amounts
      .filter(([amount]) => amount)
      .flat()
      .join(" ");
  const [whole, minutes] = [Math.round(seconds), Math.round(seconds / 60)];
  if (seconds < 9.95) return `${Number(seconds.toFixed(1))} s`;
  if (whole < 3600) return units([Math.floor(whole / 60), "min"], [whole % 60, "s"]);
  if (minutes < 6000) return units([Math.floor(minutes / 60), "h"], [minutes % 60, "min"]);
  return `${count(Math.round(seconds / 3600))} h`;
}

function percent(share) {
  if (share > 0 && share < 0.001) return "< 0.1 %";
  return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)} %`;
}

// 2024, 2024-03 and 2024-03-01 become 2024, Mar 2024 and 1 Mar 2024.
function dateName(iso) {
  const [, month, day] = iso.split("-");
  const parts = { year: "numeric", month: month && "short", day: day && "numeric", timeZone: "UTC" };
  return new Date(iso).toLocaleDateString("en-GB", parts);
}
