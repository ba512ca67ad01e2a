"""The ``{eval}`` role: any expression, shown as ``print`` would show it.

MyST-NB's own role shows a repr, such as ``np.float64(0.5)``, and forgets the
expression, which a downloaded notebook needs to compute the value again.
"""

from docutils import nodes
from myst_nb.core.variables import RetrievalError
from myst_nb.ext.eval import retrieve_eval_data
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.docutils import SphinxRole

logger = logging.getLogger(__name__)

SHOW = '__import__("IPython").display.display({{"text/plain": str(({}))}}, raw=True)'


def expressions(env: BuildEnvironment, page: str) -> list[str]:
    """The page's expressions. The value of number i has the class ``value-i``."""
    return env.metadata[page].setdefault("expressions", [])


class EvalRole(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        try:
            outputs = retrieve_eval_data(self.inliner.document, SHOW.format(self.text))
        except RetrievalError as error:
            message = f"cannot evaluate {self.text}: {error}"
            logger.warning(message, location=self.get_location())
            return [nodes.problematic(self.rawtext, self.text)], []
        seen = expressions(self.env, self.env.docname)
        seen.append(self.text)
        classes = ["value", f"value-{len(seen) - 1}"]
        return [nodes.inline(text=outputs[-1].data["text/plain"], classes=classes)], []


def setup(app: Sphinx) -> None:
    app.setup_extension("myst_nb")
    app.add_role("eval", EvalRole(), override=True)
