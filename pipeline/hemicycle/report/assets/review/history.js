// The log of decisions, the newest first. Any that stands can be undone.
"use strict";

const listing = new Listing(byId("decisions"));
const undoButton = ({ number }) =>
  button("Undo", () => server.edit(() => ({ type: "undo", number })), { ariaLabel: `Undo decision ${number}` });
const COLUMNS = [
  { heading: "Number", value: (row) => row.number, kind: "count", minor: true },
  { heading: "Decision", value: (row) => row.text },
  { heading: "Time", value: (row) => new Date(row.time).toLocaleString("sv"), kind: "short", minor: true }, // as in ISO 8601
  { heading: "Source", value: (row) => row.source, kind: "short", minor: true },
  {
    heading: "Undo",
    value: (row) => (row.can_undo ? undoButton(row) : row.undone_by && `undone by ${row.undone_by}`),
    kind: "short",
  },
];

server.refresh = async () => {
  const decisions = await server.get("history.json");
  byId("nothing").hidden = decisions.length > 0;
  keepingFocus(byId("decisions"), () => listing.show(COLUMNS, decisions.reverse()));
};
server.refresh();
server.watch();
