import type { Explanation } from './explanation.ts';

export const POLICY_FINDINGS: Readonly<Record<'PL6501' | 'PL6503', Explanation>> = {
  PL6501: {
    title: 'A monitor can get stuck',
    meaning:
      'Some order of proposals takes the monitor, the subject, to a state from which none that is allowed leads to an `end` state. The message lists them, and the witness shows how the last is emitted.',
    fix: 'Stop denying the proposal that leads on, add a `from` for it, or add the state to `end`.',
    governs: `
 module desk
 service machine Report {
   state { loaded: bool = false }
   action Next()
   effect load() { labels { read:private } }
   effect redact() { labels { write:workspace } }
   on Next {
     if loaded { emit redact() } else { emit load() }
     loaded' = !loaded
   }
 }`,
    example: `
 module desk.controls
 policy handling {
   scope "desk"
   obligation redact-first "What was read is redacted before more is." machine {
     states Clear, Tainted
     initial Clear
     from Clear when effect.kind == "load" -> Tainted
     from Tainted when effect.kind == "redact" -> Clear
-    deny in Tainted when true reason "not redacted"
+    deny in Tainted when effect.kind == "load" reason "not redacted"
     end Clear
   }
 }`,
  },
  PL6503: {
    title: 'A policy lets through what its `never` forbids',
    meaning:
      'The `never`, the subject, is true of a proposal that the last step emits, and no obligation denies it. A `never` denies nothing itself: it says what the obligations must achieve. An escalation is not enough, since a person may approve it.',
    fix: 'Add or tighten an obligation so that it denies the proposal, or have the machine reject the step.',
    governs: `
 module shop
 machine Refund {
   state { paid: bool = false }
   terminal paid
   action Pay(euros: 1..5000 check { 40, 2000 })
   effect pay(euros: 1..5000) { labels { write:store } }
   on Pay {
     paid' = true
     emit pay(euros)
   }
 }`,
    example: `
 module shop.controls
 policy limits {
   scope "shop"
   obligation small "Refunds are small." rule {
     require effect.payload.euros <= 1000
-    else escalate
+    else deny
   }
   never large "No large refund leaves.": allow when effect.payload.euros > 1000
 }`,
  },
};
