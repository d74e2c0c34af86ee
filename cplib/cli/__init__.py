"""The `cplib` command."""

import argparse
import ast
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cplib import checks, datasets, experiments, results
from cplib.cli import analyze
from cplib.cli.options import parser
from cplib.errors import CplibError
from cplib.files import fix_folders
from cplib.publish import warm, wording
from cplib.results import costs, verification


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = parser().parse_args(arguments)
    fix_folders()
    try:
        _COMMANDS[options.command](options)
    except (CplibError, OSError) as error:
        print(f"cplib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cplib: stopped. Finished work is kept; run again to resume.", file=sys.stderr)
        return 130
    return 0


def _build(options: argparse.Namespace) -> None:
    warm.import_lightly("nbformat")
    from cplib.publish.build import build  # it imports Jupyter's tools, which the rest do without

    front = build(Path.cwd(), options.names, pdf=options.pdf, **_book_options(options))
    print(f"The book is {front}")
    if options.pdf:
        print(f"Its PDF is {front.with_name('book.pdf')}")


def _export(options: argparse.Namespace) -> None:
    from cplib.publish.copies import export

    given = _book_options(options) | {"nbgrader": options.nbgrader}
    paths = export(Path.cwd(), options.folder, options.names, **given)
    print(*(f"Wrote {path}" for path in paths), sep="\n")


def _book_options(options: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(options, name) for name in ("student", "offline", "jobs", "yes")}
    return given | {"parameters": _parameters(options), "reuse": _reuse(options)}


def _reuse(options: argparse.Namespace) -> results.Reuse:
    return results.reuse_from(fresh=options.fresh, own=options.own)


def _init(options: argparse.Namespace) -> None:
    from cplib.publish.copies import init

    init(options.folder)
    print(f"The book's sources are in {options.folder}. Go there, and run `cplib build`.")


def _fetch(options: argparse.Namespace) -> None:
    names = options.names or list(datasets.DOWNLOADS)
    datasets.fetch_all(names, yes=options.yes, otherwise="Or name the data sets that you want.")
    for name in names:
        print(
            f"{name}: {datasets.fetch(name)} ({wording.originality(datasets.fingerprint(name)[1])})"
        )


def _run(options: argparse.Namespace) -> None:
    studies = _studies(options)
    if options.dry_run:
        plan = results.plan(studies, reuse=_reuse(options), record=options.record)
        print(
            wording.plan(plan, options.jobs or results.workers.default_jobs(plan.tasks)), flush=True
        )
        for cost in costs.rehearsed(plan.tasks):
            device = "one core of this CPU" if cost.device == "cpu" else f"this {cost.device}"
            print(
                f"{cost.experiment}: {cost.operations:.1e} operations in its networks, which take "
                f"{wording.duration(cost.seconds)} on {device}, by a short timing",
                flush=True,
            )
        return
    for found in results.run(
        studies,
        scheduler=options.scheduler,
        reuse=_reuse(options),
        jobs=options.jobs,
        time_limit=options.time_limit,
        record=options.record,
        yes=options.yes,
    ):
        devices = " and ".join(sorted({trial.provenance["device"] for trial in found.finished}))
        print(
            f"{found.study.experiment.name}: {wording.status(found)}{devices and f', on {devices}'}"
        )
    if options.fresh and (options.scale or "reference") == "reference":
        print("To use these trials in place of the shipped ones, add --own to build or claims.")


def _claims(options: argparse.Namespace) -> None:
    studies = _studies(options)
    if options.no_train:
        everything = [results.load(study, reuse=_reuse(options)) for study in studies]
    else:
        everything = results.run(studies, reuse=_reuse(options), jobs=options.jobs, yes=options.yes)
    findings = [results.findings(found) for found in everything]
    flat = [finding for group in findings for finding in group]
    for found, group in zip(everything, findings, strict=True):
        heading = f"{found.study.experiment.name}: {wording.status(found)}"
        if not options.json:
            print("\n".join([heading, *map(_line, group)]), end="\n\n")
        elif found.n_missing or found.failed:
            print(heading, file=sys.stderr)
    print(json.dumps(list(map(asdict, flat)), indent=2) if options.json else wording.tally(flat))


def _verify(options: argparse.Namespace) -> None:
    chosen = [experiments.get(name) for name in dict.fromkeys(options.names)]
    chosen = chosen or [
        *filter(verification.is_quick_to_verify, map(experiments.get, experiments.names()))
    ]
    chosen = [one for one in chosen if _can_run(verification.rerun_of(one), options)]
    found = verification.verify(chosen, jobs=options.jobs, yes=options.yes)
    for one in found:
        print(f"{one.experiment}: {wording.agreement(one)}")
    if unlike := [one.experiment for one in found if not one.agrees]:
        raise CplibError(f"The rerun differs from its record: {', '.join(unlike)}.")


def _line(finding: results.Finding) -> str:
    figure = finding.figure and f"Fig. {finding.figure}. "
    lines = [
        f"{figure}{finding.statement} [{wording.standing(finding)}]",
        wording.values(finding),
        wording.size(finding) and f"It agrees {wording.size(finding)}.",
        finding.note,
    ]
    return f"  {wording.verdict(finding):<15} " + f"\n  {'':<15} ".join(filter(None, lines))


def _studies(options: argparse.Namespace) -> list[results.Study]:
    """Give each chosen experiment the parameters that it has a setting for."""
    chosen = [experiments.get(n) for n in dict.fromkeys(options.names or experiments.names())]
    parameters, shared = _parameters(options), {"scale", "seed"}
    known = sorted(shared.union(*(experiment.settings for experiment in chosen)))
    for name in parameters:
        checks.one_of("parameter", name, known)
    studies = [
        experiment.study(
            **{k: v for k, v in parameters.items() if k in {*shared, *experiment.settings}}
        )
        for experiment in chosen
    ]
    return [study for study in studies if _can_run(study, options)]


def _can_run(study: results.Study, options: argparse.Namespace) -> bool:
    """Tell whether a study has its packages, and with --offline its data, and say so if not.

    One that was named and lacks a package is kept, so that running it is an error.
    """
    if options.names and not options.offline:
        return True
    if absent := results.lacking([study], reuse=_reuse(options), offline=options.offline):
        print(f"{study.experiment.name}: left out, without {absent}", file=sys.stderr)
    return not absent


def _parameters(options: argparse.Namespace) -> dict[str, Any]:
    def literal(text: str) -> Any:
        try:
            return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
        except (SyntaxError, ValueError):
            return text

    scale = {"scale": options.scale} if options.scale else {}
    return {name: literal(text) for name, text in options.parameter} | scale


_COMMANDS = {
    command.__name__[1:]: command
    for command in (_build, _claims, _export, _fetch, _init, _run, _verify)
} | {"analyze": analyze.run}
