// Finds the line that rejects an offer. Several may give one reason, so poly-ref runs a copy of the tree in which
// each gives a reason of its own.
import { locator, type Module, type Source, type Span, type Text } from '@poly-lang/core';
import { type Offer, prepareReference, type Reference, type State } from '@poly-lang/ref';

export interface Culprit {
  readonly line: number;
  /** On one line. */
  readonly text: string;
}

/** Null where no line of this file is the cause. */
export type Blame = (state: State, offer: Offer) => Culprit | null;

const REJECTING = ['require', 'reject', 'guard'];

/** Each reason becomes its position in `spans`. */
function numberReasons(node: unknown, spans: Span[]): unknown {
  if (typeof node !== 'object' || node === null) return node;
  if (Array.isArray(node)) return node.map((each) => numberReasons(each, spans));
  const copy = Object.fromEntries(Object.entries(node).map(([key, part]) => [key, numberReasons(part, spans)]));
  if (!REJECTING.includes(copy.kind as string)) return copy;
  return { ...copy, reason: { ...(copy.reason as Text), value: String(spans.push(copy.span as Span) - 1) } };
}

export function blamer(source: Source, parsed: Module, machine: string, self: string): Blame {
  const spans: Span[] = [];
  let numbered: Reference | undefined;
  const terminal = parsed.decls
    .flatMap((decl) => (decl.kind === 'machine' && decl.name.text === machine ? decl.items : []))
    .find(({ kind }) => kind === 'terminal');
  const culprits = new Map<Span, Culprit | null>();

  function culpritAt(span: Span): Culprit | null {
    const text = source.text.slice(span.start, span.end).replace(/\s*[\r\n]\s*/g, ' ');
    // A machine of another file has the span of its `use`.
    if (text.startsWith('use')) return null;
    return { line: locator(source)({ code: 'PL0001', span, message: '' }).line, text };
  }

  return (state, offer) => {
    numbered ??= prepareReference(numberReasons(parsed, spans) as Module, machine, { self });
    const step = numbered.step(state, offer);
    if (step.outcome !== 'rejected') return null;
    const span = step.reason === 'terminal' ? terminal?.span : spans[Number(step.reason)];
    if (!span) return null;
    if (!culprits.has(span)) culprits.set(span, culpritAt(span));
    return culprits.get(span) ?? null;
  };
}
