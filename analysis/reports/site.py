"""Writes all that `pandemic report` makes of the reports: tables, figures, verdicts and pages."""

from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from string import ascii_lowercase, digits
from typing import Any

import matplotlib as mpl
import pandas as pd
from markdown_it import MarkdownIt

from analysis.folder.records import Parameters
from analysis.render.pages import render
from analysis.render.style import STYLE
from analysis.render.summary_table import write_csv
from analysis.reports import formats, teams, uct, utility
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
    values = {"pages": pages, "formats": formats, "files": table_files, "verdicts": VERDICTS, "notes": _notes}
    for result in pages:
        (out / result.report.name).mkdir(parents=True, exist_ok=True)
        for shown in result.exhibits:
            _write_exhibit(shown, result.report.credit, out / result.report.name)
        (out / f"{result.report.name}.html").write_text(
            render("report.html", result=result, **values), "utf-8"
        )
    (out / "index.html").write_text(render("reports.html", results=results, **values), "utf-8")
    write_csv(pd.DataFrame(_verdicts(results), dtype=object), out / "verdicts.csv", index=False)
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


def _write_exhibit(shown: FilledExhibit, credit: str, folder: Path) -> None:
    for stem, filled in table_files(shown):
        title = ": ".join(filter(None, [f"{credit}. {shown.exhibit.title}", filled.table.caption]))
        (folder / f"{stem}.md").write_text(formats.markdown(filled, title, shown.exhibit.note), "utf-8")
        (folder / f"{stem}.tex").write_text(formats.latex(filled, title, shown.exhibit.note), "utf-8")
        table = formats.frame(filled)
        write_csv(table, folder / f"{stem}.csv", index=False)
    # Without a date, the same games give the same files.
    for suffix, metadata in (("png", None), ("pdf", {"CreationDate": None})):
        path = folder / f"{shown.exhibit.name}.{suffix}"
        path.unlink(missing_ok=True)  # It may be left from other games.
        if shown.figure:
            with mpl.rc_context(STYLE):
                shown.figure.savefig(path, dpi=130, metadata=metadata)
            shown.figure.set_layout_engine("none")  # Once is enough, and it is the slow part.


def _verdicts(results: list[Result]) -> Iterator[dict[str, Any]]:
    for result in results:
        for one in (one for shown in result.exhibits for one in shown.comparisons):
            theirs, ours, test = one.theirs, one.ours, one.test
            row = {"report": theirs.report, "exhibit": theirs.exhibit, "setting": theirs.overrides}
            row |= {"metric": theirs.metric, "verdict": one.verdict, "reason": one.reason}
            numbers: dict[str, Any] = {
                "published": formats.as_number(theirs.printed),
                "published_games": theirs.games,
            }
            numbers |= {name: getattr(ours, name, None) for name in ("value", "low", "high", "games")}
            numbers |= {f"difference_{name}": getattr(test, name, None) for name in ("low", "high", "p")}
            yield row | numbers
