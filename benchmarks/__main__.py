"""Runs the benchmarks: every module here that has a `run(captures)`, or those named."""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("captures", type=Path, help="holds takes/, actions/, locomotion/, ...")
    parser.add_argument("scorers", type=Path, help="holds the independent scorers")
    parser.add_argument("names", nargs="*", help="module names; all by default")
    parser.add_argument("--pictures", action="store_true", help="redraw docs/images instead")
    arguments = parser.parse_args()
    for folder in (arguments.captures, arguments.scorers):
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder; set CAPTURES and SCORERS")
    sys.dont_write_bytecode = True
    sys.path.append(str(arguments.scorers))
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    for name in arguments.names or [name for name in found if name != "__main__"]:
        module = importlib.import_module(f"{__package__}.{name}")
        if entry := getattr(module, "draw" if arguments.pictures else "run", None):
            entry(arguments.captures)


if __name__ == "__main__":
    main()
