// What both peers share: an idempotent consumer on Powertools for AWS Lambda. It checks no schema, and writes no log or trace.
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { BatchProcessor, EventType, processPartialResponse } from '@aws-lambda-powertools/batch';
import { IdempotencyConfig, makeIdempotent } from '@aws-lambda-powertools/idempotency';
import { DynamoDBPersistenceLayer } from '@aws-lambda-powertools/idempotency/dynamodb';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';

export const table = process.env.ORDERFLOW_TABLE!;
export const client = new DynamoDBClient({});

// This loop stands in for Lambda's Node.js runtime. It does less, which favours the peer.
const invocations = `http://${process.env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation`;
const agent = new Agent({ keepAlive: true });

function send(method: string, path: string, body?: string): Promise<string> {
  return new Promise((resolve, reject) => {
    request(invocations + path, { method, agent }, (reply) => resolve(text(reply))).on('error', reject).end(body);
  });
}

// consume handles the messages of each batch at once, and each event once.
export async function consume<Data>(handle: (event: { id: string; data: Data }) => Promise<void>) {
  const config = new IdempotencyConfig({ eventKeyJmesPath: 'id' });
  const persistenceStore = new DynamoDBPersistenceLayer({
    tableName: table, keyAttr: 'sk', sortKeyAttr: 'pk', awsSdkV3Client: client,
  });
  const once = makeIdempotent(handle, { persistenceStore, config });
  const processor = new BatchProcessor(EventType.SQS);
  const context: any = { getRemainingTimeInMillis: () => 20_000 };
  config.registerLambdaContext(context);
  while (true) {
    const batch = JSON.parse(await send('GET', '/next'));
    const handler = (record: { body: string }) => once(JSON.parse(record.body).detail);
    await send('POST', '/bench/response', JSON.stringify(await processPartialResponse(batch, handler, processor, { context })));
  }
}
