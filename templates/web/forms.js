"use strict";
// For every form: the browser draws its salt, and a double click sends it once.
for (const field of document.querySelectorAll("input[name=salt]")) {
  field.value = [...crypto.getRandomValues(new Uint8Array(8))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const note = field.form.querySelector(".salt"), drawn = note.querySelector("[data-by-browser]");
  note.querySelector("code").textContent = field.value;
  drawn.textContent = drawn.dataset.byBrowser;
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  // If no page has come by then it may be sent again, since the server runs a form only once.
  setTimeout(() => { form.ariaBusy = null; }, 8000);
  // The next person at this browser must not find a secret plan.
  if (form.getAttribute("action") !== "/sign-out") return;
  for (const key of Object.keys(localStorage)) if (key.startsWith("pbem:")) localStorage.removeItem(key);
});

// A page that comes back from the browser's memory has a used form, and an old board.
addEventListener("pageshow", (event) => event.persisted && location.reload());
