"""Reads a course from its file and the command line."""

from collections.abc import Sequence
from dataclasses import fields

from pandemic.errors import unknown
from pandemic.schema.params import build
from sweeps.planning.files import SHIPPED, find_config, read_mapping
from sweeps.planning.overrides import parse_value, split_words
from sweeps.planning.run_options import RunOptions
from sweeps.train.course import RUNNING_KEYS, Course


def read_course(name: str, words: Sequence[str]) -> tuple[Course, RunOptions]:
    path = find_config("course", name, SHIPPED / "train")
    values = read_mapping(path) | {key: parse_value(key, text) for key, text in split_words(words).items()}
    known = [*RUNNING_KEYS, *(field.name for field in fields(Course))]
    for key in values:
        if key not in known:
            raise unknown("key", key, known)
    running = {"out": f"results/runs/train_{path.stem}"} | {
        key: values.pop(key) for key in RUNNING_KEYS if key in values
    }
    return build(Course, values), build(RunOptions, running)
