"""Checking one claim from Python, a notebook or pytest."""

from dataclasses import dataclass

from powerproof.verify.declaring import Claim, Run
from powerproof.verify.kernel.certificates import Certificate
from powerproof.verify.kernel.verdicts import Verdict
from powerproof.verify.report.records import Record, with_conditions
from powerproof.verify.report.terminal import in_full
from powerproof.verify.run.runner import check_one


@dataclass(frozen=True, repr=False)
class Result:
    """What `check` found: the `verdict`, a `summary` in words, and the `witness` if there is one.

    Printing it gives the whole account. It is true if the verdict is the expected one and every
    planted fault was caught, so a test can `assert check(my_claim)`.
    """

    record: Record
    """The claim's entry in report.json."""
    certificate: Certificate

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.record["verdict"])

    @property
    def summary(self) -> str:
        return str(self.record["summary"])

    @property
    def witness(self) -> dict[str, str] | None:
        """Exact values as text, such as "3/7" or "0.5-2j". An array has a key for each entry."""
        witness: dict[str, str] | None = self.record["witness"]
        return witness

    def __bool__(self) -> bool:
        """Whether the verdict is the expected one and every planted fault was caught."""
        return bool(self.record["as_expected"])

    def __repr__(self) -> str:
        return in_full(self.record)


def check(claim: Claim, *, seed: int = 0, full: bool = False) -> Result:
    """Check a claim, and those it depends on, in this process and with no time limit.

    `seed` fixes every random draw, and `full` runs experiments at their full size.

    >>> @claim(over={"snr": (0, None)})
    ... def below_the_tangent(snr):
    ...     return log(1 + snr) <= snr
    >>> print(check(below_the_tangent).verdict)
    proved
    """
    if not isinstance(claim, Claim):
        raise TypeError("check takes a function decorated with @claim(...)")
    run, claims = Run(seed, full), claim.with_dependencies()
    for step in dict.fromkeys(each.prepare for each in claims if each.prepare):
        step(run)
    checked = [check_one(each, run) for each in claims]
    return Result(with_conditions([each.record for each in checked])[0], checked[0].certificate)
