"""A user's heuristic: `def name(state, parameter=default, ...)`, with the text of its file."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from pandemic.user.faults import MAX_PARAMETERS, Defaults, Number
from pandemic.user.signature import function_signature
from pandemic.user.source import Module, digest_of, read_module, split_name

if TYPE_CHECKING:
    from pandemic.user.compiler import Compiled

FEATURES_VERSION = 1  # raise it when a function of pandemic.features gives another answer


@dataclass(frozen=True)
class UserHeuristic:
    module: Module
    function: str
    digest: str
    defaults: Defaults

    def compiled(self) -> "Compiled":
        from pandemic.user.compiler import compiled  # late: built-in heuristics need none of it

        return compiled(self.module, self.function, self.digest, self.defaults)


def read_heuristic(name: str) -> UserHeuristic:
    """From `file.py:function` or `package.module:function`."""
    place, function = split_name(name)
    return _checked(read_module(place), function)


@lru_cache(maxsize=64)
def _checked(module: Module, name: str) -> UserHeuristic:
    from pandemic.user.extract import Namespace, find_function  # late: built-in heuristics need none of it

    node = find_function(module, name)
    given = node.args
    if not (given.posonlyargs or given.args) or given.vararg or given.kwarg:
        raise module.error(node.lineno, "a heuristic takes the state, and then parameters with defaults")
    parameters = list(function_signature(module, node).parameters.values())
    if len(parameters) > MAX_PARAMETERS:
        raise module.error(node.lineno, f"a heuristic may have {MAX_PARAMETERS} parameters at most")
    values = Namespace(module, "checked", lambda function: function).get(name, node.lineno).__defaults__ or ()
    values = [*[None] * len(parameters), *values][len(values) :]
    defaults = []
    for parameter, value in zip(parameters, values, strict=True):
        if not isinstance(value, Number) or not abs(value) <= 2**53:
            raise module.error(
                parameter.line, f"{parameter.name} needs a number, True or False as its default"
            )
        default = float(value) if isinstance(value, float) or parameter.kind is float else value
        defaults.append((parameter.name, default))
    return UserHeuristic(module, name, digest_of(name, module.text), tuple(defaults))
