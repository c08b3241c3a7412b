import numpy as np
import pandas as pd
import pytest

from equidag.cli import main


@pytest.fixture
def table():
    """a → c ← b, and c → d, with an ID."""
    a, b, c, d = np.random.default_rng(1).normal(size=(4, 2000))
    c = a + b + c
    return pd.DataFrame({"id": [f"p{i}" for i in range(2000)], "a": a, "b": b, "c": c, "d, late": c + d})


@pytest.fixture
def discover(table, tmp_path, capsys):
    table.to_csv(tmp_path / "data.csv", index=False)

    def run(*options, file="data.csv"):
        status = main(["discover", str(tmp_path / file), *options])
        printed = capsys.readouterr()
        return status, set(printed.out.splitlines()), printed.err

    return run


TRUTH = {"a --> c", "b --> c", "c --> d, late"}


@pytest.mark.parametrize("options", [(), ("--delta", "0.15"), ("--search", "penpc")])
def test_it_prints_the_graph_and_says_what_it_left_out(discover, options):
    status, edges, said = discover(*options)
    assert (status, edges) == (0, TRUTH) and "Left out “id”" in said


def test_knowledge_and_columns(discover):
    assert discover("--columns", "c", "d, late")[1] == {"c --- d, late"}
    assert discover("--columns", "c", "--tier", "c", "--tier", "d, late")[1] == {"c --> d, late"}
    assert discover("--baseline", "a")[1] == {
        "a --> b",
        "a --> c",
        "a --> d, late",
        "b --- c",
        "c --- d, late",
    }
    assert "a o-> c" in discover("--search", "fci")[1]


def test_a_sheet_a_matrix_and_a_figure(discover, table, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        table[["a", "b"]].to_excel(book, sheet_name="first", index=False)
        table.to_excel(book, sheet_name="second", index=False)
    assert discover("--sheet", "second", file="book.xlsx")[1] == TRUTH
    table.corr(numeric_only=True).to_csv(tmp_path / "matrix.csv")
    assert "--n" in discover(file="matrix.csv")[2]
    assert discover("--n", "2000", "--figure", str(tmp_path / "g.svg"), file="matrix.csv")[1] == TRUTH
    assert "d, late" in (tmp_path / "g.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--tier", "nobody"), "“nobody”"),
        (("--columns", "nobody"), "“nobody”"),
        (("--alpha", "5"), "α is 5"),
        (("--search", "ges"), "ges"),
        (("--require", "a", "b", "--require", "b", "a"), "cycle"),
    ],
)
def test_refusals_name_the_cause(discover, options, cause):
    status, edges, said = discover(*options)
    assert (status, edges) == (2, set()) and cause in said


def test_it_warns_of_a_code_for_refused_and_of_skipped_lines(discover, table, tmp_path):
    table.loc[:20, "a"] = -99
    (tmp_path / "titled.csv").write_text("Cohort export\n" + table.to_csv(index=False))
    said = discover(file="titled.csv")[2]
    assert "“Cohort export”) was skipped" in said and "“-99” may be no real answer" in said
    assert discover("--gap", "-99", file="titled.csv")[1] == TRUTH
