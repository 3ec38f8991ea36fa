// Says where the caret is in the edit box, and puts it where a refusal points.

const box = document.getElementById("envelope");
if (box) {
  const tell = () => {
    const lines = box.value.slice(0, box.selectionStart).split("\n");
    document.getElementById("caret").textContent = `Line ${lines.length}, column ${[...lines.at(-1)].length + 1}`;
  };
  for (const moved of ["focus", "input", "keyup", "click"]) box.addEventListener(moved, tell);

  const [, line, column] = document.getElementById("notice")?.textContent.match(/Line (\d+), column (\d+):/) ?? [];
  if (line) {
    const lines = box.value.split("\n").slice(0, line);
    lines.push([...lines.pop()].slice(0, column - 1).join(""));
    box.selectionStart = box.selectionEnd = lines.join("\n").length;
    box.focus();
  }
}
