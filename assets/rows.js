// A table whose rows are as tall as their text, and can be chosen by mouse or keyboard.

export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".rows"), content = JSON.stringify(data);
  frame.send = setTriggerValue;
  if (frame.content === content) return; // keeps the focus and the scrolling
  frame.content = content;
  const table = document.createElement("table"), head = table.createTHead().insertRow(), body = table.createTBody();
  for (const textContent of data.titles) head.append(Object.assign(document.createElement("th"), { textContent }));
  data.rows.forEach((cells, number) => {
    const row = Object.assign(body.insertRow(), { tabIndex: number ? -1 : 0 });
    for (const text of cells) Object.assign(row.insertCell(), { textContent: text, className: text.length > 12 ? "long" : "" });
    row.onfocus = () => [...body.rows].forEach((other) => (other.tabIndex = other === row ? 0 : -1));
    row.onclick = () => {
      for (const other of body.rows) other.ariaCurrent = other === row;
      frame.send("row", { number });
    };
    row.onkeydown = (event) => {
      if (["Enter", " "].includes(event.key)) row.click();
      else if (event.key === "ArrowDown") row.nextElementSibling?.focus();
      else if (event.key === "ArrowUp") row.previousElementSibling?.focus();
      else return;
      event.preventDefault();
    };
  });
  frame.replaceChildren(table);
}
