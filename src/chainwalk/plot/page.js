const table = document.getElementById("ranking");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const STATE = 1;
const compareText = new Intl.Collator(undefined, { numeric: true }).compare;

document.getElementById("search").addEventListener("input", (event) => {
  const wanted = event.target.value.trim().toLowerCase();
  for (const row of rows) {
    row.hidden = !row.cells[STATE].textContent.toLowerCase().includes(wanted);
  }
  const found = rows.filter((row) => !row.hidden).length;
  document.getElementById("matches").textContent = wanted ? `${found} of ${rows.length}` : "";
});

headings.forEach((heading, column) => {
  heading.addEventListener("click", () => {
    const before = heading.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : column <= STATE;
    headings.forEach((each) => each.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const compare = column === STATE ? compareText : (a, b) => a - b;
    const text = (row) => row.cells[column].textContent;
    const sign = ascending ? 1 : -1;
    table.tBodies[0].append(...[...rows].sort((a, b) => sign * compare(text(a), text(b))));
  });
});
