"""The template environment. Pages extend `page.html.jinja`, which inlines `base.css`."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape


def environment(package: str, folder: str = ".") -> Environment:
    """Load the templates of `package`, then ours.

    Everything is escaped as HTML, except in templates named `*.md.jinja` and `*.tex.jinja`.
    """
    return Environment(
        loader=ChoiceLoader([PackageLoader(package, folder), PackageLoader(__package__, ".")]),
        autoescape=select_autoescape((), ("md.jinja", "tex.jinja"), default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
