// Where a person acts on a text, a character that cannot be seen could make one name pass for another.
import { printable } from '@poly-lang/core';

export const UNSEEN = String.raw`(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]`;
const EACH_UNSEEN = new RegExp(UNSEEN, 'gu');

export const spelled = (text: string): string =>
  text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Stricter than `printable`, which leaves the joiners that emoji and some scripts need. */
export const visible = (text: string): string => printable(text.replace(EACH_UNSEEN, spelled));
