/** The language, as short as a drafter can work from. Tests check its example, and hold it to the checker. */
export const GUIDE = `Poly is a small language for state machines. A checker explores every reachable state of a program, and proves its properties or
gives the shortest run that breaks one. This example has most of the language:

\`\`\`poly
module shop

const MOST = 2                                    // a constant stands wherever a number or a value does
quantity Cents 0..100000000                       // real amounts: only stored, passed on, and compared with constants
opaque OrderId                                    // an identity: only stored, passed on, and compared with == and !=
enum Phase { Open, Paying, Closed }
enum Size { Small, Large }
type Offer = | NoOffer | Discount { percent: 1..2 }     // a union; a record is: type Line = { size: Size, units: 1..3 }
claims Staff { id: Principal, manager: bool }     // who is calling; Principal is a built-in identity

machine Till {                                    // "service machine" if it never ends, and so has no terminal
  state {
    phase: Phase = Open,
    stock: map<Size, 0..MOST> = [for s in Size: MOST],     // keys are an enum or 0..n; also { Small: 2, Large: 1 } or [a, b, c]
    offer: Offer = NoOffer,
    order: OrderId = none,
  }
  terminal phase == Closed                        // reads only the first field

  def inStock(size: Size): bool = stock[size] > 0     // a pure function; outside a machine it reads no field

  action Sell(id: OrderId, size: Size, cents: Cents)
  action Promote()
  action Settled()
  action Close()

  effect charge(order: OrderId, cents: Cents) {
    kind "payments.charge"
    labels { egress:external }
    class irreversible                            // or none, reversible, compensable
    targets { egress: "https://payments.example.com/v1/charges" }
    idempotent header "Idempotency-Key" window 24h
    once per order
    ok -> Settled()
    failed -> Settled()
  }

  on Sell(id, size, cents) {
    require phase == Open else reject "busy"
    require inStock(size) else reject "sold-out"
    stock' = stock with [size] = stock[size] - 1
    phase' = Paying
    order' = id
    emit charge(order: id, cents: cents)
    cancel idle
  }

  on Promote by caller: Staff {
    require caller.manager else reject "not-a-manager"
    match offer {
      NoOffer => offer' = Discount { percent: 1 }
      Discount { percent: p } => {
        if p < 2 { offer' = Discount { percent: p + 1 } } else { reject "at-most" }
      }
    }
  }

  on Settled {
    require phase == Paying else reject "stale-reply"
    phase' = Open
    order' = none
    after 1h -> Close() as idle                   // a timer, with its key; after (n * 2) h works out the delay
  }

  on Close {
    require phase == Open else reject "busy"
    phase' = Closed
  }

  // A payment always belongs to an order.
  invariant has-an-order: phase == Paying implies order != none
  // Stock never grows.
  step property stock-only-falls: forall s in Size: post.stock[s] <= pre.stock[s]
  // A sale during a payment is turned away.
  reject property one-at-a-time: action == Sell && phase == Paying implies rejected("busy")
  // Nothing is charged while a payment is open.
  never no-overlap: emit charge while phase == Paying
  // No order is charged twice.
  path property charge-once: count("payments.charge") <= 1 per order
  // The last large one can be sold.
  reachable sells-out: !inStock(Large)
  // A payment ends, if the payment service answers.
  liveness payment-ends: phase == Paying leads to phase == Open under fair { Settled }
}
\`\`\`

Machines that talk to each other are wired up in a configuration, and the check tries every order in which their messages can arrive:

\`\`\`poly
module sale

service machine Shelf {
  state { left: 0..1 = 1 }
  action Take(buyer: Ref<Buyer>)
  on Take(buyer) {
    require left > 0 else reject "sold-out"       // a message that is rejected is gone
    left' = left - 1
    send buyer <- Given()
  }
}

service machine Buyer {
  state { asked: bool = false, served: bool = false, shelf: Ref<Shelf> = none }
  action Ask()
  action Given()
  on Ask { require !asked else reject "asked"  asked' = true  send shelf <- Take(buyer: self) }
  on Given { served' = true }
}

configuration rush {
  store: Shelf
  buyers[2]: Buyer { shelf: store }               // a group of two; the braces replace initial values
  inputs { buyers[*].Ask }                        // all that comes from outside, completions and timer actions too
  bounds { transit 2 }                            // the most messages on their way at once
  // No more is handed out than there was.
  invariant not-oversold: count(buyers[*].served) + store.left <= init(store.left)     // also sum, all, any, and buyers[0] is Ctor
  // Someone is served. Deliveries are always fair, and inputs only if named.
  liveness served: eventually any(buyers[*].served) under fair { buyers[*].Ask }
}
\`\`\`

Expressions: + - * / %, comparisons, && || ! implies, \`c ? a : b\`, min, max, \`{ ...record, f: e }\`, \`x in { A, B }\`, \`x is Ctor\`, \`let n = e\`, \`for i in 0..2 { … }\`, and
\`forall\`, \`exists\`, \`count\` and \`sum\`, as in \`(sum i in 0..2: m[i]) <= 3\`. A step property may use \`emits(effect, param: value)\`. A path
property is only \`count("kind") <= n\` and \`before("kind.a", "kind.b")\`, joined by &&; for "never both", note each in a field and write an invariant.
Liveness may be \`eventually P\`, and may open with \`forall i in 0..2:\`. There are no lists, floats or semicolons. Write one module, with no \`use\`.

Rules:
- Every action is offered in every state with every value, replies and timers too. Each handler must reject what is not expected there.
- Expressions read the state before the step. \`f'\` is only written, at most once on a path, and every \`require\` or \`reject\` comes before the first write.
- Every path through a handler writes, emits or rejects, so an \`if\` that holds all the writes needs an \`else\`.
- A write must stay inside its field's type, and inside its \`check\` values if it has some. Guard each increase and decrease with \`require\`.
- A step that emits or starts a timer must also change the state.
- Starting a timer replaces the one with its key, so give each thing its own: \`after 10m -> Expire(seat: s) as hold[s]\`.
- A terminal state rejects every action, with the reason "terminal", so a property about steps from it proves nothing.
- Unless the machine is a service, every state is terminal or accepts some action.
- Keep the state small: ranges such as 0..5, maps of 2 or 3 entries, few identities. \`int\` and \`string\` need the values to try: \`n: int check { 1, 100 }\`.
- A quantity allows no arithmetic, and no comparison with another, even in a property. To calculate, scale down to a small range, or let an effect of
  \`class none\` work out the sum and bring it back: \`ok(r) -> Priced(cents: r.cents)\`.
- An effect needs labels: read:store, write:store, read:web, egress:external, egress:public, exec or admin. An egress label needs a class.
  An irreversible effect needs \`idempotent\` as above, or \`retry { attempts 1 }\`.
- A run may pause for ever, so no liveness property holds without \`under fair { A | B, C(*) }\`. Name every action that is sure to come and that
  the goal needs; \`C(*)\` is fair to each of its values. Fairness cannot be added later, so prefer an invariant if in doubt. A reply that
  is named there must be accepted in every state where it is awaited.
- A property must be put to the test: the left of \`implies\` or \`leads to\`, and the \`while\` of \`never\`, must be reachable.
- Properties stand inside a machine or configuration. A configuration has only invariants, \`reachable\` and liveness, and each machine is checked alone too.
- Properties must notice a dropped \`require\`, write or \`emit\`. Step properties do that best, as in \`(post.phase == Paying) == emits(charge)\`.`;
