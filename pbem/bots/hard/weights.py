"""The weight of each feature, as `python -m benchmarks.tuning` fitted them."""

import json
from functools import cache
from pathlib import Path

from pbem.bots.hard.outlook import Features
from pbem.rules.options import Options

FILE = Path(__file__).with_name("weights.json")


def kind_of(options: Options) -> str:
    """Games share their weights, unless cards grow in one and not in the other."""
    return "escalating" if options.cards == "escalating" else "steady"


def weights_for(options: Options) -> Features:
    return _fitted()[kind_of(options)]


@cache
def _fitted() -> dict[str, Features]:
    return {kind: Features(**each) for kind, each in json.loads(FILE.read_bytes()).items()}
