import { resolve } from 'node:path';
import { type Json, showCount, UsageError } from '@poly-lang/core';
import { proposeReconciliation, readAnchors, reconcile } from '@poly-lang/run';
import { signRecord, verifyRecord } from '@poly-lang/trust';
import { loadSigner } from '../admission/signer.ts';
import { isReason, SAY_WHY } from '../people/repair-drafts.ts';
import { linesText } from '../people/terminal.ts';
import { field } from '../people/text.ts';
import { connect } from '../running/connect.ts';
import { anchorFolder } from '../running/places.ts';
import { readSent } from '../running/sent-file.ts';
import type { CommandResult, Runner } from './command.ts';
import { textFlag } from './flags.ts';
import { storeFlags } from './store-flags.ts';

const NEXT_STEPS = [
  'What was sent since the backup is not in this store, so a repeated request could be sent again.',
  "List it from the targets' own records, and run: poly reconcile --sent FILE --reason TEXT",
];

const told = (exitCode: number, json: object, lines: readonly string[]): CommandResult => ({
  exitCode,
  json,
  text: () => linesText(lines),
});

export const run: Runner = async (invocation) => {
  const { operands, cwd } = invocation;
  const [flags, reason, sentFile] = [
    storeFlags(invocation),
    textFlag(invocation, 'reason'),
    textFlag(invocation, 'sent'),
  ];
  if (sentFile !== undefined && reason === undefined)
    throw new UsageError('`--sent` is part of what you sign. Give `--reason` too.');
  if (reason !== undefined && !isReason(reason)) throw new UsageError(SAY_WHY);
  const sent = sentFile === undefined ? [] : readSent(resolve(cwd, sentFile));
  const { kernel, project, close } = await connect(resolve(cwd, operands[0] ?? '.'), {
    ...flags,
    worker: false,
    mustExist: true,
  });
  try {
    const folder = anchorFolder(project.root, flags.anchor);
    const anchors = await readAnchors(folder);
    const signed = await proposeReconciliation(kernel.context, anchors, sent);
    if (!signed && anchors.length === 0)
      return told(2, { behind: null, anchors: 0, reconciled: false }, [
        `There is no anchor in ${folder}, so a restore cannot be seen. Name the workers' folder with \`--anchor\`.`,
      ]);
    const json = { behind: signed?.behind ?? null, anchors: anchors.length, reconciled: false };
    if (!signed) return told(0, json, ['The store is not behind its anchor. There is nothing to reconcile.']);
    if (reason === undefined)
      return told(1, json, [`The store is behind its anchor: ${signed.behind}.`, ...NEXT_STEPS]);

    const shown = [
      'You are about to let this store send again:',
      field('behind', signed.behind),
      field(
        'sent',
        sentFile === undefined
          ? 'nothing is listed, so no claim is filled in'
          : `${showCount(sent.length, 'effect')}, from ${sentFile}`,
      ),
      field('reason', JSON.stringify(reason)),
    ];
    process.stderr.write(`${linesText(shown)}\n`);
    const signer = await loadSigner(project.root, { key: textFlag(invocation, 'key'), dev: flags.dev });
    const envelope = signRecord(signer, 'resolution', project.project, { reconcile: signed, reason });
    verifyRecord(envelope, { type: 'resolution', project: project.project, keyrings: project.keyrings() });
    const { inDoubt, claimed } = await reconcile(kernel.context, anchors, {
      signed,
      envelope: envelope as unknown as Json,
      sent,
    });
    return told(0, { ...json, reconciled: true, signedBy: signer.name, inDoubt, claimed }, [
      `Reconciled by ${signer.name}. Workers will send again.`,
      `  ${showCount(claimed, 'claim')} filled in from what was sent`,
      `  ${showCount(inDoubt.length, 'open irreversible intent')} now counted as attempted, and in doubt`,
    ]);
  } finally {
    await close();
  }
};
