"use strict";
// Keeps the orders box, and its undo history, in this browser until the orders have run. A draft
// that was made for another turn or board is only offered, and never put in the box unasked.
// The box fires "draft:change" whenever its text changes.
const Draft = (() => {
  const box = document.getElementById("orders");
  if (!box) return null;
  const MOST_UNDONE = 100, key = `pbem:${box.dataset.draft}`, { moment } = box.dataset;
  const answer = document.getElementById("answer")?.dataset, card = document.getElementById("old-draft");
  // `sent` is the text that was last sent, `salt` its form's, and `old` the draft on offer.
  let draft = { text: "", undo: [], old: "", moment }, isTyping = false;

  function save(changes) {
    Object.assign(draft, changes);
    card.hidden = !draft.old;
    card.querySelector("pre").textContent = draft.old;
    try {
      if (draft.text || draft.old) localStorage.setItem(key, JSON.stringify(draft));
      else localStorage.removeItem(key);
    } catch { /* The browser's storage is turned off, or full. */ }
  }

  function show(text, undo, typed = false) {
    if (box.value !== text) box.value = text;
    isTyping = typed;
    save({ text, undo: undo.slice(-MOST_UNDONE), moment });
    box.dispatchEvent(new CustomEvent("draft:change", { detail: { typed } }));
  }

  const set = (text) => text !== draft.text && show(text, [...draft.undo, draft.text]);
  const undo = () => draft.undo.length && show(draft.undo.at(-1), draft.undo.slice(0, -1));

  try {
    Object.assign(draft, JSON.parse(localStorage.getItem(key)));
  } catch { /* As above. */ }
  const isAnswered = answer && answer.salt === draft.salt, returned = box.value.trim();
  if (isAnswered && answer.fate === "ran") Object.assign(draft, { text: "", undo: [], old: draft.old === draft.sent.trim() ? "" : draft.old });
  if (returned ? returned !== draft.text.trim() : draft.moment !== moment || (isAnswered && answer.fate === "waiting")) {
    Object.assign(draft, { text: returned, undo: [], old: draft.text.trim() || draft.old });
  }
  show(draft.text, draft.undo);
  // A reload must not bring back refused text over what has been made of it since.
  if (answer?.fate !== "waiting") history.replaceState(null, "", location.pathname + location.hash);

  box.addEventListener("input", () => show(box.value, isTyping ? draft.undo : [...draft.undo, draft.text], true));
  addEventListener("submit", ({ target, submitter }) => {
    const takesItsCorrection = submitter?.value === "yes" && draft.sent === draft.text;
    if (target === box.form || takesItsCorrection) save({ sent: draft.text, salt: target.elements.salt.value });
  });
  card.querySelector("[value=use]").addEventListener("click", () => {
    const text = "queues" in box.dataset ? draft.old : draft.old.replace(/^queue\n/, "");
    save({ old: "" });
    set(text);
    box.focus();
  });
  card.querySelector("[value=drop]").addEventListener("click", () => { save({ old: "" }); box.focus(); });
  return { box, set, undo, get mayUndo() { return draft.undo.length > 0; } };
})();
