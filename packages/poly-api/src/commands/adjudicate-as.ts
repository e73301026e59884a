// `poly adjudicate RULE --as …`: a real rule, written out for a person to review. Nothing is signed or admitted.
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { Failure, UsageError } from '@poly-lang/core';
import { type Adjudication, type JudgedRule, type Standing, whyUntied } from '@poly-lang/gate';
import { evaluateBuild } from '@poly-lang/run';
import { createFile } from '../admission/disk.ts';
import { openProject } from '../admission/open.ts';
import { asPolicy } from '../advice/as-policy.ts';
import { asProperty } from '../advice/as-property.ts';
import { type Stated, sourceOf } from '../advice/source.ts';
import { machineCalled } from '../advice/tie.ts';
import { linesText } from '../people/terminal.ts';
import type { CommandResult, Invocation } from './command.ts';
import { textFlag } from './flags.ts';
import { storeFlags } from './store-flags.ts';

function realJudgement(rule: JudgedRule, judged: readonly Standing<Adjudication>[], machine?: string): Adjudication {
  const real = judged.flatMap(({ body, flaw }) => (body.rule.id === rule.id && body.real && !flaw ? [body] : []));
  const names = real.map((each) => each.machine);
  if (real.length === 0)
    throw new Failure(`${rule.id} is not judged real. A person does that with \`poly adjudicate ${rule.id} --real\`.`);
  if (machine !== undefined) return real[names.indexOf(machineCalled(machine, names))];
  if (real.length > 1) throw new UsageError(`It is real for ${names.join(' and for ')}. Name one with \`--machine\`.`);
  return real[0];
}

/** A source in the project would be part of its next build, unread. */
function write(path: string, root: string, { text }: Stated): void {
  const within = relative(root, path);
  if (path.endsWith('.poly') && within.split(sep)[0] !== '..' && !isAbsolute(within))
    throw new UsageError(
      "A `.poly` file in the project's folder would become part of it. Give `--out` a path outside.",
    );
  if (!createFile(path, text)) throw new Failure(`${path} is there already. Give \`--out\` a new file.`);
}

export async function stateRule(
  invocation: Invocation,
  root: string,
  named: JudgedRule,
  judged: readonly Standing<Adjudication>[],
): Promise<CommandResult> {
  const [form, out] = ['as', 'out'].map((flag) => textFlag(invocation, flag));
  if (form !== 'property' && form !== 'policy')
    throw new UsageError(`\`--as\` takes \`property\` or \`policy\`, not \`${form}\`.`);
  const { rule, tie, machine: name } = realJudgement(named, judged, textFlag(invocation, 'machine'));
  const machine = (await evaluateBuild(openProject(root, storeFlags(invocation)).build)).machines.get(name);
  const flaw = machine && tie && whyUntied(rule, tie, machine.module.description);
  if (!machine || !tie || flaw)
    throw new Failure(`The rule no longer fits the program: ${flaw ?? `it has no ${name}`}. Judge it again.`);
  const stated = (form === 'property' ? asProperty : asPolicy)(sourceOf(machine), rule, tie);
  const isWritten = out !== undefined && out !== '-';
  if (isWritten) write(resolve(invocation.cwd, out), root, stated);

  const { additions, notes, path, text } = stated;
  const next = isWritten
    ? `Wrote ${out}, which is ${form === 'property' ? `${path} with these lines` : `for ${path}`}.`
    : `These lines are for ${path}; \`--out FILE\` writes a whole file.`;
  const told = [
    ...additions,
    '',
    ...notes.map((note) => `note: ${note}`),
    `${next} Nothing is admitted: review it, and run \`poly check\`.`,
  ];
  return {
    exitCode: 0,
    json: { rule: rule.id, machine: name, as: form, ...stated, written: isWritten ? out : null },
    text: () =>
      linesText(
        out === '-'
          ? text
              .trimEnd()
              .replaceAll('\t', '  ')
              .split(/\r\n|\r|\n/)
          : told,
      ),
  };
}
