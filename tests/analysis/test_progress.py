import pytest

from analysis.progress import core_hours


@pytest.mark.parametrize(
    ("hours", "written"), [(0.00095, "0.00095"), (2.54, "2.5"), (12.4, "12"), (123, "123"), (4321, "4,321")]
)
def test_core_hours_keep_two_digits_and_large_ones_get_no_exponent(hours, written):
    assert core_hours(3600 * hours) == f"{written} core-hours"
