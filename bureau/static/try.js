// What stands beside the form must be what the form asks for: a changed choice takes the result away and asks again.

const tryForm = document.getElementById("try");
const tryResult = document.getElementById("result");

for (const choice of tryForm.querySelectorAll("[data-choice]")) {
  choice.addEventListener("change", () => {
    if (!document.getElementById("preview")) return;
    tryResult.hidden = true;
    tryForm.requestSubmit();
  });
}

// What was given last is the page. But the address that came with pasted HTML only names it, and may be corrected.
const [source, url, html] = ["source", "url", "html"].map((name) => tryForm.querySelector(`[name=${name}]`));
const wasFetched = source.value === "url";
url.addEventListener("input", () => url.defaultValue || !html.defaultValue || (source.value = "url"));
html.addEventListener("input", () => {
  if (wasFetched && url.value === url.defaultValue) url.value = "";
  source.value = "html";
});

// Back restores the choice that was made last, beside the result of the one before.
window.addEventListener("pageshow", () => {
  if (document.getElementById("preview")) tryForm.reset();
  tryResult.hidden = false;
});
