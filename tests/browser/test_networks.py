import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from equidag.simulate.scale_free import barabasi_albert
from tests.browser.board import Board
from tests.shared import data_file

HUB = "=<b>hub</b> $a$"


def view(app, name):
    app.widget("network-view").get_by_text(name, exact=True).click()
    return app.idle()


def table_of(app, name):
    return pd.read_csv(io.BytesIO(app.download(f"download-{name}-csv")))


def test_from_a_file_with_batches_to_hubs_effects_and_exports(new_app, tmp_path):
    model, rng = barabasi_albert(60, 1, "parents", 0), np.random.default_rng(0)
    hub = model.names[np.bincount(model.pairs.ravel()).argmax()]
    batch, samples = rng.integers(3, size=200), [f"s{i}" for i in range(200)]
    values = (model.sample(200, 0) + 4 * rng.normal(size=(3, 60))[batch]).rename(columns={hub: HUB})
    values.set_axis(samples).T.rename_axis("gene").to_csv(tmp_path / "genes.tsv", sep="\t")
    pd.DataFrame({"sample": samples, "batch": batch})[::-1].to_csv(tmp_path / "samples.csv", index=False)
    pd.DataFrame(model.dag.edges()).replace(hub, HUB).to_csv(
        tmp_path / "known.csv", index=False, header=False
    )

    app = new_app("networks").upload(tmp_path / "genes.tsv", key="upload-genes")
    assert "60 genes in 200 samples, read with genes in rows" in app.text
    app.page.get_by_text("Preparation:").click()
    app.upload(tmp_path / "samples.csv", key="upload-covariates").choose("Adjust every gene for", "batch")
    app.refresh()
    assert "adjusted for batch (3 groups)" in app.text
    assert f"Most neighbours: {HUB}" in app.text.replace("\u2060", "")
    hubs = table_of(app, "hubs")
    assert hubs.gene[0] == f"'{HUB}" and 110 <= hubs.neighbours.sum() <= 126

    board = Board(view(app, "One gene"), "neighbourhood")
    assert board.lines() >= hubs.neighbours[0]
    assert app.download("download-neighbourhood-png").startswith(b"\x89PNG")
    other = table_of(app, "neighbours").neighbour[0]
    board.pane().evaluate("pane => pane.scrollIntoView({block: 'center'})")  # clear of the navigation bar
    board.click_node(other)
    assert f"The regression of {other} on" in app.text
    app.choose("Search for a gene", "X60")
    assert "The regression of X60 on" in app.text

    assert table_of(view(app, "Effects"), "effects").smallest.abs().is_monotonic_decreasing
    assert Board(view(app, "Other methods"), "method-3").lines() > 0
    view(app, "Reference network").upload(tmp_path / "known.csv", key="upload-reference")
    overlap = table_of(app, "overlap")
    assert set(overlap.method) == {"PenPC", "PC-stable"} and overlap["in the reference"].max() > 54

    exported = nx.read_graphml(io.BytesIO(view(app, "Export").download("download-network-graphml")))
    assert len(exported) == 60 and HUB in exported
    assert len(pd.read_csv(io.BytesIO(app.download("download-network-edges")))) == hubs.neighbours.sum() / 2


def test_a_saved_network_names_its_files_and_knows_them_under_any_name(new_app, tmp_path):
    values = barabasi_albert(12, 1, "parents", 0).sample(80, 0)
    for name, table in {"genes": values, "renamed": values, "other": values[1:]}.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    pd.DataFrame({"batch": [1, 2] * 40, "age": range(80)}).to_csv(tmp_path / "samples.csv", index=False)
    app = new_app("networks").upload(tmp_path / "genes.csv", key="upload-genes")
    app.page.get_by_text("Preparation:").click()
    app.upload(tmp_path / "samples.csv", key="upload-covariates").choose("Adjust every gene for", "batch")
    hubs = table_of(app.refresh(), "hubs")
    (tmp_path / "study.toml").write_bytes(app.download("save-study"))

    app = new_app("")
    app.page.get_by_text("Open a saved study").click()
    app.upload(tmp_path / "study.toml", key="saved-study").go("Networks")
    assert "It needs “genes.csv” and “samples.csv”" in app.text
    assert "“other.csv” is a different file" in app.upload(tmp_path / "other.csv", key="upload-genes").text
    assert "PenPC suggests" not in app.text
    assert "Open “samples.csv”" in app.upload(tmp_path / "renamed.csv", key="upload-genes").text
    assert table_of(app.upload(tmp_path / "samples.csv", key="upload-covariates"), "hubs").equals(hubs)


def test_the_signalling_example_has_its_reference(new_app):
    app = view(new_app("networks").click("Cell signalling"), "Reference network")
    assert "18 different pairs" in app.text


def test_the_studys_table_can_be_used(app):
    app.open_example().go("Networks").click("Use the study's table")
    assert "PenPC suggests" in app.text


def test_a_bad_file_is_refused_and_can_be_mended(new_app, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 30))).add_prefix("s")
    table.set_axis(list("ABCD")).to_csv(tmp_path / "turned.csv")
    app = new_app("networks").upload(tmp_path / "turned.csv", key="upload-genes")
    assert "Check which way the table runs" in app.text
    app.page.get_by_text("Preparation:").click()
    app.widget("network-genes_in").get_by_text("rows").click()
    assert "4 genes in 30 samples" in app.idle().text


@pytest.mark.parametrize(
    ("name", "genes"),
    [
        ("tcga_brca_cosmic_445x353.csv.gz", "353"),
        ("tcga_brca_348x645.csv.gz", "645"),
        ("tcga_brca_3187genes_by_40.tsv", "3,187"),
    ],
)
def test_real_files_reach_their_hubs(new_app, name, genes):
    app = new_app("networks").upload(data_file(f"genes/{name}"), key="upload-genes")
    if "Find the network" in app.text:
        app.click("Find the network")
    assert f"edges among {genes} genes." in app.text
    assert f"{len(table_of(app, 'hubs')):,}" == genes


def test_a_long_search_shows_time_left_and_can_be_cancelled_and_filtered(new_app):
    app = new_app("networks").upload(data_file("genes/dbcd_breast_295x4919.csv.gz"), key="upload-genes")
    app.click("Find the network of 4,919 genes", jobs=False)
    expect(app.widget("job-network-penpc")).to_contain_text("left")
    assert "PenPC: cancelled" in app.refresh(jobs=False).click("Cancel").text
    app.page.get_by_text("Preparation:").click()
    app.page.get_by_label("Keep the genes that vary most").fill("400")
    app.page.keyboard.press("Enter")
    assert "edges among 400 genes" in app.idle().text
