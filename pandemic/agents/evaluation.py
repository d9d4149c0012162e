"""How a search values a position: one heuristic, or a weighted compound of two."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from pandemic.agents import heuristics
from pandemic.agents.agent import Agent
from pandemic.agents.heuristics import CONSTANTS, Constants
from pandemic.agents.rhea import evaluations
from pandemic.engine.state import ONGOING, WON
from pandemic.errors import InputError, quote
from pandemic.jit import inlined
from pandemic.native import Record, call, record, single
from pandemic.params import Share, choose

HEURISTICS = {
    "win_loss": heuristics.win_loss,
    "subgoals": heuristics.subgoals,
    "preconditions": heuristics.preconditions,
    "loss_proximity": heuristics.loss_proximity,
    "informed_loss": heuristics.informed_loss,
    "f_od": evaluations.cures,
    "f_oA": evaluations.cure_ability,
    "f_ca": evaluations.mean_supply,
    "f_cm": evaluations.least_supply,
    "f_cp": evaluations.supply_product,
    "f_b": evaluations.outbreaks_left,
}

# The heuristics are addresses, and the second is 0 if there is only one.
EVALUATION = record(
    first=np.int64,
    second=np.int64,
    weight=np.float64,
    wrapped=bool,
    loss_factor=np.float64,
    constants=CONSTANTS,
)

Wrapper = Literal["plain", "w", "p"]


def _one_or_two(text: str, key: str) -> str:
    if text.count("+") > 1:
        raise InputError(f"{key} is one heuristic, or two joined by '+', not {quote(text)}")
    return "+".join(choose(key, name.strip(), HEURISTICS) for name in text.split("+"))


Heuristic = Annotated[str, _one_or_two]


@dataclass(frozen=True)
class Evaluating(Agent):
    """The parameters that every agent with a heuristic has."""

    heuristic: Heuristic = "preconditions+informed_loss"
    weight: Share = 2 / 3  # of the first heuristic in a compound
    wrapper: Wrapper = "plain"  # with w or p a win is worth 1; a loss is worth 0 with w, and less with p
    loss_factor: Share = 0.1  # the part of a lost game's value that p keeps
    variant: Literal["as_run", "as_printed"] = "as_run"
    constants: Constants = Constants()

    def evaluation(self, heuristic: str) -> Record:
        first, *second = (HEURISTICS[name].address for name in heuristic.split("+"))
        constants = single(CONSTANTS, as_run=self.variant == "as_run", **vars(self.constants))
        return single(
            EVALUATION,
            first=first,
            second=second or 0,
            weight=self.weight,
            wrapped=self.wrapper != "plain",
            loss_factor=self.loss_factor if self.wrapper == "p" else 0.0,
            constants=constants,
        )[0]


@inlined
def evaluate(evaluation: Record, state: Record) -> float:
    value = call(evaluation.first, np.float64, (state, evaluation.constants))
    if evaluation.second:
        other = call(evaluation.second, np.float64, (state, evaluation.constants))
        value = evaluation.weight * value + (1.0 - evaluation.weight) * other
    if evaluation.wrapped and state.outcome != ONGOING:
        return 1.0 if state.outcome == WON else evaluation.loss_factor * value
    return value
