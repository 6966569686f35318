"""What an audit says of all its policies together."""

from collections import defaultdict
from typing import NamedTuple

from powerproof.numerics.audit.checks.readings import FEWEST_FADING_VALUES
from powerproof.numerics.audit.checks.scores import HeadToHead
from powerproof.numerics.audit.output.passages import Passage, TextTable, merit_scale, title
from powerproof.numerics.audit.phrases import Scale, percent, percent_of_best, percent_range
from powerproof.numerics.audit.results import Findings, MeanOptimum, PolicyAudit, Score
from powerproof.numerics.statistics import Range
from powerproof.plurals import counted
from powerproof.text import printable


class Method(NamedTuple):
    """A baseline or a feasible policy, with its mean merit and its shares."""

    name: str
    merit: float
    value: float | None
    of_optimum: Range
    of_schedule: Range | None
    audited: bool


def methods(audit: Findings) -> list[Method]:
    """The best first."""
    found = [
        Method(
            name,
            merit,
            audit.baselines[name],
            audit.baseline_shares[name],
            audit.baseline_shares_of_schedule.get(name),
            audited=False,
        )
        for name, merit in audit.baseline_merits.items()
    ]
    found += [
        Method(
            policy.name,
            policy.mean_merit_if_mended,
            policy.mean_value,
            score.gap.share_of_optimum,
            score.share_of_best_schedule,
            audited=True,
        )
        for policy, score in scored(audit)
    ]
    return sorted(found, key=lambda method: -method.merit)


def scored(audit: Findings) -> list[tuple[PolicyAudit, Score]]:
    return [(policy, policy.score) for policy in audit.policies if policy.score]


def setting(audit: Findings) -> list[str]:
    snr = "" if audit.median_snr_db is None else f", median SNR {audit.median_snr_db:.1f} dB"
    size = f"{counted(audit.samples, 'channel')} of {counted(audit.users, 'user')}{snr}"
    objective = f"Objective ({audit.objective}): the {audit.objective_description}."
    unit = merit_scale(audit).unit
    if audit.objective == "proportional-fair":
        objective += (
            " That can be negative or minus infinity, so shares, gaps and leads are of the "
            f"weighted geometric mean rate, exp(objective / sum of weights), in {unit}."
        )
    else:
        objective += f" It is given in {unit}."
    sentences = [f"{size}. {printable(audit.source, keep='')}".strip(), objective]
    if audit.audited_samples < audit.samples:
        undecided = f", and {audit.undecided_channels:,} more could not be decided"
        sentences.append(
            f"{audit.infeasible_channels:,} of the channels are infeasible: no powers meet the "
            f"minimum rates{undecided * bool(audit.undecided_channels)}. They are counted apart, "
            f"and every figure is for the other {audit.audited_samples:,}."
        )
    return sentences


def headline(audit: Findings, policy: PolicyAudit, standing: str = "is feasible") -> str:
    subject = policy.name
    if subject.startswith("the "):
        subject = subject.replace("the ", "The ", 1)
    if policy.score is None:
        return f"{subject} is INFEASIBLE, so it gets no score."
    share = policy.score.gap.share_of_optimum
    text = (
        f"{subject} {standing}. Its {audit.merit} averages "
        f"{merit_scale(audit).amount(policy.mean_merit_if_mended)}, which is "
        f"{percent_of_best(share)} of the best found, and {percent_range(share)} of the optimum."
    )
    if schedule := policy.score.share_of_best_schedule:
        text += (
            f" It is on/off, and has {percent_of_best(schedule)} of the best schedule found "
            f"({percent_range(schedule)} certified)."
        )
    return text


def headlines(audit: Findings) -> list[tuple[str, bool]]:
    """Each with whether it is good news. Of several policies, only the best gets a sentence."""
    infeasible = [(headline(audit, p), False) for p in audit.policies if not p.feasible]
    feasible = [policy for policy in audit.policies if policy.feasible]
    if not feasible:
        return infeasible
    best = max(feasible, key=lambda policy: policy.mean_merit_if_mended)
    highest = f"has the highest mean of the {len(feasible)} feasible policies"
    return [
        (headline(audit, best, highest if len(feasible) > 1 else "is feasible"), True),
        *infeasible,
    ]


def warnings(audit: Findings) -> list[str]:
    """A mistake that is suspected of several policies is explained for the first."""
    alike = defaultdict(list)
    for policy in audit.policies:
        if policy.suspected:
            alike[policy.suspected].append(policy)
    texts = dict(zip(audit.warnings, audit.warnings, strict=True))
    for first, *others in alike.values():
        for policy in others:
            del texts[f"{policy.name}: {policy.warnings[-1]}"]
        if others:
            names = ", ".join(policy.name for policy in others)
            texts[f"{first.name}: {first.warnings[-1]}"] += f" The same is suspected of {names}."
    return list(texts.values())


def passages(audit: Findings) -> list[Passage]:
    found = [_overview(audit)]
    if audit.best_schedule:
        found.append(_schedules(audit, audit.best_schedule))
    if len(audit.policies) > 1 and scored(audit):
        found.append(_diagnoses(audit))
    return found


def ranking(audit: Findings) -> TextTable:
    """Every method by mean merit, with its paired difference from the first feasible policy."""
    scale, ranked, optimum = merit_scale(audit), methods(audit), audit.optimum
    first = next(iter(scored(audit)), None)
    against = {each.rival: each for each in first[1].comparisons} if first else {}
    columns = {
        "Method": ["Optimum", *(title(audit, each.name) for each in ranked)],
        _merit_heading(audit): [
            scale.cell(scale.outwards(optimum.merit)),
            *(scale.cell(each.merit) for each in ranked),
        ],
        "Share of\nbest found": ["", *(percent_of_best(each.of_optimum) for each in ranked)],
        "Share of optimum\n(certified)": ["", *(percent_range(m.of_optimum) for m in ranked)],
    }
    caption = ""
    if audit.objective == "proportional-fair":
        values = optimum.lower, *(each.value for each in ranked)
        columns[f"Objective\n{audit.unit}"] = ["-inf" if v is None else f"{v:.3f}" for v in values]
    if first:
        leads = (_lead(against.get(each.name), scale) for each in ranked)
        columns["Lead\n(95% margin)"] = ["", *leads]
        caption = (
            f"Lead: the mean less that of {first[0].name}. In brackets is the margin of its "
            "paired 95% interval."
        )

    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    rows += [
        [policy.name, "infeasible", *[""] * (len(columns) - 2)]
        for policy in audit.policies
        if not policy.feasible
    ]
    marked = {row for row, each in enumerate(ranked, 1) if each.audited}
    marked.update(range(len(ranked) + 1, len(rows)))
    return TextTable(list(columns), rows, caption, frozenset(marked))


def _merit_heading(audit: Findings) -> str:
    merit = (
        "Geometric mean rate" if audit.objective == "proportional-fair" else f"Mean {audit.merit}"
    )
    return f"{merit}\n({merit_scale(audit).unit})"


def _lead(rival: HeadToHead | None, scale: Scale) -> str:
    if rival is None:
        return ""
    margin = f" ({scale.cell(rival.interval.high - rival.advantage)})" if rival.interval else ""
    return scale.cell(rival.advantage, "+") + margin


def _overview(audit: Findings) -> Passage:
    sentences = [_certified(audit, audit.optimum, "The mean optimum")]
    converged, settings = audit.wmmse_converged_samples, audit.objective_settings
    if converged is not None and converged < audit.audited_samples:
        sentences.append(
            f"The WMMSE baseline had not converged after {audit.wmmse_step_limit:,} steps on "
            f"{counted(audit.audited_samples - converged, 'sample')}."
        )
    if "total_power" in settings and "on_off" not in settings:
        sentences.append("A baseline that would exceed the total power is scaled down to it.")
    if audit.audited_samples * audit.users**2 < FEWEST_FADING_VALUES:
        sentences.append(
            f"With under {FEWEST_FADING_VALUES:,} gains, amplitudes declared as gains can go "
            "unnoticed: compare the mean with the one that your own code computes."
        )
    return Passage("Against the optimum and the baselines", sentences, [ranking(audit)])


def _certified(audit: Findings, optimum: MeanOptimum, subject: str) -> str:
    scale = merit_scale(audit)
    low, high = scale.outwards(optimum.merit)
    between = f"{subject} is between {scale.number(low)} and {scale.amount(high)}"
    per_hertz = "/Hz" * ("bandwidth" in audit.objective_settings)
    tol = f"{optimum.tol:g} {audit.unit}{per_hertz}"
    if audit.objective == "proportional-fair":
        tol = f"{optimum.tol:g} in the objective"
    if optimum.certified_samples == audit.audited_samples:
        return f"{between}: each sample is certified to {tol}."
    limit = "" if optimum.time_limit is None else f" with --time-limit {optimum.time_limit:g}"
    return (
        f"{between}: the best points found, and a bound that holds but may be loose. The search "
        f"certified {optimum.certified_samples:,} of {audit.audited_samples:,} samples "
        f"to {tol}{limit}."
    )


def _schedules(audit: Findings, best: MeanOptimum) -> Passage:
    scale = merit_scale(audit)
    schedules = [(each, each.of_schedule) for each in methods(audit) if each.of_schedule]
    table = TextTable(
        [
            "On/off method",
            _merit_heading(audit),
            "Share of best\nschedule found",
            "Share of best\nschedule (certified)",
        ],
        [
            [
                title(audit, each.name),
                scale.cell(each.merit),
                percent_of_best(share),
                percent_range(share),
            ]
            for each, share in schedules
        ],
        marked=frozenset(row for row, (each, _) in enumerate(schedules) if each.audited),
    )
    sentences = [
        _certified(audit, best, "The mean of the best schedules"),
        "If the powers have to be on/off, give --on-off, and the whole audit is about schedules.",
    ]
    return Passage("Against the best on/off schedule", sentences, [table])


def _diagnoses(audit: Findings) -> Passage:
    scale, policies = merit_scale(audit), scored(audit)

    def row(policy: PolicyAudit, score: Score) -> list[str]:
        state, jain = score.stationarity, score.fairness.jain_per_sample
        gains = state.gap_closed_by_ascent, state.gap_left_after_ascent
        return [
            policy.name,
            *map(percent, (state.near_best, state.poor_local_optimum, state.not_converged)),
            *(["collapsed", ""] if score.collapsed else map(scale.cell, gains)),
            "undefined" if jain is None else f"{jain:.2f}",
        ]

    best = audit.optimum.fairness.jain_per_sample
    headings = ["Policy", "Within 1% of\nbest found", "Poor local\noptimum", "Not\nconverged"]
    headings += [f"Refining gains\n({scale.unit})", "Gap\nleft", "Jain's\nindex"]
    caption = "The percentages are of channels. Jain's index is the mean over channels"
    caption += "." if best is None else f"; the best points found have {best:.2f}."
    tables = [TextTable(headings, [row(*each) for each in policies], caption)]
    labelled = [
        [
            policy.name,
            *map(percent, (labels.certified_good, labels.certified_poor)),
            f"{labels.clashing_groups:,}",
            *(f"{floor:.3g}" for floor in (labels.loss_floor, labels.smooth_loss_floor)),
        ]
        for policy, score in policies
        if (labels := score.labels)
    ]
    if labelled:
        headings = ["As labels", "Certainly\nwithin 1%", "Certainly\nnot", "Clashing\ngroups"]
        tables.append(TextTable([*headings, "Loss\nfloor", "Floor of a\nsmooth model"], labelled))
    sentences = [
        f"{policy.name}: {sentence}"
        for policy, score in policies
        for sentence in (
            *silences(audit, score),
            *score.fairness.never_served(audit.optimum.fairness),
        )
    ]
    if audit.best_schedule:
        sentences.append("On/off policies are diagnosed as if their powers could take any level.")
    return Passage("Diagnosis", sentences, tables)


def silences(audit: Findings, score: Score) -> list[str]:
    """Under a fair objective, one link with no rate costs the whole channel."""
    if audit.objective not in ("max-min", "proportional-fair") or not score.earns_nothing:
        return []
    infinite = ", and the objective is minus infinity" * (audit.objective == "proportional-fair")
    return [
        f"On {percent(score.earns_nothing)} of channels some link has no rate. There the "
        f"{audit.merit} is zero{infinite}."
    ]
