// The `uses:` of a GitHub workflow or composite action.
import { Failure } from '@poly-lang/core';
import { type Fields, fieldsOrNone } from '@poly-lang/pins/files';
import { isCommit } from '../locks/source.ts';
import { textOrNone } from '../project/documents.ts';
import { yamlDocuments } from '../project/yaml.ts';
import { imageReference, type Reference } from './reference.ts';

const stepsOf = ({ steps }: Fields): Fields[] => [steps].flat().map(fieldsOrNone);

function usesIn(document: unknown): string[] {
  const { jobs, runs } = fieldsOrNone(document);
  const users = [...Object.values(fieldsOrNone(jobs)), runs, document]
    .map(fieldsOrNone)
    .flatMap((job) => [job, ...stepsOf(job)]);
  const image = textOrNone(fieldsOrNone(runs).image);
  return [
    ...users.flatMap(({ uses }) => textOrNone(uses)?.trim() ?? []),
    ...(image?.startsWith('docker://') ? [image] : []),
  ];
}

function referenceOf(uses: string, line: number | undefined): Reference {
  if (uses.startsWith('docker://')) return imageReference(uses.slice('docker://'.length), line);
  const at = uses.lastIndexOf('@');
  const [name, version] = at < 0 ? [uses, ''] : [uses.slice(0, at), uses.slice(at + 1)];
  const movable = /^v?\d+(\.|$)/.test(version) ? 'tag' : 'branch';
  return {
    kind: 'action',
    name,
    version,
    line,
    state: isCommit(version) ? 'pinned' : uses.includes('${{') ? 'variable' : movable,
  };
}

export function readWorkflow(text: string): Reference[] {
  const documents = yamlDocuments(text);
  if (documents.some((document) => typeof document === 'string' && document !== '')) {
    throw new Failure('it is not a workflow: its top level must be a mapping');
  }
  const linesOf = new Map<string, number[]>();
  for (const [at, line] of text.split('\n').entries()) {
    const value = /^[^#]*?\b(?:uses|image)["']?:\s*(?:&\S+\s+)?["']?([^\s"',}]+)/.exec(line)?.[1];
    if (value !== undefined && !linesOf.get(value)?.push(at + 1)) linesOf.set(value, [at + 1]);
  }
  const used = documents.flatMap(usesIn).filter((uses) => !/^(\.{1,2}|\$)(\/|$)/.test(uses));
  return used.map((uses) => referenceOf(uses, linesOf.get(uses)?.shift()));
}
