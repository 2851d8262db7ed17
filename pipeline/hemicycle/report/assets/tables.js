// Tables that can be searched and sorted. Only one page of rows is ever in the document, so their length costs little.
"use strict";

const PAGE_ROWS = 15;
const CELL_FORMATS = { count, time: (seconds) => clock(Math.round(seconds)), figure: (number) => number.toFixed(1) };

// A column is {heading, value(row), kind, minor}. Its kind is a key of CELL_FORMATS, "short" for what must not
// wrap, or absent for other text. Phones leave out the minor columns. The first cell leads to `row.link`.
class Listing {
  #columns = [];
  #rows = [];

  constructor(section) {
    this.section = section;
    this.search = section.querySelector("input");
    [this.back, this.forward] = section.querySelectorAll(".pager button");
    this.search.value = this.#state("search");
    this.search.addEventListener("input", () => this.#change({ search: this.search.value, page: "" }));
    this.back.addEventListener("click", () => this.#change({ page: this.page - 1 }));
    this.forward.addEventListener("click", () => this.#change({ page: this.page + 1 }));
  }

  show(columns, rows) {
    this.#columns = columns.filter((column) => rows.some((row) => (column.value(row) ?? null) !== null));
    this.#rows = rows.map((row) => {
      const cells = this.#columns.map((column) => column.value(row) ?? null);
      return { link: row.link, cells, words: searchable(...cells.filter((cell) => typeof cell === "string")) };
    });
    this.section.hidden = !rows.length;
    this.search.hidden = this.back.parentElement.hidden = rows.length <= PAGE_ROWS && !this.search.value;
    this.section.querySelector("thead tr").replaceChildren(...this.#columns.map((column) => this.#heading(column)));
    this.#draw();
  }

  #state(name) {
    return address.get(`${this.section.id}.${name}`);
  }

  #change(state) {
    const named = Object.entries(state).map(([name, value]) => [`${this.section.id}.${name}`, value]);
    address.set(Object.fromEntries(named));
    this.#draw();
  }

  #heading(column) {
    const sort = () => {
      const falling = this.#state("sort") === column.heading ? !this.#state("down") : Boolean(column.kind);
      this.#change({ sort: column.heading, down: falling ? "1" : "", page: "" });
    };
    return element("th", { scope: "col", className: cellClass(column) }, button(column.heading, sort));
  }

  #draw() {
    const matches = matcher(this.#state("search"));
    const found = this.#rows.filter((row) => matches(row.words));
    const at = this.#columns.findIndex((column) => column.heading === this.#state("sort"));
    const falling = Boolean(this.#state("down"));
    if (at >= 0) found.sort((a, b) => compareCells(a.cells[at], b.cells[at], falling));
    this.section.querySelectorAll("th").forEach((heading, index) => {
      heading.ariaSort = index !== at ? null : falling ? "descending" : "ascending";
    });

    const pages = Math.max(Math.ceil(found.length / PAGE_ROWS), 1);
    this.page = clamp(parseInt(this.#state("page")) || 1, 1, pages);
    const first = (this.page - 1) * PAGE_ROWS;
    const shown = found.slice(first, first + PAGE_ROWS);
    const cells = (row) => row.cells.map((value, index) => cell(value, this.#columns[index], index === 0 && row.link));
    this.section.querySelector("tbody").replaceChildren(...shown.map((row) => element("tr", {}, ...cells(row))));
    const range = `${count(first + 1)}–${count(first + shown.length)} of ${count(found.length)}`;
    this.section.querySelector(".pager small").textContent = found.length ? range : "Nothing matches";
    this.back.disabled = this.page === 1;
    this.forward.disabled = this.page === pages;
  }
}

const cellClass = ({ kind, minor }) => `${kind in CELL_FORMATS ? "number" : (kind ?? "")} ${minor ? "minor" : ""}`;

function cell(value, column, link) {
  const text = value === null ? "–" : (CELL_FORMATS[column.kind]?.(value) ?? value);
  return element("td", { className: cellClass(column) }, link ? element("a", { href: link }, text) : text);
}

// Empty cells come last in both directions.
function compareCells(a, b, falling) {
  if (a === null || b === null) return (a === null) - (b === null);
  return (typeof a === "string" ? collator.compare(a, b) : a - b) * (falling ? -1 : 1);
}
