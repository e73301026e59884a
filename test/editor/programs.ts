export const STORE = `module store

enum Answer { Yes, No }

const STOCK = 2

service machine Shelf {
  state {
    // What has not been sold.
    left: 0..100 check 0..STOCK = STOCK,
    last: Answer = No,
  }
  action Take(n: 1..2)
  on Take(n) {
    require n <= left else reject "too-few"
    let rest = left - n
    left' = rest
    last' = Yes
  }
  invariant never-over: left <= STOCK
  reachable sold-out: left == 0
}

service machine Till {
  state { open: bool = false }
  action Toggle()
  on Toggle { open' = !open }
  invariant either: open || !open
}
`;

export const SHOP = `module shop

use store

service machine Buyer {
  state { shelf: Ref<store.Shelf> = none, heard: store.Answer = No }
  action Buy()
  on Buy {
    require heard == store.Answer.No && shelf != none else reject "bought"
    heard' = Yes
    send shelf <- Take(n: 1)
  }
}

configuration rush {
  shelf: store.Shelf
  buyers[2]: Buyer { shelf: shelf }
  inputs { buyers[*].Buy }
  bounds { transit 2 }
  invariant counted: shelf.left + count(buyers[*] is Yes) >= 2
}
`;

/** Its search would take hours. */
export const ENDLESS = `module endless

service machine Counters {
  state { at: map<0..5, 0..99> = [for i in 0..5: 0] }
  action Tick(i: 0..5)
  on Tick(i) { at' = at with [i] = (at[i] + 1) % 100 }
  invariant small: at[0] < 100
}
`;

export const BANK = `module bank

quantity Cents 0..100000

const LIMIT = 500

claims Staff { senior: bool }

service machine Desk {
  state { paid: bool = false }
  action Pay(cents: Cents)
  effect transfer(cents: Cents) { labels { write:store } class reversible }
  on Pay(cents) by who: Staff {
    require !paid else reject "paid"
    paid' = true
    emit transfer(cents: cents)
  }
}
`;

export const BANK_POLICY = `module bank.rules

policy limits {
  scope "bank"
  obligation large "Only senior staff pay more." rule {
    when effect.kind == "transfer" && effect.payload.cents > LIMIT
    require step.claims.senior
    else deny
  }
  never unsigned "Nothing large leaves unsigned.":
    allow when effect.payload.cents > 501 && machine("bank.Desk").paid && !step.claims.senior
}
`;
