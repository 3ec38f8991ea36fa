"""Feeds functions from queues and streams the moment there is work, and from a queue several batches at a time."""

import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from localstack.services.lambda_.event_source_mapping.esm_worker import EsmWorker
from localstack.services.lambda_.event_source_mapping.pollers.dynamodb_poller import DynamoDBPoller
from localstack.services.lambda_.event_source_mapping.pollers.sqs_poller import SqsPoller
from localstack.services.lambda_.event_source_mapping.pollers.stream_poller import StreamPoller
from localstack.services.sqs.provider import SqsProvider
from localstack.utils.aws.arns import parse_arn
from localstack.utils.patch import patch
from urllib3 import PoolManager

# Unless this file is empty, streams are read through the URL that it holds: a test's proxy.
STREAM_ENDPOINT = Path("stream-endpoint").absolute()
# Lambda begins with this many batches of a queue at once. It then scales up, which here would only cause time-outs.
MOST_BATCHES = 5
# How long a batch may wait to fill, while another is under way.
FILL_SECONDS = 0.25


class Batches:
    """The batches of one queue that are under way."""

    def __init__(self, queue_arn: str, size: int, most: int) -> None:
        self.arn, self.size, self.most = parse_arn(queue_arn), size, most
        self.running = 0
        self.changed = threading.Condition()
        self.threads = ThreadPoolExecutor(most)

    def await_next(self) -> bool:
        """Reports whether a batch may begin. Waiting takes no message, so a disabled mapping stops within seconds."""
        visible = SqsProvider._require_queue(self.arn["account"], self.arn["region"], self.arn["resource"]).visible
        with self.changed:
            if not self.changed.wait_for(lambda: self.running < self.most, timeout=1):
                return False
            if visible.queue:
                self.changed.wait_for(lambda: not self.running or len(visible.queue) >= self.size, FILL_SECONDS)
                return bool(visible.queue)
        with visible.not_empty:
            visible.not_empty.wait_for(lambda: visible.queue, timeout=1)
        return False

    def begin(self, handle: Any, *args: Any) -> None:
        self.count(1)
        self.threads.submit(self.run, handle, *args)

    def run(self, handle: Any, *args: Any) -> None:
        try:
            handle(*args)
        except Exception as error:  # its messages come back after their visibility timeout
            logging.warning("A batch from %s failed: %r", self.arn["resource"], error)
        finally:
            self.count(-1)

    def count(self, change: int) -> None:
        with self.changed:
            self.running += change
            self.changed.notify()


def poll_queues() -> None:
    """A FIFO queue keeps LocalStack's own poller, which takes one batch at a time."""

    @patch(EsmWorker.__init__)
    def init(original: Any, self: EsmWorker, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        if isinstance(self.poller, SqsPoller):
            most = self.esm_config.get("ScalingConfig", {}).get("MaximumConcurrency", MOST_BATCHES)
            self.poller.batches = Batches(self.poller.source_arn, self.poller.batch_size, min(int(most), MOST_BATCHES))

    @patch(SqsPoller.poll_events)
    def poll_events(poll: Any, self: SqsPoller) -> None:
        if self.is_fifo_queue or self.batches.await_next():
            poll(self)

    @patch(SqsPoller.handle_messages)
    def handle_messages(handle: Any, self: SqsPoller, messages: list[Any]) -> None:
        if self.is_fifo_queue:
            handle(self, messages)
        else:
            self.batches.begin(handle, self, messages)

    SqsPoller.close = lambda self: self.batches.threads.shutdown(wait=False)


def poll_streams(database_port: int) -> None:
    """Reads streams straight from the database, which holds each poll until there is a record."""
    STREAM_ENDPOINT.write_text("")
    http = PoolManager(maxsize=100, retries=False, timeout=60)

    def get_records(self: DynamoDBPoller, iterator: str) -> Any:
        endpoint = STREAM_ENDPOINT.read_text() or f"http://127.0.0.1:{database_port}"
        request = json.dumps({"ShardIterator": iterator, "Limit": self.stream_parameters["BatchSize"]})
        target = {"X-Amz-Target": "DynamoDBStreams_20120810.GetRecords"}
        reply = http.urlopen("POST", f"{endpoint}/long-poll", body=request.encode(), headers=target)
        if reply.status != 200:
            return StreamPoller.get_records(self, iterator)  # it knows what to do about each error
        page = json.loads(reply.data)
        for change in (record["dynamodb"] for record in page["Records"]):
            change["ApproximateCreationDateTime"] = datetime.fromtimestamp(change["ApproximateCreationDateTime"], UTC)
        return page

    DynamoDBPoller.get_records = get_records


def install(database_port: int) -> None:
    poll_queues()
    poll_streams(database_port)
