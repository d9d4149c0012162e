"""How a search values a position: one heuristic, or a weighted compound of two."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NewType

import numpy as np

from pandemic.agents.agent import Agent, Variant
from pandemic.agents.heuristics import neill, sfikas
from pandemic.agents.heuristics.neill import CONSTANTS, Constants
from pandemic.engine.position import ONGOING, WON, Position
from pandemic.errors import InputError, quote, unknown
from pandemic.kernels.jit import inlined
from pandemic.kernels.native import Array, Record, call, record, single
from pandemic.schema.params import Between, Scalar, Share, changes, choose
from pandemic.user.heuristic import FEATURES_VERSION, Number, UserHeuristic, read_heuristic
from pandemic.user.signature import Parameter
from pandemic.user.source import digest_of

if TYPE_CHECKING:
    from pandemic.agents.learned.weights import Weights

LEARNED = "learned"  # the champion's value, with the shipped weights

HEURISTICS = {
    "win_loss": neill.win_loss,
    "subgoals": neill.subgoals,
    "preconditions": neill.preconditions,
    "loss_proximity": neill.loss_proximity,
    "informed_loss": neill.informed_loss,
    "f_od": sfikas.cures,
    "f_oA": sfikas.cure_ability,
    "f_ca": sfikas.mean_supply,
    "f_cm": sfikas.least_supply,
    "f_cp": sfikas.supply_product,
    "f_b": sfikas.outbreaks_left,
}

# Room for what a heuristic is called with: CONSTANTS, a user's ARGUMENTS, or the learned value's memory.
_INPUT = record(words=(np.int64, 1536))

# The heuristics are addresses, and the second is 0 if there is only one.
EVALUATION = record(
    first=np.int64,
    second=np.int64,
    weight=np.float64,
    wrapped=bool,
    loss_factor=np.float64,
    first_input=_INPUT,
    second_input=_INPUT,
)
Evaluation = NewType("Evaluation", Record)

Wrapper = Literal["plain", "w", "p"]


class _WithUsers(str):
    """The text of a heuristic that has a user's function or weights among its terms, and carries them."""

    terms: tuple["str | UserHeuristic | Weights", ...]

    def __eq__(self, other: object) -> bool:
        return str.__eq__(self, other) is True and self.terms == getattr(other, "terms", None)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def _one_or_two(text: str, key: str) -> str:
    names = _names(text)
    if len(names) > 2:
        raise InputError(f"{key} is one heuristic, or two joined by '+', not {quote(text)}")
    for name in names:
        if name.endswith(".py"):
            raise InputError(f"{key}: name the function too, as in {name}:function")
    terms = tuple(_term(name, key) for name in names)
    text = "+".join(term if isinstance(term, str) else name for name, term in zip(names, terms, strict=True))
    if all(isinstance(term, str) for term in terms):
        return text
    heuristic = _WithUsers(text)
    heuristic.terms = terms
    return heuristic


def _term(name: str, key: str) -> "str | UserHeuristic | Weights":
    if name.endswith(".npz"):
        return _learned().weights.read_weights(Path(name).expanduser())
    return read_heuristic(name) if ":" in name else choose(key, name, [*HEURISTICS, LEARNED])


def _learned() -> Any:
    """Imported late, so that no other agent's compiled code goes stale with the network's."""
    import pandemic.agents.learned.weights

    return pandemic.agents.learned


def _names(text: str) -> list[str]:
    """Splits at each '+' that follows a whole name: a path may have others, as in `c++/mine.py:f+f_b`."""
    names, start = [], 0
    for plus in re.finditer(r"\+", text):
        name = text[start : plus.start()].strip()
        in_path = os.path.isfile(re.split(r":|(?<=\.npz)", text[start:])[0].strip())
        if ":" in name or name.endswith(".npz") or not in_path:
            names.append(name)
            start = plus.end()
    return [*names, text[start:].strip()]


def _by_name(values: Any, key: str) -> tuple[tuple[str, Any], ...]:
    if not isinstance(values, Mapping):
        raise InputError(f"{key} must hold names and values, as in {key}.NAME=0.5, not {quote(values)}")
    return tuple(values.items())


Heuristic = Annotated[str, _one_or_two]


@dataclass(frozen=True)
class Evaluating(Agent):
    """The parameters that every agent with a heuristic has."""

    heuristic: Heuristic = "preconditions+informed_loss"
    """What values a position: a name from `pandemic list heuristics`, your own `file.py:function`, or two of
    them as `a+b`."""
    weight: Share = 2 / 3
    """The share of the first heuristic: `a+b` is weight * a + (1 - weight) * b (alpha in Neill's thesis)."""
    wrapper: Wrapper = "plain"
    """What a finished game is worth. `plain` leaves that to the heuristic. With `w` a win is 1 and a loss is
    0. With `p` a win is 1 and a loss is `loss_factor` times the heuristic's value. Inside the tree of `mcts`
    and `heuristic_uct`, `plain` acts as `w`."""
    loss_factor: Share = 0.1
    """The share of its value that a lost game keeps with `wrapper=p` (C_p in Sfikas and Liapis)."""
    variant: Variant = "as_run"
    """Whether heuristics follow their authors' programs (`as_run`) or texts (`as_printed`). As run,
    `loss_proximity` ignores the cubes, `informed_loss` counts only `constants.full_city`, `f_oA` divides its
    bonus by 4, and a colour has one more cube in `f_ca`, `f_cm` and `f_cp`."""
    constants: Constants = Constants()
    params: Annotated[Any, _by_name] = ()
    """Values for the parameters of your own heuristic, each given as `params.NAME`."""

    def __post_init__(self) -> None:
        """Checks the params, and drops those at their defaults, so that naming one makes no new cell."""
        defaults: dict[str, Number] = {}
        for user in self._users():
            for name, default in user.defaults:
                if repr(defaults.setdefault(name, default)) != repr(default):
                    raise InputError(
                        f"two heuristics share the parameter {name}, so it needs one default, "
                        f"not {defaults[name]} and {default}"
                    )
        changed = []
        for name, given in sorted(self.params):
            if name not in defaults:
                error = unknown("key", f"params.{name}", (f"params.{known}" for known in defaults))
                raise error if defaults else InputError(f"{error}: no heuristic of yours has parameters here")
            value = Parameter(name, type(defaults[name]), defaults[name]).convert(given, f"params.{name}")
            if isinstance(value, int):  # it travels as a float
                Between(-(2**53), 2**53)(value, f"params.{name}")
            changed += [(name, value)] if value != defaults[name] else []
        object.__setattr__(self, "params", tuple(changed))

    def built_in(self) -> Agent:
        stand_ins: dict[str, Any] = dict.fromkeys(self._with_users(), "preconditions")
        return replace(self, params=(), **stand_ins) if self._users() else self

    def compile(self) -> None:
        for user in self._users():
            user.compiled()

    def parameters(self, prefix: str) -> dict[str, Scalar]:
        parameters = super().parameters(prefix)
        del parameters[f"{prefix}.params"]
        if files := [term for term in self._terms() if not isinstance(term, str)]:
            values = dict(pair for user in self._users() for pair in user.defaults) | dict(self.params)
            parameters |= {f"{prefix}.{field}": str(text) for field, text in self._with_users().items()}
            parameters |= {f"{prefix}.params.{name}": value for name, value in values.items()}
            parameters[f"{prefix}.source_hash"] = digest_of(*(file.digest for file in files))[:8]
        return parameters

    def identity(self) -> Any:
        by_content = {
            field: [term if isinstance(term, str) else term.digest for term in heuristic.terms]
            for field, heuristic in self._with_users().items()
        }
        return [self.name, changes(self) | by_content]

    def versions(self) -> dict[str, int]:
        versions = super().versions() | ({"features": FEATURES_VERSION} if self._users() else {})
        if LEARNED in self._terms():  # by content, so that no new weights can ship under an old version
            versions[LEARNED] = int(_learned().weights.shipped_weights().digest[:7], 16)
        return versions

    def evaluation(self, heuristic: str) -> Evaluation:
        evaluation = single(
            EVALUATION,
            weight=self.weight,
            wrapped=self.wrapper != "plain",
            loss_factor=self.loss_factor if self.wrapper == "p" else 0.0,
        )
        for place, term in zip(("first", "second"), _terms_of(heuristic), strict=False):
            term = _learned().weights.shipped_weights() if term == LEARNED else term
            if isinstance(term, str):
                constants = single(CONSTANTS, as_run=self.variant == "as_run", **vars(self.constants))
                set_term(evaluation, place, HEURISTICS[term].address, constants)
            elif isinstance(term, UserHeuristic):
                set_term(
                    evaluation, place, term.compiled().address, term.compiled().arguments(dict(self.params))
                )
            else:
                set_term(evaluation, place, _learned().value.learned.address, term.judge())
        return evaluation[0]

    def _with_users(self) -> dict[str, _WithUsers]:
        return {field: value for field, value in vars(self).items() if isinstance(value, _WithUsers)}

    def _users(self) -> list[UserHeuristic]:
        return [term for term in self._terms() if isinstance(term, UserHeuristic)]

    def _terms(self) -> list[Any]:
        heuristics = (value for field, value in vars(self).items() if field.endswith("heuristic"))
        return [term for heuristic in heuristics for term in _terms_of(heuristic)]


def _terms_of(heuristic: str) -> Sequence[Any]:
    return heuristic.terms if isinstance(heuristic, _WithUsers) else heuristic.split("+")


def set_term(evaluation: Array, place: str, function: int, given: Array) -> None:
    """Makes a heuristic the `first` or the `second` of an evaluation."""
    evaluation[place] = function
    evaluation[0][f"{place}_input"]["words"][: given.nbytes // 8] = np.frombuffer(given.tobytes(), np.int64)


@inlined
def evaluate(evaluation: Evaluation, state: Position) -> float:
    value = call(evaluation.first, np.float64, (state, evaluation.first_input))
    if evaluation.second:
        other = call(evaluation.second, np.float64, (state, evaluation.second_input))
        value = evaluation.weight * value + (1.0 - evaluation.weight) * other
    if evaluation.wrapped and state.outcome != ONGOING:
        return 1.0 if state.outcome == WON else evaluation.loss_factor * value
    return value
