// Runs in the report: sorts and filters the tables of parts/table.tsx.

const collator = new Intl.Collator("en", { numeric: true });

/** Without case and accents, so that "yoruba" finds "Yorùbá". */
const folded = (text: string) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

function sortBy(head: HTMLTableCellElement): void {
  const direction = head.ariaSort === "ascending" ? -1 : 1;
  for (const other of head.parentElement!.children) other.ariaSort = null;
  head.ariaSort = direction > 0 ? "ascending" : "descending";

  const body = head.closest("table")!.tBodies[0]!;
  const keyed = Array.from(body.rows, (row) => {
    const { dataset, textContent } = row.cells[head.cellIndex]!;
    return { row, order: dataset.order, text: textContent ?? "" };
  });
  keyed.sort((a, b) => {
    if (a.order === undefined) return direction * collator.compare(a.text, b.text);
    // What was not measured comes last in both directions.
    return Number(a.order === "") - Number(b.order === "") || direction * (Number(a.order) - Number(b.order));
  });
  body.append(...keyed.map(({ row }) => row));
}

function filterBy(input: HTMLInputElement): void {
  const table = input.closest(".table")!;
  const words = folded(input.value).split(/\s+/);
  const rows = [...table.querySelector("tbody")!.rows];
  for (const row of rows) {
    const text = folded(Array.from(row.cells, (cell) => cell.textContent).join(" "));
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  table.querySelector("output")!.value =
    shown < rows.length ? `${shown} of ${rows.length} rows` : `${rows.length} rows`;
}

for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => sortBy(button.closest("th")!));
}
for (const input of document.querySelectorAll<HTMLInputElement>(".filter input")) {
  input.addEventListener("input", () => filterBy(input));
  input.parentElement!.hidden = false;
  filterBy(input);
}
