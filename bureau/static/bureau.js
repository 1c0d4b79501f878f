// The pages work without this: it adds the judging keys and the copy buttons.

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  for (const button of document.querySelectorAll("[aria-keyshortcuts]")) {
    if (button.getAttribute("aria-keyshortcuts") === event.key.toLowerCase()) button.click();
  }
});

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    source.select();
    // Browsers offer the clipboard only on localhost and over HTTPS.
    if (navigator.clipboard) await navigator.clipboard.writeText(source.value);
    button.textContent = navigator.clipboard ? "Copied" : "Now press Ctrl-C";
  });
}
