"""An audit in sentences and tables, which the terminal, the page and LaTeX each lay out."""

from dataclasses import dataclass, field

from powerproof.numerics.audit.checks.readings import FEWEST_FADING_VALUES
from powerproof.numerics.audit.phrases import bits, cell, percent, percent_range
from powerproof.numerics.audit.results import Findings, PolicyAudit, Score
from powerproof.numerics.audit.yardsticks import BASELINE_TITLES
from powerproof.numerics.statistics import Range
from powerproof.plurals import counted
from powerproof.text import printable


@dataclass(frozen=True)
class TextTable:
    """The first column names each row, and the others hold numbers."""

    headings: list[str]
    rows: list[list[str]]
    caption: str = ""


@dataclass(frozen=True)
class Passage:
    title: str
    sentences: list[str]
    tables: list[TextTable] = field(default_factory=list)


def setting(audit: Findings) -> str:
    snr = "" if audit.median_snr_db is None else f", median SNR {audit.median_snr_db:.1f} dB"
    size = f"{counted(audit.samples, 'channel')} of {counted(audit.users, 'user')}{snr}"
    source = printable(audit.source, keep="")
    return f"{size}. {source}{' ' * bool(source)}Rates are in bit/s/Hz."


def headline(audit: Findings, policy: PolicyAudit) -> str:
    if policy.score is None:
        return f"{_subject(policy.name)} is INFEASIBLE, so it gets no score."
    share = policy.score.gap.share_of_optimum
    reach = f"{percent_range(share)} of the optimum"
    if audit.optimum.certified_samples < audit.samples:
        reach = f"{percent(share.high)} of the best found, and {reach}"
    return (
        f"{_subject(policy.name)} is feasible. Its mean rate is "
        f"{bits(policy.mean_rate_if_clipped)}, which is {reach}."
    )


def overview(audit: Findings) -> Passage:
    optimum = audit.optimum
    ends = f"{bits(optimum.lower)} and {bits(optimum.upper)}"
    if optimum.certified_samples == audit.samples:
        sentences = [
            f"The mean optimum is between {ends}: each sample is certified to {optimum.tol:g}."
        ]
    else:
        limit = "" if optimum.time_limit is None else f" in {optimum.time_limit:g} s (--time-limit)"
        sentences = [
            f"The search certified {optimum.certified_samples:,} of {audit.samples:,} samples to "
            f"{optimum.tol:g}{limit}. The mean optimum is between {ends}: the best points found, "
            "and a bound that holds but may be loose."
        ]
    if unconverged := audit.samples - audit.wmmse_converged_samples:
        sentences.append(
            f"WMMSE had not converged after {audit.wmmse_step_limit:,} steps on "
            f"{counted(unconverged, 'sample')}."
        )
    if audit.samples * audit.users**2 < FEWEST_FADING_VALUES:
        sentences.append(
            f"With under {FEWEST_FADING_VALUES:,} gains, amplitudes declared as gains can go "
            "unnoticed: compare the mean rate with the one that your own code computes."
        )
    return Passage("Against the optimum and the baselines", sentences, [ranking(audit)])


def ranking(audit: Findings) -> TextTable:
    """Every method by mean rate, with its paired difference from the first feasible policy."""
    scored = [(policy, policy.score) for policy in audit.policies if policy.score]
    methods = [(name, rate, audit.baseline_shares[name]) for name, rate in audit.baselines.items()]
    methods += [(p.name, p.mean_rate_if_clipped, score.gap.share_of_optimum) for p, score in scored]
    against = {each.rival: each for each in scored[0][1].comparisons} if scored else {}

    rows = [["Optimum", cell(Range(audit.optimum.lower, audit.optimum.upper)), "100%", "", ""]]
    for name, rate, share in sorted(methods, key=lambda method: -method[1]):
        rival = against.get(name)
        paired = [cell(rival.advantage, "+"), cell(rival.interval, "+")] if rival else []
        rows.append([title(name), cell(rate), percent_range(share), *(paired or ["", ""])])
    rows += [[p.name, "infeasible", "", "", ""] for p in audit.policies if not p.feasible]
    headings = ["Method", "Mean rate", "Share of optimum", "Lead", "95% interval"]
    if not scored:
        return TextTable(headings[:3], [row[:3] for row in rows])
    return TextTable(headings, rows, f"Lead: mean rate less that of {scored[0][0].name}, paired.")


def title(rival: str) -> str:
    return BASELINE_TITLES.get(rival, rival)


def findings(audit: Findings, policy: PolicyAudit) -> dict[str, Passage]:
    score = policy.score
    if score is None:
        return {"violations": _violations(policy)}
    defeats = [
        each.sentence(title(each.rival), policy.name)
        for each in sorted(score.comparisons, key=lambda each: -each.advantage)
        if each.winner == "rival"
    ]
    undefeated = (
        f"Nothing in the table is significantly better than {policy.name}."
        if audit.samples > 1
        else "One channel is too few for a significance test."
    )
    sections = {
        "rivals": Passage("What beats it", defeats or [undefeated]),
        "gap": _gap(score),
        "stationarity": Passage(
            "Diagnosis", score.stationarity.sentences(collapsed=score.collapsed)
        ),
        "fairness": Passage("Users", score.fairness.sentences(audit.optimum.fairness)),
    }
    if score.labels:
        sections["labels"] = Passage("Labels", score.labels.sentences())
    return sections


def _gap(score: Score) -> Passage:
    gap = score.gap
    sentence = f"The mean gap on these channels is {bits(gap.mean)}."
    if gap.interval:
        sentence += f" With sampling error (95%), it is {bits(gap.interval)}."
    quantiles = [[name, cell(low), cell(high)] for name, (low, high) in gap.quantiles.items()]
    tables = [TextTable(["Quantile", "Gap at least", "Gap at most"], quantiles)]
    if gap.worst:
        worst = [
            [str(each.sample), cell(each.rate), cell(each.optimum), cell(each.gap)]
            for each in gap.worst
        ]
        headings = ["Sample", "Rate", "Optimum", "Gap"]
        tables.append(
            TextTable(headings, worst, "The worst channels. Samples and users count from 0.")
        )
    return Passage("Gap to the optimum", [sentence], tables)


def _violations(policy: PolicyAudit) -> Passage:
    as_given = (
        "Negative powers have no rate."
        if policy.mean_rate is None
        else f"Its mean rate of {bits(policy.mean_rate)} uses power that it may not have."
    )
    rows = [
        [str(v.sample), str(v.user), f"{v.power:.7g}", f"{v.p_max:.7g}", f"{v.excess:.3g}"]
        for v in policy.feasibility.worst
    ]
    return Passage(
        "Broken limits",
        [
            f"{as_given} Clipped to the limits, it would have {bits(policy.mean_rate_if_clipped)}. "
            "Mend the powers or the declared limit, and audit again."
        ],
        [TextTable(["Sample", "User", "Power", "Limit", "Excess"], rows, "Both count from 0.")],
    )


def _subject(name: str) -> str:
    return name.replace("the ", "The ", 1) if name.startswith("the ") else name
