"""Runs Lambda functions as child processes, where LocalStack would start containers."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from localstack.services.lambda_ import provider
from localstack.services.lambda_.invocation import execution_environment, version_manager
from localstack.services.lambda_.invocation.assignment import AssignmentService
from localstack.services.lambda_.invocation.execution_environment import ExecutionEnvironment, RuntimeStatus
from localstack.services.lambda_.invocation.lambda_models import FunctionVersion, InvocationResult
from localstack.services.lambda_.invocation.runtime_executor import RuntimeExecutor

from runtime_api import FunctionProcess, Reply

# Extra environment for every function. `up` rewrites it after each build, which retires the running processes.
GENERATION = Path("function-env.json").absolute()
PIDS = Path("pids").absolute()


class ProcessExecutor(RuntimeExecutor):
    """An execution environment. Like Lambda's, it gets a new process after a crash or a timeout."""

    process: FunctionProcess | None = None
    generation = 0

    def start(self, env_vars: dict[str, str]) -> None:
        self.env = {name: str(value) for name, value in env_vars.items() if name != "AWS_SESSION_TOKEN"}
        # LocalStack takes any key, so this one tells a recording proxy who calls.
        self.env["AWS_ACCESS_KEY_ID"] = self.function_version.id.function_name
        self.env["AWS_ENDPOINT_URL_DYNAMODB"] = os.environ["ORDERFLOW_DATABASE_URL"]
        # Many processes share few processors here, and Go's idle threads spin.
        self.env.setdefault("GOMAXPROCS", "1")
        self.env["AWS_EC2_METADATA_DISABLED"] = "true"

    def invoke(self, payload: dict[str, str]) -> InvocationResult:
        warm = self.process
        process = self.current_process()
        reply = self.send(process, payload)
        # A process that panics replies first and exits a moment later. The next invocation is not to blame.
        if process is warm and process.exited and not process.took_invocation:
            process = self.current_process()
            reply = self.send(process, payload)
        logs = process.new_output()
        if reply.is_error and process.exited:
            logs += reply.payload.decode(errors="replace")
        return InvocationResult(payload["invoke-id"], reply.payload, reply.is_error, logs)

    def current_process(self) -> FunctionProcess:
        generation = GENERATION.stat().st_mtime_ns
        if not self.process or self.process.exited or generation != self.generation:
            self.stop()
            self.generation = generation
            self.process = FunctionProcess(
                self.function_version.config.code.get_unzipped_code_location(),
                self.env | json.loads(GENERATION.read_text()),
                PIDS / self.function_version.id.function_name,
            )
        return self.process

    def send(self, process: FunctionProcess, payload: dict[str, str]) -> Reply:
        return process.invoke(
            payload["invoke-id"],
            payload["invoked-function-arn"],
            payload["trace-id"],
            payload["payload"].encode(),
            self.function_version.config.timeout,
        )

    def stop(self) -> None:
        if self.process:
            self.process.kill()

    def get_logs(self) -> str:
        return self.process.new_output() if self.process else ""

    def get_address(self) -> str:
        return "127.0.0.1"

    def get_endpoint_from_executor(self) -> str:
        return "127.0.0.1"

    def get_runtime_endpoint(self) -> str:
        return ""

    @classmethod
    def prepare_version(cls, function_version: FunctionVersion) -> None:
        function_version.config.code.prepare_for_execution()

    @classmethod
    def cleanup_version(cls, function_version: FunctionVersion) -> None:
        pass


# The environments that have no invocation, by version, with the last to be used at the end.
idle: defaultdict[str, list[ExecutionEnvironment]] = defaultdict(list)


@contextmanager
def get_environment(
    self: AssignmentService, manager_id: str, version: FunctionVersion, _kind: str
) -> Iterator[ExecutionEnvironment]:
    """Lends an idle environment or a new one.

    The original fails invocations that race with another's cold start, and starts a timer's thread after each.
    """
    try:
        environment = idle[manager_id].pop()
        while environment.status == RuntimeStatus.STOPPED:  # by an update
            environment = idle[manager_id].pop()
    except IndexError:
        environment = self.start_environment(manager_id, version)
        environment.reserve()
        self.environments[manager_id][environment.id] = environment
    try:
        yield environment
    finally:
        idle[manager_id].append(environment)


def install(database_port: int) -> None:
    os.environ["ORDERFLOW_DATABASE_URL"] = f"http://127.0.0.1:{database_port}"
    Path("database-url").write_text(os.environ["ORDERFLOW_DATABASE_URL"])
    GENERATION.write_text("{}")
    for module in (execution_environment, provider, version_manager):
        module.get_runtime_executor = lambda: ProcessExecutor
    AssignmentService.get_environment = get_environment
