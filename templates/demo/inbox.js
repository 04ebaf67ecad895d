// The inbox of `pbem demo`. What it says stands in inbox.html.jinja.

const PATIENCE_MS = 15000;
const RETRY_MS = 1000;
const { key, site } = document.body.dataset;
const element = (id) => document.getElementById(id);
const orders = element("orders");
const letters = [];
// What survives a reload.
const kept = {
  key,
  draft: "",
  // The draft that the example took the place of.
  replaced: "",
  read: [],
  shown: null,
  asText: false,
  // The reply whose answer has not come yet: its Message-ID, the box's text, and when it left.
  awaited: null,
  ...stored(),
};
let state = { offers: [] };
let stopped = false;
let sending = false;
// What the last action came to: a key of the status line, or the server's own words.
let news = null;

function stored() {
  try {
    const found = JSON.parse(localStorage.getItem("inbox"));
    // An earlier demo may have had this port.
    return found?.key === key ? found : {};
  } catch {
    return {};
  }
}

function store() {
  kept.draft = orders.value;
  try {
    localStorage.setItem("inbox", JSON.stringify(kept));
  } catch {
    // The browser forbids storage. All else still works.
  }
}

const shown = () => letters[kept.shown];
const isWaiting = () => kept.awaited && Date.now() < kept.awaited.at + PATIENCE_MS;
const isExample = (text) => letters.some((letter) => letter.example === text);
const hasOffer = () => state.offers.includes(shown()?.message_id) && !state.unsubscribed;

// Worked out afresh each time, so that no line outlives its cause.
function status() {
  const letter = shown();
  if (stopped) return "stopped";
  if (state.unsubscribed) return "unsubscribed";
  if (isWaiting()) return "sent";
  if (news && news !== "answered") return news;
  if (kept.awaited) return "silent";
  if (state.over) return "over";
  if (!letter) return "";
  if (letter !== letters.at(-1)) return "older";
  if (letter.kind === "rejected" && orders.value) return hasOffer() ? "offered" : "rejected";
  if (hasOffer()) return "asked";
  return news ?? (letter.number === 0 ? "first" : "");
}

function refresh() {
  const unread = letters.filter((letter) => !kept.read.includes(letter.number));
  for (const letter of letters) {
    letter.button.classList.toggle("unread", unread.includes(letter));
    letter.button.setAttribute("aria-current", letter === shown());
  }
  element("show-list").textContent = unread.length ? `Inbox (${unread.length})` : "Inbox";
  element("example").disabled = !shown()?.example || state.over;
  element("undo").hidden = !kept.replaced;
  element("send").disabled = !shown()?.reply_to || stopped;
  element("yes").hidden = !hasOffer() || stopped;
  if (stopped) element("board").removeAttribute("href");
  else element("board").href = `/board?key=${key}`;
  element("picture").hidden = !shown()?.has_picture || stopped;
  element("attachments").hidden = !shown()?.attachments.length || stopped;
  // The text is here already, but the HTML would have to be fetched.
  const asText = kept.asText || !element("html").src;
  element("as-text").setAttribute("aria-pressed", asText);
  element("html").hidden = asText;
  element("text").hidden = !asText;
  const line = element("status").dataset[status()] ?? status();
  // A screen reader says it again at each change.
  if (element("status").textContent !== line) element("status").textContent = line;
}

function update(latest = null) {
  news = latest;
  store();
  refresh();
}

function showList(listing) {
  document.body.classList.toggle("listing", listing);
  element("show-list").setAttribute("aria-expanded", listing);
}

function link(text, href, more) {
  return Object.assign(document.createElement("a"), { textContent: text, href, ...more });
}

function withLinks(text) {
  return text.split(/(\s+)/).map((word) => {
    if (!word.startsWith(`${site}/`)) return word;
    const query = new URLSearchParams({ key, to: word.slice(site.length) });
    return link(word, `/board?${query}`, { target: "_blank" });
  });
}

function open(letter, latest = null) {
  const path = `/letters/${letter.number}`;
  kept.shown = letter.number;
  kept.read = [...new Set([...kept.read, letter.number])];
  element("subject").textContent = letter.subject;
  element("to").textContent = `To: ${letter.reply_to}`;
  element("text").replaceChildren(...withLinks(letter.text));
  element("text").normalize();
  element("text").scrollTop = 0;
  element("picture").href = `${path}/map`;
  element("files").replaceChildren(
    ...letter.attachments.map((name) =>
      link(name, `${path}/attachments/${encodeURIComponent(name)}`, { download: name }),
    ),
  );
  // A new frame, since a change of address would be a step in the browser's history.
  const frame = element("html").cloneNode();
  if (stopped) frame.removeAttribute("src");
  else frame.src = `${path}/html`;
  element("html").replaceWith(frame);
  showList(false);
  update(latest);
}

function add(letter) {
  const time = document.createElement("time");
  time.textContent = new Date(letter.date).toLocaleTimeString();
  letter.button = document.createElement("button");
  letter.button.append(letter.subject, time);
  letter.button.addEventListener("click", () => {
    if (!isWaiting()) kept.awaited = null;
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
  const { awaited } = kept;
  const answer = awaited && letters.find((letter) => letter.in_reply_to === awaited.messageId);
  if (!answer) return;
  // Refused orders stay in the box, to be put right.
  if (answer.kind !== "rejected" && orders.value === awaited.box) {
    orders.value = "";
    // Or Undo would seem to take back the move.
    kept.replaced = "";
  }
  kept.awaited = null;
  open(answer, "answered");
}

// `box` is what is to leave the box once the reply has run.
async function send(text, box) {
  // A double click must not play the orders twice.
  if (sending || stopped || !shown()?.reply_to) return;
  if (isWaiting() && kept.awaited.text === text) return;
  if (!text.trim()) return update(news === "answered" ? news : "empty");
  sending = true;
  try {
    const response = await fetch(`/letters/${kept.shown}/reply`, { method: "POST", body: text });
    if (!response.ok) return update(await response.text());
    kept.awaited = { messageId: (await response.json()).message_id, text, box, at: Date.now() };
    update();
    openTheAnswer();
  } catch {
    stopped = true;
    refresh();
  } finally {
    sending = false;
  }
}

const sendTheBox = () => send(orders.value, orders.value);

// Put text in the box, and keep for Undo what the player had typed there.
function replaceWith(text, otherwiseKept) {
  const typed = orders.value.trim() && !isExample(orders.value);
  kept.replaced = typed ? orders.value : otherwiseKept;
  orders.value = text;
  update(typed && isExample(text) ? "replaced" : null);
}

const undo = () => replaceWith(kept.replaced, "");

async function fetchNews() {
  const get = async (path) => (await fetch(path)).json();
  const arrived = stopped ? [] : await get(`/letters?after=${letters.length}`);
  state = await get("/state");
  // Another demo has started on this port.
  if (state.key !== key) return location.reload();
  stopped = false;
  const isFirst = !letters.length;
  arrived.forEach(add);
  if (arrived.length) news = null;
  if (isFirst && letters.length) open(shown() ?? letters.at(-1));
  openTheAnswer();
}

async function watch() {
  for (;;) {
    try {
      await fetchNews();
    } catch {
      stopped = true;
    }
    refresh();
    if (stopped) await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

// The answer can come between the two clicks of a double click, so the second never counts.
function onPress(id, action) {
  element(id).addEventListener("click", (event) => {
    event.preventDefault();
    if (event.detail < 2) action();
  });
}

onPress("send", sendTheBox);
onPress("yes", () => send("yes", shown().kind === "rejected" ? orders.value : null));
onPress("example", () => replaceWith(shown().example, kept.replaced));
onPress("undo", () => {
  undo();
  if (!kept.replaced) element("example").focus();
});
element("reply").addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey)) return;
  if (event.key === "Enter") {
    event.preventDefault();
    if (!event.repeat) sendTheBox();
  } else if (event.key === "z" && kept.replaced && isExample(orders.value)) {
    event.preventDefault();
    undo();
  }
});
orders.addEventListener("input", () => update());
element("as-text").addEventListener("click", () => {
  kept.asText = !kept.asText;
  update(news);
});
element("show-list").addEventListener("click", () => {
  showList(!document.body.classList.contains("listing"));
});
// So that waiting turns into having waited in vain.
setInterval(() => kept.awaited && refresh(), RETRY_MS);
orders.value = kept.draft;
watch();
