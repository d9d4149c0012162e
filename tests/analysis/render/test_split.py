from analysis.render.tables import Grid, Words, latex, split


def grid(rows, groups, each):
    columns = [(f"group {group}", f"c{n}") for group in range(groups) for n in range(each)]
    entries = [[[[Words(f"{row}:{n}".ljust(18))]] for n in range(len(columns))] for row in range(rows)]
    entries[0][0][0].append(Words("a", "raised"))
    labels = [(f"r{row}",) for row in range(rows)]
    return Grid("Title", ("Row",), labels, columns, entries, footnotes={"a": "First", "b": "About all"})


def test_a_grid_that_fits_stays_whole():
    assert split(grid(3, 1, 4), 100) == [grid(3, 1, 4)]


def test_parts_keep_groups_together_and_have_their_own_footnotes():
    parts = split(grid(2, 3, 2), 90)  # Four columns fit.
    assert sorted(len(part.columns) for part in parts) == [2, 4]
    assert [part.title for part in parts] == ["Title (part 1 of 2)", "Title (part 2 of 2)"]
    assert [list(part.footnotes) for part in parts] == [["a", "b"], ["b"]]


def test_latex_has_every_entry_of_a_large_grid_once_and_its_labels_in_each_part():
    text = latex(grid(40, 3, 4))
    assert text.count(r"\begin{table}") == text.count("\nRow & ") == 3 * 2
    assert {text.count(f"}}{row}:{n} ") for row in range(40) for n in range(12)} == {1}
