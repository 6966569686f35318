"""A claim's text as LaTeX. Mathematics is passed on only if it is made of known commands."""

import re

from powerproof.pages.latex import SYMBOLS, escaped
from powerproof.verify.report import mathml, prose

BARE_COMMANDS = r"""
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi
    rho varrho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi
    Psi Omega ell infty partial nabla forall exists emptyset varnothing top perp prime dagger
    le leq ge geq ne neq ll gg approx sim simeq equiv propto in notin subset subseteq supset
    supseteq preceq succeq prec succ mid to mapsto rightarrow leftarrow Rightarrow Leftarrow
    Leftrightarrow Longrightarrow implies iff uparrow downarrow lesssim gtrsim colon
    cdot times pm mp div ast star circ otimes odot oplus cup cap setminus land lor lnot neg wedge
    vee sum prod int bigcup bigcap log ln exp sin cos tan tanh min max inf sup lim liminf limsup
    det dim ker Pr dots ldots cdots vdots ddots quad qquad displaystyle textstyle
    langle rangle lfloor rfloor lceil rceil lvert rvert lVert rVert vert Vert
""".split()  # noqa: SIM905
COMMANDS_OF_ONE = r"""
    sqrt bar hat tilde vec dot ddot overline underline widehat widetilde
    mathbb mathbf mathcal mathit mathrm mathsf boldsymbol operatorname
""".split()  # noqa: SIM905
COMMANDS_OF_TWO = ["frac", "tfrac", "dfrac", "binom"]
_SIZES = ["left", "right", "big", "bigl", "bigr", "Big", "Bigl", "Bigr"]
_KNOWN = {*BARE_COMMANDS, *COMMANDS_OF_ONE, *COMMANDS_OF_TWO, *_SIZES, *"{}|,;:! %_"}
_WORDS = re.compile(r"\\text\{([^{}\\]*)\}")
_ARRAY = re.compile(r"\\begin\{([pb]matrix|smallmatrix|cases)\}(.*?)\\end\{\1\}")
_SET_BY_T1 = re.compile(r"[\x00-\x7fÀ-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž‘’“”–—…§°]")


def inline(text: object) -> str:
    write = {"text": escaped, "code": code, "math": math}
    return "".join(write[span.kind](span.content) for span in prose.spans(text))


def paragraphs(text: str) -> str:
    return "\n\n".join(map(inline, prose.paragraphs(text)))


def code(text: str) -> str:
    return rf"\texttt{{{escaped(text)}}}".replace(r"\_", r"\_\allowbreak{}")


def math(latex: str) -> str:
    """Anything else is shown as it was written: it might not compile, or might read a file."""
    bare = _ARRAY.sub(lambda found: re.sub(r"&|\\\\", " ", found[2]), _WORDS.sub("x", latex))
    commands = re.findall(r"\\([a-zA-Z]+|.?)", bare)
    rest = re.sub(r"\\.", "", bare)
    safe = (
        set(commands) <= _KNOWN
        and commands.count("left") == commands.count("right")
        and not re.search(r"[$%#&]|\^\^", rest)
        and _balanced(rest)
        and mathml.convert(latex)
    )
    if not safe:
        return code(latex)
    worded = _WORDS.sub(lambda found: rf"\text{{{escaped(found[1])}}}", latex)
    return "$" + "".join(map(_in_math, worded)) + "$"


def foreign(document: str) -> list[str]:
    """The code points that pdfLaTeX has no glyph for."""
    return [f"{ord(letter):04X}" for letter in sorted(set(_SET_BY_T1.sub("", document)))]


def _in_math(character: str) -> str:
    return character if character.isascii() else SYMBOLS.get(character, rf"\text{{{character}}}")


def _balanced(latex: str) -> bool:
    braces = re.sub(r"[^{}]", "", latex)
    while "{}" in braces:
        braces = braces.replace("{}", "")
    return not braces
