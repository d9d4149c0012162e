import importlib
import os
import threading

import pytest

from analysis.processes import cores, in_processes


@pytest.mark.parametrize("variable", ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "LOKY_MAX_CPU_COUNT"])
def test_the_processes_keep_to_slurms_allocation_and_to_the_users_limit(monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    assert cores() == 1


def test_another_process_sees_a_users_module_as_it_is_here_and_not_as_its_file_is(tmp_path, monkeypatch):
    (tmp_path / "my_limits.py").write_text("LIMIT = 1\ndef scaled(number): return LIMIT * number\n")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("my_limits")
    module.LIMIT = 10
    found = list(in_processes(lambda number: (module.scaled(number), os.getpid()), range(5), 1, ahead=2))
    assert [value for value, _ in found] == [0, 10, 20, 30, 40]
    assert os.getpid() not in {process for _, process in found}


def test_what_cannot_be_sent_is_done_here():
    lock, here = threading.Lock(), os.getpid()
    assert list(in_processes(lambda _: lock and os.getpid(), range(2), 1, ahead=2)) == [here, here]
    first, second = in_processes(lambda _: os.getpid(), [lock, 0], 1, ahead=2)
    assert first == here != second


def test_the_jobs_of_a_process_that_dies_are_done_here():
    here = os.getpid()
    found = in_processes(lambda number: number if os.getpid() == here else os._exit(1), range(5), 1, ahead=1)
    assert list(found) == [0, 1, 2, 3, 4]


def test_an_error_is_raised_here_with_its_own_traceback():
    def inverse(number):
        return 1 / number

    with pytest.raises(ZeroDivisionError) as raised:
        list(in_processes(inverse, [1, 0], 1, ahead=2))
    assert raised.traceback[-1].name == "inverse"
