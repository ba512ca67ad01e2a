"""Turn a built page's HTML into the plain Markdown that JupyterLab reads.

Sphinx has by then numbered the theorems, resolved the references and filled in the
computed values, so none of that is done twice.
"""

import html
import re
from collections.abc import Callable

from bs4 import Tag
from bs4.element import PreformattedString
from markdownify import ATX, MarkdownConverter

Tags = set[str]


class NotebookMarkdown(MarkdownConverter):
    """`address` gives the target of a link within the site, or None to drop it."""

    def __init__(self, address: Callable[[str], str | None]) -> None:
        super().__init__(heading_style=ATX, bullets="-", wrap=True, wrap_width=None)
        self.address = address

    def reference(self, entry: str) -> str:
        """A bibliography's entry, with its DOI or URL as a link."""
        parts = re.split(r"(?:doi:|URL: )(\S+?)\.?(?= |$)", entry)
        parts[::2] = [self.escape(text, set()) for text in parts[::2]]
        parts[1::2] = [
            f"<{link}>" if "://" in link else f"<https://doi.org/{link}>"
            for link in parts[1::2]
        ]
        return "".join(parts)

    def escape(self, text: str, parent_tags: Tags) -> str:
        text = re.sub(r"([*_`|\\])", r"\\\1", html.escape(text, quote=False))
        return text.replace("$", r"\\$")

    def convert_a(self, el: Tag, text: str, parent_tags: Tags) -> str:
        if re.match(r"https?:|mailto:", el.get("href", "")):
            return super().convert_a(el, text, parent_tags)
        target = self.address(el.get("href", ""))
        return f"[{text}]({target})" if target else text

    def convert_span(self, el: Tag, text: str, parent_tags: Tags) -> str:
        classes = el.get("class", [])
        if "math" in classes:
            return f"${tex(el)}$"
        if "verdict" in classes:
            return f"[*{text}*]"
        if "caption-number" in classes and "figcaption" in parent_tags:
            return f"**{text.strip()}** "
        return text

    def convert_p(self, el: Tag, text: str, parent_tags: Tags) -> str:
        if "admonition-title" in el.get("class", []):
            text = f"**{' '.join(text.split())}**"
        return super().convert_p(el, text, parent_tags)

    def convert_div(self, el: Tag, text: str, parent_tags: Tags) -> str:
        if "math" in el.get("class", []):
            number = el.find(class_="eqno")
            tag = rf" \tag{{{number.extract().text.strip('()')}}}" if number else ""
            return f"\n\n$${tex(el)}{tag}$$\n\n"
        if "admonition" in el.get("class", []):
            return "\n" + self.convert_blockquote(el, text, parent_tags)
        return super().convert_div(el, text, parent_tags)

    def convert_details(self, el: Tag, text: str, parent_tags: Tags) -> str:
        if "choice" not in el.get("class", []):
            return text
        return f"\n\n<details>\n{text.strip()}\n\n</details>\n\n"

    def convert_summary(self, el: Tag, text: str, parent_tags: Tags) -> str:
        """JupyterLab reads formulas here, but no Markdown, so the rest stays HTML."""
        if "choice" not in el.parent.get("class", []):
            return text
        for words in el.find_all(string=True):
            words.replace_with(words.replace("$", r"\$"))
        for math in el.select("span.math"):
            math.replace_with(PreformattedString(f"${tex(math)}$"))
        for span in el.select("span"):
            span.unwrap()
        return f"{el}\n\n"

    def convert_dt(self, el: Tag, text: str, parent_tags: Tags) -> str:
        return f"\n\n**{text.strip()}**\n\n"

    def convert_dd(self, el: Tag, text: str, parent_tags: Tags) -> str:
        return f"\n\n{text.strip()}\n\n"


def tex(math: Tag) -> str:
    """The formula on one line: JupyterLab would typeset a quotation's ">" marks."""
    source = re.sub(r"^\\[(\[]|\\[)\]]$", "", math.text.strip())
    return " ".join(re.sub(r"(?<!\\)%.*", "", source).split())
