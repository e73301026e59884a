import type { Conduct } from '@poly-lang/core';
import type { Model, Observer } from '../search/model.ts';

/** What a survey searches, and who takes notes. */
export interface Pass {
  readonly model: Model;
  readonly observer: Observer;
  finish(): Conduct[];
}
