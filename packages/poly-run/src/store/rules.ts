// The one row that every transaction reads. It is kept as JSON in `poly_store`.
import type { Session } from './database.ts';

/** The build whose limits and policies hold. */
export interface Governor {
  readonly build: string;
  readonly serial: number;
  readonly dev: boolean;
}

export interface Paused {
  /** Null for every kind. */
  readonly kind: string | null;
  readonly by: string;
  readonly reason: string;
  readonly since: number;
}

/** A kind whose target has answered 401. */
export interface Unauthorized {
  readonly kind: string;
  /** The credentials that were sent, by their names in this build. */
  readonly build: string;
  readonly credentials: readonly string[];
  /** The secrets that were refused, as `markOf` gives them. */
  readonly marks: readonly string[];
  /** Null once a new secret has lifted it. The marks stay, so that workers with two bad secrets do not take turns. */
  readonly since: number | null;
}

/** What holds for the whole store. Every transaction reads it, and only an exclusive one changes it. */
export interface Rules {
  readonly project: string;
  /** Stays the same in a backup, wherever that is restored. */
  readonly id: string;
  /** Names this history of the store. Reconciling starts another. */
  readonly epoch: string;
  /** The epochs whose anchors a person has reconciled it with. */
  readonly reconciled: readonly string[];
  /** Why nothing may be sent, and the epochs of the anchors that say so. */
  readonly hold: { readonly reason: string; readonly epochs: readonly string[] } | null;
  /** The `once per` of each kind, which every live build follows. */
  readonly oncePer: readonly (readonly [kind: string, params: readonly string[]])[];
  readonly governor?: Governor;
  /** Changes whenever a record is filed that goes on standing. */
  readonly standing?: string;
  /** The machines of which a person has judged some mined rule. */
  readonly advised?: readonly string[];
  readonly paused?: readonly Paused[];
  readonly unauthorized?: readonly Unauthorized[];
}

export const writeRules = ({ session }: { readonly session: Session }, rules: Rules): Promise<number> =>
  session.run('UPDATE poly_store SET rules = $1', [JSON.stringify(rules)]);
