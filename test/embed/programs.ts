import { admitted } from '../run/shop.ts';

export const TALLY = `
module tally
service machine Tally {
  state { count: 0..99 = 0 }
  action Add()
  on Add { count' = (count + 1) % 100 }
}
`;

export const admittedTally = () => admitted({ 'tally.poly': TALLY });

export const newTally = async (rt, key) => (await rt.create('tally.Tally', { key })).id;

export async function eventsSoFar(rt, after) {
  const events = [];
  for await (const event of rt.events({ after, follow: false })) events.push(event);
  return events;
}
