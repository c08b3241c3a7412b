"""The report as a Word file, with real headings, tables and captions."""

import io
import re
from typing import Any

from equidag.report.document import Figure, Report, Table

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
TEXT_WIDTH, TALLEST_FIGURE = 6.5, 7.8  # inches


def word_bytes(report: Report) -> bytes:
    import docx
    from docx.enum.style import WD_STYLE_TYPE
    from docx.shared import Inches, Pt, RGBColor

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.core_properties.title = _legal(report.title)[:255]  # the most that Word allows
    _number_pages(document)
    body = document.styles["Normal"].font
    body.name, body.size = "Times New Roman", Pt(11)
    document.sections[0].left_margin = document.sections[0].right_margin = Inches(1)
    caption = document.styles["Caption"].font
    caption.bold, caption.size, caption.color.rgb = False, Pt(9.5), RGBColor(0, 0, 0)
    cells = document.styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH)
    cells.font.name, cells.font.size = "Arial", Pt(8.5)
    cells.paragraph_format.space_before = cells.paragraph_format.space_after = Pt(1.5)
    cells.paragraph_format.line_spacing = 1

    document.add_heading(_legal(report.title), 0)
    for section in report.sections:
        document.add_heading(section.title)
        for part in section.parts:
            if isinstance(part, str):
                document.add_paragraph(_legal(part)).paragraph_format.keep_with_next = part.endswith(":")
            elif isinstance(part, list):
                for point in part:
                    document.add_paragraph(_legal(point), "List Bullet")
            elif isinstance(part, Table):
                _add_caption(document, report, part).paragraph_format.keep_with_next = True
                _add_table(document, part, cells.style_id)
            else:
                _add_figure(document, part, report.label(part))
                _add_caption(document, report, part)
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _element(tag: str, *children: Any, **attributes: str) -> Any:
    """For what python-docx has no names for."""
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})
    element.extend(children)
    return element


def _number_pages(document: Any) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH

    footer = document.sections[0].footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(_element("fldSimple", _element("r"), instr="PAGE"))


def _add_caption(document: Any, report: Report, exhibit: Table | Figure) -> Any:
    paragraph = document.add_paragraph(style="Caption")
    paragraph.add_run(f"{report.label(exhibit)}. ").bold = True
    paragraph.add_run(_legal(exhibit.caption))
    return paragraph


def _room(texts: tuple[str, ...]) -> float:
    """In letters: enough for the longest word, and some more for text that would otherwise wrap."""
    word = max((len(word) for text in texts for word in text.split()), default=0)
    return 4 + min(word, 20) + 0.35 * (min(80, max(map(len, texts))) - min(word, 20))


def _add_table(document: Any, table: Table, style_id: str) -> None:
    from docx.shared import Inches

    header, rows = table.header, table.rows
    grid = document.add_table(0, len(header))
    room = [_room(column) for column in zip(header, *rows, strict=True)]
    for column, share in zip(grid.columns, room, strict=True):
        column.width = Inches(TEXT_WIDTH * share / sum(room))
    for texts in (header, *rows):
        row = grid.add_row()
        row._tr.get_or_add_trPr().append(_element("cantSplit"))
        # Rules as in a journal: round the header and under the last row, with faint ones between.
        is_ruled = texts is header or texts is rows[-1]
        for cell, text in zip(row.cells, texts, strict=True):
            sides = ("top", "bottom") if texts is header else ("bottom",)
            look = {"sz": "8", "color": "222222"} if is_ruled else {"sz": "2", "color": "DDDDDD"}
            rules = (_element(side, val="single", **look) for side in sides)
            cell._tc.get_or_add_tcPr().append(_element("tcBorders", *rules))
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style_id  # `paragraph.style` searches all styles for every cell
            paragraph.add_run(_legal(text)).bold = texts is header or None
    grid.rows[0]._tr.get_or_add_trPr().append(_element("tblHeader"))  # repeated on each page
    document.add_paragraph()


def _add_figure(document: Any, figure: Figure, label: str) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Inches

    picture = document.add_picture(io.BytesIO(figure.file("png")))
    picture._inline.attrib.update({"distL": "0", "distR": "0"})  # or LibreOffice pushes it into the margin
    picture._inline.docPr.set("descr", f"{label}, described below")
    scale = min(1, Inches(TEXT_WIDTH) / picture.width, Inches(TALLEST_FIGURE) / picture.height)
    picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
    layout = document.paragraphs[-1].paragraph_format
    layout.keep_with_next, layout.alignment = True, WD_ALIGN_PARAGRAPH.CENTER
