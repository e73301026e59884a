// Finds the modules that `use` names among a file's neighbours.
import { didYouMean, type Module, type Path, type Problem, type Source } from '@poly-lang/core';
import { Cursor } from '../parse/cursor.ts';
import { tokenize } from '../parse/lexer.ts';
import { joinPath } from '../types/names.ts';

/** A `problem` is why the file could not be decoded. */
export type Neighbour = Source & { readonly problem?: Problem };

/** What a `use` asks for. `source` is null for the module that is being read, whatever other files claim its name. */
export interface Request {
  readonly module: string;
  readonly source: Neighbour | null;
  /** Null for all of the module's machines and enums. */
  readonly member: string | null;
}

export type Library = (path: Path) => Request | Problem;

function claimOf(text: string): string | undefined {
  const cursor = new Cursor(tokenize(text));
  return cursor.take('module') ? cursor.attempt(() => joinPath(cursor.path()).text) : undefined;
}

/** The file that was meant may be one that could not be read. */
function passedOver(nameless: readonly Neighbour[]): string {
  return nameless
    .slice(0, 3)
    .map(({ file, problem }) => ` ${file} was passed over: ${problem?.message ?? 'it starts with no `module` line'}.`)
    .join('');
}

export function openLibrary(root: Module, neighbours: readonly Neighbour[]): Library {
  const own = joinPath(root.path).text;
  const claims = new Map<string, Neighbour[]>();
  const nameless: Neighbour[] = [];
  for (const source of neighbours) {
    const name = claimOf(source.text);
    if (name) claims.set(name, [...(claims.get(name) ?? []), source]);
    else nameless.push(source);
  }
  return (path) => {
    const { text, span } = joinPath(path);
    const holder = path.length > 1 ? joinPath(path.slice(0, -1)).text : text;
    const module = [text, holder].find((name) => name === own || claims.has(name));
    if (!module) {
      const either = holder === text ? `\`${text}\`` : `\`${text}\` or \`${holder}\``;
      const hint =
        didYouMean(text, claims.keys()) ??
        didYouMean(holder, claims.keys()) ??
        'a `.poly` file must say so in its `module` line, in this folder or anywhere below the nearest `poly.json`.';
      return {
        code: 'PL1001',
        span,
        subject: text,
        message: `there is no module ${either}`,
        hint: hint + passedOver(nameless),
      };
    }
    const member = module === text ? null : path[path.length - 1].text;
    const [source = null, rival] = module === own ? [] : (claims.get(module) ?? []);
    if (!source || !rival) return { module, source, member };
    const message = `both ${source.file} and ${rival.file} say that they are the module \`${module}\``;
    return { code: 'PL1002', span, subject: module, message, hint: 'change the `module` line of one of them.' };
  };
}
