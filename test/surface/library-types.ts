// The declarations that an installed Poly has.
import { resolve } from 'node:path';
import { SymbolFlags } from 'typescript/sync';
import { newSurface } from './lists.ts';
import { exportsOf, isType, shapesIn, withProgram } from './shapes.ts';

/** `files` has each entry's declarations, under the prefix of its lines. */
export function declaredIn(files) {
  return withProgram(
    Object.values(files).map((file) => resolve(file)),
    (_, checker) => {
      const surface = newSurface();
      const exported = Object.entries(files).flatMap(([prefix, file]) =>
        exportsOf(checker, resolve(file)).map((each) => ({ ...each, path: prefix + each.name })),
      );
      const write = shapesIn(checker, exported);
      for (const { path, symbol } of exported) {
        if (symbol.flags & SymbolFlags.Value) write(surface, path, checker.getTypeOfSymbol(symbol), { opens: true });
        if (!isType(symbol)) continue;
        surface.lines.add(`${path} is a type`);
        write(surface, path, checker.getDeclaredTypeOfSymbol(symbol), { opens: true });
      }
      return surface;
    },
  );
}
