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

// Back restores the choice that was made last, beside the result of the one before.
window.addEventListener("pageshow", () => {
  if (document.getElementById("preview")) tryForm.reset();
  tryResult.hidden = false;
});
