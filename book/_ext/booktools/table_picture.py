"""Draw a cell's table as SVG, for a reader's own slides."""

import io
import textwrap

from bs4 import BeautifulSoup
from matplotlib.figure import Figure

ROW_INCHES, CAPTION_COLUMNS = 0.3, 80


def table_svg(html: str) -> str:
    table = BeautifulSoup(html, "html.parser")
    rows = [[e.text for e in row.select("th, td")] for row in table.select("tr")]
    # A row has no entry of its own below a heading that spans several rows.
    rows = [[""] * (len(rows[0]) - len(row)) + row for row in rows]
    figure = Figure(figsize=(6, ROW_INCHES * len(rows)))
    ax = figure.add_axes((0, 0, 1, 1))
    ax.set_axis_off()
    ax.set_title(textwrap.fill(table.caption.text, CAPTION_COLUMNS), fontsize=10)
    drawn = ax.table(rows, loc="center", edges="open")
    drawn.auto_set_font_size(False)
    drawn.auto_set_column_width(range(len(rows[0])))
    for (row, _), entry in drawn.get_celld().items():
        entry.set_height(1 / len(rows))
        if row == 0:
            entry.visible_edges = "B"
    svg = io.StringIO()
    figure.savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
    return svg.getvalue()
