import type { CODES } from '@poly-lang/core';
import type { Explanation } from './explanation.ts';
import { POLICY_FINDINGS } from './policy-findings.ts';

export const FINDINGS: Readonly<Record<(typeof CODES.FINDINGS)[number], Explanation>> = {
  PL1301: {
    title: 'A `disclosed` value reaches an irreversible effect',
    meaning:
      'A `disclosed` parameter lets in values that the check never tried. One of them can flow, through lets, binders, indexes or fields, into the payload of an effect that cannot be undone. The subject is the effect.',
    fix: 'Make the parameter a `quantity`, whose every value is covered, and have a `class none` effect work out any sum, as the seed `prorated-refund` does. Or drop `disclosed`, so that other values are rejected.',
    example: `
 module billing
+quantity Cents 1..50000
 machine Refund {
   state { paid: bool = false }
   terminal paid
-  action Ask(cents: 1..50000 check { 1, 50000 } disclosed)
+  action Ask(cents: Cents)
   effect pay(cents: 1..50000) {
     labels { egress:external }
     class irreversible
     retry { attempts 1 }
   }
   on Ask(cents) {
     paid' = true
     emit pay(cents: cents)
   }
 }`,
  },
  PL3001: {
    title: 'An invariant is false',
    meaning:
      'A reachable state breaks the invariant, which is the subject. The witness is a shortest run to that state.',
    fix: 'Reject the step that leads there, or correct the invariant.',
    example: `
 module bank
 service machine Account {
   state { balance: -2..3 = 3 }
   action Withdraw()
   on Withdraw {
-    require balance > 0 else reject "too-little"
+    require balance >= 2 else reject "too-little"
     balance' = balance - 2
   }
   invariant never-overdrawn: balance >= 0
 }`,
  },
  PL3002: {
    title: 'A step property or a `never` is broken',
    meaning:
      'An accepted step makes the step property false, or emits what the `never` forbids. The subject is the property, and the witness ends with that step.',
    fix: 'Reject that step, or change what it does.',
    example: `
 module auction
 service machine Lot {
   state { price: 0..3 = 0 }
   action Bid(offer: 1..3)
   on Bid(offer) {
+    require offer > price else reject "too-low"
     price' = offer
   }
   step property only-rises: post.price >= pre.price
 }`,
  },
  PL3003: {
    title: 'A reject property is false',
    meaning:
      'A reject property is about every offered step, accepted or not, and says which are rejected and why. The subject is the property, and the witness ends with a step that breaks it.',
    fix: 'Add the missing `require`, or reorder them: the first that fails gives the reason.',
    example: `
 module bank
 service machine Card {
   state { frozen: bool = false, used: bool = false }
   action Freeze()
   action Pay()
   on Freeze { frozen' = true }
   on Pay {
+    require !frozen else reject "frozen"
     used' = true
   }
   reject property frozen-cannot-pay: frozen && action == Pay implies rejected("frozen")
 }`,
  },
  PL3004: {
    title: 'A `reachable` state is never reached',
    meaning:
      'The search saw every reachable state, and none satisfies the property, which is the subject. The machine cannot do something that it is meant to. There is no witness.',
    fix: 'Look for a `require` that is too strict, or a missing write. `poly check --html` shows what was never reached.',
    example: `
 module shop
 service machine Stock {
   state { left: 0..3 = 3 }
   action Take()
   on Take {
-    require left > 1 else reject "sold-out"
+    require left > 0 else reject "sold-out"
     left' = left - 1
   }
   reachable can-sell-out: left == 0
 }`,
  },
  PL3102: {
    title: 'A value is outside its type',
    meaning:
      'A step writes a field, or passes an argument, outside its declared range. The subject is the action, and the witness ends with that step.',
    fix: 'Reject the step with a `require`, or widen the type.',
    example: `
 module shop
 service machine Stock {
   state { left: 0..3 = 3 }
   action Take()
   on Take {
+    require left > 0 else reject "sold-out"
     left' = left - 1
   }
 }`,
  },
  PL3201: {
    title: 'A machine is stuck',
    meaning:
      'A reachable state is not terminal and accepts no action. The subject is the machine, and the witness ends in that state.',
    fix: 'Add a way out, or list the state under `terminal`. A `service machine` may rest anywhere.',
    example: `
 module shop
 enum Phase { Open, Sent, Cancelled }
 machine Order {
   state { phase: Phase = Open }
-  terminal phase == Sent
+  terminal phase in { Sent, Cancelled }
   action Finish(send: bool)
   on Finish(send) {
     require phase == Open else reject "closed"
     if send { phase' = Sent } else { phase' = Cancelled }
   }
 }`,
  },
  PL3301: {
    title: 'A liveness goal is never reached',
    meaning:
      'There is an endless run that is fair and never reaches the goal. The subject is the property. The witness ends with a loop, or with a pause: nothing has to happen unless `under fair` says so.',
    fix: 'Break the loop, or name under `fair` the actions that the outside world will keep offering.',
    example: `
 module shop
 machine Order {
   state { sent: bool = false }
   terminal sent
   action Send()
   on Send { sent' = true }
-  liveness gets-sent: eventually sent
+  liveness gets-sent: eventually sent under fair { Send }
 }`,
  },
  PL4001: {
    title: 'A path property is broken',
    meaning:
      'Some run emits an effect too often, or before the one that must come first. The subject is the property, and the witness ends with that emit.',
    fix: 'Record in the state that it has happened, and reject the step. For one emit for each value of a parameter, add `once per` to the effect.',
    example: `
 module billing
 opaque OrderId
 service machine Desk {
   state { busy: bool = false }
   action Ask(order: OrderId)
   action Done()
   effect refund(order: OrderId) {
     labels { write:store }
+    once per order
     ok -> Done()
   }
   on Ask(order) {
     require !busy else reject "busy"
     busy' = true
     emit refund(order: order)
   }
   on Done { busy' = false }
   path property refund-once: count("refund") <= 1 per order
 }`,
  },
  PL4002: {
    title: 'A step emits and changes nothing',
    meaning:
      'A step emits, decides or arms a timer, and leaves the state as it was. So the same request can repeat it without end. The subject is the action, and the witness ends with the step taken twice.',
    fix: 'Record in the state that it was done, and reject a repeat.',
    example: `
 module shop
 service machine Order {
   state { reminded: bool = false }
   action Remind()
   effect mail() { labels { write:store } }
   on Remind {
+    require !reminded else reject "already-reminded"
+    reminded' = true
     emit mail()
   }
 }`,
  },
  PL4003: {
    title: 'A retry can run an irreversible effect twice',
    meaning:
      'A reply can be lost after the target has acted. The effect, which is the subject, is then attempted again, and nothing lets the target tell a retry from a new request. The witness ends with the emit.',
    fix: 'Add an `idempotent` clause, or allow one attempt with `retry { attempts 1 }`.',
    example: `
 module billing
 machine Invoice {
   state { paid: bool = false }
   terminal paid
   action Pay()
   effect charge() {
     labels { egress:external }
     class irreversible
+    idempotent header "Idempotency-Key" window 24h
   }
   on Pay {
     paid' = true
     emit charge()
   }
 }`,
  },
  PL4004: {
    title: 'A key is forgotten before the retries end',
    meaning:
      'The target remembers an idempotency key only for its window, and the last attempt can come later than that. The subject is the effect, and the witness ends with the emit.',
    fix: 'Make fewer or shorter attempts, or state a longer window if the target keeps one.',
    example: `
 module billing
 machine Invoice {
   state { paid: bool = false }
   terminal paid
   action Pay()
   effect charge() {
     labels { egress:external }
     class irreversible
     idempotent header "Idempotency-Key" window 5m
-    retry { attempts 10, base 10s, timeout 30s }
+    retry { attempts 3, base 10s, timeout 30s }
   }
   on Pay {
     paid' = true
     emit charge()
   }
 }`,
  },
  PL4005: {
    title: 'An unknown idempotent nature',
    meaning:
      '`idempotent by nature` names an operation that the standard library, `pins/stdlib.json`, does not list as safe to repeat. The subject is the effect, and the witness ends with the emit.',
    fix: 'Name one that it lists, or use an idempotency header.',
    example: `
 module billing
 machine Invoice {
   state { paid: bool = false }
   terminal paid
   action Pay()
   effect charge() {
     labels { egress:external }
     class irreversible
-    idempotent by nature "http.post"
+    idempotent header "Idempotency-Key" window 24h
   }
   on Pay {
     paid' = true
     emit charge()
   }
 }`,
  },
  PL5401: {
    title: "A configuration's invariant is false",
    meaning:
      'Some order of inputs and deliveries leads to a state that breaks the invariant, which is the subject. Each machine may be right alone. The witness is a shortest such order.',
    fix: 'Have one instance decide and record in a single step, or correct the invariant.',
    example: `
 module tickets
 service machine Seat {
   state { sold: bool = false }
   action Request(buyer: Ref<Buyer>)
   on Request(buyer) {
+    require !sold else reject "sold"
     sold' = true
     send buyer <- Granted()
   }
 }
 service machine Buyer {
   state { asked: bool = false, seated: bool = false, wanted: Ref<Seat> = none }
   action Buy()
   action Granted()
   on Buy {
     require !asked else reject "already-asked"
     asked' = true
     send wanted <- Request(buyer: self)
   }
   on Granted { seated' = true }
 }
 configuration last-seat {
   seat: Seat
   buyers[2]: Buyer { wanted: seat }
   inputs { buyers[*].Buy }
   bounds { transit 2 }
   invariant sold-once: count(buyers[*].seated) <= 1
 }`,
  },
  PL5402: {
    title: 'A configuration is stuck',
    meaning:
      'Nothing is in transit, no input is accepted, and some instance is neither terminal nor a service. Often it waits for the answer to a message that was rejected, and so consumed. The witness ends in that state.',
    fix: 'Answer every request, also with a no, or list the input that moves things on.',
    example: `
 module tickets
 service machine Seat {
   state { sold: bool = false }
   action Request(buyer: Ref<Buyer>)
   on Request(buyer) {
-    require !sold else reject "sold"
     sold' = true
     send buyer <- Answer(granted: !sold)
   }
 }
 enum Progress { New, Asking, Done }
 machine Buyer {
   state { progress: Progress = New, wanted: Ref<Seat> = none }
   terminal progress == Done
   action Buy()
   action Answer(granted: bool)
   on Buy {
     require progress == New else reject "already-asked"
     progress' = Asking
     send wanted <- Request(buyer: self)
   }
   on Answer { progress' = Done }
 }
 configuration last-seat {
   seat: Seat
   buyers[2]: Buyer { wanted: seat }
   inputs { buyers[*].Buy }
   bounds { transit 2 }
 }`,
  },
  PL5404: {
    title: 'A message is sent to `none`',
    meaning:
      'A step of a configuration sends to a `Ref` that holds no instance, and the message is dropped. The witness ends with that step.',
    fix: "Wire the `Ref` in the instance's braces, or reject the step while it is `none`.",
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
-  button: Button
+  button: Button { wired: bell }
   inputs { button.Press }
   bounds { transit 1 }
 }`,
  },
  PL5408: {
    title: "A message is outside its receiver's domain",
    meaning:
      "A message's data is inside the type of the receiver's parameter and outside its `check` domain, so the receiver was never checked with it. It is dropped. The witness ends with the step that sends it.",
    fix: "Widen the receiver's domain, or send only values that are inside it.",
    example: `
 module home
 service machine Bell {
   state { rung: bool = false }
-  action Ring(times: 1..9 check 1..2)
+  action Ring(times: 1..9 check 1..3)
   on Ring { rung' = true }
 }
 machine Button {
   state { pressed: bool = false, wired: Ref<Bell> = none }
   terminal pressed
   action Press()
   on Press {
     pressed' = true
     send wired <- Ring(times: 3)
   }
 }
 configuration door {
   bell: Bell
   button: Button { wired: bell }
   inputs { button.Press }
   bounds { transit 1 }
 }`,
  },
  PL5409: {
    title: 'An awaited answer can be lost',
    meaning:
      'A completion arrives once, so fairness cannot offer it again. This one, the subject, is named in `fair`, and the witness ends in a state that rejects it while it is awaited. Each emit awaits one answer, and any accepted completion of the effect gives one, whatever its data. A completion that several effects share is taken to answer another of them first. Up to 64 unanswered emits are counted for the effect, and 3 for each other.',
    fix: 'Accept the completion in every state in which it can arrive.',
    example: `
 module docs
 service machine Editor {
   state { saving: bool = false, paused: bool = false }
   action Save()
   action Pause()
   action Saved()
   effect store() { labels { write:store } ok -> Saved() }
   on Save {
     require !saving else reject "busy"
     saving' = true
     emit store()
   }
   on Pause { paused' = !paused }
   on Saved {
-    require !paused else reject "paused"
     saving' = false
   }
   liveness gets-saved: saving leads to !saving || paused under fair { Saved }
 }`,
  },
  PL6301: {
    title: 'An effect has no labels',
    meaning:
      'Labels say what an effect reads, writes and sends out. This one, the subject, has none, or an empty list of them.',
    fix: 'Add `labels`, such as `write:store` or `egress:external`.',
    example: `
 module shop
 service machine Order {
   state { saved: bool = false }
-  effect store() {}
+  effect store() { labels { write:store } }
 }`,
  },
  ...POLICY_FINDINGS,
};
