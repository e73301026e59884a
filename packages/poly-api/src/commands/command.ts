export interface OptionSpec {
  readonly name: string;
  /** What the value is called in the help. A switch has none. */
  readonly value?: string;
  /** Whether it may be given several times. Its value is then a list. */
  readonly repeatable?: true;
  readonly help: string;
}

export interface Invocation {
  readonly operands: readonly string[];
  readonly options: Readonly<Record<string, string | readonly string[] | boolean | undefined>>;
  readonly cwd: string;
  /** Where an agent calls: which absolute paths a folder's walk or a `use` may lead to. */
  readonly mayRead?: (path: string) => boolean;
  /** Aborted on Ctrl-C, SIGTERM or SIGHUP. Reading it is what takes them over. */
  readonly signal: AbortSignal;
  readonly color: boolean;
  readonly onProgress: (line: string) => void;
}

export interface CommandResult {
  readonly exitCode: number;
  /** What `--json` prints. */
  readonly json: object;
  /** What a person reads. Text from outside has been through `printable`. */
  readonly text: () => string;
}

/** Throws `UsageError` or `Failure` when there is no result. */
export type Runner = (invocation: Invocation) => Promise<CommandResult>;

/** Owns standard output until it ends, and gives the exit code. Nothing is printed for it. */
export type Server = (invocation: Invocation) => Promise<number>;

/** The servers are poly-agent's, which imports this package. So the table only names them, and poly-cli loads them. */
export type ServerName = 'lsp' | 'watch' | 'mcp' | 'run-mcp';

export interface Command {
  /** One word or two, such as `check` or `vendor add`. */
  readonly name: string;
  readonly summary: string;
  readonly operands: { readonly usage: string; readonly min: number; readonly max: number };
  /** Besides `--json` and `--help`, which every command has. */
  readonly options: readonly OptionSpec[];
  readonly examples: readonly (readonly [command: string, meaning: string])[];
  /** Whether only a person may run it, and never an agent. */
  readonly personOnly: boolean;
  /** Imports the command's code, so that no other command pays for it. A command that only serves has none. */
  readonly load?: () => Promise<Runner>;
  /** What runs in place of that code: always, or `when` that option is given. */
  readonly server?: { readonly name: ServerName; readonly when?: string };
}

export interface Task {
  readonly title: string;
  readonly commands: readonly string[];
}
