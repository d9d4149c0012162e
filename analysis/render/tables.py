"""A grid of text as Markdown or LaTeX. Whatever it holds stays text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

DAGGER = "\N{DAGGER}"
Labels = tuple[str, ...]  # Of one row or column, from the outermost level to the innermost.


class Words(NamedTuple):
    text: str
    face: Literal["plain", "bold", "italic", "raised"] = "plain"


Lines = Sequence[Sequence[Words]]  # Of one entry. All but the first are in small print.


@dataclass(frozen=True)
class Grid:
    title: str
    headings: Labels  # Of the rows' labels.
    rows: Sequence[Labels]
    columns: Sequence[Labels]
    entries: Sequence[Sequence[Lines]]  # By row, then by column.
    note: str = ""
    footnotes: Mapping[str, str] = field(default_factory=dict)  # By their marks.


def spans(columns: Sequence[Labels]) -> list[list[tuple[str, int]]]:
    """For each level of the columns' labels: a label, and how many columns it spans."""
    return [
        [(key[-1], len(list(run))) for key, run in groupby(labels[: level + 1] for labels in columns)]
        for level in range(max(map(len, columns), default=0))
    ]


def unrepeated(rows: Sequence[Labels]) -> list[list[str]]:
    """The rows' labels, less those that the row above has already said."""
    return [
        ["" if labels[: i + 1] == above[: i + 1] else label for i, label in enumerate(labels)]
        for labels, above in zip(rows, [(), *rows], strict=False)
    ]


_MARKDOWN_FACES = {"plain": "{}", "bold": "**{}**", "italic": "*{}*", "raised": "<sup>{}</sup>"}


def markdown(grid: Grid) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~!#])", r"\\\1", text)

    def entry(lines: Lines) -> str:
        return "<br>".join(
            "".join(_MARKDOWN_FACES[face].format(escaped(text)) for text, face in line if text)
            for line in lines
        )

    head = [*grid.headings, *(", ".join(labels) for labels in grid.columns)]
    rows = [
        list(map(escaped, head)),
        ["---"] * len(grid.headings) + ["---:"] * len(grid.columns),
        *(
            [*map(escaped, labels), *map(entry, entries)]
            for labels, entries in zip(unrepeated(grid.rows), grid.entries, strict=True)
        ),
    ]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    footnotes = (f"<sup>{mark}</sup> {escaped(text)}." for mark, text in grid.footnotes.items())
    parts = [f"### {escaped(grid.title)}", table, escaped(grid.note), *footnotes]
    return "\n\n".join(filter(None, parts)) + "\n"


_LATEX_LETTERS = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    **{letter: f"{{{letter}}}" for letter in "[]*-`!?"},  # After \\, or in pairs, these mean something else.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    DAGGER: r"\dag{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_LATEX_FACES = {
    "plain": "{}",
    "bold": r"\textbf{{{}}}",
    "italic": r"\textit{{{}}}",
    "raised": r"\textsuperscript{{{}}}",
}


def latex(grid: Grid) -> str:
    def escaped(text: str) -> str:
        return "".join(_LATEX_LETTERS.get(letter, letter) for letter in text)

    def said(line: Sequence[Words]) -> str:
        return "".join(_LATEX_FACES[face].format(escaped(text)) for text, face in line if text)

    def entry(lines: Lines) -> str:
        stacked = r" \\ \scriptsize ".join(map(said, lines))
        return r"\begin{tabular}[t]{@{}r@{}}" + stacked + r"\end{tabular}"

    levels = spans(grid.columns)
    head = [
        [escaped(heading) if level is levels[-1] else "" for heading in grid.headings]
        + [
            rf"\multicolumn{{{span}}}{{{'c' if span > 1 else 'r'}}}{{{escaped(text)}}}"
            for text, span in level
        ]
        for level in levels
    ]
    body = [
        [*map(escaped, labels), *map(entry, entries)]
        for labels, entries in zip(unrepeated(grid.rows), grid.entries, strict=True)
    ]
    footnotes = (said([Words(mark, "raised"), Words(f"{text}.")]) for mark, text in grid.footnotes.items())
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        rf"\begin{{table}}\centering\caption{{{escaped(grid.title)}}}",
        r"\resizebox*{!}{\ifdim\totalheight>0.8\textheight 0.8\textheight\else\totalheight\fi}{%",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'l' * len(grid.headings)}{'r' * len(grid.columns)}}}\toprule",
        *(" & ".join(row) + r" \\" for row in head),
        r"\midrule",
        *(" & ".join(row) + r" \\ \addlinespace" for row in body),
        r"\bottomrule\end{tabular}}}",
        rf"\par\smallskip\raggedright\footnotesize {' '.join([escaped(grid.note), *footnotes])}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
