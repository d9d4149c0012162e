import numpy as np
import pytest

from sweeps.bench import large_cluster, racing
from sweeps.tune.figures import section
from sweeps.tune.proposals import Proposer
from sweeps.tune.race import Race, Schedule
from sweeps.tune.space import read_space
from sweeps.tune.surface import Candidate, Surface


class Formula:
    """A track whose scores are a function of the values, with a little noise."""

    def __init__(self, score, *, cost=lambda values: None, admits=lambda values: True):
        self.score, self.cost, self.admits = score, cost, admits
        self.rng, self.played = np.random.default_rng(0), 0

    def start(self, step):
        pass

    def finish(self, step):
        self.played += sum(len(deals) for _, deals in step)
        return [self.score(one.values) + 0.1 * self.rng.standard_normal(len(deals)) for one, deals in step]


def race(space, track, sampler="cmaes", budget=600, scores=1):
    space, schedule = read_space(space), Schedule.of(budget)
    run = Race(space, schedule, Proposer(space, sampler, 0, schedule.size, scores), track)
    return run, run.run()


@pytest.mark.parametrize("sampler", ["cmaes", "tpe", "random"])
def test_each_sampler_nears_a_known_best_within_the_budget(sampler):
    space = {
        "x": {"float": [0.001, 10], "log": True, "when": {"kind": "b"}},
        "kind": {"choice": ["a", "b"]},
        "n": {"int": [1, 9]},
    }
    track = Formula(lambda v: ("x" in v and 2 - abs(np.log10(v["x"]) + 1) / 2) - abs(v.get("n", 0) - 7) / 4)
    run, (winner,) = race(space, track, sampler)
    assert track.score(winner.values) > 1.6  # The best is 2, and the other kind has at most 0.
    assert 595 <= track.played == run.spent <= 600
    assert all(("x" in one.values) == (one.values["kind"] == "b") for one in run.candidates[1:])
    deals = sorted(one.deals for one in run.candidates)
    assert winner.deals == deals[-1] > 4 * deals[len(deals) // 2]


@pytest.mark.parametrize("sampler", ["cmaes", "tpe", "random"])
def test_the_same_scores_give_the_same_proposals(sampler):
    space = {"x": {"float": [0, 1]}, "y": {"float": [0, 1]}, "kind": {"choice": ["a", "b"]}}
    first, second = (race(space, Formula(lambda v: v.get("x", 0)), sampler, 200)[0] for _ in range(2))
    assert list(map(vars, first.candidates)) == list(map(vars, second.candidates))


def test_a_small_space_spends_the_budget_on_its_few_candidates():
    run, (winner,) = race({"n": {"int": [1, 3]}}, Formula(lambda v: -abs(v.get("n", 9) - 2) / 20), "random")
    assert (len(run.candidates), winner.values) == (4, {"n": 2})
    assert run.spent >= 598


def test_a_starting_point_that_is_best_wins():
    _, (winner,) = race({"x": {"float": [0, 1]}}, Formula(lambda v: v["x"] / 4 if v else 0.5))
    assert winner.values == {}


def test_refused_candidates_play_nothing():
    track = Formula(lambda v: v.get("x", 0), admits=lambda v: v["x"] < 0.6)
    run, (winner,) = race({"x": {"float": [0, 1]}}, track)
    assert 0.5 < winner.values["x"] < 0.6
    assert all(one.values["x"] < 0.6 for one in run.candidates[1:])


def test_the_front_spans_the_costs_and_holds_no_dominated_candidate():
    space = {"n": {"int": [1, 1000], "log": True}, "x": {"float": [0, 1]}}
    track = Formula(
        lambda v: np.log10(v.get("n", 10)) - abs(v.get("x", 0) - 0.5), cost=lambda v: v.get("n", 10)
    )
    _, front = race(space, track, "tpe", scores=2)
    costs, scores = [one.cost for one in front], [track.score(one.values) for one in front]
    assert len(front) >= 4
    assert costs == sorted(set(costs), reverse=True) and scores == sorted(scores, reverse=True)
    assert costs[0] > 30 * costs[-1]


def test_the_surface_finds_which_parameter_matters():
    space = read_space({"x": {"float": [0, 1]}, "idle": {"float": [0, 1]}})
    rng, candidates = np.random.default_rng(0), []
    for x, idle in rng.random((200, 2)):
        wins = rng.binomial(30, 0.1 + 0.4 * x)
        candidates.append(Candidate({"x": x, "idle": idle}, 0, deals=30, total=wins, squares=wins))
    surface = Surface(space, candidates)
    spans = [np.ptp(section(surface, {"x": 0.5, "idle": 0.5}, key, space[key])[1]) for key in space]
    assert spans == pytest.approx([0.4, 0], abs=0.06)
    errors = np.array([(surface.estimates[one], one.mean) for one in candidates]).T
    errors -= [0.1 + 0.4 * one.values["x"] for one in candidates]
    assert errors[0].std() < errors[1].std() / 3


def test_racing_matches_fixed_size_evaluation_with_a_third_of_the_games():
    """A short form of the benchmark, with the fixed size that does best there."""
    raced = np.mean([racing.racing("cmaes", 1500, seed) for seed in range(12)])
    fixed = np.mean([racing.fixed_size("cmaes", 4500, seed, 50) for seed in range(12)])
    assert raced < fixed + 0.01


def test_a_long_search_keeps_a_thousand_cores_busy():
    busy, _ = large_cluster.simulate(1000, 300_000, 1, "random", candidates=120, thinking=False)
    assert busy > 0.9
