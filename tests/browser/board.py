"""Uses the live graph with the mouse and the keyboard."""

from playwright.sync_api import expect

_SCREEN = """(element, [pane, a, b]) => {
  const { scene, panes } = element.board, { surface, network } = panes[pane];
  const [from, to] = [a, b].map((name) => scene.nodes.find((node) => node.name === name));
  const edge = to && scene.edges.find((e) => [e.from, e.to].every((id) => id === from.id || id === to.id));
  const frame = surface.getBoundingClientRect();
  const onCurve = (t) => {
    const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3];
    const [x, y] = [0, 1].map((axis) => weights.reduce((sum, w, i) => sum + w * edge.curve[i][axis], 0));
    return { x, y };
  };
  const places = !edge ? [from.box] : edge.cell ? [edge.cell] : [0.5, 0.4, 0.6, 0.3, 0.7, 0.2].map(onCurve);
  const spots = places.map((place) => network.canvasToDOM(place));
  const spot = spots.find(({ x, y }) => panes[pane].hit(x, y).edge === edge) ?? spots[0];
  return [frame.left + spot.x, frame.top + spot.y];
}"""

_STROKES = """(element, pane) => element.board.scene.edges.flatMap((edge, number) => {
  const stroke = element.board.panes[pane].strokeOf(number);
  return stroke ? [[...[edge.from, edge.to].map((id) => element.board.scene.nodes[id].name), stroke]] : [];
})"""


class Board:
    def __init__(self, app, key):
        self.app, self.mouse = app, app.page.mouse
        self.element = app.widget(key).locator(".board")
        self.pane().wait_for()

    def pane(self, pane=0):
        return self.element.locator(".pane[data-lines]").nth(pane)

    def slider(self, pane=0):
        return self.pane(pane).get_by_role("slider")

    def press(self, key, pane=0):
        expect(self.slider(pane)).to_be_enabled()
        self.slider(pane).press(key)

    def lines(self, pane=0):
        """How many are painted, once a repaint that is due has happened."""
        self.element.evaluate("() => new Promise(requestAnimationFrame)")
        return int(self.pane(pane).get_attribute("data-lines"))

    def strokes(self, pane=0):
        """What is painted for each sorted pair of names."""
        return {(a, b): stroke for a, b, stroke in self.element.evaluate(_STROKES, pane)}

    def point(self, a, b=None, pane=0):
        """Where a node, or the edge of two, is on the screen."""
        self.pane(pane).scroll_into_view_if_needed()
        return self.element.evaluate(_SCREEN, [pane, a, b])

    def click_node(self, name, pane=0):
        self.mouse.click(*self.point(name, pane=pane))
        return self.app.idle()

    def click_edge(self, a, b, pane=0):
        self.mouse.click(*self.point(a, b, pane))
        return self.app.idle()

    def drag_node(self, name, dx, dy, pane=0):
        x, y = self.point(name, pane=pane)
        self.mouse.move(x, y)
        self.mouse.down()
        self.mouse.move(x + dx, y + dy, steps=6)
        self.mouse.up()
        return self.app.idle()

    def hold_slider(self, fraction, pane=0):
        """Press on the track, and keep the button down."""
        expect(self.slider(pane)).to_be_enabled()
        self.slider(pane).scroll_into_view_if_needed()
        self.move_slider(fraction, pane)
        self.mouse.down()

    def move_slider(self, fraction, pane=0, steps=1):
        box = self.slider(pane).bounding_box()
        self.mouse.move(
            box["x"] + 8 + fraction * (box["width"] - 16), box["y"] + box["height"] / 2, steps=steps
        )
