// Colour and alignment. All text passes through `paint`, which is where it is made harmless.
import { printable } from '@poly-lang/core';

const STYLES = { plain: '', bold: '1', faint: '2', red: '1;31', green: '1;32', yellow: '1;33', cyan: '36' } as const;

export type Style = keyof typeof STYLES;
export type Paint = (text: string, style?: Style) => string;

export function painter(color: boolean): Paint {
  return (text, style = 'plain') =>
    color && style !== 'plain' && text ? `\x1b[${STYLES[style]}m${printable(text)}\x1b[0m` : printable(text);
}

const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{1f300}-\u{1faff}\u{20000}-\u{3fffd}]/gu;

/** In a terminal's columns, once painted. */
export function widthOf(text: string): number {
  const shown = printable(text);
  return /^[ -~]*$/.test(shown) ? shown.length : [...shown.replace(/\p{Mn}|\p{Cf}/gu, '').replace(WIDE, '  ')].length;
}

export const padding = (text: string, width: number): string => ' '.repeat(Math.max(0, width - widthOf(text)));
