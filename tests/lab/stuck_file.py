#!/usr/bin/env python3
"""stuck_file.py FILE PIDFILE: mounts over FILE a file whose reads block as a sick adapter's do, even after SIGKILL.

It is the least of FUSE servers. The reads end, with an error, when this process does.
"""

import os
import struct
import subprocess
import sys
from pathlib import Path

GETATTR, OPEN, READ, INIT, INTERRUPT = 3, 14, 15, 26, 36
REGULAR_FILE = 0o100444
DIRECT_IO = 1
ANSWERS = {
    INIT: struct.pack("=4I2HI", 7, 19, 0, 0, 0, 0, 4096),
    GETATTR: struct.pack("=Q2I6Q10I", 3600, 0, 0, 1, 4096, 0, 0, 0, 0, 0, 0, 0, REGULAR_FILE, 1, 0, 0, 0, 0, 0),
    OPEN: struct.pack("=Q2I", 0, DIRECT_IO, 0),
}
ENOSYS = 38


def main(file: str, pid_file: str) -> None:
    fuse = os.open("/dev/fuse", os.O_RDWR)
    options = f"fd={fuse},rootmode={REGULAR_FILE:o},user_id=0,group_id=0,allow_other"
    subprocess.run(["mount", "-i", "-t", "fuse", "-o", options, "stuck", file], pass_fds=[fuse], check=True)
    Path(pid_file).write_text(f"{os.getpid()}\n")
    while True:
        _, operation, request = struct.unpack_from("=2IQ", os.read(fuse, 1 << 17))
        if operation not in (READ, INTERRUPT):
            answer = ANSWERS.get(operation, b"")
            os.write(fuse, struct.pack("=IiQ", 16 + len(answer), 0 if answer else -ENOSYS, request) + answer)


if __name__ == "__main__":
    main(*sys.argv[1:])
