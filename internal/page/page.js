"use strict";
// <div class="command"><pre>…</pre></div> gets a button that copies the command.
for (const pre of document.querySelectorAll(".command > pre")) {
  const button = document.createElement("button");
  button.textContent = "Copy";
  button.addEventListener("click", async () => {
    // Pages served over plain HTTP have no clipboard; the selection serves there.
    getSelection().selectAllChildren(pre);
    try {
      await navigator.clipboard.writeText(pre.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => { button.textContent = "Copy"; });
  pre.after(button);
}
