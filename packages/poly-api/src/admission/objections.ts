// What a person must accept before a build is admitted: each finding, and each rule that it drops or changes.
import type { Diagnostic } from '@poly-lang/core';
import { type CertificateBody, showOncePer } from '@poly-lang/trust';
import type { Build } from './compile.ts';
import { looseningsSince } from './loosenings.ts';
import type { Objection } from './results.ts';

export type Raised = Omit<Objection, 'accepted'>;

export const oncePerId = (kind: string): string => `once-per:${kind}`;

export function findingsOf(diagnostics: readonly Diagnostic[]): Raised[] {
  const counts = new Map<string, number>();
  return diagnostics.map(({ code, machine, file, subject, message }) => {
    const id = `${code}:${machine ?? file}.${subject}`;
    const count = (counts.get(id) ?? 0) + 1;
    counts.set(id, count);
    return { id: count > 1 ? `${id}:${count}` : id, message };
  });
}

function propertyChanges(earlier: CertificateBody, build: Build): Raised[] {
  return earlier.checked.flatMap(({ name: machine, kind, service, properties }) => {
    const now = build.checked.find(({ name }) => name === machine);
    const changes = properties.flatMap(({ name, digest }): Raised[] => {
      const present = now?.properties.find((each) => each.name === name);
      if (present?.digest === digest) return [];
      const what = present ? 'has changed, or a `const` or `def` that it uses has' : 'is gone';
      return [
        {
          id: `${present ? 'changed' : 'gone'}:${machine}.${name}`,
          message: `${kind === 'policy' ? `${name} of the policy` : `the property ${name} of`} ${machine} ${what}`,
        },
      ];
    });
    const message = `${machine} has become a service, and is no longer checked for deadlock`;
    return now?.service && !service ? [...changes, { id: `service:${machine}`, message }] : changes;
  });
}

function oncePerChanges(earlier: CertificateBody, build: Build): Raised[] {
  return build.oncePer.flatMap(({ kind, params }) => {
    const [was, is] = [earlier.oncePer.find((rule) => rule.kind === kind)?.params ?? params, params].map(showOncePer);
    return was === is ? [] : [{ id: oncePerId(kind), message: `"${kind}" had ${was}, and now has ${is}` }];
  });
}

export function changesSince(baselines: readonly CertificateBody[], build: Build): Raised[] {
  const changes = baselines.flatMap((earlier) => [
    ...propertyChanges(earlier, build),
    ...oncePerChanges(earlier, build),
    ...looseningsSince(earlier.gate, build.manifest),
  ]);
  return changes.filter(({ id }, at) => changes.findIndex((other) => other.id === id) === at);
}
