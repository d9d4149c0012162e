"""The course report of Kallinteris, Misokalos and Orfanoudakis on a utility agent."""

from analysis.reports.estimates import Estimate
from analysis.reports.exhibits import Check, Claim, Exhibit, Report, Table, axis, measures, numbers
from analysis.reports.games import Games
from analysis.reports.metrics import (
    CURES,
    LOST_TO,
    PERCENT,
    SECONDS,
    WIN_RATE,
    Metric,
    cubes_left,
    gap,
    mean,
    times,
)

FULL = "rules=utility agent=utility suggestions=true"
STATIC, LOOSE = "agent.disease_score=static", "agent.flight_rule=loose"
EXAMPLE = "agent=baseline suggestions=false"
EPIDEMICS = axis("Epidemics", "epidemics", [2, 3, 4, 5])
HARD = EPIDEMICS.overrides[2:]
RESULTS = measures(
    *(WIN_RATE, LOST_TO["cubes"], LOST_TO["outbreaks"], LOST_TO["deck"], CURES),
    mean("cubes_left", "Cubes left", cubes_left, ".1f"),
)
_BATCH = 1000


def _spread_of_batches(games: Games, overrides: str) -> Estimate | None:
    won = games.of(overrides)["won"].to_numpy()
    batches = won[: len(won) // _BATCH * _BATCH].reshape(-1, _BATCH).mean(axis=1)
    return Estimate(float(batches.std(ddof=1)), games=len(batches) * _BATCH) if len(batches) > 1 else None


EXHIBITS = (
    Exhibit(
        "table_example_agent",
        "The course's example agent",
        Table(f"{FULL} {EXAMPLE}", axis("Epidemics", "epidemics", [3, 4]), RESULTS),
    ),
    Exhibit(
        "table_static_treatment",
        "The agent with a static disease score",
        Table(f"{FULL} {STATIC}", EPIDEMICS, RESULTS),
    ),
    Exhibit("table_full_agent", "The complete agent", Table(FULL, EPIDEMICS, RESULTS)),
    Exhibit(
        "text_run_to_run_deviation",
        "Spread between batches of 1,000 games",
        numbers(
            FULL, Metric("batch_deviation", "Standard deviation of the win rate", _spread_of_batches, PERCENT)
        ),
        note="At 4 epidemics. It takes two batches at least.",
    ),
    Exhibit(
        "text_compute_cost",
        "The cost of the looser flight rule",
        numbers(
            f"{FULL} {LOOSE}",
            times("time_over_strict", "CPU time, in times the strict rule's", SECONDS, FULL),
        ),
    ),
    Exhibit(
        "text_treat_score_range",
        "The range of a treatment's score",
        reason="It is in the units of a formula that the report does not give.",
    ),
)

CLAIMS = (
    Claim(
        "The agent wins more than the example agent.",
        Check("Gain at 3 and 4 epidemics", FULL, gap("", EXAMPLE, EPIDEMICS.overrides[1:3]), above=0),
    ),
    Claim(
        "The dynamic disease score loses fewer games to outbreaks and cubes than the static one.",
        Check(
            "Change at 2 to 5 epidemics",
            FULL,
            gap("", STATIC, EPIDEMICS.overrides, lambda games: games["outcome"].isin(["outbreaks", "cubes"])),
            below=0,
        ),
    ),
    Claim(
        "With fewer epidemics, more games end for want of cards.",
        Check(
            "2 epidemics over 5",
            FULL,
            gap("epidemics=2", "epidemics=5", of=lambda g: g["outcome"] == "deck"),
            0,
        ),
    ),
    Claim(
        "The looser flight rule wins more hard games.",
        Check("Gain at 4 and 5 epidemics", FULL, gap(LOOSE, "", HARD), above=0),
    ),
)

QUESTIONS = (
    Claim(
        "The dynamic disease score also wins more hard games.",
        Check("Gain at 4 and 5 epidemics", FULL, gap("", STATIC, HARD), above=0),
    ),
    Claim(
        "Where hands are hidden, suggestions win more hard games.",
        Check("Gain at 4 and 5 epidemics", FULL, gap("", "suggestions=false", HARD), above=0),
    ),
)

REPORT = Report(
    "utility",
    "Kallinteris et al. 2019",
    "Andreas Kallinteris, Ioannis Misokalos and Stavros Orfanoudakis, CS517 Pandemic Report (2019)",
    "The report gives neither its rules, nor its disease score, nor most of its weights, and its agent is "
    "not public. Ours is rebuilt, and plays the rules of a public copy of the course's engine, so a "
    "difference here is no fault of the report.",
    EXHIBITS,
    CLAIMS,
    QUESTIONS,
)
