import pytest

from analysis.folder.writing import noting_writes
from analysis.render import saving
from analysis.render.plotting import Figure, drawing


@drawing()
def jobs(folder):
    figures = [Figure(figsize=(1, 1)) for _ in range(6)]
    for figure in figures:
        figure.add_subplot().plot([1, 2])
    figures[0].axes[0].xaxis.set_major_formatter(lambda value, _: "")  # It cannot be sent.
    return [(figure, [folder / f"{number}.png"]) for number, figure in enumerate(figures)]


def test_two_processes_share_the_work_and_save_alike(tmp_path, monkeypatch):
    here, save = [], saving.save
    monkeypatch.setattr(
        saving, "save", lambda figure, path, dpi: (here.append(path.stem), save(figure, path, dpi))
    )
    with noting_writes() as written, saving.saving(jobs(tmp_path)):
        pass
    assert here == ["0", "4", "5"]
    assert sorted(written) == sorted(tmp_path.iterdir())  # These are what a bucket gets.
    assert len({(tmp_path / f"{number}.png").read_bytes() for number in range(1, 6)}) == 1


def test_a_failure_of_the_second_process_shows(tmp_path):
    (tmp_path / "2.png").mkdir()
    with pytest.raises(IsADirectoryError), saving.saving(jobs(tmp_path)):
        pass
