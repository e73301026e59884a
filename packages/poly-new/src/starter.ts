// What `poly new DIR` writes: one small file to rewrite, with none of a seed's story, tests or demo to clear away.

const BODY = `enum Phase { Open, Paying, Paid }

machine Bill {
  // The check visits every value of these that can be reached, so each has a finite type.
  state {
    phase: Phase = Open,
  }
  terminal phase == Paid

  // The check offers every action in every state. A handler rejects what must not happen.
  action Pay()
  action Answered(paid: bool)

  // The way to the outside world. It is sent once its step is stored, and its end comes back as an action.
  effect charge() {
    labels { egress:external }
    class irreversible
    targets { egress: "https://payments.example.com/v1/charges" }
    idempotent header "Idempotency-Key" window 24h
    ok -> Answered(paid: true)
    failed -> Answered(paid: false)
    // No attempt was answered, so the money may have moved. Never charge again; a person is asked to look.
    exhausted -> Answered(paid: true)
  }

  on Pay {
    require phase == Open else reject "not-open"
    phase' = Paying
    emit charge()
  }

  on Answered(paid) {
    require phase == Paying else reject "not-paying"
    phase' = paid ? Paid : Open
  }

  // A charge is sent only for an open bill.
  never no-second-charge: emit charge while phase != Open
  // A bill is being paid exactly when its charge has just been sent.
  step property charge-is-sent: (post.phase == Paying) == emits(charge)
  // A bill is paid exactly when its charge says so.
  step property paid-when-told:
    (post.phase == Paid) == (action == Answered && paid && pre.phase == Paying)
}
`;

export interface Starter {
  readonly file: string;
  readonly program: string;
}

/** Its module and its file are named after the folder, as nearly as an identifier can be. */
export function starterFor(folderName: string): Starter {
  const words = folderName.normalize().match(/\p{L}[\p{L}\p{Mn}\p{Mc}\p{Nd}]*/gu) ?? [];
  const joined = words.slice(0, 4).join('_');
  const name = /^\p{ID_Start}\p{ID_Continue}{0,39}$/u.test(joined) ? joined : 'main';
  return {
    file: `${name}.poly`,
    program: `// A bill that is paid once. Make it your own: \`poly docs tutorial\` shows how.\nmodule ${name}\n\n${BODY}`,
  };
}
