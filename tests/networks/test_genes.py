import numpy as np
import pandas as pd
import pytest

import equidag as ed
from equidag.networks.examples import GENE_EXAMPLES
from equidag.networks.genes import prepare_genes, read_expression
from equidag.networks.network import Network
from equidag.networks.settings import NetworkSettings, penpc_advice
from tests.shared import data_file


def prepared(table, covariate_table=None, **settings):
    return prepare_genes(read_expression(table, NetworkSettings(**settings), covariate_table))


@pytest.fixture
def table():
    values = pd.DataFrame(
        np.random.default_rng(0).normal(size=(30, 5)) * [1, 5, 2, 4, 3], columns=list("ABCDE")
    )
    return pd.concat([pd.Series([f"TCGA-{i}" for i in range(30)], name="sample"), values], axis=1)


@pytest.mark.parametrize(
    ("name", "shape", "genes_in", "counts"),
    [
        ("tcga_brca_cosmic_445x353.csv.gz", (445, 353), "columns", True),
        ("tcga_brca_348x645.csv.gz", (348, 645), "columns", False),
        ("tcga_brca_3187genes_by_40.tsv", (40, 3187), "rows", False),
        ("dbcd_breast_295x4919.csv.gz", (295, 4919), "columns", False),
    ],
)
def test_real_files_are_understood(name, shape, genes_in, counts):
    expression = read_expression(ed.read_table(data_file(f"genes/{name}")), NetworkSettings())
    assert expression.values.shape == shape
    settings = expression.settings
    assert (settings.genes_in, settings.log, settings.depth) == (genes_in, counts, counts)


def test_genes_in_rows_give_the_same_table(table):
    turned = table.set_index("sample").T.rename_axis("gene").reset_index()
    turned.insert(1, "Length", [900, 1200, 800, 400, 3000])
    turned.insert(1, "description", "a protein")
    genes = prepared(turned)
    assert genes.table.to_dict() == prepared(table).table.to_dict()
    assert "“description” and “Length”" in genes.steps[0]


def test_repeated_gene_names_are_numbered(table):
    turned = table.set_index("sample").T.set_axis(list("ABABA")).rename_axis("gene").reset_index()
    assert list(prepared(turned).table) == ["A", "B", "A #2", "B #2", "A #3"]


def test_the_filter_keeps_the_largest_variances(table):
    assert list(prepared(table, most_genes=2).table) == ["B", "D"]


def test_gaps_and_constants_are_handled_and_disclosed(table):
    table.loc[:9, "A"], table.loc[3, "B"], table["C"] = np.nan, np.nan, 1.0
    genes = prepared(table)
    assert list(genes.table) == ["B", "D", "E"] and genes.table.B[3] == pytest.approx(table.B.mean())
    assert len(genes.steps) == 3


def test_read_depth_does_not_join_unrelated_genes():
    rng = np.random.default_rng(0)
    means = np.exp(rng.normal(6, 1, 300) + rng.normal(0, 0.7, (80, 1)) + rng.normal(0, 0.3, (80, 300)))
    counts = pd.DataFrame(rng.poisson(means)).add_prefix("g")
    assert prepared(counts).table.g0.to_numpy() == pytest.approx(np.log2(counts.g0 + 1))
    adjusted, raw = (
        Network(prepared(counts, depth=depth)).graph(NetworkSettings()) for depth in (None, False)
    )
    assert len(adjusted.pairs) < 40 and len(raw.pairs) > 200


def test_covariates_are_matched_by_name_and_batches_are_groups(table):
    second = pd.DataFrame(
        {"age": np.arange(30.0) + 40, "id": [f"TCGA.{i}" for i in range(30)], "batch": [1, 2, 3] * 10}
    )
    genes = prepared(table, second[:0:-1], covariates=("age", "batch"))
    assert genes.knowledge.baseline == ("age", "batch") and genes.shape == (29, 5)
    assert genes.table.age.tolist() == second.age[1:].tolist() and genes.table.A[0] == table.A[1]
    assert genes.table.batch[:3].tolist() == ["2", "3", "1"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: prepared(t, log=True), "negative"),
        (lambda t: prepared(t, covariates=("batch",)), "“batch”, which no open file has"),
        (lambda t: prepared(t.assign(B=-np.inf)), "“B” has infinite"),
        (lambda t: prepared(t.assign(B=[*map(str, range(29)), "failed"])), "failed"),
        (lambda t: prepared(t, genes_in="rows"), "which way"),
        (lambda t: prepared(t[["sample"]]), "2 genes"),
        (lambda t: prepared(t, pd.DataFrame({"id": ["x", "y"]})), "names of the samples"),
        (lambda t: prepared(t, pd.concat([t, t])), "more than one row"),
        (lambda t: prepared(t.drop(columns="sample"), t[:5]), "same order"),
        (lambda t: prepared(t, t.assign(note=t["sample"] + "!"), covariates=("note",)), "30 different"),
    ],
)
def test_bad_input_is_refused(table, change, message):
    with pytest.raises(ed.InputError, match=message):
        change(table)


def test_too_many_genes_are_refused_before_any_matrix_is_made():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(10, 25_001)))
    with pytest.raises(ed.InputError, match="25,000"):
        Network(prepared(table)).graph(NetworkSettings())


@pytest.mark.parametrize(("key", "shape"), [("khan", (83, 2308)), ("sachs", (7466, 11))])
def test_examples_load(key, shape):
    example = GENE_EXAMPLES[key]
    assert prepare_genes(read_expression(example.table(), example.settings)).shape == shape


def test_penpc_is_suggested_for_few_rows():
    assert "PenPC" in penpc_advice(300, 1000)
    assert penpc_advice(1566, 11) is None and penpc_advice(5000, 34) is None
