// The SAM loop, on sam-pattern. An action only proposes; the acceptors alone change the model, by asking poly-ref;
// the reactor derives the state representation; and that is all that the view is given.
import type { StandardLibrary } from '@poly-lang/check';
import type { Sam } from '@poly-lang/pins/engine';
import { enabledMoves } from './moves.ts';
import { advance, begin, type Moment, momentsTo } from './run.ts';
import type { System } from './system.ts';
import type { Move, World } from './world.ts';

export interface Representation {
  readonly now: Moment;
  /** Where the last offer led, even if the model did not keep it. */
  readonly tried: Moment | null;
  /** Worked out on demand, since a replay never asks. */
  readonly enabled: () => readonly Move[];
}

export interface Loop {
  readonly system: System;
  shown(): Representation;
  /** A step that changes nothing and breaks nothing stays out of the run, unless it is to be kept `always`. */
  offer(move: Move, always?: boolean): Representation;
  undo(steps: number): Representation;
  /** From the initial state, unless another is given. */
  reset(world?: World): Representation;
}

interface Proposal {
  readonly offered?: { readonly move: Move; readonly always: boolean };
  readonly undone?: number;
  readonly restart?: { readonly world: World | undefined };
}

interface Model {
  now: Moment;
  tried: Moment | null;
  representation?: Representation;
  /** sam-pattern would swallow what an acceptor throws, or raise it in a later tick. */
  fault?: { readonly error: unknown };
}

const isWorthKeeping = ({ last, breaks }: Moment): boolean =>
  breaks.length > 0 || last?.step.outcome === 'accepted' || !!last?.move.isDelivery;

export function startLoop(sam: Sam, system: System, library: StandardLibrary): Loop {
  const acceptors: ((model: Model, proposal: Proposal) => void)[] = [
    (model, { offered }) => {
      model.tried = offered ? advance(system, model.now, offered.move, library) : null;
      if (model.tried && (offered?.always || isWorthKeeping(model.tried))) model.now = model.tried;
    },
    (model, { undone }) => {
      if (undone) model.now = momentsTo(model.now)[Math.max(0, model.now.length - undone)];
    },
    (model, { restart }) => {
      if (restart) model.now = begin(system, restart.world);
    },
  ];

  function represent({ now, tried }: Model): Representation {
    let enabled: Move[] | undefined;
    return { now, tried, enabled: () => (enabled ??= enabledMoves(system, now.world)) };
  }

  const initial: Model = { now: begin(system), tried: null };
  let rendered: Pick<Model, 'representation' | 'fault'> = { representation: represent(initial) };
  const { addInitialState, addComponent, setRender } = sam.api(sam.createInstance({ hasAsyncActions: false }));
  addInitialState(initial);
  const { intents } = addComponent({
    actions: [
      (move: Move, always = false): Proposal => ({ offered: { move, always } }),
      (undone: number): Proposal => ({ undone }),
      (world?: World): Proposal => ({ restart: { world } }),
    ],
    acceptors: acceptors.map((accept) => (model: Model) => (proposal: Proposal) => {
      try {
        accept(model, proposal);
      } catch (error) {
        model.fault = { error };
      }
    }),
    reactors: [
      (model: Model) => () => {
        model.representation = represent(model);
      },
    ],
  }) as { intents: ((...args: unknown[]) => void)[] };
  setRender(({ representation, fault }: Model) => {
    rendered = { representation, fault };
  });

  function shown(): Representation {
    if (rendered.fault) throw rendered.fault.error;
    return rendered.representation as Representation;
  }
  const [offer, undo, reset] = intents.map((intent) => (...args: unknown[]) => {
    intent(...args);
    return shown();
  });
  return { system, shown, offer, undo, reset };
}
