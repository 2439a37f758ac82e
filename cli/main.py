"""The command."""

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from ..algorithms.motion.errors import UserError
from ..algorithms.motion.progress import silent
from ..workflows import exporting, shoot
from ..workflows.clean_up import clean_up
from ..workflows.settings import STEPS, JobSettings


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="smooth-and-segment")
    parser.add_argument("inputs", nargs="*", type=Path)
    parser.add_argument("--demo", action="store_true")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--steps", default="smooth,segment,nla")
    parser.add_argument("--format", default="blend")
    arguments = parser.parse_args(words)
    steps, formats = frozenset(arguments.steps.split(",")), arguments.format.split(",")
    if not steps <= set(STEPS) or not set(formats) <= {"blend", "bvh"}:
        parser.error("unknown step or format")
    if bool(arguments.inputs) == arguments.demo:
        parser.error("give inputs or --demo")
    out, status = arguments.out.resolve(), 0
    out.mkdir(parents=True, exist_ok=True)
    for path in arguments.inputs or [None]:
        stem = path.stem if path else "demo"
        report = {"schema": 1, "source": path.name if path else "demo", "status": "ok"}
        try:
            armature = shoot.open_capture(path, silent).armature
            cleaned = clean_up(armature, JobSettings(steps)).run()
            if "blend" in formats:
                shoot.save_blend(armature, cleaned, out / f"{stem}.blend")
            if "bvh" in formats:
                exporting.export(armature, out / f"{stem}.bvh").run()
            segments = cleaned.segmentation.segments() if cleaned.segmentation else []
            report |= {"fps": cleaned.after.rate, "frames": len(cleaned.after)}
            report["segments"] = [asdict(segment) for segment in segments]
            print(f"{report['source']}: {cleaned.message}")
        except UserError as error:
            report |= {"status": "failed", "error": str(error)}
            print(error)
            status = 1
        (out / f"{stem}.json").write_text(json.dumps(report))
    print(f"The results are in {out}")
    return status


def main() -> None:
    try:
        status = _run(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else sys.argv[1:])
    except SystemExit as stop:
        status = int(stop.code or 0)
    sys.stdout.flush()
    os._exit(status)
