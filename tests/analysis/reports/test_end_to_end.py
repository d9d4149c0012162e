import pandas as pd
import pytest

from analysis.folder.names import REFERENCE
from analysis.reports.site import REPORTS, write_site
from sweeps.cli import main

pytestmark = pytest.mark.reports


def assert_complete(site):
    for report in REPORTS:
        page = (site / f"{report.name}.html").read_text("utf-8")
        assert [one.name for one in report.exhibits if f'id="{one.name}"' not in page] == []
    assert pd.read_csv(site / "league/league.csv")["uct, Won: games"].count() >= 10


def test_the_small_scale_gives_every_exhibit_games(tmp_path):
    for name in (*(report.name for report in REPORTS), "league"):
        out = tmp_path / "runs" / name
        assert main(["sweep", name, "scale=small", "executor=serial", f"out={out}"]) == 0
    for result in write_site(tmp_path / "runs", tmp_path / "site", {}):
        for shown in result.exhibits:
            assert any(shown.cells.values()) or not shown.cells, shown.exhibit.name
            assert shown.exhibit.reason or shown.tables or shown.figure
            assert (tmp_path / "site" / result.report.name / f"{shown.exhibit.name}.pdf").exists() == bool(
                shown.figure
            )
    assert_complete(tmp_path / "site")


def test_with_no_folder_the_reference_games_are_judged_and_left_as_they_are(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = set(REFERENCE.rglob("*"))
    assert main(["report"]) == 0
    assert set(REFERENCE.rglob("*")) == before
    assert_complete(tmp_path / "results/reports")
    judged = pd.read_csv("results/reports/verdicts.csv").dropna(subset="difference_p")
    assert judged["difference_p"].between(0, 1).all()
    assert set(judged.query("metric == 'win_rate'")["report"]) == {report.credit for report in REPORTS}
