"""A campaign's page."""

from tests.support import campaigns
from tests.support.desk import desk  # noqa: F401

PAGE = "/campaigns/league"


def test_members_see_the_standings_and_the_grid_and_nobody_else_does(site, desk):  # noqa: F811
    world = site.world
    campaigns.found(world, people=6, text=campaigns.THREES)
    campaigns.draw(world, "league-1a")
    name = campaigns.seated(world, "league-1a")[0]
    desk(f"campaign points league {name} -2 --reason '<i>Rude</i>' --yes")
    member = site.signed_in(name)
    page = member.get(PAGE)
    assert f"{name} -2 : <i>Rude</i>" in page.text() and "@" not in page.html
    assert page.text(".grid .you").startswith(f"{name} 1st")
    assert {link.attributes["href"] for link in page.tree.css("main a")} == {"/games/league-1a"}
    assert member.get("/").tree.css(f'a[href="{PAGE}"]')

    world.create("other", players=("Kit", "Lev", "Mo"))
    for outsider in (site.visitor(), site.signed_in("Kit")):
        real, none = outsider.get(PAGE), outsider.get("/campaigns/nothing")
        assert (real.status, real.html) == (404, none.html)


def test_a_public_campaign_says_so_and_opens_its_games(site, desk):  # noqa: F811
    world = site.world
    desk(f"campaign create {campaigns.campaign_file(world.folder)} --public --yes")
    for letter in world.run():
        assert letter.says("This campaign is public") and site.url + PAGE in letter.text
    for name in campaigns.NAMES[:3]:
        world.send(name, "join")
    stranger = site.visitor()
    assert stranger.get(PAGE).tree.css('a[href="/games/league-1a"]')
    assert stranger.get("/games/league-1a").status == 200
