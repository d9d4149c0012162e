"""Finds whether a user's code builds on our agents or heuristics, without running it."""

import ast
from functools import lru_cache

from pandemic.user.source import MAX_MODULES, Module

_MAKERS = {"make_agent", "make_heuristic"}


@lru_cache(maxsize=2 * MAX_MODULES)
def uses_built_in_parts(module: Module) -> bool:
    """A function of the user's own with such a name does not count."""
    nodes = list(ast.walk(module.tree))
    packages, members = {"pandemic"}, set()
    for node in nodes:
        if isinstance(node, ast.Import):
            packages |= {alias.asname for alias in node.names if alias.name == "pandemic" and alias.asname}
        elif isinstance(node, ast.ImportFrom) and node.module == "pandemic" and not node.level:
            members |= {alias.name for alias in node.names}
    if "*" in members:
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        members |= names - {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in packages:
            members.add(node.attr)
    return bool(members & _MAKERS)
