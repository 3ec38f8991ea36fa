// Orders' job on TicketAccepted: it accepts an order that waits for its restaurant, and resumes its execution.
import { ConditionalCheckFailedException, UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { SendTaskSuccessCommand, SFNClient } from '@aws-sdk/client-sfn';
import { client, consume, table } from './consumer';

type Accepted = { order_id: string; ready_by: string; prep_minutes?: number };

const executions = new SFNClient({});
const spentToken = ['TaskTimedOut', 'TaskDoesNotExist', 'InvalidToken'];

// accept is one conditional write, with no read. It returns the order as it then stands.
async function accept(data: Accepted) {
  try {
    const { Attributes } = await client.send(new UpdateItemCommand({
      TableName: table,
      Key: { pk: { S: data.order_id }, sk: { S: 'order' } },
      ConditionExpression: '#status = :awaiting',
      UpdateExpression: 'SET #status = :accepted, ready_by = :readyBy, promised = :promised',
      ExpressionAttributeNames: { '#status': 'status' },
      ExpressionAttributeValues: {
        ':awaiting': { S: 'AWAITING_RESTAURANT' }, ':accepted': { S: 'ACCEPTED' },
        ':readyBy': { S: data.ready_by }, ':promised': { BOOL: Boolean(data.prep_minutes) },
      },
      ReturnValues: 'ALL_NEW',
      ReturnValuesOnConditionCheckFailure: 'ALL_OLD',
    }));
    return Attributes!;
  } catch (error) {
    if (error instanceof ConditionalCheckFailedException && error.Item) return error.Item;
    throw error;
  }
}

consume<Accepted>(async ({ id, data }) => {
  const order = await accept(data);
  if (order.status.S !== 'ACCEPTED') return; // it was cancelled, or has moved on
  try {
    await executions.send(new SendTaskSuccessCommand({ taskToken: order.task_token.S, output: JSON.stringify({ event_id: id }) }));
  } catch (error) {
    if (!spentToken.includes((error as Error).name)) throw error;
  }
});
