export { batch, complete, emit, fail, pause, resume, subscribe, teardown } from './actions.ts';
export { jsonEquals } from './equality.ts';
export { derived, type Read, type SourceOptions, source, tracking } from './kinds.ts';
export { type MergeOptions, merge } from './merge.ts';
export { type Message, type Refusal, type Status, WaveError } from './messages.ts';
export { cached, createGraph, type Graph, type Node, type NodeOptions, statusOf } from './node.ts';
