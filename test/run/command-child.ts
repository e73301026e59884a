// A process that does what one of the operator's commands does, and dies at a boundary.
import { proposeReconciliation, readAnchors, reconcile } from '@poly-lang/run';
import { eraseBodies, proposeErasure, withSnapshot } from '@poly-lang/run/ledger';
import { signRecord } from '@poly-lang/trust';
import { loadSigner } from '../../packages/poly-api/src/admission/signer.ts';
import { connect } from '../../packages/poly-api/src/running/connect.ts';
import { upgradeInstances } from '../../packages/poly-api/src/upgrade/upgrade.ts';

const { dir, store, anchor, crashAt } = JSON.parse(process.argv[2]);
const onBoundary = (boundary) => boundary === crashAt && process.kill(process.pid, 'SIGKILL');
const { kernel, project, close } = await connect(dir, { dev: true, store, worker: false, onBoundary });
const { context } = kernel;
const sign = async (body) => signRecord(await loadSigner(dir, { dev: true }), 'resolution', project.project, body);

const COMMANDS = {
  upgrade: () => upgradeInstances(kernel),
  async reconcile() {
    const anchors = await readAnchors(anchor);
    const signed = await proposeReconciliation(context, anchors, []);
    await reconcile(context, anchors, {
      signed,
      envelope: await sign({ reconcile: signed, reason: 'restored' }),
      sent: [],
    });
  },
  async erase() {
    const { erasure } = await withSnapshot(context.database, project.project, (snapshot) =>
      proposeErasure(snapshot, { ids: [], owner: 'ann' }),
    );
    await eraseBodies(context.database, erasure, await sign({ erase: erasure }), onBoundary);
  },
};
await COMMANDS[crashAt.split(':')[0]]();
await close();
