"""Runs LocalStack with no Docker: its functions and its database are processes in this one's group.

The parent passes the listening socket as descriptor 3. If standard input closes before it has said
"detach", the parent has died, and the whole group follows it. Descriptor 4 is a lock file, and the
group also ends when that is deleted.
"""

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback

from localstack.runtime import main as localstack_main

import bodies
import database_proxy
import direct
import executor
import front
import pollers
import speedups
import stops
import updates

LISTENER = 3
LOCK_FILE = 4


def stop() -> None:
    os.killpg(0, signal.SIGKILL)


def follow_parent() -> None:
    if sys.stdin.readline() != "detach\n":
        stop()


def follow_lock_file() -> None:
    while os.fstat(LOCK_FILE).st_nlink > 0:
        time.sleep(0.5)
    stop()


def start_database() -> int:
    """Starts the database, and returns its port. The stack is of no use without it, so they end together."""
    database = subprocess.Popen([sys.executable, "-P", "-m", "database"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert database.stdout

    def follow_database() -> None:
        print("The database has exited with status", database.wait())
        stop()

    threading.Thread(target=follow_database, daemon=True).start()
    return int(database.stdout.readline())


def main() -> None:
    gc.set_threshold(100_000)  # most of what it allocates is either freed at once or kept for good
    sys.setswitchinterval(0.05)  # each thread that waits for the interpreter wakes this often, and hundreds may wait
    threading.Thread(target=follow_parent, daemon=True).start()
    threading.Thread(target=follow_lock_file, daemon=True).start()
    database_port = start_database()
    front.install(socket.socket(fileno=LISTENER))
    bodies.install()
    database_proxy.install(database_port)
    executor.install(database_port)
    pollers.install(database_port)
    direct.install()
    speedups.install()
    updates.install()
    stops.install()
    localstack_main.main()


if __name__ == "__main__":
    try:
        main()
    except Exception:
        traceback.print_exc()
    finally:
        stop()
