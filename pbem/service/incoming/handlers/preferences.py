"""What holds until it is changed: the `set` orders, defend, capital and queue clear."""

from datetime import timedelta

from pbem.letters.content import Kind
from pbem.messages import Refused
from pbem.orders import read_orders, write_order
from pbem.orders.requests import Command, Set
from pbem.rules.goals import check_capital
from pbem.rules.orders import Capital, Defend
from pbem.rules.play import Illegal
from pbem.rules.state import Stage
from pbem.service.core.drafts import Draft
from pbem.service.core.logins import end_logins
from pbem.service.core.people import address_key, person_at
from pbem.service.core.tokens import read_address
from pbem.service.core.work import number_of
from pbem.service.games import submit
from pbem.service.incoming.handlers.registry import handles, still_playing
from pbem.service.incoming.reply import CONFIRMATION_LASTS, Reply
from pbem.service.outgoing.posting import post_alone
from pbem.store.marks import within_cap
from pbem.store.statuses import MailOutcome
from pbem.store.tables import Alias, Letter

ADDRESSES_ASKED_A_DAY = 3


@handles("set timezone")
@handles("set mail")
@handles("set report")
def prefer(reply: Reply, order: Set) -> None:
    setattr(reply.person, order.key, order.value)
    reply.draft.tell(f"set-{order.key}", value=order.value)
    reply.draft.shows_board |= order.key != "mail"


def _is_free(reply: Reply, order: Set) -> None:
    owner = person_at(reply.work.session, order.value)
    ours = read_address(reply.work.server.settings, order.value)
    if ours or (owner and owner.id != reply.person.id):
        raise Refused("address-in-use", address=order.value)


@handles("set address", _is_free)
def set_address(reply: Reply, order: Set) -> None:
    work, person, address = reply.work, reply.person, order.value
    if not reply.is_confirmed(order, "confirm-address", address=address):
        return
    if person_at(work.session, address):
        person.address = address
        end_logins(work.session, person)
        reply.draft.tell("address-set", address=address)
    elif _may_ask(reply, address):
        question = Draft(Kind.CONFIRMATION, proposal=[write_order(order)], confirms=True)
        question.address = address
        question.tell("confirm-new-address", name=person.name)
        post_alone(work, person, question)
        reply.draft.tell("address-asked", address=address)
    else:
        reply.draft.tell("address-asked-already", address=address)


def _may_ask(reply: Reply, address: str) -> bool:
    session, now, name = reply.work.session, reply.work.now, f"addresses {reply.person.id}"
    if not within_cap(session, name, now, ADDRESSES_ASKED_A_DAY, timedelta(days=1)):
        return False
    return within_cap(session, f"{name} {address_key(address)}", now, 1, CONFIRMATION_LASTS)


def confirm_from_new_address(reply: Reply, letter: Letter, address: str) -> MailOutcome:
    """Take the `yes` from a new address, which is all that an unregistered one can send."""
    work = reply.work
    said_yes = Command("yes") in read_orders(reply.incoming.text, None).orders
    in_time = work.now <= letter.created_at + CONFIRMATION_LASTS
    if not (said_yes and in_time) or person_at(work.session, address):
        return MailOutcome.UNKNOWN_ADDRESS
    letter.proposal = None
    work.session.add(Alias(address=address, person_id=reply.person.id))
    reply.person.address, reply.person.bounces = address, 0
    end_logins(work.session, reply.person)
    reply.draft.tell("address-set", address=address)
    reply.close_answer()
    return MailOutcome.RAN


@handles(Defend, still_playing)
def defend(reply: Reply, order: Defend) -> None:
    submit.defend(reply.game, reply.seat, order)
    reply.draft.tell("defending", dice=order.dice, territory=order.territory)


def _can_be_the_capital(reply: Reply, order: Capital) -> None:
    state, seat = reply.game.state, number_of(reply.seat)
    if len({other for other in reply.orders if isinstance(other, Capital)}) > 1:
        raise Refused("one-capital")
    try:
        check_capital(state, seat, order)
    except Illegal as illegal:
        raise Refused(
            "no-such-capital",
            why=illegal.code,
            named=order.territory,
            own=state.sides[seat].capital,
        ) from None


# Not `late`, so it counts even below the placing that ends the set-up.
@handles(Capital, still_playing, _can_be_the_capital)
def name_capital(reply: Reply, order: Capital) -> None:
    submit.name_capital(reply.game, reply.seat, order)
    drafting = reply.game.state.stage == Stage.CLAIM
    reply.draft.tell("capital-named", territory=order.territory, drafting=drafting)
    reply.draft.kind = Kind.RESULT


@handles("queue clear", still_playing)
def clear_queue(reply: Reply, _: Command) -> None:
    reply.draft.tell("queue-cleared", was_empty=reply.seat.queued is None)
    reply.seat.queued = None
