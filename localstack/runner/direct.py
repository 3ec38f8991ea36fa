"""Hands the calls that LocalStack's services make to each other most often straight to their providers.

Left alone, each is built, signed, sent over HTTP, routed and parsed, which costs many times what the call itself does.
"""

import functools
import io
from typing import Any

from botocore.client import BaseClient
from localstack.aws.api import RequestContext, ServiceException
from localstack.constants import DEFAULT_AWS_ACCOUNT_ID
from localstack.http import Request
from localstack.services.events import target
from localstack.services.plugins import SERVICE_PLUGINS
from localstack.utils.patch import patch
from localstack.utils.strings import to_bytes
from localstack.utils.xray.trace_header import TraceHeader

OPERATIONS = {"Invoke": "lambda", "SendMessage": "sqs", "ReceiveMessage": "sqs", "DeleteMessageBatch": "sqs"}
# A mapping asks for more messages than this in a header, which only a real request has.
MOST_MESSAGES = 10
NO_REQUEST = Request("POST")


@functools.cache
def operations_of(service: str) -> dict[str, Any]:
    return dict(SERVICE_PLUGINS.require(service).skeleton.dispatch_table)


def call(client: BaseClient, operation: str, params: dict[str, Any]) -> dict[str, Any]:
    context = RequestContext(NO_REQUEST)
    context.service, context.region = client.meta.service_model, client.meta.region_name
    context.operation, context.account_id = context.service.operation_model(operation), DEFAULT_AWS_ACCOUNT_ID
    context.trace_context["aws_trace_header"] = TraceHeader().ensure_root_exists()
    metadata = {"RequestId": context.request_id, "HTTPStatusCode": 200, "HTTPHeaders": {}}
    if "Payload" in params:
        params = params | {"Payload": io.BytesIO(to_bytes(params["Payload"]))}
    try:
        result = operations_of(OPERATIONS[operation])[operation](context, params)
    except ServiceException as error:
        metadata["HTTPStatusCode"] = error.status_code
        refusal = {"Error": {"Code": error.code, "Message": error.message}, "ResponseMetadata": metadata}
        raise client.exceptions.from_code(error.code)(refusal, operation) from error
    if operation == "Invoke":
        result["Payload"] = io.BytesIO(result.get("Payload") or b"")
    return {name: value for name, value in result.items() if value is not None} | {"ResponseMetadata": metadata}


def install() -> None:
    @patch(BaseClient._make_api_call)
    def make_api_call(over_http: Any, client: BaseClient, operation: str, params: dict[str, Any]) -> Any:
        if (
            OPERATIONS.get(operation) == client.meta.service_model.service_name
            and params.get("sqs_override_max_message_count", 0) <= MOST_MESSAGES
        ):
            return call(client, operation, params)
        return over_http(client, operation, params)

    # A rule asks for its queue's URL before each message.
    target.sqs_queue_url_for_arn = functools.cache(target.sqs_queue_url_for_arn)
