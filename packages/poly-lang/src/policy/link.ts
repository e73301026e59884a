// A policy's file in the names of the program that it governs, so that the two can be typed as one module.
import type { Decl, Module, Problem } from '@poly-lang/core';
import { rename } from '../link/rename.ts';
import { joinPath } from '../types/names.ts';
import { homeOf } from '../types/scope.ts';

const definedIn = ({ decls }: Module): Set<string> =>
  new Set(decls.flatMap((decl) => (decl.kind === 'const' || decl.kind === 'def' ? decl.name.text : [])));

export function misplacedIn({ decls }: Module): Problem[] {
  const allowed: readonly Decl['kind'][] = ['use', 'const', 'def', 'policy'];
  const misplaced = decls
    .filter(({ kind }) => !allowed.includes(kind))
    .map(
      ({ span }): Problem => ({
        code: 'PL0001',
        span,
        message: "a policy's file holds only `policy`, `const`, `def` and `use`",
        hint: 'move this to the program. A policy can name whatever the program declares.',
      }),
    );
  if (misplaced.length > 0 || decls.some(({ kind }) => kind === 'policy')) return misplaced;
  const hint = 'write one, as in `policy limits { scope "shop" … }`, or remove the file.';
  return [{ code: 'PL0001', span: { start: 0, end: 0 }, message: 'this file holds no `policy`', hint }];
}

export function linkPolicies(program: Module, file: Module, problems: Problem[]): Module {
  const governed = joinPath(program.path).text;
  const [theirs, own] = [program, file].map(definedIn);
  const declared = program.decls.flatMap((decl) => ('name' in decl ? decl.name.text : []));
  const inProgram = (name: string): string => (homeOf(name) === governed ? name.slice(governed.length + 1) : name);
  const modules = new Set<string>();
  for (const { path } of file.decls.filter((decl) => decl.kind === 'use')) {
    const { text, span } = joinPath(path);
    if (text === governed || declared.some((name) => homeOf(name) === text)) modules.add(text);
    else if (text.includes('.') && declared.includes(inProgram(text))) modules.add(homeOf(text));
    else {
      const message = `\`${text}\` is neither the governed module, nor a part of it, nor one that it uses`;
      problems.push({
        code: 'PL1001',
        span,
        subject: text,
        message,
        hint: `write \`use ${governed}\`, or leave it out.`,
      });
    }
  }
  const decls = rename(
    file.decls.filter(({ kind }) => kind !== 'use'),
    {
      // The policy's own hides the program's. No identifier holds this mark.
      own: (name) => (own.has(name) && theirs.has(name) ? `${name}′` : name),
      used: ({ text }) => inProgram(text),
      isUsedModule: (name) => modules.has(name),
    },
  );
  return { path: file.path, decls };
}
