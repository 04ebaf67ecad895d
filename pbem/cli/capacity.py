"""Says how many games a daily limit on letters can carry."""

from pbem.cli.server import reading
from pbem.cli.terminal import say
from pbem.providers import provider_in
from pbem.service.delivery.capacity import daily_need, games_under_way, letters_a_day


def describe_limit(limit: int) -> str:
    def games(people: int, together: bool = False) -> int:
        return limit // letters_a_day(people, together=together)

    return (
        f"A daily limit of {limit:,} letters carries about {_games(games(6))} of six players who "
        f"each move once a day, or {games(4):,} of four, or {games(6, True):,} of six with turns "
        "together. Talk and reminders come on top."
    )


def say_what_fits(name: str) -> None:
    """Set a new game against the daily limit, if there is one."""
    with reading() as work:
        settings = work.server.settings
        provider = provider_in(settings)
        limit = settings.relay.daily_limit or (provider and provider.limit)
        if not limit or not (need := daily_need(work.read_game(name))):
            return
        under_way = games_under_way(work.session)
    say(
        f"It needs about {need:,} letters a day, so the daily limit of {limit:,} carries "
        f"{_games(limit // need)} like it. You have {_games(under_way)} under way."
    )
    if provider and not settings.relay.daily_limit:
        say(f"That is {provider.name}'s. Under [relay], set daily_limit = {provider.daily_limit}.")
    if under_way * need > limit:
        say("Past the limit, letters wait and games slow down. --rules together needs fewer.")


def _games(count: int) -> str:
    return f"{count:,} game{'s' * (count != 1)}"
