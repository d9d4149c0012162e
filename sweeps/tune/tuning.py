"""A whole search: race, confirm, ablate, report."""

from itertools import pairwise
from statistics import fmean
from typing import Any

from analysis.cells.labels import text
from analysis.progress import counted, say
from analysis.results.folder import Place
from analysis.results.launches import software
from analysis.results.names import EARLIER_SEARCHES, SEARCH, SEARCH_PRODUCTS
from analysis.results.records import next_number
from pandemic.errors import InputError
from sweeps.tune.ablation import joined, path
from sweeps.tune.luck import takes_out_luck
from sweeps.tune.proposals import Proposer
from sweeps.tune.race import ON_FRONT, Race, generation_sizes
from sweeps.tune.record import SearchRecord, read_record
from sweeps.tune.report import Ablation, keep_search_file, write_report
from sweeps.tune.search import Search
from sweeps.tune.space import applying, count_candidates
from sweeps.tune.study import StudyFile
from sweeps.tune.surface import Surface, fitted
from sweeps.tune.track import GameTrack
from sweeps.workers.driver import Driver
from sweeps.workers.dry_run import print_bill
from sweeps.workers.probe import probe
from sweeps.workers.scoring import Column
from sweeps.workers.stepwise_runs import GameFailed


def _identity(search: Search, objective: Column) -> dict[str, Any]:
    return search.identity() | ({"metric_hash": objective.source_hash} if objective.source_hash else {})


def tune(search: Search, objective: Column, driver: Driver) -> None:
    """Run or resume a search: race the candidates, confirm the winner, play the ablation, and report."""
    out = search.sweep.out
    identity, record = _identity(search, objective), read_record(out)
    objective.keep_source(driver.store)
    if record:
        record.search = search.retyped_identity(record.search)
    if record and not record.is_of(identity):
        say(f"{out} held another search. Its files are now in {_set_aside(out)}, and its games are reused.")
        record = None
    elif not record and any((out / name).exists() for name in (*SEARCH_PRODUCTS, SEARCH)):
        say(
            f"{out / SEARCH} is missing or damaged, so the search is made again from the stored games. "
            f"Its earlier files are now in {_set_aside(out)}."
        )
    record = record or SearchRecord(identity, software())
    for candidate in record.candidates:
        candidate.values = search.retyped(candidate.values)
    if record.without_luck is None and not record.winners:
        record.without_luck = takes_out_luck(search)
    track = GameTrack(search, objective, driver, without_luck=bool(record.without_luck))
    keep_search_file(search)
    study = StudyFile(search)
    if not record.winners:
        driver.planned = search.method.budget + _confirmation_games(search)
        _race(search, track, record, study)
    driver.planned = 0
    surface = fitted(search.space, search.starts[0], [one.values for one in record.candidates], record.heats)
    study.update(record)
    ablation = _confirm(search, track, record, surface)
    study.update(record)
    write_report(search, record, ablation, surface)


def _race(search: Search, track: GameTrack, record: SearchRecord, study: StudyFile) -> None:
    """Run the race, and save its record after each generation.

    A stopped race runs again from its start. Its games are stored, so they are not played again.
    """
    race = Race(search.space, search.starts, search.method, search.deals, track)
    earlier = list(record.candidates)
    if search.method.sampler in ("cmaes", "tpe"):
        say(f"sampler={search.method.sampler} runs the default method, so you can leave it out.")
    say(_outline(search, without_luck=bool(record.without_luck)))

    def save(generation: int | None = None) -> None:
        has_changed = any(
            now.values != then.values for now, then in zip(race.candidates, earlier, strict=False)
        )
        if has_changed and any(candidate.failed for candidate in earlier):
            say("Games that had failed were played again, so the search goes another way from here.")
            earlier.clear()
        elif has_changed:
            then = ", ".join(
                f"{name} {record.software.get(name)}"
                for name in ("pandemic-ai", "numpy")
                if name in record.software
            )
            raise InputError(
                f"this search would now propose other candidates than it did. Finish it with {then}, "
                f"or remove {search.sweep.out / SEARCH} to begin anew"
            )
        if len(race.candidates) >= len(earlier) or generation is None:
            record.candidates, record.heats = race.candidates, race.heats
            record.save(search.sweep.out)
            study.update(record)
            if generation is not None:
                say(f"Generation {generation + 1} of {len(race.sizes)}.")

    record.winners = race.run(save)
    save()
    if not record.winners:
        raise GameFailed(
            f"every candidate had a failed game, so none has a mean of {search.method.objective}"
        )


def _confirm(search: Search, track: GameTrack, record: SearchRecord, surface: Surface) -> Ablation | None:
    """Play the winners against the starting point on fresh deals, and store the results in the record.

    Also play the steps from the starting point to the strongest winner. Return their results, or None if the
    ablation is skipped.
    """
    winners, games = [record.candidates[place].values for place in record.winners], search.sweep.options.games
    steps = path(search.space, search.starts[0], winners[0], surface, search.admits)
    deals = search.method.ablation
    if deals is None:
        deals = min(games, search.deals // 2 // max(len(steps) - 1, 1))
    agents = [joined(steps[:count]) for count in range(len(steps) + 1)] if deals and steps else []
    say(f"Confirming on {counted(games, 'fresh deal')}.")
    track.request([{}, *winners], games)
    if agents:
        say(f"The ablation plays {counted(len(steps), 'step')} on {counted(deals, 'fresh deal')}.")
        track.request(agents, deals)
    record.confirmations = [track.compare({}, winner, games, 0.05 / len(winners)) for winner in winners]
    record.save(search.sweep.out)
    measured = [track.compare(before, after, deals, 0.05) for before, after in pairwise(agents)]
    return list(zip(steps, measured, strict=False)) if deals else None


def _set_aside(out: Place) -> Place:
    earlier = out / EARLIER_SEARCHES
    (target := earlier / next_number(earlier.path)).path.mkdir()
    for name in (*SEARCH_PRODUCTS, SEARCH):
        if (out / name).exists():
            (out.path / name).rename(target.path / name)
    return target


def _confirmation_games(search: Search) -> int:
    agents = 1 + (ON_FRONT if search.method.cost else 1)
    return agents * search.sweep.options.games * len(search.sweep.matches)


def _outline(search: Search, *, without_luck: bool) -> str:
    sizes = generation_sizes(search.method, search.deals)
    settings = counted(len(search.sweep.matches), "game setting")
    start = applying(search.space, search.starts[0])
    is_start_outside = not all(search.space[key].holds(value) for key, value in start.items())
    most = sum(sizes) + len(search.starts)
    candidates = min(count_candidates(search.space, most) + is_start_outside, most)
    return (
        f"Up to {candidates:,} candidates play in {len(sizes)} generations, about "
        f"{counted(search.deals // candidates, 'deal')} each in {settings}, "
        f"within a budget of {search.method.budget:,} games."
        + (" The luck of the cards is taken out of their results." if without_luck else "")
    )


def _ablation_games(search: Search) -> int:
    """Return the most games that the ablation can take."""
    settings, between = len(search.sweep.matches), len(search.space) - 1
    if (deals := search.method.ablation) is None:
        return min(between * settings * search.sweep.options.games, search.method.budget // 2)
    return settings * (between * deals + 2 * max(deals - search.sweep.options.games, 0))


def dry_run(search: Search) -> None:
    """Print what a search would try, with an estimate of its time from a few games."""
    width = max(map(len, search.space))
    for key, parameter in search.space.items():
        now = search.start.get(key)
        print(f"{key:{width}}  {parameter}; now {text(now) or 'null'}")
    for start in search.other_starts:
        print("Also starts from", " ".join(f"{key}={value}" for key, value in start.items()) or "the same")
    for rule in search.forbidden:
        print("Forbidden:", rule.condition)
    print(f"\nObjective: {search.method.direction} {search.method.objective}.")
    print(_outline(search, without_luck=takes_out_luck(search)))
    confirmation, ablation = _confirmation_games(search), _ablation_games(search)
    print(f"Confirmation takes at most {confirmation:,} more, and the ablation {ablation:,}.")
    first = Proposer(search.space, search.starts, search.method.search_seed, search.admits).draw(20)
    sample, options = [match for values in first for match in search.matches(values)], search.sweep.options
    probed = probe(sample, {match.id: search.seeds(range(1000)) for match in sample}, options)
    if not probed.costs:
        print("No estimate: the probe's games failed.")
        return
    each = [cost.seconds for cost in probed.costs.values()]
    games = search.method.budget + confirmation + ablation
    minutes = fmean(each) * games / 60
    print(f"A game of the first candidates takes {min(each):.2g} to {max(each):.2g} s:", end=" ")
    print(f"about {minutes:,.{0 if minutes >= 10 else 1}f} core-minutes in all.")
    print_bill([(games / len(each), cost) for cost in probed.costs.values()], probed)
