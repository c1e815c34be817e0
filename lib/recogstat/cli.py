"""The `recogstat` command: flags to parameters. Nothing slow is imported until the flags are accepted."""

import argparse
import io
import json
import os
import signal
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NoReturn

from recogstat.errors import InputError, nearest
from recogstat.report import parameters
from recogstat.report.parameters import STUDIES
from recogstat.report.running import inputs
from recogstat.words import printable

COMMANDS = {
    "demo": "build every bundled report, and an index",
    "froc": "report a detector's detection probability against its false alarms",
    "gallery": "report identification accuracy, and forecast it for larger galleries",
    "audit": "check the two papers, and this library, claim by claim",
    "batch": "build one report for each data set in a TOML file",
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
        for each in declared:
            text = each.help + (f": {' or '.join(each.choices)}" if each.choices else "")
            if each.metavar == "SCORES":
                sub[study].add_argument(each.name, nargs="*", metavar=each.metavar, help=text)
            elif each.kind is bool:
                sub[study].add_argument(each.flag, action="store_true", help=text)
            else:
                text += "" if each.default is None else f" (default {each.default})"
                sub[study].add_argument(each.flag, action="append", metavar=each.metavar, help=text)
    sub["batch"].add_argument("file", type=Path, metavar="datasets.toml")
    sub["batch"].add_argument(
        "--jobs", type=int, metavar="N", help="reports built at once (default: one for each core)"
    )
    sub["batch"].add_argument("--scheduler", metavar="ADDRESS", help="run on Dask workers that share this file system")
    sub["verify"].add_argument("report", type=Path, metavar="REPORT_DIR")
    sub["verify"].add_argument("--inputs", type=Path, metavar="DIR", help="where to look for inputs that were moved")
    for name in COMMANDS.keys() - {"verify"}:
        sub[name].add_argument("--out", type=Path, metavar="DIR", help="where to write (default: under reports/)")
    return top, sub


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
    flags = sub[words[0]]._option_string_actions
    for word in words[1 : words.index("--") if "--" in words else None]:
        flag = word.partition("=")[0]
        if flag.startswith("-") and flag.lstrip("-")[:1].isalpha() and " " not in flag and flag not in flags:
            raise InputError(f"{flag} is no flag of recogstat {words[0]}. {nearest(flag, flags)}")
    return sub[words[0]].parse_intermixed_args(words[1:], argparse.Namespace(command=words[0]))


def study_values(args: argparse.Namespace) -> parameters.Values:
    given, flags = {}, {each.name: each.flag for each in STUDIES[args.command]} | {"scores": "SCORES"}
    for each in STUDIES[args.command]:
        value = given[each.name] = getattr(args, each.name)
        if isinstance(value, list) and not each.many:
            if len(value) > 1:
                raise InputError(f"{each.flag} is given {len(value)} times. Give it once.")
            given[each.name] = value[0]
    return parameters.with_paths(
        args.command,
        parameters.check(args.command, given, flags.__getitem__),
        lambda name: str(inputs.locate(name, Path())) if name.startswith(inputs.BUNDLED) else name,
    )


def default_folder(study: str, values: parameters.Values) -> Path:
    """Named after the first input and its folder. A report on other files that took the name is left alone."""
    first = values[STUDIES[study][0].name]
    if not isinstance(first, list):
        return Path("reports", study)
    files = [Path(os.path.normpath(Path(each).absolute())) for each in first]
    stems = "+".join(Path(each.name.removesuffix(".gz")).stem for each in files)
    name = f"{files[0].parent.name}-{stems}".lstrip("-.")[:120]

    def is_free(folder: Path) -> bool:
        wanted = [
            inputs.portable(Path(each).absolute(), folder.resolve()) for each in parameters.paths_in(study, values)
        ]
        with suppress(OSError, ValueError, KeyError, TypeError):
            earlier = json.loads((folder / "results.json").read_bytes())["parameters"]
            return list(parameters.paths_in(study, earlier)) == wanted
        return not folder.exists()

    return next(filter(is_free, (Path("reports", f"{name}-{number}" if number > 1 else name) for number in count(1))))


def run(words: list[str]) -> int:
    args = parse(words)
    values = study_values(args) if args.command in STUDIES else {}
    if getattr(args, "jobs", None) is not None and args.jobs < 1:
        raise InputError(f"--jobs is {args.jobs}. Give 1 or more.")
    from recogstat.report import commands
    from recogstat.report.running.run import Job

    if args.command == "verify":
        return commands.verify(args.report, args.inputs)
    if args.command == "demo":
        return commands.batch(inputs.DATA / "datasets.toml", args.out or Path("reports"), None, None)
    if args.command == "batch":
        return commands.batch(args.file, args.out or Path("reports", args.file.stem), args.jobs, args.scheduler)
    out = args.out or default_folder(args.command, values)
    return commands.report(Job(args.command, values, out.resolve(), Path.cwd()), out)


def main(words: list[str] | None = None) -> int:
    """Exit status: 0 done, 2 bad input or flags, 1 anything else."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console has km² or a minus sign
    try:
        return run(sys.argv[1:] if words is None else words)
    except KeyboardInterrupt:
        print("recogstat: interrupted. Earlier reports are as they were.", file=sys.stderr)
        return 1
    except (InputError, RuntimeError, OSError) as error:
        print(printable(f"recogstat: {error}"), file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
