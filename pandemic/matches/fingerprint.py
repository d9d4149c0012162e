"""One word for behaviour: two programs with the same fingerprint played some games move for move alike."""

import hashlib

from pandemic.matches.match import Match

_GAMES = 4


def fingerprint(*matches: Match) -> str:
    """Hashes a few games of each match at a tiny budget. A user's agent is not run."""
    digest = hashlib.sha256()
    for match in matches:
        games = match.cheapened().play(range(_GAMES))
        digest.update(repr((match.versions(), games.select(["actions", "outcome"]).to_pylist())).encode())
    return digest.hexdigest()[:12]
