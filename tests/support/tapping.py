"""A player at the web page in Chromium. Import `visit` with the `chromium` and `site` fixtures."""

import re
from contextlib import ExitStack

import pytest

from tests.support.letters import address_of

SCREENS = {
    "phone": {"viewport": {"width": 360, "height": 680}, "has_touch": True, "is_mobile": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}
# Pans to a territory, scrolls it clear of the controls, and gives its place on the screen.
_REACH = """name => {
  const board = Board.mount();
  board.flyTo([name]);
  const pin = document.querySelector(`.board-territory[data-place="${board.names.indexOf(name)}"]`);
  const centre = () => {
    const box = pin.querySelector("circle").getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  const isCovered = () => !document.elementFromPoint(...centre())?.closest(".board-map");
  if (isCovered()) board.flyTo([name], { close: true });
  if (isCovered()) scrollBy(0, centre()[1] - 200);
  return centre();
}"""


class Player:
    def __init__(self, page, site, touch):
        self.page, self.site, self.touch = page, site, touch

    def sign_in(self, name):
        self.page.goto(self.site.url)
        self.page.get_by_label("Your mail address").fill(address_of(name))
        self.submit("Mail me a link")
        self.site.settle()
        self.page.goto(re.search(r"http\S*/sign-in/\w+", self.site.world.last(name).text)[0])
        self.submit("Sign in")

    def open(self, game="friday"):
        self.page.goto(f"{self.site.url}/games/{game}")

    def tap(self, *territories):
        for name in territories:
            at = self.page.evaluate(_REACH, name)
            (self.page.touchscreen.tap if self.touch else self.page.mouse.click)(*at)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for button in map(self.button, names):
            (button.tap if self.touch else button.click)()

    def submit(self, name="Send"):
        with self.page.expect_navigation():
            self.press(name)

    def choose(self, label, option):
        self.page.get_by_label(label).select_option(label=option)

    def text(self, selector):
        return " ".join(self.page.inner_text(selector).split())

    @property
    def orders(self):
        return self.page.input_value("#orders").splitlines()


@pytest.fixture
def visit(chromium, site):
    """Signs a player in. An error in the console, such as a breach of the CSP, fails the test."""
    errors = []

    def visit(name, screen="desktop", **choices):
        context = chromium.new_context(reduced_motion="reduce", **SCREENS[screen] | choices)
        page = stack.enter_context(context).new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        player = Player(page, site, screen == "phone")
        player.sign_in(name)
        return player

    with ExitStack() as stack:
        yield visit
    assert not errors, errors
