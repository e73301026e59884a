import type { Assumption, CODES } from '@poly-lang/core';
import type { Explanation } from './explanation.ts';

export const INCONCLUSIVE: Readonly<Record<(typeof CODES.INCONCLUSIVE)[number], Explanation>> = {
  PL3901: {
    title: 'A write leaves its `check` domain',
    meaning:
      "A step writes a value that is inside the field's type and outside its domain. That can happen at run time, and nothing beyond it was explored.",
    fix: 'Widen the domain, or bound the value.',
    example: `
 module shop
 service machine Basket {
   state { items: 0..100 check 0..3 = 0 }
   action Add()
   on Add {
-    require items < 100 else reject "full"
+    require items < 3 else reject "full"
     items' = items + 1
   }
 }`,
  },
  PL3902: {
    title: 'A property is vacuous',
    meaning:
      'The property holds only because what it is about never happens: the left of its `implies` or `leads to` is never true, or its effect is never emitted. It proves nothing.',
    fix: 'Mend the property, or the machine that never gets there.',
    example: `
 module shop
 service machine Order {
   state { paid: bool = false, sent: bool = false }
   action Pay()
   action Send()
   on Pay { paid' = true }
   on Send {
-    require paid && sent else reject "not-ready"
+    require paid && !sent else reject "not-ready"
     sent' = true
   }
   invariant paid-first: sent implies paid
 }`,
  },
  PL3903: {
    title: 'The check was stopped',
    meaning:
      'A limit on states, memory or time, or an interrupt, ended the search. What was found until then is reported, and nothing is proved.',
    fix: 'Raise the limit, or shrink the domains. `--sample` can look for bugs in a space that stays too large.',
    example: `
 module game
 service machine Score {
-  state { points: 0..1000 = 0 }
-  action Set(to: 0..1000)
+  state { points: 0..1000 check { 0, 1, 1000 } = 0 }
+  action Set(to: 0..1000 check { 0, 1, 1000 })
   on Set(to) { points' = to }
 }`,
    options: '--max-states 100',
  },
  PL3904: {
    title: 'A check did not run',
    meaning:
      'No file declares a machine, so nothing was checked. Or a step of a configuration can cause a completion or timer action that is not among its inputs, so what follows it was not explored.',
    fix: 'Name the right file, or list that action under `inputs`.',
    example: `
 module home
 service machine Lamp {
   state { lit: bool = false }
   action Press()
   action Expire()
   on Press {
     require !lit else reject "already-lit"
     lit' = true
     after 5m -> Expire() as off
   }
   on Expire { lit' = false }
 }
 configuration hall {
   lamp: Lamp
-  inputs { lamp.Press }
+  inputs { lamp.Press, lamp.Expire }
   bounds { transit 1 }
 }`,
  },
  PL5301: {
    title: 'Too many messages in transit',
    meaning:
      "After some step, more messages are in transit than the configuration's `bounds` allow. Nothing beyond that step was explored.",
    fix: 'Raise `transit`. If no number is enough, make the sender wait for an answer before it sends again.',
    example: `
 module home
 service machine Bell {
   state { rung: bool = false }
   action Ring()
   on Ring { rung' = true }
 }
 machine Button {
   state { pressed: bool = false, wired: Ref<Bell> = none }
   terminal pressed
   action Press()
   on Press {
     pressed' = true
     send wired <- Ring()
   }
 }
 configuration door {
   bell: Bell
   buttons[2]: Button { wired: bell }
   inputs { buttons[*].Press }
-  bounds { transit 1 }
+  bounds { transit 2 }
 }`,
  },
};

export const ASSUMPTIONS: Readonly<Record<Assumption['code'], Explanation>> = {
  K17: {
    title: 'The target honours the idempotency key',
    meaning:
      'An irreversible effect is retried under an idempotency header. Poly cannot see the target, so the verdict takes on trust that it runs each key once, for the whole window.',
    fix: "Confirm the header and the window in the target's documentation. With one attempt nothing is assumed, and a lost reply leaves the outcome in doubt.",
    example: `
 module billing
 machine Invoice {
   state { paid: bool = false }
   terminal paid
   action Pay()
   effect charge() {
     labels { egress:external }
     class irreversible
-    idempotent header "Idempotency-Key" window 24h
+    retry { attempts 1 }
   }
   on Pay {
     paid' = true
     emit charge()
   }
 }`,
  },
  K18: {
    title: 'The operation is idempotent by nature',
    meaning:
      "An irreversible effect is retried because its kind of operation should be safe to repeat. The verdict takes on trust that this target's really is.",
    fix: 'Confirm that a repeat changes nothing at the target. With one attempt nothing is assumed, and a lost reply leaves the outcome in doubt.',
    example: `
 module billing
 machine Invoice {
   state { paid: bool = false }
   terminal paid
   action Pay()
   effect charge() {
     labels { egress:external }
     class irreversible
-    idempotent by nature "http.put"
+    retry { attempts 1 }
   }
   on Pay {
     paid' = true
     emit charge()
   }
 }`,
  },
};
