import { parse } from '@poly-lang/lang';
import { prepareConfiguration, prepareReference } from '@poly-lang/ref';

/** Every node of a parsed tree. */
export function nodesOf(tree) {
  if (typeof tree !== 'object' || tree === null) return [];
  return [...(typeof tree.kind === 'string' ? [tree] : []), ...Object.values(tree).flatMap(nodesOf)];
}

/** poly-ref for each machine of a valid program, in text order. */
export function referencesOf(source, surroundings = { self: 'self' }) {
  const { module } = parse(source);
  return module.decls
    .filter(({ kind }) => kind === 'machine')
    .map((decl) => ({ decl, reference: prepareReference(module, decl.name.text, surroundings) }));
}

/** The same for each configuration. */
export function configurationsOf(source) {
  const { module } = parse(source);
  return module.decls
    .filter(({ kind }) => kind === 'configuration')
    .map(({ name }) => prepareConfiguration(module, name.text));
}
