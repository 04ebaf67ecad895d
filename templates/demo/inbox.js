// The inbox of `pbem demo`. What it says stands in inbox.html.jinja.

const PATIENCE_MS = 15000;
const element = (id) => document.getElementById(id);
const orders = element("orders");
const letters = [];
let shown = null;
let asText = false;
let sending = false;
// The reply whose answer has not come yet: its Message-ID, its text, and a timer.
let awaited = null;

function tell(key) {
  element("status").textContent = element("status").dataset[key] ?? "";
}

function showList(listing) {
  document.body.classList.toggle("listing", listing);
  element("show-list").setAttribute("aria-expanded", listing);
}

function refresh() {
  const unread = letters.filter((letter) => letter.button.classList.contains("unread")).length;
  element("show-list").textContent = unread ? `Inbox (${unread})` : "Inbox";
  element("example").disabled = !shown?.example;
  element("send").disabled = !shown?.reply_to;
  element("as-text").setAttribute("aria-pressed", asText);
  element("html").hidden = asText;
  element("text").hidden = !asText;
}

function open(letter) {
  shown?.button.removeAttribute("aria-current");
  shown = letter;
  letter.button.setAttribute("aria-current", "true");
  letter.button.classList.remove("unread");
  element("subject").textContent = letter.subject;
  element("to").textContent = `To: ${letter.reply_to}`;
  element("text").textContent = letter.text;
  element("text").scrollTop = 0;
  element("picture").hidden = !letter.has_picture;
  element("picture").href = `/letters/${letter.number}/picture`;
  // A new frame, since a change of address would be a step in the browser's history.
  const frame = element("html").cloneNode();
  frame.src = `/letters/${letter.number}/html`;
  element("html").replaceWith(frame);
  tell(letter !== letters.at(-1) ? "older" : letter.number === 0 ? "first" : null);
  showList(false);
  refresh();
}

function add(letter) {
  const time = document.createElement("time");
  time.textContent = new Date(letter.date).toLocaleTimeString();
  letter.button = document.createElement("button");
  letter.button.className = "unread";
  letter.button.append(letter.subject, time);
  letter.button.addEventListener("click", () => {
    open(letter);
    // On a phone the list has just closed, and has taken the focus with it.
    if (!letter.button.offsetParent) element("show-list").focus();
  });
  const item = document.createElement("li");
  item.append(letter.button);
  element("letters").prepend(item);
  letters.push(letter);
}

function openTheAnswer() {
  const answer = awaited && letters.find((letter) => letter.in_reply_to === awaited.messageId);
  if (!answer) return;
  // Refused orders stay in the box, to be put right.
  if (answer.kind !== "rejected" && orders.value === awaited.text) orders.value = "";
  clearTimeout(awaited.timer);
  awaited = null;
  open(answer);
  tell({ rejected: "rejected", "game-over": "over" }[answer.kind] ?? "answered");
}

function giveUp() {
  awaited.timer = null;
  tell("silent");
}

async function send() {
  // A double click must not play the orders twice.
  if (sending || awaited?.timer || !shown?.reply_to) return;
  const text = orders.value;
  if (!text.trim()) return tell("empty");
  sending = true;
  try {
    const response = await fetch(`/letters/${shown.number}/reply`, { method: "POST", body: text });
    if (response.ok) {
      const messageId = (await response.json()).message_id;
      awaited = { messageId, text, timer: setTimeout(giveUp, PATIENCE_MS) };
      tell("sent");
      openTheAnswer();
    } else {
      element("status").textContent = await response.text();
    }
  } catch {
    tell("stopped");
  } finally {
    sending = false;
  }
}

async function watch() {
  for (;;) {
    const response = await fetch(`/letters?after=${letters.length}`);
    (await response.json()).forEach(add);
    if (!shown && letters.length) open(letters.at(-1));
    openTheAnswer();
    refresh();
  }
}

element("reply").addEventListener("submit", (event) => {
  event.preventDefault();
  send();
});
element("reply").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    send();
  }
});
element("example").addEventListener("click", () => {
  orders.value = shown.example;
});
element("as-text").addEventListener("click", () => {
  asText = !asText;
  refresh();
});
element("show-list").addEventListener("click", () => {
  showList(!document.body.classList.contains("listing"));
});
watch().catch(() => tell("stopped"));
