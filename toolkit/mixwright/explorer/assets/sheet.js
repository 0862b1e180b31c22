// Settings as a CSV file for the lab. contents.py made its header, and escaped its text for a spreadsheet.

// The cells under the responses' own names stay empty, for the lab to fill in.
function sheetRow({ sheet, outputs }, { x, values, intervals, outside }) {
  const number = (value) => (Number.isFinite(value) ? Number(value.toPrecision(6)) : "");
  const predicted = (output, k) => (output.hidden ? [] : (intervals[k] ?? [values[x.length + k]]));
  return [
    ...x.map((value, j) => sheet.levels[j][value] ?? value),
    ...outputs.filter(({ steps }) => !steps).map(() => ""),
    ...outputs.flatMap(predicted).map(number),
    outside.includes(true) ? "True" : "False",
  ];
}

function saveSheet(study, points) {
  const cell = (value) => (/[",;\s]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
  const rows = [study.sheet.header, ...points.map((point) => sheetRow(study, point))];
  // Without the byte order mark, Excel would not read the file as UTF-8.
  const text = `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: study.synthetic ? "synthetic-settings.csv" : "settings.csv" }).click();
}

// The list of kept settings, with its buttons. `current` gives the assessed recipe, and `choose` takes one.
function sheetPanel(study, current, choose) {
  const kept = new Map();
  const list = element("ol.kept", { "aria-label": "Kept settings" });
  const save = button("Save as CSV", () => saveSheet(study, kept.size ? [...kept.values()] : [current()]));
  const count = () => setText(save, kept.size ? `Save the ${kept.size} kept as CSV` : "Save as CSV");
  const keep = button("Keep these settings", () => {
    const point = current();
    if (kept.has(String(point.x))) return;
    const remove = button("Remove", () => {
      kept.delete(String(point.x));
      item.remove();
      keep.focus();
      count();
    });
    const show = button("Start here", () => choose(point.x, "Kept settings"));
    const item = element("li", {}, `${settings(study.factors, point.x)} `, show, " ", remove);
    kept.set(String(point.x), point);
    list.append(item);
    count();
  });
  return element("div", {}, element("div.bar", {}, keep, save), list);
}
