"""Removes LocalStack's waste: what it builds again for every use, and what nobody reads."""

import functools
import os
import sys
import threading
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from localstack.aws import spec
from localstack.aws.connect import ClientFactory
from localstack.services.cloudformation.resource_provider import ResourceProviderExecutor
from localstack.services.events.models import events_stores
from localstack.services.lambda_.invocation import version_manager
from localstack.services.lambda_.invocation.counting_service import CountingService
from localstack.services.lambda_.invocation.logs import LogHandler, LogItem
from localstack.services.stepfunctions.asl.component.common.path import result_path
from localstack.services.stepfunctions.asl.component.state.state_execution.state_task.service import state_task_service
from localstack.services.stepfunctions.asl.parse.asl_parser import AmazonStateLanguageParser
from localstack.services.stepfunctions.asl.utils import json_path
from localstack.services.stepfunctions.backend.execution import Execution
from localstack.utils import event_matcher
from localstack.utils.aws.arns import parse_arn
from localstack.utils.patch import patch
from localstack.utils.threads import start_thread
from moto.logs.models import logs_backends


def keep_service_catalog() -> None:
    """Keeps the index of AWS's APIs with the installed packages. Each start would read all the APIs to make it."""
    kept = Path(sys.prefix) / spec._get_catalog_filename()
    if not kept.exists():
        draft = kept.with_suffix(f".{os.getpid()}")
        spec.build_service_index_cache(str(draft))
        draft.replace(kept)
    spec._get_catalog_filename = lambda: str(kept)


def count_only_limited_functions() -> None:
    """Each invocation would add up those of every function, under one lock, against a limit that no laptop reaches."""

    @patch(CountingService.get_invocation_lease)
    def get_lease(count: Any, self: CountingService, function: Any, *args: Any) -> Any:
        if function.reserved_concurrent_executions is None:
            return nullcontext("on-demand")
        return count(self, function, *args)


def announce_executions_only_if_heard() -> None:
    """Each execution tells the default bus when it starts and ends, though few stacks have a rule for events there."""

    @patch(Execution.publish_execution_status_change_event)
    def announce(publish: Any, self: Execution) -> None:
        bus = events_stores[self.account_id][self.region_name].event_buses.get("default")
        if bus and any(rule.event_pattern for rule in list(bus.rules.values())):
            publish(self)


def store_logs_directly() -> None:
    """Puts an invocation's output in CloudWatch Logs' store, which saves a request for each."""
    turn = threading.Lock()

    def add_logs(self: LogHandler, item: LogItem) -> None:
        now = int(time.time() * 1000)
        lines = [{"timestamp": now, "message": line + "\n"} for line in item.logs.split("\n") if line]
        with turn:
            store = logs_backends[parse_arn(self.role_arn)["account"]][self.region]
            store.ensure_log_group(item.log_group)
            store.ensure_log_stream(item.log_group, item.log_stream)
            store.put_log_events(item.log_group, item.log_stream, lines)

    LogHandler.add_logs = add_logs


def install() -> None:
    keep_service_catalog()
    count_only_limited_functions()
    announce_executions_only_if_heard()
    store_logs_directly()
    # A resource that is not ready at once is looked at again after a whole second.
    ResourceProviderExecutor.deploy_loop = functools.partialmethod(
        ResourceProviderExecutor.deploy_loop, sleep_time=0.05, max_timeout=60
    )
    # Each execution parses its state machine again. What is built holds none of an execution's state.
    AmazonStateLanguageParser.parse = staticmethod(functools.cache(AmazonStateLanguageParser.parse))
    # Each parse builds the parser's tables anew.
    json_path.parse = functools.cache(json_path.parse)
    result_path.parse = functools.cache(result_path.parse)
    # Each workflow step assumes its role anew, and so builds a new client. No role is checked and none expires.
    ClientFactory.with_assumed_role = functools.cache(ClientFactory.with_assumed_role)
    # A thread and a request for each invocation, for metrics that nobody reads.
    version_manager.start_thread = lambda run, name="": None if "metric" in name else start_thread(run)
    # Each step builds the model of its service's API again, and spells out its names.
    task = state_task_service.StateTaskService
    task._get_boto_operation_model = staticmethod(functools.cache(task._get_boto_operation_model))
    state_task_service.camel_to_snake_case = functools.cache(state_task_service.camel_to_snake_case)
    # Each event has every pattern parsed and checked again.
    compile_pattern = functools.cache(event_matcher._event_pattern_compiler.compile_event_pattern)
    event_matcher._event_pattern_compiler.compile_event_pattern = lambda event_pattern: (
        compile_pattern(event_pattern) if isinstance(event_pattern, str) else event_pattern
    )
