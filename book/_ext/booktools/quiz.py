"""The ``{question}`` directive: multiple choice, with an explanation for each choice.

Its content is the question, and then a definition list of the choices. An explanation
begins with "Right." or "Wrong.". A choice becomes a ``<details>`` element, which opens
by mouse or keyboard with no script, on the site and in a notebook alike.
"""

from string import ascii_uppercase

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator

RIGHT, WRONG = "Right.", "Wrong."
FEWEST_CHOICES, MOST_CHOICES = 2, 6
HINT = "Each question has one right choice. Open the one you pick to check it."


class Tag(nodes.General, nodes.Element):
    """An HTML element for which docutils has no node."""


def open_tag(writer: HTML5Translator, node: Tag) -> None:
    writer.body.append(writer.starttag(node, node["tag"], ""))


def close_tag(writer: HTML5Translator, node: Tag) -> None:
    writer.body.append(f"</{node['tag']}>")


class Question(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        stem, items = self.read()
        choices = [self.choice(*pair) for pair in zip(ascii_uppercase, items)]
        right = sum("is-right" in choice["classes"] for choice in choices)
        if right != 1:
            raise self.error(f"A question needs one right choice, and has {right}.")
        number = self.env.new_serialno("question") + 1
        stem[:0] = [nodes.strong(text=f"Question {number}."), nodes.Text(" ")]
        box = Tag("", stem, *choices, tag="div", classes=["question"])
        box["ids"].append(f"question-{number}")
        hint = nodes.paragraph(text=HINT, classes=["question-hint"])
        return [hint, box] if number == 1 else [box]

    def read(self) -> tuple[nodes.Element, list[nodes.Element]]:
        """The question's paragraph, and the list item of each choice."""
        if any("{eval}" in line for line in self.content):
            raise self.error(
                "A question cannot use {eval}: its answer must not depend on the run."
            )
        parts = self.parse_content_to_nodes()
        if [type(part) for part in parts] != [nodes.paragraph, nodes.definition_list]:
            raise self.error(
                "A question is one paragraph and then its choices. Each choice is one "
                "line, with its explanation on the next, after a colon."
            )
        stem, items = parts
        if not FEWEST_CHOICES <= len(items) <= MOST_CHOICES:
            raise self.error(
                f"A question needs {FEWEST_CHOICES} to {MOST_CHOICES} choices, "
                f"and has {len(items)}."
            )
        return stem, items.children

    def choice(self, letter: str, item: nodes.Element) -> Tag:
        term, explanation, *extra = item.children
        name = f'The choice "{term.astext()}"'
        if extra or [type(part) for part in explanation] != [nodes.paragraph]:
            raise self.error(
                f"{name} needs one paragraph of explanation, and then a blank line."
            )
        (reason,) = explanation
        verdict, _, rest = reason.astext().replace("\n", " ").partition(" ")
        if verdict not in (RIGHT, WRONG) or not rest:
            raise self.error(f'{name} needs "{RIGHT}" or "{WRONG}", and then a reason.')
        if any(term.findall(is_link)):
            raise self.error(f"{name} holds a link. Move it to the explanation.")
        opening = nodes.Text(reason[0].astext().removeprefix(verdict))
        reason[:1] = [nodes.strong(text=verdict), opening]
        label = nodes.inline("", "", nodes.strong(text=f"{letter}."), nodes.Text(" "))
        label += term.children
        summary = Tag("", label, tag="summary")
        kind = "is-right" if verdict == RIGHT else "is-wrong"
        return Tag("", summary, reason, tag="details", classes=["choice", kind])


def is_link(node: nodes.Node) -> bool:
    return isinstance(node, nodes.reference | addnodes.pending_xref)


def setup(app: Sphinx) -> None:
    app.add_node(Tag, html=(open_tag, close_tag))
    app.add_directive("question", Question)
