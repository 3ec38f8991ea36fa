"""Serves MiniStack's DynamoDB and DynamoDB Streams and, for service tests, the few in OTHERS.

Prints its port, and exits when its standard input closes, so that it never outlives its parent.
"""

import asyncio
import functools
import gc
import importlib
import json
import sys
import threading
from collections import defaultdict

from ministack.services import dynamodb, dynamodb_streams

import loopback
from loopback import Reply

LONG_POLL_SECONDS = 2
OTHERS = {
    "AmazonSQS": "sqs",
    "AWSEvents": "eventbridge",
    "AmazonSSM": "ssm",
    "AWSStepFunctions": "stepfunctions",
    "": "ses",  # its protocol names no target
}

# MiniStack's transactions are atomic only if its handlers take turns.
turn = threading.Lock()
# By table: what the readers of its stream wait for.
written: defaultdict[str, threading.Condition] = defaultdict(lambda: threading.Condition(turn))
# The others take turns on one loop: on threads, two receivers can be given the same message.
loop = asyncio.new_event_loop()


def call(target: str, body: bytes) -> Reply:
    """Runs one of MiniStack's handlers, which are coroutines that never wait."""
    service = dynamodb_streams if target.startswith("DynamoDBStreams") else dynamodb
    try:
        service.handle_request("POST", "/", {"x-amz-target": target}, body, {}).send(None)
    except StopIteration as finished:
        reply: Reply = finished.value
        return reply
    raise RuntimeError(f"{target} did not finish at once")


def call_other(module: str, target: str, body: bytes) -> Reply:
    service = importlib.import_module(f"ministack.services.{module}")
    handling = service.handle_request("POST", "/", {"x-amz-target": target}, body, {})
    reply: Reply = asyncio.run_coroutine_threadsafe(handling, loop).result()
    return reply


def await_record(get_records: bytes) -> None:
    if iterator := dynamodb_streams._decode_iterator(json.loads(get_records)["ShardIterator"]):
        table, position = iterator["t"], iterator["p"]
        written[table].wait_for(lambda: dynamodb.stream_end_position(table) > position, LONG_POLL_SECONDS)


def wake_stream_readers() -> None:
    emit = dynamodb._emit_stream_event

    def emit_and_wake(table: str, *change: object, **options: object) -> None:
        emit(table, *change, **options)
        written[table].notify_all()

    dynamodb._emit_stream_event = emit_and_wake


def remember_checks() -> None:
    """A query would parse its condition again for each row of the partition, and a write each number many times."""
    tokenize = dynamodb._tokenize
    dynamodb._tokenize = lambda expression: tuple(tokenize(expression))
    expressions = ("_tokenize", "_check_redundant_parens", "_condition_syntax_error")
    for name in (*expressions, "_ddb_canonicalize_number", "_number_size_bytes", "_number_error"):
        setattr(dynamodb, name, functools.lru_cache(4096)(getattr(dynamodb, name)))


class Handler(loopback.Handler):
    def answer(self, request: loopback.Request) -> Reply:
        target = request.headers.get("x-amz-target", "")
        if module := OTHERS.get(target.partition(".")[0]):
            return call_other(module, target, request.body)
        with turn:
            # Streams have no long poll on AWS. Lambda's pollers ask for one at this path.
            if request.path == "/long-poll":
                await_record(request.body)
            return call(target, request.body)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # rows have no cycles
    wake_stream_readers()
    remember_checks()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    print(loopback.serve(Handler), flush=True)
    sys.stdin.read()
