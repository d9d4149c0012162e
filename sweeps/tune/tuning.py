"""A whole search: race, confirm, report."""

import statistics
from pathlib import Path

from analysis.folder.names import EARLIER_SEARCHES, SEARCH
from pandemic.errors import InputError
from sweeps.progress import counted, say
from sweeps.running.column import Column
from sweeps.running.driver import Driver
from sweeps.running.dry_run import PROBE_SECONDS, probe
from sweeps.storage import provenance
from sweeps.storage.files import next_number
from sweeps.tune.proposals import Proposer
from sweeps.tune.race import ON_FRONT, Race
from sweeps.tune.record import SearchRecord, read_record
from sweeps.tune.report import PRODUCTS, write_report
from sweeps.tune.search import Search
from sweeps.tune.track import GameTrack


def tune(search: Search, objective: Column, driver: Driver) -> None:
    out, track = search.sweep.out, GameTrack(search, objective, driver)
    identity = search.identity() | ({"metric_hash": objective.source_hash} if objective.source_hash else {})
    objective.keep_source(driver.store)
    record = read_record(out)
    if record and not record.is_of(identity):
        say(f"{out} held another search. Its files are now in {_set_aside(out)}, and its games are reused.")
        record = None
    elif not record and any((out / name).exists() for name in (*PRODUCTS, SEARCH)):
        say(
            f"{out / SEARCH} is missing or damaged, so the search is made again from the stored games. "
            f"Its earlier files are now in {_set_aside(out)}."
        )
    record = record or SearchRecord(
        identity, provenance.software() | {"optuna": provenance.release("optuna")}
    )
    if not record.winners:
        driver.planned = search.method.budget + _confirmation_games(search)
        _race(search, track, record)
    say(f"Confirming on {counted(search.sweep.options.games, 'fresh deal')}.")
    driver.planned = 0
    record.confirmations = track.confirm([record.candidates[winner].values for winner in record.winners])
    record.save(out)
    write_report(search, record)


def _race(search: Search, track: GameTrack, record: SearchRecord) -> None:
    """A stopped race is run again from its start. Its games are stored, so that takes no play."""
    race, earlier = Race(search.space, search.schedule, _proposer(search), track), record.candidates
    say(_outline(search))

    def save(generation: int | None = None) -> None:
        if any(now.values != then.values for now, then in zip(race.candidates, earlier, strict=False)):
            then = ", ".join(
                f"{name} {record.software.get(name)}" for name in ("pandemic-ai", "optuna", "numpy")
            )
            raise InputError(
                f"this search would now propose other candidates than it did. Finish it with {then}, "
                f"or remove {search.sweep.out / SEARCH} to begin anew"
            )
        if len(race.candidates) > len(earlier) or generation is None:
            record.candidates = race.candidates
            record.save(search.sweep.out)
            if generation is not None:
                say(f"Generation {generation + 1} of {search.schedule.generations}.")

    record.winners = [race.candidates.index(winner) for winner in race.run(save)]
    save()


def _proposer(search: Search) -> Proposer:
    method = search.method
    return Proposer(
        search.space, search.sampler, method.search_seed, search.schedule.size, 1 + bool(method.cost)
    )


def _set_aside(out: Path) -> Path:
    earlier = out / EARLIER_SEARCHES
    (target := earlier / next_number(earlier)).mkdir()
    for name in (*PRODUCTS, SEARCH):
        if (out / name).exists():
            (out / name).rename(target / name)
    return target


def _confirmation_games(search: Search) -> int:
    agents = 1 + (ON_FRONT if search.method.cost else 1)
    return agents * search.sweep.options.games * len(search.sweep.matches)


def _outline(search: Search) -> str:
    schedule, settings = search.schedule, len(search.sweep.matches)
    return (
        f"{search.sampler} proposes {counted(schedule.generations, 'generation')} of {schedule.size}. "
        f"Each candidate plays {schedule.heat:,} deals or more in {counted(settings, 'game setting')}, "
        f"within a budget of {search.method.budget:,} games."
    )


def dry_run(search: Search) -> None:
    width = max(map(len, search.space))
    for key, parameter in search.space.items():
        now = search.start.get(key)
        print(f"{key:{width}}  {parameter}; now {f'{now:g}' if isinstance(now, float) else now}")
    print(f"\nObjective: {search.method.direction} {search.method.objective}.\n{_outline(search)}")
    print(f"Confirmation takes at most {_confirmation_games(search):,} more.")
    first = [values for values in _proposer(search).ask()[:20] if search.admits(values)]
    sample = [match for values in first for match in search.matches(values)]
    costs = probe(sample, search.seeds(range(1000)), min(search.sweep.options.time_limit, PROBE_SECONDS))
    if not costs:
        print("No estimate: the probe's games failed.")
        return
    each = [seconds for seconds, _ in costs.values()]
    minutes = statistics.mean(each) * (search.method.budget + _confirmation_games(search)) / 60
    print(f"A game of the first candidates takes {min(each):.2g} to {max(each):.2g} s:", end=" ")
    print(f"about {minutes:,.{0 if minutes >= 10 else 1}f} core-minutes in all.")
