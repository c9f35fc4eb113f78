import pytest

from tmm_absa.spreadsheet import as_text


@pytest.mark.parametrize("cell", ['=HYPERLINK("x")', "+1+1", "-2+3", "@SUM(A1)", "  =1", "\tcmd", "\r=1", "＝1+1"])
def test_a_formula_is_marked_as_text(cell):
    assert as_text(cell) == "'" + cell


@pytest.mark.parametrize("cell", ["tasty", "a = b", "", "-1", "+2", "-0.5", -3, 0.25, None, True])
def test_other_cells_are_unchanged(cell):
    assert as_text(cell) == cell
