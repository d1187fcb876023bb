"""A row that is quoted in a note or an error."""

import pytest

from clusterbook.datasets.files.grid import as_text, show


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        (["Total", None, 785.3499999999999, 10**17], f"Total | 785.35 | {10**17}"),
        (["Total", *[123456789] * 9], "Total" + " | 123456789" * 4 + " | ..."),
        (["x" * 70, 1], "x" * 60 + "..."),
        (["1.10"], "1.10"),
        ([], ""),
    ],
)
def test_numbers_are_shown_whole_and_a_cut_is_marked(cells, shown):
    assert show([as_text(cell) for cell in cells]) == repr(shown)
