"""Results and findings as text, the same on pages, on the scoreboard and in the terminal."""

import html
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from cplib.datasets import DOWNLOADS
from cplib.results import Finding, Plan, Results
from cplib.results.claims import MADE, OURS, REPLICATION, VARIANT
from cplib.results.runner import staleness
from cplib.results.verdicts import OF_A_PAPER, OF_KIND, OF_SIZE
from cplib.results.verification import Agreement

KINDS = {REPLICATION: "Replications", VARIANT: "Variants", OURS: "Our own"}
_SIZES = {
    OF_SIZE[True]: "in size too",
    OF_SIZE[False]: "in direction only: the size differs",
    OF_SIZE[None]: "in direction: the size is unsettled",
}


def number(value: float | None) -> str:
    """Write three significant digits, or four where the fourth matters, as in an accuracy."""
    if value is None:
        return "n/a"
    if value == 0 or not math.isfinite(value):
        return f"{value:g}"
    decimals = 4 if 0.98 <= value < 1 else max(2 - math.floor(math.log10(abs(value))), 0)
    return f"{value:,.{min(decimals, 8)}f}"


def published(finding: Finding) -> str:
    """Write the published value with the digits that it came with."""
    return "n/a" if finding.published is None else f"{finding.published:,g}"


def interval(finding: Finding) -> str:
    """Write the interval, or nothing if there is none."""
    return "" if finding.low is None else f"{number(finding.low)} to {number(finding.high)}"


def verdict(finding: Finding) -> str:
    """Write the verdict. The smoke scale has none."""
    return finding.verdict or "not judged"


def size(finding: Finding) -> str:
    """Say whether a reproduced claim also has the published size, if there is one."""
    return _SIZES[finding.size] if finding.size and finding.verdict == OF_A_PAPER[True] else ""


def values(finding: Finding) -> str:
    """Write the published value, ours and the rule in one line."""
    theirs = "" if finding.published is None else f"published {published(finding)}; "
    spread = ", ".join(filter(None, [interval(finding), finding.basis]))
    return f"{theirs}ours {number(finding.ours)} ({spread}); rule {finding.rule}"


def standing(finding: Finding) -> str:
    """Say whose claim it is, and when it was made if that was late."""
    when = {MADE[1]: f", made {MADE[1]}", MADE[2]: f", made or changed {MADE[2]}"}
    return finding.kind + when.get(finding.made, "")


def count(n: int, noun: str) -> str:
    """Write a count with its noun."""
    return f"{n} {noun}{'' if n == 1 else 's'}"


def by_kind(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    """Group findings by their kind, replications first."""
    groups = {kind: [one for one in findings if one.kind == kind] for kind in KINDS}
    return {kind: group for kind, group in groups.items() if group}


def tally(findings: Sequence[Finding]) -> str:
    """Count the verdicts, in a line for each kind of claim. Kinds are never added up."""
    lines = []
    for kind, group in by_kind(findings).items():
        counts = Counter(finding.verdict for finding in group)
        parts = [f"{counts[verdict]} {verdict}" for verdict in OF_KIND[kind].values()]
        if counts[None]:
            parts = [*(parts if counts[None] < len(group) else []), f"{counts[None]} not judged"]
        lines.append(f"{KINDS[kind]}, {count(len(group), 'claim')}: {', '.join(parts)}")
    return "\n".join(lines) or "0 claims"


def caveats(findings: Sequence[Finding]) -> str:
    """Say what a tally hides: how many agree in size, and where published values come from."""
    if not (numbered := [one for one in findings if one.published is not None]):
        return ""
    origins = Counter(one.source or "with no source" for one in numbered).most_common()
    text = f"There is a published value for {count(len(numbered), 'claim')}: "
    text += f"{', '.join(f'{n} {source}' for source, n in origins)}."
    if sizes := Counter(one.size for one in numbered if size(one)):
        agrees, differs, unsettled = (sizes[name] for name in OF_SIZE.values())
        text += (
            f" Among them we reproduce {sizes.total()}: {agrees} in size too, and "
            f"{differs + unsettled} in direction alone (the size differs for {differs}, and is "
            f"unsettled for {unsettled})."
        )
    return text


def status(results: Results, noun: str = "trial", *, brief: bool = False) -> str:
    """Say how many trials there are, where from, and whether any failed, are stale or missing.

    The ``brief`` form leaves out where they are from, and the scale if it is the usual one.
    """
    text = f"{len(results.finished)} of {count(len(results.study.tasks), noun)}"
    if not brief or results.study.scale != "reference":
        text += f" at scale {results.study.scale}"
    if not brief and results.n_recorded:
        text += f", {results.n_recorded} shipped with cplib"
    if results.failed:
        text += f"; {len(results.failed)} failed and left out"
    if results.stale:
        text += f"; {staleness(results.stale)}"
    return text + ("; the results are partial" if results.n_missing else "")


def duration(seconds: float) -> str:
    """Write a time roughly, in the unit that suits it."""
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} seconds"


def plan(missing: Plan, jobs: int) -> str:
    """List each experiment's missing trials with their time, and the downloads."""
    if not missing.tasks:
        return "Nothing is missing."
    by_name: dict[str, list[float]] = {}
    for task in missing.tasks:
        by_name.setdefault(task.experiment.name, []).append(task.seconds)
    lines = [
        f"{name}: {count(len(each), 'trial')}, "
        + (f"about {duration(sum(each))} of one CPU core" if all(each) else "of unknown length")
        for name, each in by_name.items()
    ]
    lines += [f"To download: {n}, {DOWNLOADS[n].megabytes:,} MB" for n in missing.downloads]
    total = f"{duration(missing.seconds(jobs))} on {count(jobs, 'core')}"
    return "\n".join(
        [*missing.stale, *lines, f"In all: {count(len(missing.tasks), 'trial')}, about {total}."]
    )


def agreement(found: Agreement) -> str:
    """Say how a rerun compares with its record."""
    if not found.share:
        return "identical to its record"
    if found.share == math.inf:
        return f"DIFFERS: {found.column} is missing, or is not what every recorded seed has"
    verdict = "agrees within the spread between seeds" if found.agrees else "DIFFERS"
    return f"{verdict} (the widest gap is {found.share:.1%} of its limit, in {found.column})"


def without_colours(log: str) -> str:
    """Remove a terminal's colour codes."""
    return re.sub(r"\x1b\[[0-9;]*m", "", log)


def originality(original: object) -> str:
    """Say whether data was checked to be its makers' own."""
    return "the original" if original else "not known to be the original"


def escape(text: object) -> str:
    """Keep text from being read as Markdown or HTML."""
    return re.sub(r"([\\`*_{}\[\]<>|$&#])", r"\\\1", " ".join(str(text).split()))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out cells that are already Markdown."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def badge(finding: Finding) -> str:
    """Write the verdict in HTML, with what the scoreboard's filters read."""
    said = verdict(finding)
    facts = {"paper": finding.paper, "kind": finding.kind, "verdict": said}
    data = " ".join(f'data-{name}="{_attribute(text)}"' for name, text in facts.items())
    return f'<span class="verdict {said.replace(" ", "-")}" {data}>{said}</span>'


def link(markdown: str, address: str) -> str:
    """Link to a place in a built page. Sphinx does not know the places that outputs make."""
    return f'<a href="{_attribute(address)}">{markdown}</a>' if address else markdown


def _attribute(text: str) -> str:
    return html.escape(" ".join(text.split())).replace("|", "&#124;")  # a bar would end the cell


def claims_table(findings: Sequence[Finding], addresses: Mapping[str, str] | None = None) -> str:
    """Tabulate findings in Markdown, without the columns that none of them fills.

    A statement links to the address that is given for its id.
    """

    def row(finding: Finding) -> dict[str, str]:
        statement = link(escape(finding.statement), (addresses or {}).get(finding.id, ""))
        note = finding.note and f'<br><span class="why">{escape(finding.note)}</span>'
        return {
            "Fig.": finding.figure and f'<span class="in-figure">{escape(finding.figure)}</span>',
            "Claim": f"{statement}<br><small>{standing(finding).capitalize()}. "
            f"Rule: {escape(finding.rule)}</small>{note}",
            "Published": "n/a"
            if finding.published is None
            else f'<span class="published">{published(finding)}</span>',
            "Ours, 95% interval": f'<span class="ours">{number(finding.ours)}</span><br><small>'
            f'<span class="range">{interval(finding)}</span>'
            f"<br>{escape(finding.basis)}</small>",
            "Verdict": badge(finding) + (size(finding) and f"<br><small>{size(finding)}</small>"),
        }

    if not (rows := list(map(row, findings))):
        return ""
    header = [name for name in rows[0] if any(one[name] not in ("", "n/a") for one in rows)]
    return markdown_table(header, ([one[name] for name in header] for one in rows))


def sources(findings: Sequence[Finding]) -> str:
    """Say where the published values come from."""
    by_source: dict[str, list[str]] = {}
    for finding in findings:
        if finding.published is not None:
            by_source.setdefault(finding.source, []).append(published(finding))
    ordered = sorted(by_source, key=lambda source: len(by_source[source]))
    if not ordered:
        return ""
    parts = [f"{', '.join(dict.fromkeys(by_source[source]))}: {source}" for source in ordered[:-1]]
    parts.append(f"{'the others: ' if parts else ''}{ordered[-1]}")
    return f"<small>Source of the published values: {escape('; '.join(parts))}.</small>"
