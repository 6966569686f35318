"""Putting a statement, its evidence and the kernel's finding into words."""

import itertools
import math
import statistics
from collections import Counter
from typing import Any

from powerproof.verify.kernel.binders import is_loose
from powerproof.verify.kernel.certificates import Judgement
from powerproof.verify.kernel.domains import Domain
from powerproof.verify.kernel.instances import written_out
from powerproof.verify.kernel.judgement import given_witness, negation
from powerproof.verify.kernel.statements import (
    CoqTheorem,
    Exists,
    Experiment,
    ForAll,
    Property,
    Statement,
)
from powerproof.verify.kernel.terms import Formula, Term
from powerproof.verify.kernel.verdicts import HOLDING, Finding, Trust, Verdict
from powerproof.verify.report import notation, sides, sized, universal
from powerproof.verify.report.complex_parts import as_complex
from powerproof.verify.report.lettering import lettered

_METHODS = {
    "induction": "induction",
    "any index": "one index for all",
    "at index": "one index for all",
    "term by term": "term-by-term comparison",
    "factor by factor": "factor-by-factor comparison",
    "logs": "logs of products",
    "swap": "swapping sums",
    **dict.fromkeys(("single out", "last"), "splitting off a term"),
    **dict.fromkeys(("count", "empty", "whole numbers"), "counting terms"),
    "ball": "Arb",
    "mean value": "Arb mean-value form",
    "split": "subdivision",
    "exact": "exact and ball arithmetic",
    "signs": "rule of signs",
    "factor": "exact algebra",
    "have": "lemmas",
    "cases": "cases",
    "either": "cases",
    "kink": "cases",
    "name": "change of variable",
    "log of sides": "logarithms",
    "series": "Taylor series",
    "model": "Taylor models",
    "limit": "limit at an end of a range",
    "monotone": "monotonicity",
    "concave": "concavity",
    "ends": "least at an end of a range",
    "invert": "change of variable",
    "integrable": "bounds on moments",
    "integrate": "closed form",
    "average": "comparison under the expectation",
    "z3": "z3",
    "sympy": "sympy",
}
_FORMS = {
    ForAll: "for all",
    Exists: "there exists",
    CoqTheorem: "Coq theorem",
    Property: "property",
    Experiment: "experiment",
}
_SHOWN_LABELS = 12
_SHORT = 200
"""Characters in a formula that reads well enough without abbreviations."""


def describe(statement: Statement, evidence: Any, finding: Finding) -> dict[str, Any]:
    conditions = []
    for name, found in finding.conditions.items() if isinstance(statement, Exists) else ():
        assert isinstance(statement, Exists)
        condition = statement.conditions[name]
        checked = given_witness(condition, finding.witness)
        conditions.append(
            {"name": name}
            | describe(checked, evidence["conditions"][name], found)
            | stated(condition)
        )
    return stated(statement, evidence) | {
        "verdict": str(finding.verdict),
        "trust": str(finding.trust),
        "method": ", ".join(dict.fromkeys(_methods(statement, evidence, finding))) or "none",
        "summary": outcome(statement, evidence, finding),
        "witness": notation.spelled(finding.witness, notation.exactly) or None,
        "values": _values(statement, finding),
        "comparison": sides.comparison(statement, evidence, finding),
        "rejected": finding.certificate_rejected or any(c["rejected"] for c in conditions),
        "conditions": conditions,
    }


def stated(statement: Statement, evidence: Any = None) -> dict[str, Any]:
    """The formal statement, as text and as LaTeX. A theorem's text comes from Coq's answer."""
    plain, typeset, definitions = "", "", []
    match statement:
        case ForAll():
            quantifier = _quantifier("for all", r"\forall", statement.domain)
            formula, labels = _with_labels(lettered(as_complex(statement.formula)))
            plain = quantifier[0] + notation.text(formula)
            typeset = quantifier[1] + notation.latex(formula)
            definitions = [
                {
                    "text": f"{label.value} = {notation.text(label.args[0], 400)}",
                    "latex": f"{notation.latex(label)} = {notation.latex(label.args[0], 400)}",
                }
                for label in labels[:_SHOWN_LABELS]
            ]
            if len(labels) > _SHOWN_LABELS:
                rest = f"… ({len(labels) - _SHOWN_LABELS} more definitions)"
                definitions.append({"text": rest, "latex": rf"\text{{{rest}}}"})
        case Exists():
            plain, typeset = _quantifier("there exist", r"\exists", statement.domain)
            inner = [stated(condition) for condition in statement.conditions.values()]
            plain += " and ".join(f"[{entry['statement']}]" for entry in inner)
            typeset += inner[0]["latex"] if len(inner) == 1 else r"\text{each condition below}"
        case CoqTheorem():
            answer = evidence if isinstance(evidence, dict) else {}
            plain = str(answer.get("statement", f"{statement.name}, in {statement.file.name}"))
            definitions = [
                {"text": str(text), "latex": ""} for text in answer.get("definitions", [])
            ]
        case Property():
            plain = f"on {statement.examples} generated examples: {statement.says}"
        case Experiment():
            plain = (
                f"the mean of {statement.quantity} is {_claimed_range(statement)} "
                f"({statement.samples} samples, {100 * statement.confidence:g}% confidence)"
            )
    return {
        "form": _FORMS[type(statement)],
        "statement": plain,
        "latex": typeset,
        "definitions": definitions,
        "scope": _scope(statement),
        "special_case": statement.special,
        "cross_check": bool(statement.serves),
    }


def outcome(statement: Statement, evidence: Any, finding: Finding) -> str:
    if finding.trust is Trust.NONE and not finding.conditions:
        return sentence(finding.reason)
    match statement:
        case ForAll() if statement.domain.sizes:
            told = sized.outcome(statement, evidence, finding)
        case ForAll():
            told = universal.outcome(statement, evidence, finding)
        case Exists():
            told = _existence(statement, evidence, finding)
        case CoqTheorem():
            told = (
                "Proved in Coq" if finding.verdict in HOLDING else "Its negation is proved in Coq"
            )
            told += f", assuming {statement.assuming}." if statement.assuming else "."
        case Property():
            told = _property(evidence, finding)
        case Experiment():
            told = _experiment(statement, evidence, finding)
    if statement.special and finding.verdict is Verdict.SUPPORTED:
        told += f" This covers only {statement.scope}; `size` or Coq can cover every size."
    elif isinstance(statement, Property | Experiment) and finding.verdict is Verdict.SUPPORTED:
        told += " Running code can be tested, but not proved."
    return told


def summarise(judgement: Judgement, deciding: list[dict[str, Any]]) -> str:
    """One line for a claim, from the records of the parts that decide it."""
    if not deciding:
        return sentence(judgement.overall.reason)
    if len(judgement.parts) == 1 or [part["form"] for part in deciding] == [_FORMS[CoqTheorem]]:
        told = [deciding[0]["summary"]]
    elif judgement.overall.verdict in HOLDING and len(deciding) > 1:
        told = [_tally(deciding)]
    else:
        told = [f"{deciding[0]['name']}: {deciding[0]['summary']}"]
    for name, (statement, evidence, finding) in judgement.parts.items():
        if name not in judgement.counted and finding.verdict is Verdict.ERROR:
            told.append(
                f"The part “{name}” could not be checked: {outcome(statement, evidence, finding)}"
            )
        if (
            name not in judgement.counted
            and finding.verdict is Verdict.PROVED
            and not statement.serves
        ):
            told.append(f"Coq proves {name}, so the theorem or this cross-check is misstated.")
    if judgement.overall.trust is Trust.ARGUED:
        told.append("The step from this to the claim is argued in prose, and is not checked.")
    return " ".join(told)


def _tally(parts: list[dict[str, Any]]) -> str:
    kinds = Counter(
        "supported by samples"
        if part["trust"] == Trust.SAMPLED
        else "proved in a special case"
        if part["special_case"] or part["cross_check"]
        else "proved in Coq"
        if part["trust"] == Trust.COQ
        else "proved"
        for part in parts
    )
    if len(kinds) == 1:
        every = "Both" if len(parts) == 2 else f"All {len(parts)}"
        return f"{every} parts are {next(iter(kinds))}."
    return f"Of {len(parts)} parts, " + ", ".join(f"{n} {kind}" for kind, n in kinds.items()) + "."


def sentence(reason: str) -> str:
    first = reason.partition(" ")[0]
    opening = reason[:1].upper() if first.isalpha() and first not in ("x", "y") else reason[:1]
    return opening + reason[1:] + ("" if reason.endswith(".") else ".")


def _with_labels(formula: Formula) -> tuple[Formula, list[Term]]:
    """The formula to show and its named terms: the author's, then ours if it is long."""
    own = notation.labels(formula)
    shown = [notation.text(formula), *(notation.text(n.args[0]) for n in own[:_SHOWN_LABELS])]
    if len(own) >= _SHOWN_LABELS or all(len(s) <= _SHORT and "…" not in s for s in shown):
        return formula, own
    formula, ours = notation.abbreviated(formula, _SHOWN_LABELS - len(own))
    added = set(ours)
    return formula, [label for label in notation.labels(formula) if label not in added] + ours


def _quantifier(word: str, symbol: str, domain: Domain) -> tuple[str, str]:
    """The entries of an array share one mention, and so do neighbours with the same range."""
    wholes = {name: notation.whole_name(name) for name in domain.box}
    box = {
        whole: domain.box[name] if whole == name else notation.COMPLEX
        for name, whole in wholes.items()
    }
    arrays = notation.arrays({name: name for name in box})
    ends = {name: next(box[e] for e in array.flat if e in box) for name, array in arrays.items()}
    shapes = {name: array.shape for name, array in arrays.items()}
    shapes |= {wholes[name]: shape for name, shape in domain.shapes.items()}
    kinds = {n: (str(end), end is notation.COMPLEX, n in domain.sizes) for n, end in ends.items()}
    alike = itertools.groupby(arrays, lambda name: (kinds[name], shapes[name]))
    ranges = [
        notation.size_text(names, ends[names[0]].low)
        if names[0] in domain.sizes
        else notation.range_text(names, ends[names[0]], shapes[names[0]])
        for names in (list(group) for _, group in alike)
    ]
    if not ranges:
        return "", ""
    plain, typeset = zip(*ranges, strict=True)
    return f"{word} {', '.join(plain)}: ", symbol + r"\, " + r",\; ".join(typeset) + r":\quad "


def _scope(statement: Statement) -> str:
    if statement.scope:
        return statement.scope
    match statement:
        case ForAll() | Exists() if statement.domain.box:
            word = "all" if isinstance(statement, ForAll) else "some"
            return _quantifier(word, "", statement.domain)[0].removesuffix(": ")
        case CoqTheorem():
            return "as the Coq statement says"
        case Property():
            return f"{statement.examples} generated examples"
        case Experiment():
            return f"{statement.samples} samples"
    return "one instance"


def _methods(statement: Statement, evidence: Any, finding: Finding) -> list[str]:
    if finding.trust is Trust.NONE and not finding.conditions:
        return []
    match statement:
        case ForAll() if finding.verdict is Verdict.REFUTED:
            found_by = evidence.get("found_by", "search")
            return [f"witness by {found_by}" if finding.witness else _METHODS["exact"]]
        case ForAll() if statement.domain.sizes:
            used = {step[0] for step in sized.steps(evidence)}
            some = ["checks at some sizes"] * ("proof" not in evidence)
            return some + [method for step, method in _METHODS.items() if step in used]
        case ForAll() if "proof" in evidence:
            used = {step[0] for step in evidence["proof"]}
            return [method for step, method in _METHODS.items() if step in used]
        case ForAll():
            return ["sampling in ball arithmetic"]
        case Exists() if "impossible" in evidence and (opposite := negation(statement)):
            return _methods(
                opposite, evidence["impossible"], Finding(Verdict.PROVED, finding.trust)
            )
        case Exists():
            inner = (
                _methods(statement.conditions[name], evidence["conditions"][name], found)
                for name, found in finding.conditions.items()
            )
            return ["witness", *itertools.chain.from_iterable(inner)]
        case CoqTheorem():
            return ["Coq"]
        case Property():
            return ["hypothesis property test"]
    return ["Student's t interval" if statement.test == "t" else "exact binomial interval"]


def _existence(statement: Exists, evidence: Any, finding: Finding) -> str:
    if finding.verdict is Verdict.REFUTED:
        return "No such point exists: the opposite is proved."
    where = notation.point_text(finding.witness, " ") if len(finding.witness) <= 8 else ""
    if finding.verdict in (Verdict.PROVED, Verdict.SUPPORTED):
        level = "sampled" if finding.trust is Trust.SAMPLED else "proved"
        return f"The witness{where} meets every condition ({level})."
    for name, found in finding.conditions.items():
        if found.verdict is (Verdict.REFUTED if finding.witness_rejected else finding.verdict):
            condition = given_witness(statement.conditions[name], finding.witness)
            inner = outcome(condition, evidence["conditions"][name], found)
            fails = "The supplied witness is rejected. " * finding.witness_rejected
            return f"{fails}{name}{': ' * bool(name)}{inner}"
    return sentence(finding.reason)


def _property(evidence: Any, finding: Finding) -> str:
    worst = evidence["worst"]
    if finding.verdict is Verdict.UNDECIDED:
        return sentence(finding.reason)
    example = f"{worst.get('example')!s:.600}"
    if finding.verdict is Verdict.ERROR:
        return f"{sentence(finding.reason)[:-1]} on {example}."
    value, limit, tolerance = worst["value"], worst["limit"], worst["tolerance"]
    numbers = f"{value:.6g} against a limit of {limit:.6g}, tolerance {tolerance:g}"
    boolean = value in (0, 1) and limit == tolerance == 0
    if finding.verdict is Verdict.CONTRADICTED:
        return f"Fails on {example}" + ("." if boolean else f": {numbers}.")
    closest = "" if boolean else f"; the closest was {numbers}"
    return f"Holds on {len(set(evidence['cases']))} distinct examples{closest}."


def _experiment(statement: Experiment, evidence: Any, finding: Finding) -> str:
    if finding.interval is None:
        return sentence(finding.reason)
    low, high = finding.interval
    return (
        f"Mean {statistics.fmean(evidence['values']):.4g}, {100 * statement.confidence:g}% "
        f"interval [{low:.4g}, {high:.4g}]; claimed {_claimed_range(statement)}."
        + (f" {sentence(finding.reason)}" if finding.reason else "")
    )


def _claimed_range(statement: Experiment) -> str:
    if math.isinf(statement.low):
        return f"at most {statement.high:g}"
    if math.isinf(statement.high):
        return f"at least {statement.low:g}"
    return f"between {statement.low:g} and {statement.high:g}"


def _values(statement: Statement, finding: Finding) -> dict[str, str]:
    """The named quantities that the witness, or the instance, fixes."""
    if not isinstance(statement, ForAll):
        return {}
    fixed = [label for label in notation.labels(statement.formula) if not is_loose(label)]
    if sizes := statement.domain.sizes:
        at = {name: int(finding.witness[name].value.p) for name in sizes & finding.witness.keys()}
        fixed = [written_out(label, at) for label in fixed if at or not label.free]
    fixed = [label for label in fixed if label.free <= finding.witness.keys()]
    values = notation.decimals(fixed[:_SHOWN_LABELS], finding.witness)
    return {label.value: value for label, value in zip(fixed, values, strict=False)}
