// Loyalty's job on OrderDelivered: it adds the order's points to its customer's balance.
import { UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { client, consume, table } from './consumer';

consume<{ customer_id: string; total_minor: number }>(async ({ data }) => {
  await client.send(new UpdateItemCommand({
    TableName: table,
    Key: { pk: { S: data.customer_id }, sk: { S: 'balance' } },
    UpdateExpression: 'ADD points :points',
    ExpressionAttributeValues: { ':points': { N: String(Math.floor(data.total_minor / 100)) } },
  }));
});
