// The pages work without this: it adds the judging keys, their guards, the copy buttons and some comforts.

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=radio]), textarea, select");
  if (event.key === "Escape" && event.target.closest("label[aria-keyshortcuts]")) event.target.blur();
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  for (const button of document.querySelectorAll("[aria-keyshortcuts]")) {
    if (button.getAttribute("aria-keyshortcuts") !== event.key.toLowerCase()) continue;
    event.preventDefault(); // or the key would be typed into the field that it chooses
    button.click();
    button.control?.select(); // so that what is typed replaces a field's text
  }
});

// A key or click that comes too soon after an answer was meant for the spot before: nobody has read this one yet.
const READING_MILLISECONDS = 400;

for (const button of document.querySelectorAll("[data-pause] button")) {
  button.disabled = true;
  setTimeout(() => (button.disabled = false), READING_MILLISECONDS);
}

// Nor may a second key replace the answer that is on its way.
let isSending = false;
window.addEventListener("pageshow", () => (isSending = false));
for (const form of document.querySelectorAll("[data-once]")) {
  form.addEventListener("submit", (event) => {
    if (isSending) event.preventDefault();
    isSending = true;
  });
}

for (const button of document.querySelectorAll("[data-confirm]")) {
  button.addEventListener("click", (event) => confirm(button.dataset.confirm) || event.preventDefault());
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    source.select();
    // Browsers offer the clipboard only on localhost and over HTTPS.
    if (navigator.clipboard) await navigator.clipboard.writeText(source.value);
    button.textContent = navigator.clipboard ? "Copied" : "Now press Ctrl-C";
  });
}

// Back must show the query that the results belong to, not the one that was typed last.
window.addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.querySelectorAll("form[autocomplete=off]")) form.reset();
});

// Filters stand before the results, so where there is one column they start folded.
if (matchMedia("(max-width: 820px)").matches) {
  for (const details of document.querySelectorAll("details.folds")) details.open = false;
}
