export { type AuditOptions, type AuditReport, audit } from './audit.ts';
export type { Code } from './codes.ts';
export { type Change, type DiffOptions, type DiffReport, diff } from './diff/diff.ts';
export { diffText } from './diff/text.ts';
export type { Finding } from './finding.ts';
export { jsonText } from './report/json.ts';
export { sarifOf } from './report/sarif.ts';
export { auditText, missingText } from './report/text.ts';
export { sbom } from './sbom/sbom.ts';
