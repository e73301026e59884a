// One attempt's life inside QuickJS, in a runtime and a context of its own.
import type { Engines } from '@poly-lang/pins/engine';
import { PRELUDE } from './prelude.ts';
import { CALLS_MAX, type Call, type End, type Order, RESULT_LENGTH_MAX, STACK_BYTES_MAX } from './protocol.ts';

type Handle = ReturnType<ReturnType<Engines['quickjs']['newContext']>['newString']>;

const MESSAGE_LENGTH_MAX = 1000;
const CALL_BYTES_MAX = 32 * 2 ** 20;

export interface Guest {
  /** Runs until the handler has ended, or can only wait. Throws if the engine itself gives way. */
  obey(order: Order): { readonly calls: readonly Call[]; readonly end: End | undefined };
  dispose(): void;
}

export function createGuest(engine: Engines['quickjs']): Guest {
  const runtime = engine.newRuntime({ maxStackSizeBytes: STACK_BYTES_MAX });
  const context = runtime.newContext();
  const calls: Call[] = [];
  let [callCount, callBytes] = [0, 0];
  let end: End | undefined;

  function ask(json: Handle, buffer?: Handle): Handle {
    if (++callCount > CALLS_MAX) end ??= { kind: 'stopped', reason: `made over ${CALLS_MAX} calls` };
    if (end) return context.undefined;
    const bytes = buffer && context.getArrayBuffer(buffer).consume(({ value }) => value.slice());
    const call = { id: callCount, json: context.getString(json), bytes };
    callBytes += call.json.length + (bytes?.length ?? 0);
    if (callBytes > CALL_BYTES_MAX) end = { kind: 'stopped', reason: 'sent and put over 32 MiB' };
    else calls.push(call);
    return context.newNumber(call.id);
  }

  function finish(...handles: Handle[]): void {
    const [kind, text, message, stack] = handles.map((handle) => context.getString(handle));
    if (kind === 'returned') {
      end ??= { kind, json: text.length > RESULT_LENGTH_MAX ? 'null' : text };
      return;
    }
    const line = Number(/\bhandler:(\d+)/.exec(stack)?.[1]) || undefined;
    const clipped = (long: string): string => long.slice(0, MESSAGE_LENGTH_MAX);
    end ??= { kind: 'threw', name: clipped(text), message: clipped(message), line };
  }

  /** It takes the arguments over. */
  function invoke(target: Handle, args: Handle[]): Handle {
    const result = target.consume((callee) => context.callFunction(callee, context.undefined, args));
    for (const handle of args) handle.dispose();
    return context.unwrapResult(result);
  }

  const prelude = invoke(context.unwrapResult(context.evalCode(PRELUDE, 'prelude', { type: 'global', strict: true })), [
    context.newFunction('ask', ask),
    context.newFunction('finish', finish),
  ]);
  const tell = (name: string, ...args: Handle[]): void => invoke(context.getProp(prelude, name), args).dispose();

  function enter(order: Order): void {
    if (order.kind === 'start') {
      const loaded = context.evalCode(order.code, 'handler', { type: 'module' });
      if (loaded.error) tell('fail', loaded.error);
      else tell('start', context.newString(order.json), loaded.value);
      return;
    }
    const buffer = order.bytes?.length ? [context.newArrayBuffer(new Uint8Array(order.bytes).buffer)] : [];
    tell('reply', context.newNumber(order.id), context.newString(order.json), ...buffer);
  }

  return {
    obey(order) {
      enter(order);
      while (!end && runtime.hasPendingJob()) runtime.executePendingJobs(1).dispose();
      return { calls: calls.splice(0), end };
    },
    dispose() {
      prelude.dispose();
      context.dispose();
      runtime.dispose();
    },
  };
}
