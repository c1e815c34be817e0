"""The `recogstat` command: flags to parameters. Nothing slow is imported until the flags are accepted."""

import argparse
import io
import re
import signal
import sys
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

from recogstat.errors import InputError, nearest
from recogstat.report import parameters
from recogstat.report.parameters import NOTEBOOK, STUDIES
from recogstat.report.parameters.parameter import Parameter
from recogstat.report.running import inputs, stopping
from recogstat.words import printable

COMMANDS = {
    "demo": "build every bundled report, and an index",
    "froc": "report a detector's detection probability against its false alarms",
    "gallery": "report identification accuracy, and forecast it for larger galleries",
    "audit": "check the two papers, and this library, claim by claim",
    "batch": "build one report for each data set in a TOML file",
    "new": "copy a study's notebook, to fill in or adapt",
    "verify": "rerun a report and compare its inputs and numbers",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See: {self.prog} --help")


def parsers() -> tuple[Parser, dict[str, Parser]]:
    top = Parser(prog="recogstat", description="Reports on recognition systems.", allow_abbrev=False)
    top.add_argument("--version", action="store_true", help="print the version")
    group = top.add_subparsers(dest="command", metavar="COMMAND")
    sub = {
        name: group.add_parser(name, help=text, description=text, allow_abbrev=False) for name, text in COMMANDS.items()
    }
    for study, declared in STUDIES.items():
        for parameter in declared:
            add_flag(sub[study], parameter)
        sub[study].add_argument("--notebook", type=Path, metavar="FILE", help=NOTEBOOK.help)
    sub["batch"].add_argument("file", type=Path, metavar="datasets.toml")
    sub["batch"].add_argument("--jobs", type=int, metavar="N", help="reports built at once (default: one a core)")
    sub["batch"].add_argument("--scheduler", metavar="ADDRESS", help="run on Dask workers that share this file system")
    for name in ("batch", "demo"):
        sub[name].add_argument("--force", action="store_true", help="build even the reports that are unchanged")
    sub["new"].add_argument("study", choices=list(STUDIES), metavar="STUDY", help=" or ".join(STUDIES))
    sub["new"].add_argument("file", type=Path, nargs="?", metavar="FILE", help="the copy (default: STUDY.ipynb)")
    sub["verify"].add_argument("report", type=Path, metavar="REPORT_DIR")
    sub["verify"].add_argument("--inputs", type=Path, metavar="DIR", help="where to look for inputs that were moved")
    sub["verify"].add_argument("--notebook", type=Path, metavar="FILE", help="the adapted notebook, if one made it")
    for name in COMMANDS.keys() - {"verify", "new"}:
        sub[name].add_argument("--out", type=Path, metavar="DIR", help="where to write (default: under reports/)")
    return top, sub


def add_flag(parser: Parser, parameter: Parameter) -> None:
    text = parameter.help.replace("%", "%%")
    if parameter.choices:
        text += f": {' or '.join(parameter.choices)}"
    if parameter.metavar == "SCORES":
        parser.add_argument(parameter.name, nargs="*", metavar=parameter.metavar, help=text)
    elif parameter.kind is bool:
        parser.add_argument(parameter.flag, action="store_true", help=text)
    else:
        if parameter.default is not None:
            text += f" (default {parameter.default})"
        parser.add_argument(parameter.flag, action="append", metavar=parameter.metavar, help=text)


def parse(words: list[str]) -> argparse.Namespace:
    top, sub = parsers()
    if not words or words[0].startswith("-"):
        if top.parse_args(words).version:
            print("recogstat", inputs.versions()["recogstat"])
        else:
            top.print_help()
        raise SystemExit(0 if words else 2)
    if words[0] not in sub:
        raise InputError(f"{words[0]} is no command. {nearest(words[0], sub)}")
    command, parser = words[0], sub[words[0]]
    refuse_unknown_flags(words[1:], parser)
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # argparse's own takes -1e-3 for a flag
    return parser.parse_intermixed_args(words[1:], argparse.Namespace(command=command))


def refuse_unknown_flags(words: list[str], parser: Parser) -> None:
    """argparse would not offer the nearest one."""
    known = parser._option_string_actions
    for word in takewhile(lambda word: word != "--", words):
        flag = word.partition("=")[0]
        if re.fullmatch(r"-+[A-Za-z]\S*", flag) and flag not in known:
            raise InputError(f"{flag} is no flag of {parser.prog}. {nearest(flag, known)}")


def study_values(args: argparse.Namespace) -> parameters.Values:
    given = {}
    for parameter in STUDIES[args.command]:
        value = getattr(args, parameter.name)
        if isinstance(value, list) and not parameter.many:
            if len(value) > 1:
                raise InputError(f"{parameter.flag} is given {len(value)} times. Give it once.")
            value = value[0]
        given[parameter.name] = value
    flags = {each.name: each.flag for each in STUDIES[args.command]} | {"scores": "SCORES"}
    values = parameters.check(args.command, given, lambda name: flags[name])
    return parameters.with_paths(args.command, values, inputs.expanded)


def run(words: list[str]) -> int:
    args = parse(words)
    values = study_values(args) if args.command in STUDIES else {}
    if args.command == "batch" and args.jobs is not None and args.jobs < 1:
        raise InputError(f"--jobs is {args.jobs}. Give 1 or more.")
    from recogstat.report import commands
    from recogstat.report.running.publish import REPORTS, default_folder
    from recogstat.report.running.run import Job

    if args.command == "new":
        return commands.new(args.study, args.file or Path(f"{args.study}.ipynb"))
    if args.command == "verify":
        return commands.verify(args.report, args.inputs, args.notebook)
    if args.command == "demo":
        return commands.batch(inputs.DATA / "datasets.toml", args.out or REPORTS, None, None, args.force)
    if args.command == "batch":
        return commands.batch(args.file, args.out or REPORTS / args.file.stem, args.jobs, args.scheduler, args.force)
    out = args.out or default_folder(args.command, values)
    notebook = args.notebook and args.notebook.absolute()
    return commands.report(Job(args.command, values, out.resolve(), Path.cwd(), notebook, bool(args.out)), out)


def main(words: list[str] | None = None) -> int:
    """Exit status: 0 done, 2 bad input or flags, 1 anything else."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console has km² or a minus sign
    try:
        return run(sys.argv[1:] if words is None else words)
    except KeyboardInterrupt:
        print(printable(f"recogstat: interrupted. {stopping.stop()}"), file=sys.stderr)
        return 1
    except (InputError, RuntimeError, OSError) as error:
        print(printable(f"recogstat: {error}"), file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
