"""`pandemic report`: a result folder's own page, and the five reports as far as its games show them."""

from pathlib import Path

import pandas as pd

from analysis.folder.catalogue import Parameters, is_result_folder
from analysis.folder.names import REFERENCE, REPORTS
from analysis.folder.records import read_failures
from analysis.render.means import report_means
from analysis.render.summary_table import print_summary, print_table
from analysis.render.sweep_report import write_report
from analysis.reports import single
from analysis.reports.formats import points
from analysis.reports.games import Games
from analysis.reports.results import Result
from analysis.reports.site import write_site
from analysis.reports.verdicts import VERDICTS
from analysis.stats.summary import summarize
from pandemic.agents.catalogue import build_agent
from pandemic.errors import InputError
from pandemic.schema.config_files import SHIPPED
from pandemic.schema.params import build
from sweeps.cli.keys import ReportKeys
from sweeps.cli.words import UsageError, split_folders
from sweeps.planning.cells import Cells
from sweeps.progress import say
from sweeps.running.failures import print_failures


def main(words: list[str]) -> int:
    folders, texts = split_folders(words)
    keys = build(ReportKeys, texts)
    if len(folders) > 1:
        raise UsageError("name at most one folder")
    out = Path(keys.out).expanduser() if keys.out else None
    folder = folders[0] if folders else REFERENCE
    if out and is_result_folder(out) and out.resolve() != folder.resolve():
        raise InputError(f"out: {out} holds another run, whose table and pages would be replaced")
    if keys.exhibit:
        if keys != ReportKeys(out=keys.out, exhibit=keys.exhibit):
            raise UsageError("exhibit takes no other key than out")
        games, out = Games(folder), out or (folder if folders else Path("results")) / REPORTS
        single.show(*single.find(keys.exhibit, games=games), games, out)
        return 0
    if keys.y:
        if not folders:
            raise UsageError("y needs a result folder")
        report_means(folder, keys.y, out or folder, keys.setups)
        return 0
    if keys.setups:
        raise UsageError("setups applies only to a metric, which y names")
    is_one_sweep = is_result_folder(folder)
    if is_one_sweep:
        _report_sweep(folder, out or folder)
    out = out or (folder if folders else Path("results")) / REPORTS
    results = write_site(folder, out, _named_agents())
    if not is_one_sweep:
        _print_tallies(results)
    print(f"Reports: {out / 'index.html'}")
    return 0


def _report_sweep(folder: Path, out: Path) -> None:
    summary = summarize(folder)
    if summary.empty:
        raise InputError(f"{folder} has no games yet")
    print_summary(summary)
    say("Writing the figure and the pages of games.")
    print(f"\n{write_report(summary, folder, out)}")
    print_failures(folder, read_failures(folder))


def _named_agents() -> dict[str, Parameters]:
    cells = Cells(SHIPPED)
    agents = {
        path.stem: build_agent(cells.agent({"agent": path.stem}), "agent")
        for path in sorted(SHIPPED.glob("agent/*.yaml"))
    }
    return {name: {"agent": agent.name} | agent.parameters("agent") for name, agent in agents.items()}


def _print_tallies(results: list[Result]) -> None:
    tallies = [result.tally for result in results]
    figures = {verdict: [str(tally.win_rates[verdict]) for tally in tallies] for verdict in VERDICTS}
    print_table(
        pd.DataFrame({"published win rates": [result.report.name for result in results]}),
        figures | {"ours less theirs": [points(tally.bias) for tally in tallies]},
    )
    print()
