"""A function's process, and the Lambda Runtime API through which it takes its invocations."""

import json
import queue
import subprocess
import tempfile
import threading
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import loopback

# A process that has had no invocation for this long is ended, as on Lambda.
IDLE_SECONDS = 600


@dataclass
class Reply:
    payload: bytes
    is_error: bool


def failure(error_type: str, message: str) -> Reply:
    return Reply(json.dumps({"errorType": error_type, "errorMessage": message}).encode(), is_error=True)


class FunctionProcess:
    """One process of a function. While it runs, a file in pid_dir is named after its ID."""

    def __init__(self, code: Path, env: dict[str, str], pid_dir: Path) -> None:
        self.key = uuid.uuid4().hex
        self.invocations: queue.SimpleQueue[tuple[dict[str, str], bytes] | None] = queue.SimpleQueue()
        self.replies: queue.SimpleQueue[Reply] = queue.SimpleQueue()
        self.exited = False
        self.took_invocation = False
        processes[self.key] = self

        # A file, not a pipe, so that all that was printed before a reply can be read as soon as the reply comes.
        with tempfile.NamedTemporaryFile() as output:
            self.output = Path(output.name).open("rb")  # noqa: SIM115 (it lives as long as this object)
            env = {**env, "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{port}/{self.key}"}
            self.process = subprocess.Popen(
                [code / "bootstrap"], cwd=code, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        pid_dir.mkdir(parents=True, exist_ok=True)
        self.pid_file = pid_dir / str(self.process.pid)
        self.pid_file.touch()
        threading.Thread(target=self.reap, daemon=True).start()

    def reap(self) -> None:
        status = self.process.wait()
        self.exited = True
        self.pid_file.unlink()
        del processes[self.key]
        self.invocations.put(None)
        self.replies.put(failure("Runtime.ExitError", f"Runtime exited with status {status}"))

    def invoke(self, request_id: str, arn: str, trace_id: str, payload: bytes, timeout: int) -> Reply:
        headers = {
            "Lambda-Runtime-Aws-Request-Id": request_id,
            "Lambda-Runtime-Deadline-Ms": str(int((time.time() + timeout) * 1000)),
            "Lambda-Runtime-Invoked-Function-Arn": arn,
            "Lambda-Runtime-Trace-Id": trace_id,
        }
        self.took_invocation = False
        self.invocations.put((headers, payload))
        try:
            return self.replies.get(timeout=timeout)
        except queue.Empty:
            self.kill()
            return failure("Sandbox.Timedout", f"Task timed out after {timeout:.2f} seconds")

    def new_output(self) -> str:
        return self.output.read().decode(errors="replace")

    def kill(self) -> None:
        self.exited = True
        self.process.kill()


class Handler(loopback.Handler):
    def answer(self, request: loopback.Request) -> loopback.Reply | None:
        """Takes a response or an error, or hands out the next invocation."""
        process = processes.get(request.path.split("/")[1])
        if not process:
            return None
        if request.method == "POST":
            process.replies.put(Reply(request.body, is_error=request.path.endswith("/error")))
            return 202, {}, b""
        try:
            invocation = process.invocations.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            process.kill()
            return None
        if not invocation:
            return None
        process.took_invocation = True
        return 200, *invocation


processes: dict[str, FunctionProcess] = {}
port = loopback.serve(Handler)
