"""Users' text in LaTeX."""

import unicodedata

_SYMBOLS = {
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∞": r"\infty", "∈": r"\in",
    "−": "-", "·": r"\cdot", "×": r"\times", "±": r"\pm", "√": r"\surd", "∂": r"\partial",
    "∇": r"\nabla", "∑": r"\Sigma", "‖": r"\|", "→": r"\to", "⟹": r"\Longrightarrow", "′": "'",
    "²": "^2", "³": "^3", "ε": r"\varepsilon", "λ": r"\lambda", "Λ": r"\Lambda",
}  # fmt: skip
_GREEK = {
    letter: "\\" + (str.capitalize if letter.isupper() else str.lower)(name)
    for letter in "αβγδζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ"
    for name in unicodedata.name(letter).split()[-1:]
}
SYMBOLS = {sign: rf"\ensuremath{{{name}}}" for sign, name in (_SYMBOLS | _GREEK).items()}
_NAMED = {
    "\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater",
    "|": "bar", "`": "asciigrave",
}  # fmt: skip
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After a line break, these would be read as its options.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {character: f"\\text{name}{{}}" for character, name in _NAMED.items()}
    | SYMBOLS
)


def escaped(text: object) -> str:
    """Prints as it reads. Letters of other scripts are left for the document to provide."""
    return str(text).translate(_ESCAPES).replace("--", "-{}-").replace("--", "-{}-")
