"""A campaign's table: as rows, as JSON for the public and the host, and as a member's notice."""

from typing import Any

from sqlmodel import Session, col, select

from pbem.messages import Message
from pbem.service.campaigns.grid import grid_of
from pbem.service.campaigns.lineup import next_lineup
from pbem.service.campaigns.members import ON_ROSTER, roster_of
from pbem.service.campaigns.placings import Placing
from pbem.service.campaigns.ranking import adjustments_of, rank, tidy, tie_breaks
from pbem.service.campaigns.schedule import open_games
from pbem.service.campaigns.tally import PROVISIONAL_GAMES, Points
from pbem.service.games.reports import iso
from pbem.store.campaign_tables import Adjustment, Campaign, Fixture
from pbem.store.statuses import CampaignStatus, MemberStatus
from pbem.store.tables import Game, Person, Seat

Row = dict[str, Any]


def names_of(session: Session, campaign: Campaign) -> dict[int, str]:
    """Names by person: the members, and the guests who took over a seat."""
    names = {member.person_id: member.name for member, _ in roster_of(session, campaign)}
    if guests := {entry["person"] for entry in campaign.tally} - set(names):
        people = select(Person.id, Person.name).where(col(Person.id).in_(guests))
        seats = select(Seat).join(Fixture, col(Fixture.game_id) == Seat.game_id)
        theirs = seats.where(Fixture.campaign_id == campaign.id, col(Seat.person_id).in_(guests))
        names |= dict(session.exec(people).all())
        names |= {seat.person_id or 0: seat.name for seat in session.exec(theirs)}
    return names


def label_of(campaign: Campaign, status: str, reached: int = 0) -> str:
    """The one word that members and the host read for a status, which is only stored consent."""
    if status not in (MemberStatus.PLAYING, MemberStatus.SITTING_OUT, MemberStatus.INVITED):
        return status
    if campaign.status == CampaignStatus.FINISHED:
        return "unanswered" if status == MemberStatus.INVITED else "finished"
    is_out = campaign.is_knockout(campaign.round) and reached < campaign.round
    return "knocked-out" if is_out and status == MemberStatus.PLAYING else status


def rows_of(session: Session, campaign: Campaign) -> dict[int, Row]:
    """The table's rows by person, best first: those on the roster, and all who have a result."""
    statuses = {member.person_id: member.status for member, _ in roster_of(session, campaign)}
    names, table = names_of(session, campaign), rank(session, campaign)
    merits, rows = [standing.merit for standing in table.values()], {}
    for person in sorted(table, key=lambda one: (table[one].merit, names[one].casefold())):
        standing, score, status = table[person], table[person].score, statuses.get(person, "guest")
        rows[person] = {
            "rank": merits.index(standing.merit) + 1,
            "name": names[person],
            "points": standing.points,
            "games": score.games,
            "wins": score.wins,
            "draws": score.draws,
            "forfeits": score.forfeits,
            "rating": score.rating,
            "reliability": score.reliability,
            "turns_played": score.played,
            "turns_missed": score.missed,
            "status": status,
            "mu": round(score.mu, 3),
            "sigma": round(score.sigma, 3),
            "label": label_of(campaign, status, standing.reached),
            "provisional": score.games < PROVISIONAL_GAMES,
            "adjustment": tidy(standing.adjustment),
        }
    return rows


def result_of(campaign: Campaign, fixture: Fixture, names: dict[int, str]) -> list[Row]:
    placings = [Placing(**entry) for entry in fixture.result]
    earned = Points(**campaign.points).of_game(placings)
    return [
        {
            "name": names[placing.person],
            "place": placing.place,
            "points": tidy(points),
            "won": placing.won,
            "forfeit": placing.forfeit,
            "substitute": placing.substitute,
            "turns_played": placing.played,
            "turns_missed": placing.missed,
        }
        for placing, points in zip(placings, earned, strict=True)
    ]


def summary_of(session: Session, campaign: Campaign) -> Row:
    """The campaign's status and round, and what it waits for."""
    between = campaign.status not in (CampaignStatus.PLAYING, CampaignStatus.FINISHED)
    lineup = next_lineup(session, campaign) if between else None
    overdue = campaign.status == CampaignStatus.WAITING
    return {
        "name": campaign.name,
        "status": campaign.status,
        "round": campaign.round,
        "rounds": campaign.rounds,
        "open_games": list(open_games(session, campaign)),
        "next_round_at": None if overdue else iso(campaign.next_round_at),
        "players_lacking": lineup.lacking if lineup else 0,
        "parked": campaign.error,
        "title": campaign.heading,
        "format": campaign.format,
        "starts_at": iso(campaign.starts_at),
        "knockout_from": campaign.knockout_from,
        "finalists": campaign.finalists,
        "needs_tables": bool(lineup and lineup.needs_tables),
    }


def _adjustments(session: Session, campaign: Campaign, names: dict[int, str]) -> list[Row]:
    return [
        {"name": names[one.person_id], "points": tidy(one.points), "reason": one.reason}
        | {"round": one.round, "at": iso(one.made_at)}
        for one in adjustments_of(session, campaign)
    ]


def list_campaigns(session: Session) -> list[Row]:
    listed = []
    for campaign in session.exec(select(Campaign).order_by(col(Campaign.id))).all():
        rows = rows_of(session, campaign).values()
        leaders = [row["name"] for row in rows if row["rank"] == 1 and row["points"]]
        members = sum(row["status"] in ON_ROSTER for row in rows)
        shown = {"members": members, "leader": ", ".join(leaders) or None}
        listed.append(summary_of(session, campaign) | shown)
    return listed


def public_standings(session: Session, campaign: Campaign) -> Row:
    """All that anyone may see: title, standings, tie-breaks, grid, adjustments and games.

    It holds no address, and nobody who has not agreed to play.
    """
    names, rows = names_of(session, campaign), rows_of(session, campaign)
    query = select(Fixture, Game.name, Game.status).join(Game)
    mine = query.where(Fixture.campaign_id == campaign.id).order_by(col(Fixture.game_id))
    played = session.exec(mine).all()
    games = [
        {
            "name": name,
            "round": fixture.round,
            "status": status,
            "players": [names[person] for person in fixture.seated],
            "result": result_of(campaign, fixture, names) if fixture.counted else None,
        }
        for fixture, name, status in played
    ]
    summary = summary_of(session, campaign)
    del summary["parked"]  # an error's text may hold anything
    return summary | {
        "points": {"scale": False} | campaign.points,
        "standings": list(rows.values()),
        "tie_breaks": tie_breaks(campaign),
        "grid": grid_of(campaign, rows, [(fixture, name) for fixture, name, _ in played]),
        "adjustments": _adjustments(session, campaign, names),
        "games": games,
    }


def campaign_json(session: Session, campaign: Campaign) -> Row:
    """What the host sees: the public standings, the roster and the tables chosen ahead."""
    names, rows = names_of(session, campaign), rows_of(session, campaign)
    return public_standings(session, campaign) | {
        "parked": campaign.error,
        "members": [
            {"name": member.name, "address": person.address, "status": member.status}
            | {"label": rows.get(person.id, {}).get("label") or label_of(campaign, member.status)}
            for member, person in roster_of(session, campaign)
        ],
        "tables": [
            {"round": int(number), "players": [names[person] for person in table]}
            for number in sorted(campaign.tables, key=int)
            if int(number) > campaign.round
            for table in campaign.tables[number]
        ],
    }


class StandingsReport:
    """The standings at one moment, for any number of readers."""

    def __init__(self, session: Session, campaign: Campaign) -> None:
        self._session, self._campaign = session, campaign
        self._rows = rows_of(session, campaign)
        self._names = {person: row["name"] for person, row in self._rows.items()}
        self._adjustments = _adjustments(session, campaign, self._names)
        for_letters = {"name": campaign.heading, "next_round_at": campaign.next_round_at}
        self._outlook = summary_of(session, campaign) | for_letters

    def result(self, fixture: Fixture) -> Message:
        game = self._session.exec(select(Game.name).where(Game.id == fixture.game_id)).one()
        facts = {"name": game, "revised": fixture.revised, "over": bool(fixture.counted)}
        placings = result_of(self._campaign, fixture, self._names)
        jointly = any(entry.get("jointly") for entry in fixture.result)
        return Message("campaign-result", facts | {"placings": placings, "jointly": jointly})

    def adjustment(self, made: Adjustment) -> Message:
        facts = {"name": self._names[made.person_id], "points": tidy(made.points)}
        facts |= {"campaign": self._campaign.heading}
        return Message("campaign-adjustment", facts, made.reason)

    def table(self, reader: int | None) -> Message:
        facts = {"rows": list(self._rows.values()), "own": self._rows.get(reader or 0)}
        notes = {"tie_breaks": tie_breaks(self._campaign), "adjustments": self._adjustments}
        more = {"campaign": self._outlook, "settled_after": PROVISIONAL_GAMES}
        return Message("campaign-standings", facts | notes | more)

    def grid(self) -> Message:
        lines = public_standings(self._session, self._campaign)["grid"]
        return Message("campaign-grid", {"campaign": self._outlook, "lines": lines})

    def outlook(self) -> Message:
        return Message("campaign-outlook", {"campaign": self._outlook})
