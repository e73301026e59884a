export * from './certificate.ts';
export type * from './certified.ts';
export * from './digest.ts';
export { type Envelope, seal, unseal } from './envelope.ts';
export * from './key-file.ts';
export * from './keyring-log.ts';
export * from './keys.ts';
export * from './or-failure.ts';
export * from './records.ts';
