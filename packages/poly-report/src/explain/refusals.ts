import type { CODES } from '@poly-lang/core';
import type { Explanation } from './explanation.ts';

export const REFUSALS: Readonly<Record<(typeof CODES.REFUSED)[number], Explanation>> = {
  PL0001: {
    title: 'A syntax error',
    meaning: 'The text does not follow the grammar, or the file is empty, binary, or neither UTF-8 nor UTF-16.',
    fix: 'Follow the hint, which says what was expected there.',
    example: `
 module home
 service machine Lamp {
   state { lit: bool = false }
   action Press()
-  on Press { lit = !lit }
+  on Press { lit' = !lit }
 }`,
  },
  PL0901: {
    title: 'A construct that is not built yet',
    meaning:
      'The construct belongs to the `.poly` format, and this version of Poly cannot check it. It is refused so that it never passes unchecked.',
    fix: 'Take it out.',
    example: `
 module home
-workflow Evening {}
 service machine Lamp {
   state { lit: bool = false }
 }`,
  },
  PL0902: {
    title: 'Over a size limit',
    meaning:
      'The program is past one of the stated limits on size and nesting, and the message names which. Most often a parameter has too many values to offer in every state.',
    fix: 'Follow the hint. For a wide parameter, `check` a few values, or declare a `quantity`.',
    example: `
 module bank
 service machine Account {
   state { large: bool = false }
-  action Pay(cents: 1..100000000)
+  action Pay(cents: 1..100000000 check { 1, 5000, 5001 })
   on Pay(cents) { large' = cents > 5000 }
 }`,
  },
  PL1001: {
    title: 'An unknown name',
    meaning:
      'Nothing of that name is declared, or it cannot be read in this place. Constants or functions that go round in a circle get this code too.',
    fix: 'Correct the name, or declare it.',
    example: `
 module home
 service machine Lamp {
   state { lit: bool = false }
   action Press()
-  on Press { lit' = !light }
+  on Press { lit' = !lit }
 }`,
  },
  PL1002: {
    title: 'Something is given twice',
    meaning: 'Two declarations in one namespace have the same name, or a handler, key or clause is repeated.',
    fix: 'Remove or rename one.',
    example: `
 module home
 service machine Lamp {
   state { lit: bool = false }
   action Press()
   on Press { lit' = !lit }
-  on Press { lit' = true }
 }`,
  },
  PL1005: {
    title: 'An ambiguous constructor',
    meaning:
      'Two types have a constructor of this name, and nothing here says which is meant. In a configuration, `x is C` is ambiguous when several fields of `x` can be `C`.',
    fix: 'Write `Type.Name`, or in a configuration name the field: `x.f is C`.',
    example: `
 module home
 enum Door { Open, Shut }
 enum Shop { Open, Closed }
 service machine Entrance {
   state { door: Door = Shut }
   action Push()
   on Push {
-    let next = Open
+    let next = Door.Open
     door' = next
   }
 }`,
  },
  PL1101: {
    title: 'No finite domain',
    meaning:
      'The check tries every value of each field and parameter, and an `int` or `string` has no end of them. Nor has a type that contains itself.',
    fix: 'Use a range, or add a `check` clause. An amount that is only stored and compared can be a `quantity`, with its sums worked out by a `class none` effect, as in the seed `prorated-refund`.',
    example: `
 module shop
 service machine Basket {
-  state { items: int = 0 }
+  state { items: int check 0..3 = 0 }
   action Choose(count: 0..3)
   on Choose(count) { items' = count }
 }`,
  },
  PL1201: {
    title: 'A type mismatch',
    meaning:
      'A value is not of the type that its place takes. The code also covers an index that can leave its map, a result that can leave ±(2^53 − 1), an initial value outside its domain, and arithmetic on a `quantity`.',
    fix: 'Change the value or narrow its type. A condition does not narrow a range.',
    example: `
 module hall
 service machine Seats {
   state { taken: map<0..2, bool> = [false, false, false] }
-  action Take(seat: 0..3)
+  action Take(seat: 0..2)
   on Take(seat) { taken' = taken with [seat] = true }
 }`,
  },
  PL1202: {
    title: 'A primed field is read',
    meaning: "`f'` can only be written. Every expression reads the state before the step.",
    fix: 'Name the new value with `let`, and use that name.',
    example: `
 module shop
 service machine Basket {
   state { items: 0..3 = 0, full: bool = false }
   action Add()
   on Add {
     require !full else reject "full"
-    items' = items + 1
-    full' = items' == 3
+    let next = items + 1
+    items' = next
+    full' = next == 3
   }
 }`,
  },
  PL1204: {
    title: 'A divisor can be zero',
    meaning:
      'The static range of the right side of `/` or `%` holds 0. A `require` before it does not change that range.',
    fix: 'Give the divisor a type without 0.',
    example: `
 module cafe
 service machine Bill {
   state { share: 0..12 = 0 }
-  action Split(guests: 0..4)
+  action Split(guests: 1..4)
   on Split(guests) { share' = 12 / guests }
 }`,
  },
  PL1205: {
    title: 'A `Conf` is misused',
    meaning:
      'A `Conf` can only be a parameter that is compared with constants in thousandths. It cannot be stored, passed on or calculated with, which is why a few points can stand for all its values.',
    fix: 'Compare it, and keep the outcome.',
    example: `
 module mail
 service machine Filter {
   state { spam: bool = false }
   action Scored(score: Conf)
-  on Scored(score) { spam' = score * 2 >= 1 }
+  on Scored(score) { spam' = score >= 0.5 }
 }`,
  },
  PL1206: {
    title: 'An identity is misused',
    meaning:
      'A `Principal` or opaque value is ordered, calculated with or given a `check`. The check explores identities through stand-ins, which is sound only while they are just stored, passed and tested for equality.',
    fix: 'Use `==` and `!=`.',
    example: `
 module docs
 service machine Lock {
   state { owner: Principal = none }
   action Take(who: Principal)
   on Take(who) {
-    require who > owner else reject "already-yours"
+    require who != owner else reject "already-yours"
     owner' = who
   }
 }`,
  },
  PL1207: {
    title: 'A reserved reason',
    meaning:
      'Only the runtime rejects with `terminal`, `outside-check-domain`, `claims-unverified`, `content-missing`, `poisoned` or `archived`, so that a caller can rely on what they mean.',
    fix: 'Choose another reason.',
    example: `
 module docs
 service machine Page {
   state { shelved: bool = false }
   action Shelve()
   on Shelve {
-    require !shelved else reject "archived"
+    require !shelved else reject "already-shelved"
     shelved' = true
   }
 }`,
  },
  PL1209: {
    title: 'A `Content` is misused',
    meaning:
      'A `Content` is ordered, calculated with or given a `check`. A machine holds only the digest of a body, and can only store it, pass it and test it for equality.',
    fix: 'Use `==` and `!=`. To look inside a body, pass it to an effect or a decision.',
    example: `
 module docs
 service machine Page {
   state { body: Content = none }
   action Save(draft: Content)
   on Save(draft) {
-    require draft > body else reject "unchanged"
+    require draft != body else reject "unchanged"
     body' = draft
   }
 }`,
  },
  PL1401: {
    title: '`terminal` reads a later field',
    meaning: 'Whether a machine has ended is decided by its first field alone.',
    fix: 'Move the field up, so that it is the first.',
    example: `
 module shop
 machine Order {
-  state { rush: bool = false, sent: bool = false }
+  state { sent: bool = false, rush: bool = false }
   terminal sent
   action Send()
   on Send { sent' = true }
 }`,
  },
  PL1501: {
    title: 'A `match` misses a case',
    meaning: 'The arms of a `match` must cover every value of its subject. The message shows one that they miss.',
    fix: 'Add the arm, or a last arm `_`.',
    example: `
 module road
 enum Colour { Red, Green, Amber }
 service machine Light {
   state { colour: Colour = Red }
   action Tick()
   on Tick {
     match colour {
       Red => colour' = Green
       Green => colour' = Amber
+      Amber => colour' = Red
     }
   }
 }`,
  },
  PL1502: {
    title: 'A literal misses a key',
    meaning: 'A record, map or constructor literal gives every one of its keys. There are no defaults.',
    fix: 'Give each key once.',
    example: `
 module shop
 type Size = { width: 1..3, height: 1..3 }
 service machine Parcel {
-  state { size: Size = { width: 1 } }
+  state { size: Size = { width: 1, height: 1 } }
 }`,
  },
  PL1503: {
    title: 'An arm is never taken',
    meaning: 'The first arm that fits is run, and earlier arms already cover every value that this one fits.',
    fix: 'Remove it, or move it up.',
    example: `
 module road
 enum Colour { Red, Green }
 service machine Light {
   state { colour: Colour = Red }
   action Tick()
   on Tick {
     match colour {
+      Red => colour' = Green
       _ => colour' = Red
-      Red => colour' = Green
     }
   }
 }`,
  },
  PL1504: {
    title: 'A binder is never read',
    meaning:
      'A name in a pattern that is not a constructor binds a value, and fits anything. One that its arm never reads is often a misspelt constructor.',
    fix: 'Correct the constructor, or write `_`.',
    example: `
 module road
 enum Colour { Red, Green }
 service machine Light {
   state { colour: Colour = Red }
   action Tick()
   on Tick {
     match colour {
       Red => colour' = Green
-      Gren => colour' = Red
+      Green => colour' = Red
     }
   }
 }`,
  },
  PL1602: {
    title: "A map's keys do not start at 0",
    meaning: 'A map is keyed by an enum or by a range `0..n`, and so is one that `[for …]` builds.',
    fix: 'Shift the keys.',
    example: `
 module hall
 service machine Seats {
-  state { taken: map<1..2, bool> = [false, false] }
+  state { taken: map<0..1, bool> = [false, false] }
 }`,
  },
  PL1701: {
    title: 'A path property of another form',
    meaning:
      'A path property is `count("kind") <= n`, `count("kind") < n` and `before("a", "b")`, joined by `&&`, and nothing else.',
    fix: 'Restate it in those forms. To say that something does happen, use `liveness` or `reachable`.',
    example: `
 module shop
 machine Order {
   state { sent: bool = false }
   terminal sent
   action Send()
   effect ship() { labels { write:store } }
   on Send {
     sent' = true
     emit ship()
   }
-  path property one-parcel: count("ship") == 1
+  path property one-parcel: count("ship") <= 1
 }`,
  },
  PL2101: {
    title: 'A step can reject after a write',
    meaning: 'A rejected step changes nothing, so a handler decides first and writes afterwards.',
    fix: 'Move the `require` or `reject` above the write.',
    example: `
 module shop
 service machine Stock {
   state { left: 0..3 = 3 }
   action Take()
   on Take {
+    require left > 0 else reject "sold-out"
     left' = left - 1
-    require left > 0 else reject "sold-out"
   }
 }`,
  },
  PL2102: {
    title: 'A field is written twice',
    meaning: 'The writes of a step apply together, so one path through a handler writes each field at most once.',
    fix: 'Use `if` and `else`, so that each path has one write.',
    example: `
 module home
 service machine Fan {
   state { speed: 0..2 = 0 }
   action Press()
   on Press {
-    speed' = speed + 1
-    if speed == 2 { speed' = 0 }
+    if speed == 2 { speed' = 0 } else { speed' = speed + 1 }
   }
 }`,
  },
  PL2201: {
    title: 'A path does nothing',
    meaning:
      'One path through the handler neither writes, emits nor rejects. Its caller would be told that the step was accepted, with nothing done.',
    fix: 'Add the missing `else`, or use a `require`.',
    example: `
 module shop
 service machine Stock {
   state { left: 0..3 = 3 }
   action Take()
   on Take {
-    if left > 0 { left' = left - 1 }
+    if left > 0 { left' = left - 1 } else { reject "sold-out" }
   }
 }`,
  },
  PL2301: {
    title: 'A timer key is armed twice',
    meaning: 'Arming a key replaces its pending timer, so of two on one path the first would never fire.',
    fix: 'Use two keys.',
    example: `
 module shop
 service machine Hold {
   state { held: bool = false, warned: bool = false }
   action Reserve()
   action Warn()
   action Expire()
   on Reserve {
     require !held else reject "held"
     held' = true
-    after 10m -> Warn() as deadline
+    after 10m -> Warn() as warning
     after 15m -> Expire() as deadline
   }
   on Warn { warned' = true }
   on Expire { held' = false }
 }`,
  },
  PL2501: {
    title: 'The lowered module and poly-ref disagree',
    meaning:
      "Every step is run twice, by the compiler's output and by an independent interpreter, and they gave different answers. That is a bug in Poly, and no program is known to cause it, so there is no example.",
    fix: 'Report it, with the program and the witness.',
    example: null,
  },
  PL5303: {
    title: 'A configuration has no bounds',
    meaning: "The messages in transit are a part of a configuration's state, so it must say how many there can be.",
    fix: 'Add `bounds { transit n }`. If `n` is too low, `PL5301` says so.',
    example: `
 module home
 service machine Lamp {
   state { lit: bool = false }
   action Press()
   on Press { lit' = !lit }
 }
 configuration hall {
   lamp: Lamp
   inputs { lamp.Press }
+  bounds { transit 1 }
 }`,
  },
  PL5403: {
    title: 'A bare `g[*]`',
    meaning:
      '`g[*]` stands for each instance of a group in turn, so it has a meaning only inside `count`, `sum`, `all` or `any`, and each of those runs over one group.',
    fix: 'Wrap it in one of the four, or write `forall i in g: …`.',
    example: `
 module home
 service machine Lamp {
   state { level: 0..2 = 0 }
   action Dim()
   on Dim { level' = 1 }
 }
 configuration hall {
   lamps[2]: Lamp
   inputs { lamps[*].Dim }
   bounds { transit 1 }
-  invariant soft: lamps[*].level < 2
+  invariant soft: all(lamps[*].level < 2)
 }`,
  },
  PL6101: {
    title: 'A completion has no handler',
    meaning:
      "An effect's answer comes back as the action that its completion names. With no handler, the answer would be lost.",
    fix: 'Add a handler for that action.',
    example: `
 module shop
 service machine Order {
   state { saving: bool = false }
   action Save()
   action Saved()
   effect store() { labels { write:store } ok -> Saved() }
   on Save {
     require !saving else reject "busy"
     saving' = true
     emit store()
   }
+  on Saved { saving' = false }
 }`,
  },
  PL6202: {
    title: 'A decision has no `timeout` or no `failed`',
    meaning: 'Whoever decides may be slow or may fail, so a decision says how long to wait and what happens then.',
    fix: 'Add both clauses.',
    example: `
 module mail
 service machine Filter {
   state { spam: bool = false }
   action Judged(verdict: bool)
   decision classify() -> bool {
     labels { read:store }
     ok(r) -> Judged(verdict: r.answer)
+    timeout 10s
+    failed -> Judged(verdict: false)
   }
   on Judged(verdict) { spam' = verdict }
 }`,
  },
  PL6303: {
    title: 'An `egress` target has no `egress:` label',
    meaning: 'An effect that names a URL sends data out, and its labels must say so.',
    fix: 'Add `egress:external` or `egress:public`.',
    example: `
 module shop
 service machine Order {
   state { sent: bool = false }
   effect notify() {
-    labels { read:store }
+    labels { read:store, egress:external }
     class reversible
     targets { egress: "https://hooks.example.com" }
   }
 }`,
  },
  PL6304: {
    title: 'An `egress:` label has no class',
    meaning:
      'An effect that sends data out must say whether it can be undone, because the rules for retries depend on it.',
    fix: 'Add `class`, with `none`, `reversible`, `compensable` or `irreversible`.',
    example: `
 module shop
 service machine Order {
   state { sent: bool = false }
   effect notify() {
     labels { egress:external }
+    class reversible
     targets { egress: "https://hooks.example.com" }
   }
 }`,
  },
};
