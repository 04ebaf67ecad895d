"use strict";
// Moves the board through the steps of story.jinja. It needs board.js, which fires "board:time".
addEventListener("DOMContentLoaded", () => {
  const root = document.querySelector(".story"), board = Board.mount();
  if (!root || !board) return;
  const one = (selector) => root.querySelector(selector);
  const { start, steps, words } = JSON.parse(one("script").textContent);
  const slider = one("input"), list = one("ol"), items = [...list.children], now = steps.length + 1;
  let at = now;

  function showOnBoard(step) {
    if (at === now) return board.showPast(null);
    const held = [...start], { arrow, places = [] } = step ?? {};
    for (const { changes } of steps.slice(0, at)) for (const [place, ...holding] of changes) held[place] = holding;
    board.showPast({ held, marks: { changed: places }, arrows: arrow ? [arrow] : [] });
    board.flyTo(arrow ? [arrow.from, arrow.to] : places);
  }

  function showInWords(step, item) {
    const place = step ? words.step.replace("{n}", at).replace("{count}", steps.length) : at ? words.now : words.start;
    one(".story-place").textContent = place;
    one(".story-jump").textContent = at === now ? words.toStart : words.toNow;
    one(".story-words").replaceChildren(...(item?.cloneNode(true).childNodes ?? []));
    if (step?.dice) {
      const tray = Object.assign(document.createElement("div"), { className: "story-dice" });
      board.drawDice(one(".story-words").appendChild(tray), step.dice, step.arrow.seat, step.defender);
    }
    slider.value = at;
    slider.setAttribute("aria-valuetext", place);
    one(".story-back").setAttribute("aria-disabled", at === 0);
    one(".story-next").setAttribute("aria-disabled", at === now);
    one("[aria-current]")?.removeAttribute("aria-current");
    item?.setAttribute("aria-current", "step");
    list.scrollTop = item ? item.offsetTop - list.clientHeight / 3 : at && list.scrollHeight;
  }

  function go(wanted) {
    at = Math.max(0, Math.min(wanted, now));
    showInWords(steps[at - 1], items[at - 1]);
    showOnBoard(steps[at - 1]);
  }

  one(".story-back").addEventListener("click", () => go(at - 1));
  one(".story-next").addEventListener("click", () => go(at + 1));
  one(".story-jump").addEventListener("click", () => go(at === now ? 1 : now));
  slider.addEventListener("input", () => go(Number(slider.value)));
  items.forEach((item, n) => item.addEventListener("click", () => go(n + 1)));
  // Another script may bring the board back to the present.
  board.element.addEventListener("board:time", ({ detail }) => detail.present && at !== now && go(now));
  root.classList.add("story-live");
  showInWords();
});
