"""Writes all that `pandemic report` makes of the reports: tables, figures, verdicts and pages."""

from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from string import ascii_lowercase, digits
from typing import Any

import pandas as pd
from markdown_it import MarkdownIt

from analysis.folder.catalogue import Parameters
from analysis.folder.writing import write_text
from analysis.render.csv_file import write_csv
from analysis.render.pages import render
from analysis.render.plotting import save
from analysis.reports import formats, summary, teams, uct, utility
from analysis.reports.exhibits import FilledTable
from analysis.reports.games import Games
from analysis.reports.league import league
from analysis.reports.results import FilledExhibit, Result, evaluate
from analysis.reports.rhea import paper2020, paper2021
from analysis.reports.verdicts import VERDICTS

REPORTS = (uct.REPORT, paper2020.REPORT, paper2021.REPORT, teams.REPORT, utility.REPORT)


def write_site(folder: Path, out: Path, agents: Mapping[str, Parameters]) -> list[Result]:
    """From the games in or under a folder. `agents` names the players of the league."""
    games = Games(folder)
    out.mkdir(parents=True, exist_ok=True)  # A wrong path fails before the work.
    results = [evaluate(report, games) for report in REPORTS]
    standings = evaluate(league(games, agents), games)
    pages = [*results, standings]
    values = {
        "pages": pages,
        "formats": formats,
        "files": table_files,
        "verdicts": VERDICTS,
        "notes": _notes,
        "summary": summary,
    }
    for result in pages:
        (out / result.report.name).mkdir(parents=True, exist_ok=True)
        for shown in result.exhibits:
            _write_tables(shown, result.report.credit, out / result.report.name)
        write_text(out / f"{result.report.name}.html", render("report.html", result=result, **values))
    write_text(out / "index.html", render("reports.html", results=results, **values))
    write_csv(pd.DataFrame(_verdicts(results), dtype=object), out / "verdicts.csv", index=False)
    for result in pages:  # Last, so that a failure to draw costs no table.
        for shown in result.exhibits:
            _write_figure(shown, out / result.report.name)
    return results


def table_files(shown: FilledExhibit) -> list[tuple[str, FilledTable]]:
    """Each table of an exhibit, with the stem of its files."""
    letters = [f"_{letter}" for letter in ascii_lowercase] if len(shown.tables) > 1 else [""]
    return [
        (shown.exhibit.name + letter, filled) for letter, filled in zip(letters, shown.tables, strict=False)
    ]


def _notes(page: str) -> str:
    """A page's prose, as HTML. The two RHEA papers share theirs."""
    path = files("analysis.reports") / "notes" / f"{page.rstrip(digits)}.md"
    return str(MarkdownIt("js-default").render(path.read_text("utf-8")))


def _write_tables(shown: FilledExhibit, credit: str, folder: Path) -> None:
    for stem, filled in table_files(shown):
        title = ": ".join(filter(None, [f"{credit}. {shown.exhibit.title}", filled.table.caption]))
        write_text(folder / f"{stem}.md", formats.markdown(filled, title, shown.exhibit.note))
        write_text(folder / f"{stem}.tex", formats.latex(filled, title, shown.exhibit.note))
        table = formats.frame(filled)
        write_csv(table, folder / f"{stem}.csv", index=False)


def _write_figure(shown: FilledExhibit, folder: Path) -> None:
    for suffix in ("png", "pdf"):
        path = folder / f"{shown.exhibit.name}.{suffix}"
        if shown.figure:
            save(shown.figure, path, dpi=130)
            shown.figure.set_layout_engine("none")  # Once is enough, and it is the slow part.
        else:
            path.unlink(missing_ok=True)  # It may be left from other games.


def _verdicts(results: list[Result]) -> Iterator[dict[str, Any]]:
    for result in results:
        for one in (one for shown in result.exhibits for one in shown.comparisons):
            theirs, ours, test = one.theirs, one.ours, one.test
            row = {"report": theirs.report, "exhibit": theirs.exhibit, "setting": theirs.overrides}
            row |= {"metric": theirs.metric, "verdict": one.verdict, "reason": " ".join(one.remarks)}
            numbers: dict[str, Any] = {
                "published": formats.as_number(theirs.printed),
                "published_games": theirs.games,
            }
            numbers |= {name: getattr(ours, name, None) for name in ("value", "low", "high", "games")}
            numbers |= {f"difference_{name}": getattr(test, name, None) for name in ("low", "high", "p")}
            yield row | numbers
