// The parsed tree. Nothing in it is resolved: the compiler and poly-ref each work out names, types and domains.
// Parentheses leave no node, and every identifier is in NFC. The front end does two things first. Where the grammar
// says `Int`, a `const` or arithmetic on constants is already a number. And `use` is linked: see `Module`.

/** Offsets into the source text, in UTF-16 code units. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Ident {
  readonly text: string;
  readonly span: Span;
}

/** A JSON string, decoded. */
export interface Text {
  readonly value: string;
  readonly span: Span;
}

export interface Integer {
  readonly value: number;
  readonly span: Span;
}

export type Path = readonly Ident[];

type Node<Kind extends string, Parts = unknown> = { readonly kind: Kind; readonly span: Span } & Readonly<Parts>;

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';
export type OrderOperator = '<' | '<=' | '>' | '>=';
export type LogicOperator = '&&' | '||' | 'implies';
export type BinaryOperator = ArithmeticOperator | OrderOperator | LogicOperator | '==' | '!=' | 'has';
export type Quantifier = 'forall' | 'exists' | 'count' | 'sum';

export type Expr =
  /** A minus sign directly before digits is part of the number. */
  | Node<'int', { value: number }>
  | Node<'decimal', { text: string }>
  | Node<'string', { value: string }>
  /** Keywords are contextual, so `true`, `false`, `none`, `self`, `action`, `pre` and `post` are names too. */
  | Node<'name', { name: string }>
  | Node<'primed', { name: string }>
  /** Also `pre.f`, `post.f` and `Phase.Idle`. */
  | Node<'member', { target: Expr; member: Ident }>
  | Node<'index', { target: Expr; index: Expr }>
  /** `g[*]` */
  | Node<'each', { target: Expr }>
  /** A `def`, `min`, `max`, `emits`, `rejected`, `count`, `before`, and in a configuration `init`, `sum`, `all`, `any`. */
  | Node<'call', { call: Call }>
  | Node<'unary', { operator: '!' | '-'; operand: Expr }>
  | Node<'binary', { operator: BinaryOperator; left: Expr; right: Expr }>
  | Node<'conditional', { condition: Expr; consequent: Expr; alternate: Expr }>
  /** `[for i in Over: e]` */
  | Node<'comprehension', { binder: Ident; over: Over; body: Expr }>
  /** `{ ...r, f: e }` */
  | Node<'update', { base: Expr; entries: readonly Entry[] }>
  | Node<'in', { target: Expr; options: readonly Expr[] }>
  | Node<'is', { target: Expr; constructors: readonly Path[] }>
  | Node<'quantified', { quantifier: Quantifier; binder: Ident; over: Over; body: Expr }>
  /** `Ajar { gap: 1 }` or `Door.Ajar { gap: 1 }`. */
  | Node<'construct', { path: Path; entries: readonly Entry[] }>
  /** A record or a map. */
  | Node<'braces', { entries: readonly Entry[] }>
  | Node<'list', { items: readonly Expr[] }>;

/** The key is a field, a constructor, or the decimal digits of an integer. */
export interface Entry {
  readonly key: Ident;
  readonly value: Expr;
}

export interface Argument {
  readonly name: Ident | null;
  readonly value: Expr;
}

export interface Call {
  readonly callee: Ident;
  readonly args: readonly Argument[];
  readonly span: Span;
}

export type RangeSyntax = Node<'range', { min: number; max: number }>;
export type Over = RangeSyntax | Node<'named', { path: Path }>;

export type TypeSyntax =
  | RangeSyntax
  /** Also `bool`, `int`, `string`, `Principal`, `Content` and `Conf`, which no module can redeclare. */
  | Node<'named', { path: Path }>
  | Node<'map', { key: TypeSyntax; entry: TypeSyntax }>
  | Node<'ref', { machine: Path }>;

export interface CheckClause {
  readonly domain: RangeSyntax | Node<'values', { values: readonly Expr[] }>;
  readonly disclosed: boolean;
}

export interface Typed {
  readonly name: Ident;
  readonly type: TypeSyntax;
  readonly check: CheckClause | null;
}

export interface Field extends Typed {
  readonly initial: Expr;
}

export interface TimerKey {
  readonly name: Ident;
  readonly index: Expr | null;
}

/** The wildcard is the path `_`. An entry's value is the name `_`, a binder's name or a constant. */
export interface Pattern {
  readonly path: Path;
  readonly entries: readonly Entry[];
  readonly span: Span;
}

export interface Arm {
  readonly pattern: Pattern;
  readonly body: Block;
}

export type Block = readonly Stmt[];

export type Stmt =
  | Node<'require', { condition: Expr; reason: Text }>
  | Node<'reject', { reason: Text }>
  | Node<'let', { name: Ident; value: Expr }>
  | Node<'write', { field: Ident; value: Expr }>
  /** `field' = base with [key] = value` */
  | Node<'writeEntry', { field: Ident; base: Ident; key: Expr; value: Expr }>
  /** A missing `else` is an empty block, and `else if` a block of one statement. */
  | Node<'if', { condition: Expr; consequent: Block; alternate: Block }>
  | Node<'match', { subject: Expr; arms: readonly Arm[] }>
  | Node<'for', { binder: Ident; from: number; to: Expr; body: Block }>
  | Node<'emit', { call: Call }>
  | Node<'decide', { call: Call }>
  | Node<'send', { target: Expr; call: Call }>
  /** In `after (e) s`, `times` is `e` and `delayMs` is one of the unit. */
  | Node<'after', { delayMs: number; times: Expr | null; call: Call; key: TimerKey }>
  | Node<'cancel', { key: TimerKey }>;

export type EffectClass = 'none' | 'reversible' | 'compensable' | 'irreversible';
export type CompletionOutcome = 'ok' | 'failed' | 'exhausted' | 'duplicate';

export interface Target {
  readonly name: Ident;
  readonly exact: boolean;
  readonly values: readonly Text[];
}

export type Clause =
  | Node<'kind', { text: Text }>
  /** Each label is one text, such as `read:repo`. */
  | Node<'labels', { labels: readonly Ident[] }>
  | Node<'class', { class: EffectClass }>
  | Node<'targets', { targets: readonly Target[] }>
  | Node<'retry', { attempts: Integer; baseMs: number | null; timeoutMs: number | null }>
  | Node<'header', { header: Text; windowMs: number }>
  | Node<'nature', { nature: Text }>
  | Node<'completion', { outcome: CompletionOutcome; result: Ident | null; call: Call }>
  | Node<'provider', { provider: Text }>
  | Node<'timeout', { timeoutMs: number }>
  | Node<'uses', { credential: Ident; scopes: readonly Ident[] }>
  | Node<'envelope', { param: Ident }>
  | Node<'audience', { audience: Ident; owner: Ident | null }>
  | Node<'freshness', { ageMs: number }>
  | Node<'budget', { budget: Ident; cost: Expr }>
  | Node<'oncePer', { params: readonly Ident[] }>;

/** `x`, `g[1]` or `g[*]` */
export interface InstancePath {
  readonly name: Ident;
  readonly index: Integer | '*' | null;
}

export interface FairAction {
  /** Only in a configuration. */
  readonly instance: InstancePath | null;
  readonly action: Ident;
  /** Written `A(*)`. */
  readonly perData: boolean;
}

export type Property =
  | Node<'invariant' | 'reachable' | 'stepProperty' | 'rejectProperty', { name: Ident; condition: Expr }>
  | Node<'pathProperty', { name: Ident; condition: Expr; per: Ident | null }>
  | Node<'never', { name: Ident; effect: Ident; values: readonly Entry[]; while: Expr | null }>
  | Node<
      'liveness',
      {
        name: Ident;
        forall: { readonly binder: Ident; readonly over: Over } | null;
        /** The left of `leads to`; null for `eventually`. */
        from: Expr | null;
        goal: Expr;
        fair: readonly (readonly FairAction[])[];
      }
    >;

export type ActionItem = Node<'action', { name: Ident; params: readonly Typed[] }>;

export type HandlerItem = Node<
  'handler',
  {
    action: Ident;
    params: readonly Ident[] | null;
    by: { readonly name: Ident; readonly claims: Ident } | null;
    body: Block;
  }
>;

/** A decision is an effect with an `answer` type. */
export type EffectItem = Node<
  'effect',
  { name: Ident; params: readonly Typed[]; answer: TypeSyntax | null; clauses: readonly Clause[] }
>;

export type Def = Node<'def', { name: Ident; params: readonly Typed[]; result: TypeSyntax; body: Expr }>;

export type Item =
  | Def
  | Node<'terminal', { condition: Expr }>
  | Node<'guard', { condition: Expr; reason: Text }>
  | ActionItem
  | HandlerItem
  | EffectItem
  | Property;

export type MachineDecl = Node<
  'machine',
  { name: Ident; service: boolean; version: number | null; fields: readonly Field[]; items: readonly Item[] }
>;

export interface InstanceDecl {
  readonly name: Ident;
  /** Null for a single instance. */
  readonly size: Integer | null;
  readonly machine: Path;
  readonly values: readonly Entry[];
}

/** Several `inputs` and `bounds` clauses are gathered in text order. */
export type ConfigurationDecl = Node<
  'configuration',
  {
    name: Ident;
    instances: readonly InstanceDecl[];
    inputs: readonly { readonly instance: InstancePath; readonly action: Ident }[];
    transits: readonly Integer[];
    properties: readonly Property[];
  }
>;

export interface ConstructorDecl {
  readonly name: Ident;
  readonly fields: readonly Typed[];
}

export interface BudgetCap {
  readonly unit: Ident;
  readonly amount: Expr;
  readonly period: 'run' | 'hour' | 'day' | 'month';
  readonly perScope: boolean;
}

export type MonitorEdge =
  /** `from` is null for `*`. */
  | Node<'from', { from: readonly Ident[] | null; when: Expr; to: Ident }>
  | Node<'denyIn', { states: readonly Ident[]; when: Expr; reason: Text }>;

export type PolicyItem = { readonly name: Ident; readonly text: Text } & (
  | Node<
      'rule',
      {
        when: Expr | null;
        require: Expr;
        else: 'deny' | 'warn' | 'escalate';
        onUnknown: 'escalate' | 'deny' | 'skip' | null;
      }
    >
  | Node<'monitor', { states: readonly Ident[]; initial: Ident; edges: readonly MonitorEdge[]; ends: readonly Ident[] }>
  | Node<'neverAllow', { when: Expr }>
);

export type PolicyDecl = Node<'policy', { name: Ident; scope: Text; items: readonly PolicyItem[] }>;

export type Decl =
  /** An `enum`, or a `type` with constructors. */
  | Node<'union', { name: Ident; constructors: readonly ConstructorDecl[] }>
  | Node<'record' | 'claims', { name: Ident; fields: readonly Typed[] }>
  | Node<'opaque', { name: Ident }>
  | Node<'audience', { classes: readonly Ident[] }>
  | Node<'budget', { name: Ident; caps: readonly BudgetCap[]; onExhausted: 'deny' | 'escalate' | null }>
  | Node<
      'credential',
      { name: Ident; scheme: Ident; provider: Text | null; grant: Ident | null; scopes: readonly Ident[] }
    >
  | Node<'use', { path: Path }>
  /** After `--set`, `value` is the one that was set. */
  | Node<'const', { name: Ident; value: Expr }>
  | Node<'quantity', { name: Ident; range: RangeSyntax }>
  | Def
  | ConfigurationDecl
  | PolicyDecl
  | MachineDecl;

/**
 * Once linked, a module also holds the declarations of those that it uses, but for their configurations. Each has a
 * dotted name such as `m.M` in one `Ident`, as has every mention of it, and the span of the `use`.
 */
export interface Module {
  readonly path: Path;
  readonly decls: readonly Decl[];
  /** Of a program that is checked with a policy: the policy's file, in the program's own names. */
  readonly governedBy?: readonly Module[];
}
