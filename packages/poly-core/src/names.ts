import type { Path } from './syntax.ts';

export const showPath = (path: Path): string => path.map(({ text }) => text).join('.');

/** Without its module: `Desk` of `shop.refunds.Desk`. */
export const bareName = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
