import { expect, it } from 'vitest';
import { rankSeeds, readSeeds } from '../src/index.ts';

it.each([
  ['give customers their money back when they return an item', 'refund'],
  ['Refunds above a limit need a manager to approve them', 'refund'],
  ['pay out a withdrawal exactly once', 'refund'],
  ['two people must approve every expense report', 'approval'],
  ['a document is reviewed, then signed off or rejected', 'approval'],
  ['monthly billing with a free trial and cancellation', 'subscription'],
  ['customers subscribe to a plan that renews every year', 'subscription'],
  ['deploy to staging and then production, with rollback', 'deployment'],
  ['canary releases', 'deployment'],
  ['two customers race for the last concert ticket', 'booking'],
  ['an order saga that compensates when shipping fails', 'saga'],
  ['a distributed lock that expires', 'lease'],
  ['prorate the price of the unused days', 'prorated-refund'],
  ['call a payment API and wait for its signed webhook', 'billing'],
])('"%s" is nearest to %s', (description, name) => {
  expect(rankSeeds(description, readSeeds())[0].seed.name).toBe(name);
});

it('a description that shares no word with any seed is near none', () => {
  expect(rankSeeds('шахматные часы for the zebra', readSeeds())[0].score).toBe(0);
});
