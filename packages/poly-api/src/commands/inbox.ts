// These two read the store alone, so they need no key, and serve whatever state the project's build is in.
import { showCount } from '@poly-lang/core';
import { answerCommand, explainIntent, readInbox, storedBuilds } from '@poly-lang/run/gate';
import { type Snapshot, withSnapshot } from '@poly-lang/run/ledger';
import type { Trust } from '../admission/open.ts';
import { withStore } from '../ledger/open.ts';
import { linesText, placeFlags, rootOf } from '../people/terminal.ts';
import { waitingLines } from '../people/text.ts';
import { whyText } from '../people/why-text.ts';
import { forTerminal } from '../serving/session.ts';
import type { Invocation, Runner } from './command.ts';
import { storeFlags } from './store-flags.ts';

export const look = <Result>(
  invocation: Invocation,
  root: string,
  read: (snapshot: Snapshot, trust: Trust) => Promise<Result>,
): Promise<Result> =>
  withStore(root, storeFlags(invocation), (database, trust) =>
    withSnapshot(database, trust.project, (snapshot) => read(snapshot, trust)),
  ).catch((error: unknown) => Promise.reject(forTerminal(error)));

export const runInbox: Runner = async (invocation) => {
  const [dir] = invocation.operands;
  const flags = placeFlags(invocation, dir);
  const { store, waiting } = await look(invocation, rootOf(invocation, dir), async ({ session, rules }) => ({
    store: rules.id,
    waiting: await readInbox(session),
  }));
  const inbox = waiting.map((entry) => ({ ...entry, command: answerCommand(entry) + flags }));
  const end =
    inbox.length === 0
      ? 'Nothing waits for a person.'
      : `${showCount(inbox.length, 'effect')} waiting. \`poly why INTENT\` tells more, and \`poly deny INTENT\` refuses one.`;
  return {
    exitCode: 0,
    json: { store, inbox },
    text: () => linesText([...inbox.flatMap((entry) => [...waitingLines(entry), `  ${entry.command}`, '']), end]),
  };
};

export const runWhy: Runner = async (invocation) => {
  const why = await look(invocation, rootOf(invocation), (snapshot, { openBuild }) =>
    explainIntent({ programs: storedBuilds(openBuild) }, snapshot, invocation.operands[0]),
  );
  return { exitCode: 0, json: why, text: () => whyText(why, placeFlags(invocation)) };
};
