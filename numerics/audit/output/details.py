"""What an audit says of one policy."""

from powerproof.numerics.audit.output.passages import (
    Passage,
    TextTable,
    merit_scale,
    rate_scale,
    title,
)
from powerproof.numerics.audit.output.summary import silences
from powerproof.numerics.audit.phrases import Scale, percent, percent_of_best
from powerproof.numerics.audit.results import Findings, PolicyAudit, Score
from powerproof.numerics.statistics import Range


def findings(audit: Findings, policy: PolicyAudit) -> dict[str, Passage]:
    score = policy.score
    if score is None:
        return {"violations": _violations(audit, policy)}
    defeats = [
        each.sentence(title(audit, each.rival), policy.name, merit_scale(audit))
        for each in sorted(score.comparisons, key=lambda each: -each.advantage)
        if each.winner == "rival"
    ]
    undefeated = (
        f"Nothing in the table is significantly better than {policy.name}."
        if audit.audited_samples > 1
        else "One channel is too few for a significance test."
    )
    users = score.fairness.sentences(audit.optimum.fairness, rate_scale(audit))
    diagnosis = _diagnosis(audit, score, _deferral(policy, score))
    sections = {
        "rivals": Passage("What beats it", defeats or [undefeated]),
        "gap": _gap(audit, score),
        "stationarity": Passage("Diagnosis", [*silences(audit, score), *diagnosis]),
        "fairness": Passage("Users", users),
    }
    if score.labels:
        sections["labels"] = Passage("Labels", score.labels.sentences())
    return sections


def what_mending_gives(audit: Findings, policy: PolicyAudit) -> str:
    """For an infeasible policy: what it would earn honestly."""
    broken = {breach.constraint for breach in policy.feasibility.broken}
    on_off = "on_off" in audit.objective_settings
    steps = {
        "clipped to the limits": "power limit" in broken,
        "rounded to on/off": "on/off" in broken,
        "scaled down to the total": "total power" in broken and not on_off,
    }
    mends = " and ".join(step for step, taken in steps.items() if taken)
    terms = [f"its powers {mends}"] if mends else []
    if "min_rate" in audit.objective_settings or ("total power" in broken and on_off):
        terms.append("a score of zero on each channel where it breaks a constraint")
    merit, best = policy.mean_merit_if_mended, audit.optimum.merit.low
    share = f", or {percent_of_best(Range(0, merit / best))} of the best found" if best else ""
    return (
        f"With {', and '.join(terms)}, its {audit.merit} would average "
        f"{merit_scale(audit).amount(merit)}{share}."
    )


def _gap(audit: Findings, score: Score) -> Passage:
    gap, scale = score.gap, merit_scale(audit)
    sentence = f"The mean gap in {audit.merit} on these channels is {scale.amount(gap.mean)}."
    if gap.interval:
        sentence += f" With sampling error (95%), it is {scale.number(gap.interval)}."
    quantiles = [[name, *map(scale.cell, ends)] for name, ends in gap.quantiles.items()]
    tables = [TextTable(["Quantile", "Gap at least", "Gap at most"], quantiles)]
    if gap.worst:
        worst = [
            [str(each.sample), *map(scale.cell, (each.merit, each.optimum.low, each.gap.low))]
            for each in gap.worst
        ]
        headings = ["Sample", audit.merit.capitalize(), "Best found", "Gap at least"]
        caption = "The worst channels. Samples and users count from 0."
        tables.append(TextTable(headings, worst, caption))
    return Passage("Gap to the optimum", [sentence], tables)


def _deferral(policy: PolicyAudit, score: Score) -> str:
    """What to say in place of advice, if a warning may explain the loss."""
    if score.collapsed:
        return "The policy has collapsed, so look for the cause of that first."
    if policy.suspected:
        return "The warning may explain the loss, so look into that first."
    return ""


def _diagnosis(audit: Findings, score: Score, deferral: str) -> list[str]:
    state, scale = score.stationarity, merit_scale(audit)
    near = f"{percent(state.near_best)} of samples are within 1% of the best point found."
    if state.near_best == 1:
        return [near]
    on_off = "on_off" in audit.objective_settings
    if audit.objective in ("max-min", "proportional-fair") and not on_off:
        convex = (
            "This objective is convex in the logs of the powers and has no poor local optima, so "
            "the rest have not converged: refining the powers would recover the whole loss."
        )
        return [f"{near} {deferral or convex}"]

    stuck, unconverged = percent(state.poor_local_optimum), percent(state.not_converged)
    if state.median_residual is None:
        method = "Switching one link at a time" if on_off else "Local search"
        states = (
            f"{stuck} fall short although local search gains under 1% (stuck at a poor local "
            f"optimum), and {unconverged} fall short and can be refined (not converged)."
        )
    else:
        method = "Climbing with WMMSE"
        states = (
            f"{stuck} fall short although stationary (stuck at a poor local optimum), and "
            f"{unconverged} fall short and are not stationary (not converged). The median KKT "
            f"residual is {state.median_residual:.2g}."
        )
    closed, left = state.gap_closed_by_ascent, state.gap_left_after_ascent
    advice = (
        "The loss is mostly from not converging: refining the powers would recover it."
        if closed > left
        else "The loss is mostly from poor local optima: refining will not recover it."
    )
    return [
        f"{near} {states}",
        f"{method} from these powers gains {scale.amount(closed)}, and leaves "
        f"{scale.number(left)}. {deferral or advice}",
    ]


def _violations(audit: Findings, policy: PolicyAudit) -> Passage:
    if policy.mean_rate is None:
        as_given = "Negative powers have no rate."
    else:
        rate = Scale.fitting(policy.mean_rate, audit.rate_unit).amount(policy.mean_rate)
        as_given = f"Its mean sum rate of {rate} comes from powers that are not allowed."
    mend = "Mend the powers or the declared constraints, and audit again."
    rows = [
        [str(v.sample), str(v.user), f"{v.power:.7g}", f"{v.p_max:.7g}", f"{v.excess:.3g}"]
        for v in policy.feasibility.worst
    ]
    limits = TextTable(["Sample", "User", "Power", "Limit", "Excess"], rows, "Both count from 0.")
    sentence = f"{as_given} {what_mending_gives(audit, policy)} {mend}"
    return Passage("Broken constraints", [sentence], [limits] if rows else [])
