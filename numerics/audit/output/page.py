"""An audit as one self-contained HTML page."""

import re

from markupsafe import Markup

from powerproof.numerics.audit.output import details, plots, summary
from powerproof.numerics.audit.results import Findings
from powerproof.pages.templates import environment


def as_html(audit: Findings) -> str:
    policies = [
        (policy, details.findings(audit, policy), plots.of_policy(audit, policy))
        for policy in audit.policies
    ]
    template = environment("powerproof.numerics.audit.output").get_template("audit.html.jinja")
    return template.render(
        audit=audit,
        summary=summary,
        shares=plots.of_shares(audit),
        breakable=_breakable,
        policies=policies,
    )


def _breakable(name: str) -> Markup:
    """A file's name may wrap after a separator, and a word never does."""
    pieces = re.split(r"(?<=[/\\_])", name) if len(name) > plots.LONGEST_LABEL else [name]
    return Markup("<wbr>").join(pieces)
