"""The report as one HTML file that needs no other, and runs no script."""

import base64

from equidag.paths import ASSETS
from equidag.report.document import Figure, Report


def html_bytes(report: Report) -> bytes:
    import jinja2

    def address(figure: Figure) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(figure.file("svg")).decode()

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((ASSETS / "report.html").read_text("utf-8"))
    return template.render(report=report, address=address, kind=lambda part: type(part).__name__).encode()
