// Bytes to text, as editors save it. What cannot be read with certainty is refused, never guessed at.
import { LIMITS, type Problem, showNumber } from '@poly-lang/core';

export interface Decoded {
  /** With a `problem`, as much as could be read before it. */
  readonly text: string;
  readonly problem?: Problem;
}

const SAVE_AS_UTF8 = 'save the file as UTF-8.';

function refused(code: Problem['code'], message: string, hint: string, text = ''): Decoded {
  return { text, problem: { code, span: { start: text.length, end: text.length }, message, hint } };
}

/** A program starts with a plain character, so without a mark its first two bytes still show UTF-16. */
function encodingOf([first, second]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

function strictly(bytes: Uint8Array, encoding: string): string | null {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}

function looksBinary(text: string): boolean {
  const controls = text.replace(/[^\p{Cc}\ufffd]|\s/gu, '').length;
  return text.includes('\0') || controls > text.length / 4;
}

export function decode(bytes: Uint8Array): Decoded {
  if (bytes.length > LIMITS.fileBytes) {
    return refused(
      'PL0902',
      `this file is over the limit of ${showNumber(LIMITS.fileBytes)} bytes`,
      'give each machine a file of its own.',
    );
  }
  const encoding = encodingOf(bytes);
  const exact = strictly(bytes, encoding);
  if (exact !== null && !exact.includes('\0') && (encoding === 'utf-8' || exact === '' || /\s|module/.test(exact)))
    return { text: exact };
  const text = exact ?? new TextDecoder(encoding).decode(bytes);
  if (exact !== null || looksBinary(text)) {
    return refused(
      'PL0001',
      'this is a binary file, not a program',
      `name a \`.poly\` text file. If this is one, ${SAVE_AS_UTF8}`,
    );
  }
  const message = `the bytes here are not ${encoding.toUpperCase()}; the file may be damaged, or in a code page such as Windows-1252`;
  return refused('PL0001', message, SAVE_AS_UTF8, text.slice(0, text.indexOf('\ufffd')));
}
