import { printable } from '@poly-lang/core';

/** Indented JSON with nothing in it that a terminal would act on. */
export const jsonText = (data: object): string => JSON.stringify(data, null, 2).replace(/[^\n -~]+/g, printable);
