import type { Outline, Region, WitnessStep } from '@poly-lang/core';

export function outlineOf(outlines: readonly Outline[], name: string | undefined, file: string): Outline | undefined {
  const named = outlines.filter((outline) => outline.name === name);
  return named.find(({ region }) => region.file === file) ?? named[0];
}

/** The members of a group share their handlers. */
export function handlerOf(outline: Outline | undefined, { instance, action }: WitnessStep): Region | undefined {
  return outline?.handlers.get(instance === undefined ? action : `${instance.replace(/\[\d+\]$/, '')}.${action}`);
}
