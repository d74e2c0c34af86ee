"""The `cplib` command."""

import argparse
import ast
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cplib
from cplib import datasets, experiments, results
from cplib.errors import CplibError, check_known
from cplib.publish import wording


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = _parser().parse_args(arguments)
    try:
        options.command(options)
    except (CplibError, OSError) as error:
        print(f"cplib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cplib: stopped. Finished work is kept; run again to resume.", file=sys.stderr)
        return 130
    return 0


def _build(options: argparse.Namespace) -> None:
    from cplib.publish.build import build  # it imports Jupyter's tools, which the rest do without

    front_page = build(
        Path.cwd(),
        options.names,
        parameters=_parameters(options),
        fresh=options.fresh,
        own=options.own,
        offline=options.offline,
        jobs=options.jobs,
        yes=options.yes,
    )
    print(f"The book is {front_page}")


def _fetch(options: argparse.Namespace) -> None:
    names = options.names or list(datasets.DOWNLOADS)
    datasets.fetch_all(names, yes=options.yes, otherwise="Or name the data sets that you want.")
    for name in names:
        print(
            f"{name}: {datasets.fetch(name)} ({wording.originality(datasets.fingerprint(name)[1])})"
        )


def _run(options: argparse.Namespace) -> None:
    for found in results.run(
        _studies(options),
        fresh=options.fresh,
        own=options.own,
        jobs=options.jobs,
        time_limit=options.time_limit,
        record=options.record,
        yes=options.yes,
    ):
        print(f"{found.study.experiment.name}: {wording.status(found)}")
    if options.fresh and (options.scale or "reference") == "reference":
        print("To use these trials in place of the shipped ones, add --own to build or claims.")


def _claims(options: argparse.Namespace) -> None:
    studies = _studies(options)
    if options.no_train:
        everything = [results.load(study, own=options.own) for study in studies]
    else:
        everything = results.run(studies, own=options.own, jobs=options.jobs, yes=options.yes)
    findings = [results.findings(found) for found in everything]
    flat = [finding for group in findings for finding in group]
    for found, group in zip(everything, findings, strict=True):
        heading = f"{found.study.experiment.name}: {wording.status(found)}"
        if not options.json:
            print("\n".join([heading, *map(_line, group)]), end="\n\n")
        elif found.n_missing or found.failed:
            print(heading, file=sys.stderr)
    print(json.dumps(list(map(asdict, flat)), indent=2) if options.json else wording.tally(flat))


def _line(finding: results.Finding) -> str:
    spread = ", ".join(filter(None, [wording.interval(finding), finding.basis]))
    figure = finding.figure and f"Fig. {finding.figure}. "
    return (
        f"  {finding.verdict or 'not judged':<15} {figure}{finding.statement}\n"
        f"  {'':<15} published {wording.published(finding)}; "
        f"ours {wording.number(finding.ours)} ({spread}); rule {finding.rule}"
    )


def _studies(options: argparse.Namespace) -> list[results.Study]:
    """Give each chosen experiment the parameters that it has a setting for."""
    chosen = [experiments.get(n) for n in dict.fromkeys(options.names or experiments.EXPERIMENTS)]
    parameters, shared = _parameters(options), {"scale", "seed"}
    known = sorted(shared.union(*(experiment.settings for experiment in chosen)))
    check_known("parameter", parameters, known)
    studies = [
        experiment.study(
            **{k: v for k, v in parameters.items() if k in {*shared, *experiment.settings}}
        )
        for experiment in chosen
    ]
    return [study for study in studies if not options.offline or _has_data(study, options)]


def _has_data(study: results.Study, options: argparse.Namespace) -> bool:
    if absent := results.downloads_for([study], fresh=options.fresh, own=options.own):
        print(f"{study.experiment.name}: left out, without {', '.join(absent)}", file=sys.stderr)
    return not absent


def _parameters(options: argparse.Namespace) -> dict[str, Any]:
    def literal(text: str) -> Any:
        try:
            return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
        except (SyntaxError, ValueError):
            return text

    scale = {"scale": options.scale} if options.scale else {}
    return {name: literal(text) for name, text in options.parameter} | scale


def _duration(text: str) -> float:
    match = re.fullmatch(r"(\d+\.?\d*)([smh]?)", text)
    if not match or not float(match[1]):
        raise argparse.ArgumentTypeError(f"expected a time like 90s, 10m or 2h; got {text!r}")
    return float(match[1]) * {"m": 60, "h": 3600}.get(match[2], 1)


def _jobs(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1; got {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cplib", description=cplib.__doc__)
    parser.add_argument("--version", action="version", version=cplib.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Any, summary: str, noun: str, names: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(function.__name__[1:], help=summary, description=summary)
        sub.add_argument("names", nargs="*", metavar=noun, help=f"{names} (default: all)")
        sub.set_defaults(command=function)
        return sub

    names = ", ".join(experiments.EXPERIMENTS)
    build = command(_build, "run the chapters and render the book", "CHAPTER", "from _toc.yml")
    run = command(_run, "train experiments without building the book", "EXPERIMENT", names)
    claims = command(_claims, "judge the papers' claims", "EXPERIMENT", names)
    fetch = command(_fetch, "download data sets", "DATASET", ", ".join(datasets.DOWNLOADS))

    for sub in (build, run, claims):
        sub.add_argument("--scale", choices=results.SCALES, help="default: reference")
        sub.add_argument(
            "-p",
            "--parameter",
            nargs=2,
            action="append",
            default=[],
            metavar=("NAME", "VALUE"),
            help="change a parameter, such as seed or epochs",
        )
        sub.add_argument("--jobs", type=_jobs, metavar="N", help="processes (default: one a core)")
        sub.add_argument("--own", action="store_true", help="use your trials, not the shipped ones")
        sub.add_argument("--offline", action="store_true", help="do without what needs a download")
    for sub in (build, run, claims, fetch):
        sub.add_argument("--yes", action="store_true", help="agree to long work, large downloads")
    for sub in (build, run):
        sub.add_argument("--fresh", action="store_true", help="retrain, ignoring stored results")
    claims.set_defaults(fresh=False)
    run.add_argument("--time-limit", type=_duration, metavar="T", help="stop after 90s, 10m, 2h...")
    run.add_argument("--record", action="store_true", help="add to the results that cplib ships")
    claims.add_argument("--json", action="store_true", help="print a JSON list")
    claims.add_argument("--no-train", action="store_true", help="judge only the finished trials")
    return parser
