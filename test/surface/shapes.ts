// A type as lines, one for each path and each thing that can be there. So a type that grows keeps all its lines, and
// no line has the name of a type that users cannot import.
import { API, SymbolFlags, TypeFlags } from 'typescript/sync';

const DEPTH_MAX = 24;
const DEFERRED = TypeFlags.TypeParameter | TypeFlags.IndexedAccess | TypeFlags.Index | TypeFlags.Substitution;
const OPTIONS = { strict: true, noEmit: true, allowImportingTsExtensions: true, resolveJsonModule: true };

export function withProgram(files, use) {
  const api = new API({ cwd: process.cwd() });
  try {
    const { options } = api.parseConfigFile('tsconfig.json');
    const program = api.createProgram(files, { ...options, ...OPTIONS });
    return use(program, program.getProject().checker);
  } finally {
    api.close();
  }
}

export const resolved = (checker, symbol) =>
  symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

export const exportsOf = (checker, file) =>
  checker
    .getExportsOfModule(checker.getSymbolOfSourceFile(file))
    .map((symbol) => ({ name: symbol.name, symbol: resolved(checker, symbol) }));

export const isType = ({ flags }) => (flags & SymbolFlags.Type) !== 0;

const isForeign = (symbol) => symbol?.declarations.some(({ path }) => /node_modules|^bundled:/.test(path)) === true;

/** `exported` are the names that a line may use in place of a shape. */
export function shapesIn(checker, exported) {
  const types = exported.filter(({ symbol }) => isType(symbol));
  const names = new Map(types.map(({ name, symbol }) => [symbol, name]));
  const unions = types
    .map(({ name, symbol }) => ({ name, type: checker.getDeclaredTypeOfSymbol(symbol) }))
    .filter(({ type }) => type.isUnionType())
    .sort((a, b) => b.type.getTypes().length - a.type.getTypes().length || (a.name < b.name ? -1 : 1));
  const nameOf = (type) =>
    unions.find((union) => union.type.id === type.id)?.name ??
    names.get(type.getAliasSymbol()) ??
    (type.isObjectType() ? names.get(type.getSymbol()) : undefined);

  /** The compiler flattens `Json | null`, so the named unions in it are found again. */
  function alternativesOf(type) {
    const all = new Set(type.getTypes().map(({ id }) => id));
    const left = new Map(type.getTypes().map((each) => [each.id, each]));
    const found = [];
    for (const union of unions.filter((each) => each.type.id !== type.id)) {
      const ids = union.type.getTypes().map(({ id }) => id);
      if (!ids.every((id) => all.has(id)) || !ids.some((id) => left.has(id))) continue;
      found.push(union.type);
      for (const id of ids) left.delete(id);
    }
    const truths = [...left.values()].filter((each) => each.isBooleanLiteralType());
    const rest = [...left.values()].filter((each) => truths.length < 2 || !truths.includes(each));
    return [...found, ...rest, ...(truths.length === 2 ? [checker.getBooleanType()] : [])];
  }

  function callParts(signature, call) {
    const parameters = signature.getParameters().map((parameter, at) => {
      const { questionToken, initializer, dotDotDotToken } = parameter.valueDeclaration.resolve();
      const mark = dotDotDotToken ? '...' : questionToken || initializer ? '?' : '';
      return [`${call}(${at + 1}${mark})`, checker.getTypeOfSymbol(parameter)];
    });
    return [...parameters, [`${call}()`, checker.getReturnTypeOfSignature(signature)]];
  }

  function objectParts(type) {
    const own = type.getProperties().filter((each) => !isForeign(each) && each.name !== 'prototype');
    const held = own.length > 0 ? checker.getTypeOfSymbol(own) : [];
    const tagAt = own.findIndex(({ name }, at) => ['type', 'kind'].includes(name) && held[at].isStringLiteralType());
    const tag = tagAt < 0 ? '' : `{${own[tagAt].name}=${held[tagAt].value}}`;
    return [
      ...own.map(({ name, flags }, at) => [`${tag}.${name}${flags & SymbolFlags.Optional ? '?' : ''}`, held[at]]),
      ...type.getIndexInfos().map(({ valueType }) => [`${tag}.*`, valueType]),
      ...type.getCallSignatures().flatMap((each) => callParts(each, '')),
      ...type.getConstructSignatures().flatMap((each) => callParts(each, '.new')),
    ];
  }

  /** Either a word, or the types inside it, each with the step that leads there. */
  function partsOf(type) {
    if (type.flags & TypeFlags.Boolean) return 'boolean';
    if (type.flags & DEFERRED) return 'generic';
    if (type.isUnionType()) return alternativesOf(type).map((each) => ['', each]);
    if (type.isConditionalType()) return [type.getTrueType(), type.getFalseType()].map((each) => ['', each]);
    if (type.isIntersectionType()) {
      const isPlain = type.getTypes().every((each) => each.isObjectType());
      return isPlain ? objectParts(type) : type.getTypes().map((each) => ['', each]);
    }
    if (!type.isObjectType()) return checker.typeToString(type);
    if (checker.isTupleType(type)) return checker.getTypeArguments(type).map((each, at) => [`[${at}]`, each]);
    if (checker.isArrayType(type)) return [['[]', checker.getTypeArguments(type)[0]]];
    const symbol = type.getSymbol();
    if (isForeign(symbol) && !type.isMappedType()) {
      const isWrapper = ['Promise', 'AsyncGenerator'].includes(symbol.name);
      return isWrapper ? [[`<${symbol.name}>`, checker.getTypeArguments(type)[0]]] : symbol.name;
    }
    const parts = objectParts(type);
    return parts.length > 0 ? parts : '{}';
  }

  const known = new Map();
  const shapeOf = (type) =>
    known.get(type.id) ?? known.set(type.id, { name: nameOf(type), parts: partsOf(type) }).get(type.id);

  /** `implied` spells out what a name stands for, so a line that was recorded before that name was exported still holds. */
  function write(surface, path, type, { opens = false, above = [], into = surface.lines } = {}) {
    const { name, parts } = shapeOf(type);
    if (parts === 'undefined' || parts === 'never') return;
    const isNamed = name !== undefined && !opens;
    if (isNamed) into.add(`${path}: ${name}`);
    const inner = isNamed ? surface.implied : into;
    if (typeof parts === 'string') return void inner.add(`${path}: ${parts}`);
    if (above.includes(type.id) || name?.startsWith('Json')) {
      if (!isNamed && !opens) inner.add(`${path}: recursive`);
      if (!opens) return;
    }
    if (above.length > DEPTH_MAX) throw new Error(`${path} has no end`);
    for (const [step, each] of parts) write(surface, path + step, each, { above: [...above, type.id], into: inner });
  }
  return write;
}
