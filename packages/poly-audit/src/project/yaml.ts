import { Failure } from '@poly-lang/core';
import { type Fields, fieldsOrNone } from '@poly-lang/pins/files';
import { FAILSAFE_SCHEMA, loadAll, mergeTag, YAMLException } from 'js-yaml';
import type { Disk } from './disk.ts';
import { orNothing, textIn } from './documents.ts';

const ALIASES_MAX = 1000;
const ALIASED_VALUES_MAX = 1_000_000;

/** Every scalar stays a string, so that version 1.10 is not read as 1.1. */
const SCHEMA = FAILSAFE_SCHEMA.withTags(mergeTag);

/** Aliases share what they name, so they cost nothing until something walks them. */
function refuseAliasBomb(documents: unknown[]): void {
  const sizes = new Map<object, number>();
  let aliased = 0;
  const sizeOf = (value: unknown): number => {
    if (typeof value !== 'object' || value === null) return 1;
    const known = sizes.get(value);
    aliased += known ?? 0;
    if (aliased > ALIASED_VALUES_MAX) {
      throw new Failure(`its YAML aliases expand to more than the limit of ${ALIASED_VALUES_MAX} values`);
    }
    if (known !== undefined) return known;
    sizes.set(value, Number.POSITIVE_INFINITY);
    const size = Object.values(value).reduce((sum: number, part) => sum + sizeOf(part), 1);
    sizes.set(value, size);
    return size;
  };
  sizeOf(documents);
}

export function yamlDocuments(text: string): unknown[] {
  try {
    const documents = loadAll(text, { schema: SCHEMA, maxAliases: ALIASES_MAX });
    if (/[\s[,]&\S/.test(text)) refuseAliasBomb(documents);
    return documents;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (/maxAliases/.test(error.reason)) throw new Failure(`it has more than the limit of ${ALIASES_MAX} YAML aliases`);
    const line = (error.mark?.line ?? 0) + 1;
    const fault = line >= text.trimEnd().split('\n').length ? 'is cut short, or is not YAML,' : 'is not YAML';
    throw new Failure(`it ${fault} at line ${line} (${error.reason.replace(/\s*["'!].*/s, '')})`);
  }
}

/** For a package manager's settings and records, which only ever add to what the audit knows. */
export const yamlOrNone = (disk: Disk, path: string): Fields =>
  fieldsOrNone(orNothing(() => yamlDocuments(textIn(disk, path)).at(-1)));
