import { signForStore } from '@poly-lang/run/gate';

/** Signs any body for a kernel's store, also one that no command would draft. `body` is given the store's time. */
export const signFor = ({ look }, signer, type, body) =>
  look(async ({ rules, now }) =>
    signForStore({ project: rules.project, store: rules.id, now }, signer, type, body(now)),
  );
