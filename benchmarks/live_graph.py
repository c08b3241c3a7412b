"""The live graph in Chromium: frames a second while dragging, and the wait after a change of tiers.

These are wall-clock times, so run it on a quiet machine.
"""

import statistics
import tempfile
from pathlib import Path
from typing import Any

from playwright.sync_api import expect, sync_playwright

from benchmarks.timing import print_table
from equidag.simulate.generators import dense
from tests.browser.board import Board
from tests.browser.driver import App, launch_chromium, serve

# Moves the slider on every frame for three seconds, as a fast drag does, and times the repaints.
_DRAG = """async (element) => {
  const pane = element.board.panes.at(-1), { input } = pane.slider, painted = [];
  const note = () => painted.push(performance.now());
  pane.network.on("afterDrawing", note);
  input.onpointerdown();
  for (let way = 1, end = performance.now() + 3000; performance.now() < end; ) {
    const at = Number(input.value);
    way = at === 0 ? 1 : at === Number(input.max) ? -1 : way;
    input.value = at + way;
    input.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
  pane.network.off("afterDrawing", note);
  input.onpointerup();
  return [painted.slice(1).map((time, i) => time - painted[i]), pane.slider.steps.map((step) => step.edges)];
}"""

# From the next click to the frame that shows another layout.
_AWAIT_REPAINT = """(element) => {
  const { board } = element, before = board.scene.version, { network } = board.panes[0];
  window.repainted = new Promise((resolve) => {
    addEventListener("pointerup", ({ timeStamp }) => {
      const check = () => {
        if (board.scene.version === before) return;
        network.off("afterDrawing", check);
        requestAnimationFrame(() => resolve(performance.now() - timeStamp));
      };
      network.on("afterDrawing", check);
    }, { once: true, capture: true });
  });
}"""

# Each move gives tiers that have not been seen, so that nothing is remembered.
_MOVES = (
    ("education", 1),
    ("wt71", 1),
    ("age", 2),
    ("exercise", 3),
    ("active", 3),
    ("smokeyrs", 1),
    ("race", 2),
)


def dragging(app: App, size: int, folder: Path) -> list[dict[str, Any]]:
    path = folder / f"dense-{size}.csv"
    dense(size, 7, seed=1).sample(1000, seed=2).to_csv(path, index=False)
    app.go("Data").upload(path)
    rows = []
    for page, key in (("Explore", "explore-graph"), ("Compare", "compare-graphs")):
        board = Board(app.go(page), key)
        expect(board.slider(-1)).to_be_enabled()
        gaps, edges = board.element.evaluate(_DRAG)
        app.idle()
        rows.append(
            {
                "page": page,
                "nodes": size,
                "edges": f"{min(edges)} to {max(edges)}",
                "frames a second": 1000 / statistics.mean(gaps),
                "95th percentile of a frame (ms)": statistics.quantiles(gaps, n=20)[-1],
            }
        )
    return rows


def tier_changes(app: App) -> dict[str, Any]:
    board, waits = Board(app.open_example("nhefs_weight").go("Explore"), "explore-graph"), []
    for name, tier in _MOVES:
        board.click_node(name)
        board.element.evaluate(_AWAIT_REPAINT)
        app.widget("tier-of-selected").get_by_text(str(tier), exact=True).click()
        waits.append(app.page.evaluate("window.repainted"))
        app.idle()
        board.click_node(name)
    return {
        "NHEFS, changes of tier": len(waits),
        "median (ms)": statistics.median(waits),
        "slowest (ms)": max(waits),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve(folder) as server, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        print_table([tier_changes(App(browser, server).visit())])
        print_table(
            [row for size in (15, 30) for row in dragging(App(browser, server).visit(), size, Path(folder))]
        )


if __name__ == "__main__":
    main()
