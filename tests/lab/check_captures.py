#!/usr/bin/env python3
"""Capture each case, and hold the capture to the node's own verdict: check_captures.py IB_CHECK CASES.toml."""

import json
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from mktree import Table, write_node

NODE = "secret-host7"
PRIVATE_FILES = ("node_guid", "sys_image_guid", "address", "phys_switch_id")
PRIVATE_MEMBERS = ("node", "guid", "subnet")


def run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=120, check=False)


def judgement(program: str, *options: object) -> Table:
    """The JSON, with each identifier replaced by the place where it first stands."""
    places: dict[str, int] = {}

    def number(item: Table) -> Table:
        return item | {key: places.setdefault(item[key], len(places)) for key in PRIVATE_MEMBERS if item.get(key)}

    check = run(program, "--json", *options)
    return json.loads(check.stdout, object_hook=number) | {"status": check.returncode, "stderr": check.stderr}


def identifiers(root: Path) -> Iterator[str]:
    """What names the node in its files, whether or not a check reads them."""
    yield NODE
    yield Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    for path in root.glob("sys/devices/**/*"):
        if path.name == "vpd" and path.is_file():
            for field in re.finditer(rb"SN(.)(.*)", path.read_bytes(), re.DOTALL):
                yield field[2][: field[1][0]].decode().strip()
        elif (path.name in PRIVATE_FILES or path.parent.name == "gids") and path.is_file():
            value = path.read_text().strip()[-19:]
            if value.strip("0:"):
                yield from (value, value.replace(":", ""))


def problem(program: str, work: Path, options: list[object]) -> str | None:
    archive, folder = work / "node.tar", work / "unpacked"
    folder.mkdir()
    for step in run(program, "capture", archive, *options), run("tar", "-xf", archive, "-C", folder):
        if step.returncode:
            return step.stderr
    live = judgement(program, *options)
    for root in archive, folder:
        if (replayed := judgement(program, "--root", root)) != live:
            return f"{root.name} gives {replayed}; expected {live}"
    packed = archive.read_bytes()
    return next((f"{each} survives" for each in identifiers(work / "root") if each.encode() in packed), None)


def main(program: str, cases_file: str) -> int:
    cases = tomllib.loads(Path(cases_file).read_text())
    passed = failed = 0
    for name, case in cases.items():
        for want in case["expect"]:
            with tempfile.TemporaryDirectory() as folder:
                work = Path(folder)
                (work / "conf").write_text(re.sub(r"\bn1\b", NODE, want.get("config", "")) + "\n")
                options = ["--root", work / "root", "--config", work / "conf", "--state-dir", work / "state"]
                options += ["--node", NODE]
                if "after" in want:
                    write_node(work / "root", cases[want["after"]]["adapters"])
                    run(program, *options)
                write_node(work / "root", case["adapters"])
                found = problem(program, work, options)
            if found:
                print(f"{name} [{want.get('config', 'no config')}]: {found}")
            passed, failed = passed + (not found), failed + bool(found)
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
