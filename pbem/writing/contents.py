"""Makes a letter's content from its brief: the reader's view, and the events that they may see."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from pbem.letters.content import Content, GameFacts, Kind, Progress
from pbem.record.holders import Holder, Holders
from pbem.rules.event import Event
from pbem.rules.events import RoundBegan, TurnBegan, from_json
from pbem.rules.history import in_force, replay_steps
from pbem.rules.options import Options
from pbem.rules.state import State
from pbem.rules.view import events_seen, view_of
from pbem.writing.briefs import Brief, Snapshot
from pbem.writing.odds import with_odds
from pbem.writing.stored import MapToDraw


class PastGame:
    """A snapshot unpacked, with the game's last events up to it."""

    def __init__(self, snapshot: Snapshot, board: MapToDraw, events: Sequence[bytes]) -> None:
        self.snapshot, self._board = snapshot, board
        options = Options.from_json(dict(snapshot.options))
        self.state = State.from_json(board.board, options, json.loads(snapshot.state))
        self._events: list[Event] = [from_json(json.loads(data)) for data in events]
        self._start = snapshot.length - len(events)

    def story_from(self, start: int) -> list[Event]:
        events = self._events[start - self._start :]
        if not self.snapshot.former:
            return events
        return [self._holders.labelled(number, event) for number, event in enumerate(events, start)]

    @cached_property
    def history(self) -> list[Event]:
        return list(self._holders.told((n, self._events[n]) for n in in_force(self._events)))

    @cached_property
    def _holders(self) -> Holders:
        former = defaultdict(list)
        for seat, name, until, ruled in self.snapshot.former:
            former[seat].append(Holder(name, until, ruled))
        return Holders(self.snapshot.names, former)

    @cached_property
    def facts(self) -> GameFacts:
        return facts_of(self.snapshot, self.state, self._board, self._progress())

    def _progress(self) -> Progress | None:
        """Each side's armies and territories at the start of each turn in force, and at the end."""
        if not self.snapshot.ended_now:
            return None
        events, state = self._events, self.state
        starts = (n for n in in_force(events) if isinstance(events[n], TurnBegan | RoundBegan))
        wanted = {*starts, len(events) - 1}
        armies, territories = [], []
        for index, then in enumerate(replay_steps(state.map, state.options, events)):
            if index in wanted:
                held = [then.held(seat) for seat in range(len(then.sides))]
                armies.append([sum(then.armies[name] for name in names) for names in held])
                territories.append([len(names) for names in held])
        return Progress(armies, territories)


def facts_of(
    snapshot: Snapshot, state: State, board: MapToDraw, progress: Progress | None = None
) -> GameFacts:
    """What every reader may know of the game."""
    return GameFacts(
        name=snapshot.name,
        status=snapshot.status,
        rules_name=snapshot.rules_name,
        options=state.options,
        map=state.map,
        art=board.art,
        prepared=board.prepared,
        names=snapshot.names,
        roles=snapshot.roles,
        levels=dict(snapshot.levels),
        deadline=snapshot.deadline,
        clock=snapshot.clock,
        talk=snapshot.talk_rule,
        chain_head=snapshot.head,
        chain_length=None if state.options.fog and not state.over else snapshot.length,
        public=view_of(state, None) if state.started else None,
        progress=progress,
        inviter=snapshot.inviter,
        note=snapshot.note,
        is_public=snapshot.is_public,
    )


def content_of(brief: Brief, game: PastGame | None) -> Content:
    options, seat = game.state.options if game else Options(), brief.seat
    view, story, history = None, [], []
    if game and brief.story_from is not None:
        view = view_of(game.state, seat)
        story = events_seen(game.state, seat, game.story_from(brief.story_from))
    if game and "history" in brief.topics:
        history = events_seen(game.state, seat, game.history)
    return Content(
        Kind(brief.kind),
        reader=brief.reader,
        timezone=brief.timezone,
        now=brief.now,
        game=game.facts if game else None,
        view=view,
        story=story,
        notices=[with_odds(notice, options) for notice in brief.notices],
        answer=brief.answer,
        topics=brief.topics,
        history=history,
        talk=brief.talk,
        link=brief.link,
    )
