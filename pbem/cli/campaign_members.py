"""The commands that change a campaign's roster."""

from functools import partial

from click import argument

from pbem.cli.campaign_asking import make_change
from pbem.cli.campaign_views import campaign_name, report
from pbem.cli.options import flag, name_and_address, yes_flag
from pbem.cli.parsing import command
from pbem.cli.server import server
from pbem.cli.terminal import say
from pbem.errors import HostError
from pbem.service.campaign_hosting import changing
from pbem.service.campaigns import corrections, members
from pbem.service.campaigns.schedule import check_has_rounds_left

no_invite_flag = flag("--no-invite", help="they have agreed already: send no invitation")


@command("pbem campaign add league Ada=ada@example.org")
@campaign_name
@argument("people", metavar="NAME=ADDRESS...", type=name_and_address, nargs=-1, required=True)
@no_invite_flag
def add(name: str, people: list[tuple[str, str]], no_invite: bool) -> None:
    with changing(server(), name) as (work, campaign):
        check_has_rounds_left(campaign)
        if campaign.is_knockout(campaign.round):
            raise HostError("too-late-to-join", campaign=campaign.name)
        added = members.add_members(work, campaign, people, invite=not no_invite)
    for member in added:
        say(f"{member.name} is {'invited' if member.status == 'invited' else 'on the roster'}.")
    report(name)


@command()
@campaign_name
@argument("people", metavar="NAME|ADDRESS...", nargs=-1, required=True)
def remove(name: str, people: list[str]) -> None:
    with changing(server(), name) as (work, campaign):
        removed = [members.remove_member(work, campaign, person) for person in people]
    for member in removed:
        say(f"{member.name} is off the roster, but keeps any seat in a game under way.")
    report(name)


@command('pbem campaign rename league Bob "Bob K"')
@campaign_name
@argument("member")
@argument("new_name")
@yes_flag
def rename(name: str, member: str, new_name: str, yes: bool) -> None:
    make_change(name, partial(corrections.rename, who=member, name=new_name), yes)


@command("pbem campaign address league Bob bob@example.org")
@campaign_name
@argument("member")
@argument("new_address")
@yes_flag
def address(name: str, member: str, new_address: str, yes: bool) -> None:
    change = partial(corrections.readdress, who=member, address=new_address)
    make_change(name, change, yes, games_of=member)
