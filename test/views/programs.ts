export const DOOR = `module home
enum Phase { Shut, Open, Gone }
machine Door {
  state { phase: Phase = Shut, jammed: bool = false }
  terminal phase == Gone
  action Push(force: 0..2)
  action Pull()
  action Remove()
  action Knock()
  guard all when action == Remove && phase == Open reject "open"
  on Push(force) {
    require phase == Shut else reject "no"
    require force > 0 else reject "no"
    if jammed {
      require force == 2 else reject "no"
    }
    phase' = Open
  }
  on Pull {
    match phase {
      Open => phase' = Shut
      _ => reject "no"
    }
  }
  on Remove { phase' = Gone }
  liveness gets-removed: eventually phase == Gone under fair { Push, Pull }
}
`;

/** Text that a page, a diagram or SARIF could take for its own syntax. */
export const MARKS = '</script><img src=x> &amp; "q" \\N \\ [a](b) {0} `c` **d** #1; --> %% direction LR\n\u202e';

export const MARKED = `module marks // </pre><b id="injected">
service machine Sign {
  state { text: string check { "", ${JSON.stringify(MARKS)} } = "" }
  action Write(to: string check { ${JSON.stringify(MARKS)} })
  on Write(to) {
    require text == "" else reject ${JSON.stringify(MARKS)}
    text' = to
  }
  invariant blank: text != ${JSON.stringify(MARKS)}
}
`;

export const COUNTER = `module big
const N = 3000
service machine Counter {
  state { n: 0..N = 0 }
  action Up()
  on Up {
    require n < N else reject "top"
    n' = n + 1
  }
  invariant low: n < N
}
`;

/** A configuration in one file, and its machine in another. */
export const TWO_FILES = {
  'lamp.poly': `module parts

service machine Lamp {
  state { lit: bool = false }
  action Press()
  on Press {
    require !lit else reject "lit"
    lit' = true
  }
}
`,
  'hall.poly': `module house
use parts.Lamp
configuration hall {
  lamps[2]: parts.Lamp
  inputs { lamps[*].Press }
  bounds { transit 1 }
  invariant dim: count(lamps[*].lit) < 2
}
`,
};
