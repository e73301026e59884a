// A project that leaves a row in every table of a store.

/** No later test should meet an end. */
export const CENTURY = '36500d';

/** The second build drops `small`, so it needs an acceptance. */
export const programText = (isFirst: boolean): string => `module shop

audience { everyone < customer < staff }
budget refunds { cap cents 1000 per run on exhausted deny }
credential bank: oauth { scopes { refund } }
opaque OrderId
quantity Cents 0..100000
enum Phase { Idle, Paying, Paid, Unpaid }
enum Risk { Low, High }

service machine Desk {
  state { phase: Phase = Idle }
  action Ask(order: OrderId, amount: Cents, to: Content)
  action Done()
  action Failed()
  effect pay(order: OrderId, amount: Cents, to: Content) {
    kind "bank.pay" labels { egress:external } class irreversible
    retry { attempts 1 } idempotent header "Idempotency-Key" window 24h
    once per order
    envelope to
    budget refunds cost amount
    uses bank { refund }
    ok -> Done() failed -> Failed()
  }
  on Ask { require phase != Paying else reject "busy" phase' = Paying emit pay(order, amount, to) }
  on Done { require phase == Paying else reject "idle" phase' = Paid }
  on Failed { require phase == Paying else reject "idle" phase' = Unpaid }
}

service machine Triage {
  state { risk: Risk = Low, asking: bool = false }
  action Look(size: 0..9)
  action Rated(answer: Risk)
  action Stuck()
  decision rate(size: 0..9) -> Risk { labels { read:private } timeout 1m ok(r) -> Rated(r.answer) failed -> Stuck() }
  on Look { require !asking else reject "busy" asking' = true decide rate(size) }
  on Rated { asking' = false risk' = answer }
  on Stuck { asking' = false }
}

service machine Tally {
  state { count: 0..3 = 0 }
  action Add()
  on Add { count' = (count + 1) % 4 }
  ${isFirst ? 'invariant small: count <= 3' : '// It had an invariant.'}
}

service machine Bell {
  state { set: bool = false, rung: bool = false, tally: Ref<Tally> = none }
  action Set()
  action Ring()
  on Set {
    require !set && tally != none else reject "set"
    set' = true
    send tally <- Add()
    after 1s -> Ring() as alarm
  }
  on Ring { rung' = true }
}

configuration tower {
  tally: Tally
  bell: Bell { tally: tally }
  inputs { bell.Set, bell.Ring }
  bounds { transit 1 }
  invariant once: tally.count <= 1
}
`;

const POLICY = `module shop.rules

policy limits {
  scope "shop"
  obligation large "A person looks at more than 100." rule {
    when effect.kind == "bank.pay" require effect.payload.amount <= 100 else escalate
  }
  obligation spaced "No two payments of 77 come in a row." machine {
    states Open, Seen initial Open
    from * when effect.kind == "bank.pay" && effect.payload.amount == 77 -> Seen
    from Seen when effect.kind == "bank.pay" && effect.payload.amount < 20 -> Open
    deny in Seen when effect.kind == "bank.pay" && effect.payload.amount == 77 reason "the last one was 77"
    end Open
  }
}
`;

const SETTINGS = {
  effects: { 'bank.pay': { host: true }, 'decision.rate': { handler: 'rate.ts' } },
  callers: { agent: ['shop.Desk.Ask', 'shop.Bell.Set', 'shop.Tally.Add'] },
  sources: { crm: { trusted: true } },
  escalation: { timeout: CENTURY },
};

export const projectFiles = (format: number): Record<string, string> => ({
  'shop.poly': programText(true),
  'shop.policy.poly': POLICY,
  'rate.ts': `export default ({ size }: { size: number }) => ({ answer: size > 4 ? 'High' : 'Low', confidence: 0.9 });\n`,
  'poly.json': `${JSON.stringify({ format, project: 'shop', ...SETTINGS }, null, 2)}\n`,
});
