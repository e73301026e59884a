import {
  type ConfigurationDecl,
  type Item,
  type MachineDecl,
  type Module,
  type Outline,
  type Region,
  type Source,
  showPath,
} from '@poly-lang/core';
import { parse } from '@poly-lang/lang';
import { type Program, regionsIn } from './program.ts';

type Locate = ReturnType<typeof regionsIn>;

/** A machine in the file that declares it. */
export interface Written {
  readonly decl: MachineDecl;
  readonly locate: Locate;
}

function machinesIn(module: Module, source: Source): [name: string, written: Written][] {
  const locate = regionsIn(source);
  return module.decls
    .filter((decl) => decl.kind === 'machine')
    .map((decl) => [
      decl.name.text.includes('.') ? decl.name.text : `${showPath(module.path)}.${decl.name.text}`,
      { decl, locate },
    ]);
}

/** Finds a machine by the name that the module has for it. A linked one has only the span of its `use`, so its file is read. */
export function machineFinder({ input, parsed }: Program): (name: string) => Written {
  const linked = new Map(machinesIn(parsed, input));
  let used: Map<string, Written> | undefined;
  const readUsed = (): Map<string, Written> =>
    new Map(
      (input.neighbours?.() ?? []).flatMap((source) => {
        const neighbour = parse(source.text);
        return neighbour.ok ? machinesIn(neighbour.module, source) : [];
      }),
    );
  return (name) => {
    const own = linked.get(`${showPath(parsed.path)}.${name}`);
    if (own) return own;
    used ??= readUsed();
    const written = used.get(name) ?? linked.get(name);
    if (!written) throw new Error(`the machine ${name} was typed and cannot be found`);
    return written;
  };
}

/** The handler, or for an action that has none, its declaration. */
export function handlersOf({ decl, locate }: Written): Map<string, Region> {
  return new Map([
    ...decl.items.flatMap((item) => (item.kind === 'action' ? [[item.name.text, locate(item.span)] as const] : [])),
    ...decl.items.flatMap((item) => (item.kind === 'handler' ? [[item.action.text, locate(item.span)] as const] : [])),
  ]);
}

const NOT_PROPERTIES: readonly Item['kind'][] = ['def', 'action', 'effect'];

function propertiesOf(items: readonly Item[], locate: Locate): Map<string, Region> {
  return new Map(
    items.flatMap((item) =>
      'name' in item && !NOT_PROPERTIES.includes(item.kind) ? [[item.name.text, locate(item.span)] as const] : [],
    ),
  );
}

export function outlinesOf(program: Program): Outline[] {
  const { input, parsed, machines } = program;
  const [locate, find] = [regionsIn(input), machineFinder(program)];
  const ofMachine = (name: string, written: Written): Outline => ({
    name,
    kind: 'machine',
    region: locate(written.decl.span),
    properties: propertiesOf(written.decl.items, locate),
    handlers: handlersOf(written),
  });
  const ofConfiguration = ({ name, span, properties, instances }: ConfigurationDecl): Outline => ({
    name: `${showPath(parsed.path)}.${name.text}`,
    kind: 'configuration',
    region: locate(span),
    properties: propertiesOf(properties, locate),
    handlers: new Map(
      instances.flatMap((instance) =>
        [...handlersOf(find(showPath(instance.machine)))].map(([action, region]) => [
          `${instance.name.text}.${action}`,
          region,
        ]),
      ),
    ),
  });
  return [
    ...machines.map(({ name, description }) => ofMachine(description.name, find(name))),
    ...parsed.decls.filter((decl) => decl.kind === 'configuration').map(ofConfiguration),
  ];
}
