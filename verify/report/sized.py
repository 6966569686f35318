"""The outcome of a statement of any size, in words."""

import itertools
from typing import Any

from powerproof.verify.kernel.sized import all_steps
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.verdicts import Finding, Verdict
from powerproof.verify.report import universal

_MOST_LISTED = 12


def outcome(statement: ForAll, evidence: Any, finding: Finding) -> str:
    if finding.verdict is Verdict.REFUTED:
        return f"{universal.failure(statement, evidence, finding)} {_smaller(statement, evidence)}"
    if "proof" in evidence:
        return f"Proved for every size {universal.effort(all_steps(evidence['proof']), finding)}."
    told = []
    for proved, words in ((True, "Proved only at {}."), (False, "Holds at sampled points at {}.")):
        if at := [sizes for sizes, there in evidence["holds at"] if ("proof" in there) == proved]:
            told.append(words.format(in_words(at)))
    told.append("No proof for every size was found.")
    if searched := _searched(statement, evidence):
        told.append(f"A search at {in_words(searched)} found no counterexample.")
    return " ".join(told)


def steps(evidence: Any) -> list[Any]:
    """The steps of the proof for every size, or of those at some sizes."""
    if "proof" in evidence:
        return all_steps(evidence["proof"])
    return [step for _, there in evidence["holds at"] for step in there.get("proof", [])]


def in_words(sizes: list[dict[str, int]]) -> str:
    """Such as `K = 1 to 4, 8, 16` or `(K, N) = (1, 1), (1, 2)`."""
    names = sorted(sizes[0])
    rows = sorted({tuple(each[name] for name in names) for each in sizes})
    if len(names) > 1:
        listed = [str(row) for row in rows]
        listed[_MOST_LISTED - 1 : -1] = ["…"] * (len(listed) > _MOST_LISTED)
        return f"({', '.join(names)}) = {', '.join(listed)}"
    runs = []
    for _, run in itertools.groupby(enumerate(n for (n,) in rows), lambda pair: pair[1] - pair[0]):
        numbers = [str(n) for _, n in run]
        runs += [f"{numbers[0]} to {numbers[-1]}"] if len(numbers) > 2 else numbers
    return f"{names[0]} = {', '.join(runs)}"


def _smaller(statement: ForAll, evidence: Any) -> str:
    failing, box = evidence["fails at"], statement.domain.box
    if all(n == box[name].low for name, n in failing.items()):
        return "That is the least size that the statement covers."
    searched = _searched(statement, evidence)
    if not (smaller := [s for s in searched if all(s[name] <= failing[name] for name in s)]):
        return "Smaller sizes were not searched."
    return (
        f"That is the least size found to fail: a search at {in_words(smaller)} found no "
        "counterexample, which does not prove that there is none."
    )


def _searched(statement: ForAll, evidence: Any) -> list[dict[str, int]]:
    """What the search says of itself. The kernel has not checked it, so it may be malformed."""
    listed = evidence.get("searched")
    return [
        sizes
        for sizes in (listed if isinstance(listed, list) else ())
        if isinstance(sizes, dict) and sizes.keys() == statement.domain.sizes
        if all(type(n) is int for n in sizes.values())
    ]
