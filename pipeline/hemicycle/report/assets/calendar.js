// Speaking time by day, month or year. A column's value is read out on pointing, touching or the arrow keys.
"use strict";

const DAY_MILLISECONDS = 86_400_000;
const COLUMN_PIXELS = 10; // the least, so a phone gets longer periods
const DATE_PIXELS = 90; // the least room for a date on the axis
const DATE_LETTERS = { day: 10, month: 7, year: 4 }; // of an ISO date

// From [date, seconds] pairs, by the finest unit that fits, with the empty periods in between.
function periods(days, mostColumns) {
  const dates = days.map(([date]) => date).sort();
  const everyDay = [];
  for (let time = Date.parse(dates[0]); time <= Date.parse(dates.at(-1)); time += DAY_MILLISECONDS) {
    everyDay.push(new Date(time).toISOString());
  }
  const names = (unit) => distinct(everyDay.map((day) => day.slice(0, DATE_LETTERS[unit])));
  const unit = ["day", "month"].find((each) => names(each).length <= mostColumns) ?? "year";
  const seconds = new Map(names(unit).map((name) => [name, 0]));
  for (const [date, spoken] of days) {
    const name = date.slice(0, DATE_LETTERS[unit]);
    seconds.set(name, seconds.get(name) + spoken);
  }
  return { unit, columns: [...seconds].map(([name, seconds]) => ({ name: dateName(name), seconds })) };
}

class Calendar {
  #days = [];
  #columns = [];
  #at = 0;

  constructor(section) {
    this.section = section;
    this.chart = section.querySelector(".columns");
    const point = (event) => {
      const { left, width } = this.chart.getBoundingClientRect();
      this.#read(Math.floor(((event.clientX - left) / width) * this.#columns.length));
    };
    for (const kind of ["pointerdown", "pointermove"]) this.chart.addEventListener(kind, point);
    onKeys(this.chart, {
      ArrowLeft: () => this.#read(this.#at - 1),
      ArrowRight: () => this.#read(this.#at + 1),
      Home: () => this.#read(0),
      End: () => this.#read(Infinity),
    });
    addEventListener("resize", () => this.#draw());
  }

  // Rows of speaking time, each with its session.
  show(rows) {
    const byDate = Map.groupBy(rows, (row) => row.session.date);
    const undated = sum(byDate.get(null) ?? [], "seconds");
    byDate.delete(null);
    this.#days = [...byDate].map(([date, own]) => [date, sum(own, "seconds")]);
    this.section.querySelector(".undated").textContent = undated ? `${spokenLength(undated)} more has no date.` : "";
    this.section.hidden = this.#days.length < 2;
    this.#draw();
  }

  #draw() {
    if (this.section.hidden) return;
    const width = this.chart.clientWidth;
    const { unit, columns } = periods(this.#days, width / COLUMN_PIXELS);
    const tallest = Math.max(...columns.map((column) => column.seconds));
    const step = Math.ceil(DATE_PIXELS / (width / columns.length));
    const bar = ({ name, seconds }, at) => {
      const hasRoom = ((columns.length - at) * width) / columns.length >= 0.8 * DATE_PIXELS;
      const label = at % step === 0 && hasRoom && element("small", {}, name);
      return element("div", { "--share": seconds / tallest }, label);
    };
    this.#columns = columns;
    this.section.querySelector("h2").textContent = `Speaking time by ${unit}`;
    this.chart.replaceChildren(...columns.map(bar));
    this.chart.classList.toggle("few", step === 1);
    this.chart.dataset.top = spokenLength(tallest);
    this.chart.ariaValueMax = columns.length - 1;
    this.#read(columns.findIndex((column) => column.seconds === tallest));
  }

  #read(at) {
    this.#at = clamp(at, 0, this.#columns.length - 1);
    const { name, seconds } = this.#columns[this.#at];
    [...this.chart.children].forEach((column, index) => column.classList.toggle("read", index === this.#at));
    this.chart.ariaValueNow = this.#at;
    this.chart.ariaValueText = this.section.querySelector("output").textContent = `${name}: ${spokenLength(seconds)}`;
  }
}
