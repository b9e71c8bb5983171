// The table shows a few rows at a time: laying out thousands would stall the page.
const table = document.getElementById("tests");
if (table) {
  const filter = document.getElementById("filter");
  const more = document.getElementById("more");
  const step = Number(table.dataset.step);
  const rows = Array.from(table.tBodies[0].rows, row => ({ row, text: row.textContent.toLowerCase() }));
  let limit = step;
  const show = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    let matches = 0;
    for (const { row, text } of rows) {
      const hidden = !words.every(word => text.includes(word)) || ++matches > limit;
      if (row.hidden !== hidden) row.hidden = hidden;
    }
    document.getElementById("shown").textContent = `${Math.min(matches, limit)} of ${matches} shown`;
    more.hidden = matches <= limit;
  };
  filter.addEventListener("input", () => { limit = step; show(); });
  more.addEventListener("click", () => { limit += 5 * step; show(); });
  show();
}
