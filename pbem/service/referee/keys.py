"""Fresh dice and cards, for a game that goes back in time."""

from pbem.rules.dice import commitment_of
from pbem.service.sitting import Sitting


def reveal_keys(sitting: Sitting) -> None:
    """Show every live turn key, the mover's first, so that the rolls so far can be checked."""
    state = sitting.state
    for seat in sorted(range(state.players), key=lambda seat: seat not in state.to_move):
        sitting.play.reveal_key(seat)


def unseal_game_keys(sitting: Sitting) -> None:
    """For a return to a game's end: the keys sealed since then are shown as the others were."""
    for key in sitting.keyring.give_up_game_keys():
        sitting.play.emit("unseal", commitment=commitment_of(key), key=key.hex())


def replace_keys(sitting: Sitting) -> None:
    """New turn keys and a new game key. A game that is not under way has none to replace."""
    if sitting.state.stage in ("new", "over"):
        return
    reveal_keys(sitting)
    sitting.play.commit_all_keys()
    for seat in sitting.players:
        # A key must be fixed before any order for its turn.
        if seat.queued is not None:
            seat.queued = None
            sitting.draft(seat).tell("queue-dropped")
            sitting.draft(seat).needed = True
