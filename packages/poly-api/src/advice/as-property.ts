// A real rule as a property of its machine. A property sees one step, so a rule about order gets a field that
// remembers. No handler reads such a field, so the machine accepts and emits just what it did.
import { Failure, printable, type Span } from '@poly-lang/core';
import { CALLER, type JudgedRule, type Tie } from '@poly-lang/gate';
import { capitalised } from '@poly-lang/mine/shared';
import { evidenceText } from '@poly-lang/run/gate';
import { boundsText, handlerOf, type MachineSource, nameFor, type Stated, shapeAt, spelling } from './source.ts';

interface Plan {
  readonly fields: readonly string[];
  readonly writes: readonly (readonly [action: string, statement: string])[];
  /** Its keyword, and what follows its name. */
  readonly property: readonly [keyword: string, body: string];
  readonly notes?: readonly string[];
}

const cannot = (why: string): Failure => new Failure(`This rule cannot be stated as a property: ${why}`);

function unused({ text }: MachineSource, name: string, joint = ''): string {
  const known = text.normalize();
  let free = name;
  for (let count = 2; known.includes(free); count++) free = `${name}${joint}${count}`;
  return free;
}

/** `pay` and `Pay` may both be actions. */
const titleOf = (action: string, { a, b = '' }: Tie): string =>
  capitalised(a) === capitalised(b) ? `_${action}` : capitalised(action);

function planBounds(source: MachineSource, rule: { min: number; max: number }, { a, value = '' }: Tie): Plan {
  if (!value.startsWith('data.')) throw cannot('a property cannot read a claim. Try `--as policy`.');
  const [name, shape] = [value.slice('data.'.length), shapeAt(source, a, value)];
  const isSampled = shape?.kind === 'int' && shape.check?.disclosed && !shape.quantity;
  return {
    fields: [],
    writes: [],
    property: ['step property', `action == ${a} implies ${boundsText(name, rule, shape?.kind === 'conf')}`],
    notes: isSampled ? [`The check tries only the values that \`${name}\` lists. List one past each bound.`] : [],
  };
}

function planPeople(source: MachineSource, tie: Tie): Plan {
  const { a, b = a, people = [CALLER, CALLER] } = tie;
  const [first, second] = [a, b].map((action, at) => {
    const [handler, shape] = [handlerOf(source, action), shapeAt(source, action, people[at])];
    if (people[at] === CALLER)
      throw cannot(`the program does not see who does ${action}. Give its handler \`by\`, and judge the rule again.`);
    const person = handler && spelling(handler, people[at]);
    if (person === undefined || shape?.kind !== 'identity')
      throw cannot(
        `${people[at]} of ${action} is not an identity that its handler can store. Make it a \`Principal\`.`,
      );
    const name = unused(source, `lastTo${titleOf(action, tie)}`, '_');
    return { name, type: shape.type, write: [action, `${name}' = ${person}`] as const };
  });
  if (first.type !== second.type)
    throw cannot(`a ${first.type} cannot be compared with a ${second.type}. Use one type.`);
  return {
    fields: [first, second].map(({ name, type }) => `${name}: ${type} = none`),
    writes: [first.write, second.write],
    property: ['step property', `action == ${b} implies post.${second.name} != ${first.name}`],
  };
}

function planFollowed(source: MachineSource, { a, b = a }: Tie): Plan {
  const { decl, text, machine } = source;
  const owes = unused(source, `owes${capitalised(b)}`, '_');
  const memory = {
    fields: [`${owes}: bool = false`],
    writes: [
      [a, `${owes}' = true`],
      [b, `${owes}' = false`],
    ],
  } as const;
  const terminal = decl.items.find((item) => item.kind === 'terminal');
  if (terminal) {
    const condition = text.slice(terminal.span.start + 'terminal'.length, terminal.span.end).trim();
    return { ...memory, property: ['invariant', `(${condition}) implies !${owes}`] };
  }
  const handled = machine.module.description.actions.flatMap(({ name, handled }) => (handled ? [name] : []));
  return {
    ...memory,
    property: ['liveness', `${owes} leads to !${owes} under fair { ${handled.join(', ')} }`],
    notes: ['It takes every action to be fair. Keep only those that someone is bound to take.'],
  };
}

function planOf(source: MachineSource, rule: JudgedRule, tie: Tie): Plan {
  const { a, b = a } = tie;
  const did = (action: string): string => unused(source, `did${titleOf(action, tie)}`, '_');
  const remembering = (actions: readonly string[], keyword: string, body: string): Plan => ({
    fields: actions.map((action) => `${did(action)}: bool = false`),
    writes: actions.map((action) => [action, `${did(action)}' = true`]),
    property: [keyword, body],
  });
  switch (rule.kind) {
    case 'before':
      return remembering([a], 'step property', `action == ${b} implies ${did(a)}`);
    case 'at-most-once':
      return remembering([a], 'step property', `action == ${a} implies !${did(a)}`);
    case 'never-after':
      return remembering([b], 'step property', `action == ${a} implies !${did(b)}`);
    case 'never-both':
      return remembering([a, b], 'invariant', `!(${did(a)} && ${did(b)})`);
    case 'followed-by':
      return planFollowed(source, tie);
    case 'bounds':
      return planBounds(source, rule, tie);
    case 'different-people':
      return planPeople(source, tie);
  }
}

/** The tree has the spans of heads alone. `inner` is 1 for the first block within the one that follows `head`. */
function closingBrace(text: string, head: Span, inner = 0): number {
  let depth = 0;
  for (const { 0: token, index } of text
    .slice(head.end)
    .matchAll(/\/\/[^\r\n]*|\/\*.*?\*\/|"(?:[^"\\]|\\.)*"|[{}]/gs)) {
    if (token === '{') depth++;
    if (token === '}' && --depth === inner) return head.end + index;
  }
  throw new Error('a block that was parsed has no end');
}

/** Puts lines last in the block that the brace at this offset closes. */
function inserted(text: string, brace: number, lines: readonly string[]): string {
  const newline = /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
  const before = text.slice(0, brace).trimEnd();
  const lineStart = Math.max(text.lastIndexOf('\n', brace), text.lastIndexOf('\r', brace)) + 1;
  const indent = /^[ \t]*/.exec(text.slice(lineStart, brace))?.[0] ?? '';
  const added = lines.map((line) => (line === '' ? '' : `${indent}  ${line}`));
  return [before, ...added, indent + text.slice(brace)].join(newline);
}

export function asProperty(source: MachineSource, rule: JudgedRule, tie: Tie): Stated {
  const { fields, writes, property, notes = [] } = planOf(source, rule, tie);
  const lines = [
    `// ${printable(rule.text)}: in ${evidenceText(rule)}.`,
    `${property[0]} ${unused(source, nameFor(rule, tie), '-')}: ${property[1]}`,
  ];
  const blocks = [
    ...(fields.length > 0
      ? [
          {
            where: 'state',
            at: closingBrace(source.text, source.decl.name.span, 1),
            lines: fields.map((each) => `${each},`),
          },
        ]
      : []),
    ...writes.flatMap(([action, statement]) => {
      const handler = handlerOf(source, action);
      // Such an action is never accepted.
      if (!handler || handler.body.at(-1)?.kind === 'reject') return [];
      return [{ where: `on ${action}`, at: closingBrace(source.text, handler.span), lines: [statement] }];
    }),
    {
      where: `machine ${source.decl.name.text}`,
      at: closingBrace(source.text, source.decl.name.span),
      lines: ['', ...lines],
    },
  ];
  return {
    additions: blocks
      .flatMap(({ where, lines }) => [`// Last in \`${where}\`:`, ...lines.filter(Boolean), ''])
      .slice(0, -1),
    text: blocks
      .toSorted((a, b) => b.at - a.at)
      .reduce((text, { at, lines }) => inserted(text, at, lines), source.text),
    path: source.path,
    notes,
  };
}
