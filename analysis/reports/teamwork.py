"""Our own benchmark: how well agents play beside others, from the games of conf/teamwork.yaml."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from analysis.cells.labels import text
from analysis.cells.named_cells import PlayingParameters, playing_parameters, resolve
from analysis.figures.plotting import Axes
from analysis.reports.cell_games import Games, on_shared_deals
from analysis.reports.estimates import Estimate, average
from analysis.reports.exhibits import Exhibit, Report, Table, labels, measures, named
from analysis.reports.measures import PERCENT, POINTS, WIN_RATE, Metric, contrast
from analysis.results.catalogue import Parameters
from analysis.stats.failed import has_failed
from pandemic.matches.agent_names import given_names
from pandemic.schema.dotted import head

TEAMWORK = "teamwork"
GAME = "rules=official epidemics=5 roles=random"

# Each partner as a member of a `team`. The champion was trained beside the first five, and no stranger.
NAMED = {name: name for name in ("dummy", "baseline", "course_example", "hpa", "dynamic")}
STRANGERS = {
    "heuristic_uct": "{name:heuristic_uct,N:200}",
    "mcts": "{name:mcts,N:200}",
    "rhea": "{name:rhea,generations:20}",
    "utility": "utility",
    "montecarlo": "{name:montecarlo,N:100}",
}
PARTNERS = NAMED | STRANGERS | {"champion": "{name:champion,partners:unknown}"}

Seat = PlayingParameters  # The class and the parameters of one member of a team.


def teamwork(games: Games) -> Report:
    """Declare the benchmark's page. Every agent that has played beside all the strangers gets a row."""
    rows = _rows(games)
    best = [_best_response(games, rows, stranger) for stranger in STRANGERS]
    scores = Exhibit(
        "strangers",
        "Each agent beside the strangers",
        Table(
            "",
            named("Agent", rows),
            measures(
                Metric("mean", "Mean win rate", partial(_with_strangers, ()), PERCENT),
                Metric("share", "Share of the best response's", partial(_with_strangers, best), ".0%"),
            ),
        ),
        note=f"The strangers are {', '.join(STRANGERS)}, at small budgets. The best response to a stranger "
        "is whichever of our agents wins most often beside it. An agent that was made for it might win more.",
    )
    whole = {label: row for label, row in rows.items() if not row.startswith("partly")}
    matrix = Exhibit(
        "cross_play",
        "The cross-play matrix",
        Table(
            "",
            named("Agent", whole),
            named("Partner", {name: f"beside:{name}" for name in PARTNERS}),
            WIN_RATE,
        ),
        partial(_heat_map, whole),
        note="Roles and the first player are dealt at random, so one cell serves a pair in either order.",
    )
    gains = Exhibit(
        "partners",
        "What the champion gains by its model of the partners",
        *map(_gains, (2, 4)),
        note="Each gain is over partners=self on the same deals, in points. With four players, one champion "
        "sits among three of the partner. In the last row, the partners are champions with partners=self.",
    )
    note = (
        "Two agents play the official rules with 5 epidemics and random roles, on the same deals. They make "
        "no suggestions. Unless a row says otherwise, the champion is told nothing about its partner."
    )
    return Report(TEAMWORK, "Teamwork", "Who plays well with anyone?", note, [scores, matrix, gains])


def _seats(parameters: Parameters) -> list[Seat]:
    """Return the members of a cell's team."""
    playing = dict(playing_parameters(parameters))
    return [
        frozenset(
            (key.removeprefix(prefix), value)
            for key, value in (playing | {f"{prefix}.": name}).items()
            if key.startswith(f"{prefix}.")
        )
        for prefix, name in given_names(playing).items()
    ]


def _game_of(parameters: PlayingParameters) -> PlayingParameters:
    return frozenset(item for item in parameters if head(item[0]) != "team")


@cache
def _partners() -> dict[Seat, str]:
    pairs = {name: dict(resolve(f"{GAME} team=[random,{member}]")) for name, member in PARTNERS.items()}
    return {_seats(parameters)[1]: name for name, parameters in pairs.items()}


def _rows(games: Games) -> dict[str, str]:
    """Find the benchmark's cells, and give each the alias `ROW beside:PARTNER`.

    Return each agent's label with its ROW, the best agent first. A ROW is a number after one of three words:
    `ours` for a partner of the benchmark, `whole` for another agent that has played beside all of them, and
    `partly` for one that has played beside the strangers.
    """
    game, partners = _game_of(resolve(f"{GAME} team=[random,random]")), _partners()
    cells: dict[Seat, dict[str, list[str]]] = {seat: defaultdict(list) for seat in partners}
    names = dict(partners)
    for cell, parameters in games.cells.items():
        if parameters.get("team") and _game_of(playing_parameters(parameters)) == game:
            pair = _seats(parameters)
            for seat, name, other in zip(pair, given_names(parameters).values(), pair[::-1], strict=True):
                if other in partners:
                    names.setdefault(seat, text(name))
                    cells.setdefault(seat, defaultdict(list))[partners[other]].append(cell)
    shown = [seat for seat, own in cells.items() if seat in partners or own.keys() >= STRANGERS.keys()]
    rows = {}
    for number, seat in enumerate(shown):
        kind = "ours" if seat in partners else "whole" if len(cells[seat]) == len(PARTNERS) else "partly"
        row = f"{kind}:{number}"
        rows[_label(seat, {one: names[one] for one in shown}, is_ours=seat in partners)] = row
        for partner in PARTNERS:
            games.alias(f"{row} beside:{partner}", cells[seat][partner], of_league=False)
    means = {label: _with_strangers((), games, row) for label, row in rows.items()}
    order = sorted(rows, key=lambda label: -mean.value if (mean := means[label]) else 1)
    return {label: rows[label] for label in order}


def _label(seat: Seat, names: Mapping[Seat, str], *, is_ours: bool) -> str:
    """Return an agent's name. Unless it is ours, add the parameters in which its namesakes differ from it."""
    common = seat.intersection(*(other for other, name in names.items() if name == names[seat]))
    own = [] if is_ours else sorted(f"{key[1:] or 'class'}={text(value)}" for key, value in seat - common)
    return ", ".join([names[seat], *own])


def _best_response(games: Games, rows: Mapping[str, str], partner: str) -> str:
    """Return the cell in which one of our agents wins most often beside a partner."""
    cells = [f"{row} beside:{partner}" for row in rows.values() if row.startswith("ours")]
    return max(cells, key=lambda cell: rate.value if (rate := WIN_RATE.measure(games, cell)) else -1)


def _with_strangers(best: Sequence[str], games: Games, row: str) -> Estimate | None:
    """Return an agent's mean win rate beside the strangers, or its share of that in the `best` cells.

    A deal's games in all these cells are one sample.
    """
    cells = [games.of(cell) for cell in (*(f"{row} beside:{name}" for name in STRANGERS), *best)]
    if any(rows.empty for rows in cells) or not (mean := _mean_win_rate(cells)):
        return None
    if not best:
        return mean
    cells = on_shared_deals(cells)
    own, theirs = np.split(np.array([rows["won"] for rows in cells], float), [len(STRANGERS)])
    if not theirs.any():
        return None
    # A ratio of means varies as the mean of these does, by the delta method.
    share = own.mean() / theirs.mean()
    found = average(cells[0], lambda _: share + (own - share * theirs).mean(axis=0) / theirs.mean())
    return found and replace(found, low=max(found.low, 0.0))


def _heat_map(rows: Mapping[str, str], axes: Axes, games: Games) -> None:
    """Draw the matrix's win rates."""
    found = [[WIN_RATE.measure(games, f"{row} beside:{name}") for name in PARTNERS] for row in rows.values()]
    rates = np.array([[100 * one.value if one else np.nan for one in line] for line in found])
    axes.pcolormesh(rates, cmap="Blues", vmin=0, vmax=100, edgecolors="white", linewidth=0.5)
    for (down, across), rate in np.ndenumerate(rates):
        if not np.isnan(rate):
            colour = "white" if rate > 55 else "black"
            axes.text(across + 0.5, down + 0.5, f"{rate:.0f}", ha="center", va="center", color=colour, size=8)
    axes.set_xticks(np.arange(len(PARTNERS)) + 0.5, list(PARTNERS), rotation=40, ha="right")
    axes.set_yticks(np.arange(len(rows)) + 0.5, list(rows))
    axes.set(xlabel="Partner", ylabel="Agent", title="Win rate, in percent")
    axes.invert_yaxis()
    axes.grid(False)


def _champion_beside(partner: str, assumed: str, players: int) -> str:
    """Return the overrides of the cell in which the champion makes this assumption about its partners."""
    champion = f"{{name:champion,partners:{partner if assumed == 'named' else assumed}}}"
    others = [partner if partner == "champion" else PARTNERS[partner]] * (players - 1)
    return f"{GAME} team=[{','.join([champion, *others])}]"


def _gains(players: int) -> Table:
    """Make the table of the champion's win rates and gains beside each partner, and beside each group."""
    groups = {name: [name] for name in NAMED} | {"Mean of those five": list(NAMED)}
    groups |= {name: [name] for name in STRANGERS} | {"Mean of the strangers": list(STRANGERS)}
    groups["champion"] = ["champion"]

    def measure(group: list[str], assumed: str, is_gain: bool, games: Games, _: str) -> Estimate | None:
        if assumed == "named" and group[0] not in NAMED:
            return None
        own, before = (
            [games.of(_champion_beside(partner, one, players)) for partner in group]
            for one in (assumed, "self")
        )
        if any(rows.empty for rows in own + before * is_gain):
            return None
        return contrast(own, before, "won") if is_gain else _mean_win_rate(own)

    def metric(row: str, column: str) -> Metric:
        assumed, is_gain = column.removeprefix("Gain as ").removeprefix("Won as "), column.startswith("Gain")
        return Metric(
            "won", column, partial(measure, groups[row], assumed, is_gain), POINTS if is_gain else PERCENT
        )

    columns = ("Won as self", "Won as unknown", "Gain as unknown", "Won as named", "Gain as named")
    return Table("", labels("Partner", *groups), labels("", *columns), metric, caption=f"{players} players")


def _mean_win_rate(cells: Sequence[pd.DataFrame]) -> Estimate | None:
    """Return the win rate of one cell, or the mean of several in which a deal's games are one sample."""
    if len(cells) == 1:
        return average(cells[0], "won")
    cells = on_shared_deals(cells)
    if not len(cells[0]) or any(has_failed(rows).any() for rows in cells):
        return None
    wins = np.mean([rows["won"] for rows in cells], axis=0)
    # Without any win, the interval is that of a rate: of the deals on which some game could be won.
    return average(cells[0], lambda _: wins if wins.any() else wins > 0)
