#!/usr/bin/env python3
"""Stand in for the system log: syslog_sink.py SOCKET FILE writes each message as one line."""

import os
import socket
import sys


def main(address: str, path: str) -> None:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sink, open(path, "ab", buffering=0) as log:
        sink.bind(address)
        os.chmod(address, 0o666)
        while True:
            log.write(sink.recv(65536) + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
