// Starts the two miners, and keeps the record of each launch.
import { spawn } from 'node:child_process';
import { Failure } from '@poly-lang/core';
import { type LaunchRecord, launch, minerTool } from '@poly-lang/pins/launch';
import type { Watchers } from './replay/replay.ts';
import {
  type CompactLog,
  encode,
  type FlowAnswer,
  type Rule,
  type RuleAnswer,
  type RuleRequest,
} from './shared/index.ts';

export class Miners {
  readonly launches: LaunchRecord[] = [];
  readonly #watchers: Watchers;

  constructor(watchers: Watchers) {
    this.#watchers = watchers;
  }

  async #ask<Answer>(name: 'rule-miner' | 'flow-miner', log: CompactLog, request: object): Promise<Answer> {
    const { signal, onProgress } = this.#watchers;
    onProgress?.(`running the ${name}`);
    const outcome = await launch(minerTool(name), encode(log, request), { spawn, signal });
    this.launches.push(outcome.record);
    if (!outcome.ok) throw new Failure(outcome.message);
    return JSON.parse(outcome.stdout.toString());
  }

  rules(log: CompactLog, request: RuleRequest): Promise<RuleAnswer> {
    return this.#ask('rule-miner', log, request);
  }

  flow(log: CompactLog, rules: readonly Rule[]): Promise<FlowAnswer> {
    return this.#ask('flow-miner', log, { rules });
  }
}
