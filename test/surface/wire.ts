// The JSON of each command and route. A real output shows only the keys of the case at hand, so this asks the compiler
// for the type of all that each one's code can give.
import { resolve } from 'node:path';
import { SyntaxKind } from 'typescript/ast';
import { newSurface } from './lists.ts';
import { exportsOf, resolved, shapesIn, withProgram } from './shapes.ts';

const ENTRIES = ['index.ts', 'testing/index.ts'].map((file) => resolve('packages/poly-api/src', file));
const TABLE = resolve('packages/poly-api/src/commands/table.ts');
const SERVICE = resolve('packages/poly-serve/src/service.ts');
const SERVERS = ['mcp/program', 'watch'].map((folder) => resolve('packages/poly-agent/src', folder, 'index.ts'));
const CODE = [SyntaxKind.FunctionDeclaration, SyntaxKind.VariableDeclaration];

function nodesUnder(root, found = []) {
  found.push(root);
  root.forEachChild((child) => void nodesUnder(child, found));
  return found;
}

const fieldOf = (node, name) =>
  node.kind === SyntaxKind.ObjectLiteralExpression
    ? node.properties.find((each) => each.name?.text === name)
    : undefined;
const heldBy = (field) => field.initializer ?? field.name;

/** Every node of the code that `root` may run, within the files whose text has `mark`. */
function codeFrom(checker, root, mark) {
  const reached = new Set([root]);
  const nodes = [];
  for (const declaration of reached) {
    const own = nodesUnder(declaration);
    nodes.push(...own);
    const symbols = checker.getSymbolAtLocation(own.filter(({ kind }) => kind === SyntaxKind.Identifier));
    for (const symbol of new Set(symbols.filter(Boolean))) {
      const handle = resolved(checker, symbol).valueDeclaration;
      if (!handle || /node_modules|^bundled:/.test(handle.path)) continue;
      const node = handle.resolve();
      // As in `const [runPause, runResume] = …` and `const { run } = await import(…)`.
      const candidates =
        node.kind === SyntaxKind.BindingElement
          ? [node.parent.parent, checker.getTypeOfSymbol(symbol).getSymbol()?.valueDeclaration?.resolve()]
          : [node];
      for (const each of candidates)
        if (CODE.includes(each?.kind) && mark.test(each.getSourceFile().text)) reached.add(each);
    }
  }
  return nodes;
}

/** What is given for the parameter of that name, if this is a call that has one. */
function argumentOf(checker, node, name) {
  if (node.kind !== SyntaxKind.CallExpression || node.expression.kind !== SyntaxKind.Identifier) return undefined;
  const parameters = checker.getResolvedSignature(node).getParameters();
  return node.arguments[parameters.findIndex((each) => each.name === name)];
}

const isParameter = (checker, field) =>
  field?.kind === SyntaxKind.ShorthandPropertyAssignment &&
  checker.getShorthandAssignmentValueSymbol(field).valueDeclaration.kind === SyntaxKind.Parameter;

function objectsWith(program, folder, fields) {
  return program
    .getSourceFileNames()
    .filter((file) => folder.test(file))
    .flatMap((file) => nodesUnder(program.getSourceFile(file)))
    .filter((node) => node.kind === SyntaxKind.ObjectLiteralExpression && fields.every((name) => fieldOf(node, name)));
}

function commandResults(program, checker, write) {
  const surface = newSurface();
  const givesResult = (call) => checker.getTypeAtLocation(call).getProperty('exitCode') !== undefined;
  for (const command of objectsWith(program, /poly-api.src.commands.*table\.ts$/, ['name', 'load'])) {
    const name = heldBy(fieldOf(command, 'name')).text;
    for (const node of codeFrom(checker, fieldOf(command, 'load'), /\b(CommandResult|Runner|exitCode)\b/)) {
      const field = fieldOf(node, 'json');
      const given = argumentOf(checker, node, 'json');
      const json = field ? heldBy(field) : given && givesResult(node) ? given : undefined;
      // A helper's own parameter says nothing; what its callers give it does.
      if (!json || isParameter(checker, field)) continue;
      const isSigned = /people.terminal\.ts$/.test(node.getSourceFile().fileName);
      if (isSigned) surface.lines.add(`poly ${name} --json: a signing`);
      write(surface, isSigned ? 'a signing' : `poly ${name} --json`, checker.getTypeAtLocation(json));
    }
  }
  return surface;
}

function routeBodies(program, checker, write) {
  const surface = newSurface();
  for (const route of objectsWith(program, /poly-serve.src/, ['method', 'path', 'answer'])) {
    const name = ['method', 'path'].map((field) => heldBy(fieldOf(route, field)).text).join(' ');
    surface.lines.add(name);
    for (const { text } of fieldOf(route, 'query')?.initializer.elements ?? [])
      surface.lines.add(`${name} query ${text}`);
    for (const node of codeFrom(checker, fieldOf(route, 'answer'), /import .*\bjsonReply\b/)) {
      const called = node.kind === SyntaxKind.CallExpression && node.expression.text;
      if (called === 'fieldsOf')
        for (const { text } of node.arguments[1].elements) surface.lines.add(`${name} request.${text}`);
      if (called === 'headerOf') surface.lines.add(`${name} header ${node.arguments[1].text}`);
      if (called !== 'jsonReply') continue;
      write(surface, `${name} status`, checker.getTypeAtLocation(node.arguments[0]));
      write(surface, `${name} response`, checker.getTypeAtLocation(node.arguments[1]));
    }
  }
  return surface;
}

/** What the commands that go on running write as they go. */
function streams(program, checker, write) {
  const surface = newSurface();
  const add = (path, node) => write(surface, path, checker.getTypeAtLocation(node));
  for (const answer of objectsWith(program, /poly-agent.src.mcp.program/, ['json']))
    add('a result of poly run --mcp', heldBy(fieldOf(answer, 'json')));
  for (const node of nodesUnder(program.getSourceFile(SERVERS[1]))) {
    const json = argumentOf(checker, node, 'json');
    if (json) add('a line of poly check --watch --json', json);
  }
  const objects = objectsWith(program, /poly-(serve.src|api.src.(serving|commands.run)|agent.src.mcp.program)/, []);
  const types = checker.getTypeAtLocation(objects);
  for (const entry of objects.filter((_, at) => types[at].getProperty('event') && types[at].getProperty('level'))) {
    const event = fieldOf(entry, 'event')?.initializer;
    if (event?.kind === SyntaxKind.StringLiteral) surface.lines.add(`a line of the log.event: "${event.text}"`);
    add('a line of the log', entry);
  }
  return surface;
}

export const wireFormats = () =>
  withProgram([...ENTRIES, TABLE, SERVICE, ...SERVERS], (program, checker) => {
    const exported = ENTRIES.flatMap((file) => exportsOf(checker, file));
    const write = shapesIn(checker, exported);
    return {
      results: commandResults(program, checker, write),
      routes: routeBodies(program, checker, write),
      streams: streams(program, checker, write),
    };
  });
