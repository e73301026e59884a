// A CycloneDX document of a folder's pins. It looks at no install and no clock, so it is the same on every machine.
import { byText, Failure, printable } from '@poly-lang/core';
import { sha256Of } from '@poly-lang/pins/files';
import { dayOf } from '../audit.ts';
import { type Lockfile, takeInventory } from '../inventory.ts';
import { everyPinned, reach } from '../locks/graph.ts';
import { type Hash, hashesIn } from '../locks/hashes.ts';
import type { Pinned } from '../locks/model.ts';
import { redact, redacted } from '../redact.ts';
import type { Reference } from '../references/reference.ts';
import { HASH_NAMES, licensesOf, serialOf } from './cyclonedx.ts';

/** The order is that of precedence, where one package is needed in several ways. */
const SCOPES = ['required', 'optional', 'excluded'] as const;

interface Part {
  readonly type: 'application' | 'library' | 'container';
  readonly name: string;
  readonly version: string;
  readonly purl: string;
  readonly scope: (typeof SCOPES)[number];
  readonly hashes: readonly Hash[];
  readonly license?: string;
  readonly properties?: Readonly<Record<string, string | undefined>>;
}

const encoded = (text: string): string => encodeURIComponent(printable(text));

function purlOf(
  type: string,
  name: string,
  version: string,
  qualifiers: Readonly<Record<string, string | undefined>> = {},
): string {
  const pairs = Object.entries(qualifiers).flatMap(([key, value]) =>
    value ? [`${key}=${encoded(redact(value))}`] : [],
  );
  return `pkg:${type}/${redact(name).split('/').map(encoded).join('/')}${version ? `@${encoded(redact(version))}` : ''}${pairs.length > 0 ? `?${pairs.join('&')}` : ''}`;
}

function partOfPinned({ lock }: Lockfile, pinned: Pinned, scope: Part['scope']): Part {
  const { name, version, source, hashes, license, patch, hasInstallScript } = pinned;
  const isZip = lock.manager === 'yarn-berry';
  const qualifiers = {
    download_url: source.kind === 'url' ? source.url : undefined,
    vcs_url: source.kind === 'git' ? `${source.url}#${source.ref}` : undefined,
  };
  const properties = {
    'cdx:npm:package:bundled': source.kind === 'bundled' ? 'true' : undefined,
    'cdx:npm:package:development': scope === 'excluded' ? 'true' : undefined,
    'poly:install-script': hasInstallScript ? 'true' : undefined,
    'poly:patch': patch?.hash,
    // It is of Yarn's own zip, which nobody else could check a download against.
    'poly:yarn-checksum': isZip ? hashes[0]?.hex : undefined,
  };
  return {
    type: 'library',
    name,
    version,
    purl: purlOf('npm', name, version, qualifiers),
    scope,
    hashes: isZip ? [] : hashes,
    license,
    properties,
  };
}

function partOfReference({ kind, name, version, hash, url }: Reference): Part {
  const common = { name, version, hashes: [] };
  if (kind === 'flake') {
    const purl = purlOf('generic', name, version, { download_url: url });
    return { ...common, type: 'library', purl, scope: 'required', properties: { 'poly:nar-hash': hash?.hex } };
  }
  if (kind === 'action') {
    const [owner, repository = '', ...subpath] = name.split('/');
    const purl =
      purlOf('github', `${owner}/${repository}`.toLowerCase(), version) +
      (subpath.length > 0 ? `#${subpath.map(encoded).join('/')}` : '');
    return { ...common, type: 'application', purl, scope: 'excluded' };
  }
  const [, host, path] = /^(?:([^/]*[.:][^/]*|localhost)\/)?(.*)$/s.exec(name) ?? [];
  const purl = purlOf('docker', path, hash ? `${hash.algorithm}:${hash.hex}` : version, { repository_url: host });
  return { ...common, type: 'container', purl, scope: 'required', hashes: hash ? [hash] : [] };
}

function componentOf(
  ref: string,
  { type, name, version, purl, scope, hashes, license, properties = {} }: Part,
): object {
  const listed = Object.entries(properties).flatMap(([key, value]) => (value ? [{ name: key, value }] : []));
  return {
    type,
    'bom-ref': ref,
    name,
    version: version || undefined,
    purl,
    scope,
    hashes:
      hashes.length > 0
        ? hashes.map(({ algorithm, hex }) => ({ alg: HASH_NAMES[algorithm], content: hex }))
        : undefined,
    licenses: license ? licensesOf(license) : undefined,
    properties: listed.length > 0 ? listed : undefined,
  };
}

export async function sbom(folder: string): Promise<object> {
  const { lockfiles, referenceFiles, vendors, found, findings } = await takeInventory(folder, dayOf());
  const [fault] = findings;
  if (fault)
    throw new Failure(redact(`${fault.path} ${fault.message}. No SBOM was written, since it would be incomplete.`));
  const top = lockfiles.find((each) => each.folder === '')?.lock.projects.get('');
  const project = { name: top && top.name !== '.' ? top.name : 'project', version: top?.version || undefined };
  const rootRef = 'project';
  const parts = new Map<string, Part>();
  const needs = new Map([[rootRef, new Set<string>()]]);
  const add = (part: Part): string => {
    const isAnother = (ref: string): boolean => {
      const [known, hash] = [parts.get(ref), part.hashes[0]];
      const rival = known?.hashes.find(({ algorithm }) => algorithm === hash?.algorithm);
      return (
        !!known &&
        ((!!rival && rival.hex !== hash.hex) || known.properties?.['poly:patch'] !== part.properties?.['poly:patch'])
      );
    };
    let ref = part.purl;
    for (let count = 2; isAnother(ref); count++) ref = `${part.purl}|${count}`;
    const known = parts.get(ref);
    const first = known && SCOPES.indexOf(known.scope) <= SCOPES.indexOf(part.scope) ? known : part;
    parts.set(ref, { ...first, hashes: known?.hashes.length ? known.hashes : part.hashes });
    needs.set(ref, needs.get(ref) ?? new Set());
    return ref;
  };
  for (const lockfile of lockfiles) {
    const { lock } = lockfile;
    const required = reach(lock, ({ kind }) => kind === 'prod' || kind === 'peer');
    const shipped = reach(lock, ({ kind }) => kind !== 'dev');
    const needed = reach(lock);
    const scopeOf = (pinned: Pinned): Part['scope'] =>
      required.has(pinned) ? 'required' : shipped.has(pinned) || !needed.has(pinned) ? 'optional' : 'excluded';
    const refs = new Map(
      everyPinned(lock).map((each) => [
        each,
        each.source.kind === 'link' && each.source.path === ''
          ? rootRef
          : add(partOfPinned(lockfile, each, scopeOf(each))),
      ]),
    );
    for (const [{ edges }, ref] of refs) for (const { to } of edges) needs.get(ref)?.add((to && refs.get(to)) ?? ref);
    for (const member of lock.projects.values()) needs.get(rootRef)?.add(refs.get(member) ?? rootRef);
  }
  for (const reference of referenceFiles.flatMap(({ references }) => references)) {
    if (reference.state !== 'variable') needs.get(rootRef)?.add(add(partOfReference(reference)));
  }
  for (const { name, version, integrity, license } of vendors.flatMap(({ packages }) => packages)) {
    const part = {
      name,
      version,
      purl: purlOf('npm', name, version),
      hashes: hashesIn(integrity),
      license: license ?? undefined,
    };
    needs.get(rootRef)?.add(add({ ...part, type: 'library', scope: 'required' }));
  }
  if (parts.size === 0 && lockfiles.length === 0) {
    throw new Failure(
      `${folder} holds no lockfile, workflow, Dockerfile or vendor/ that Poly reads. Name the folder that does.`,
    );
  }
  const sorted = <Value>(map: Map<string, Value>): [string, Value][] => [...map].sort(([a], [b]) => byText(a, b));
  const content = redacted({
    metadata: {
      lifecycles: [{ phase: 'pre-build' }],
      component: { type: 'application', 'bom-ref': rootRef, ...project },
      properties:
        found.unread.length > 0 ? found.unread.map(({ path }) => ({ name: 'poly:not-read', value: path })) : undefined,
    },
    components: sorted(parts).map(([ref, part]) => componentOf(ref, part)),
    dependencies: sorted(needs).map(([ref, on]) => ({
      ref,
      dependsOn: [...on].filter((each) => each !== ref).sort(byText),
    })),
  });
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    serialNumber: serialOf(sha256Of(JSON.stringify(content))),
    version: 1,
    ...content,
  };
}
