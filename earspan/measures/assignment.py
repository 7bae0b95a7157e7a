"""Random assignment to arms that anyone can repeat from the names alone."""

import hashlib
import json
import math
from collections.abc import Mapping


def arm_of(experiment: str, user_id: str, weights: Mapping[str, float]) -> str:
    """Every arm draws a waiting time for the user, and the shortest wins (rendezvous hashing).

    So other users and the order of the arms change nothing, and an arm whose weight is raised
    loses none of its users.
    """
    return min(
        weights, key=lambda arm: -math.log(_uniform(experiment, user_id, arm)) / weights[arm]
    )


def _uniform(*names: str) -> float:
    digest = hashlib.sha256(json.dumps(names).encode()).digest()
    return (int.from_bytes(digest[:6]) + 0.5) / 2**48
