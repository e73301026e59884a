export { type AuditReport, audit } from './audit.ts';
export { diff } from './diff/diff.ts';
export { diffText } from './diff/text.ts';
export { jsonText } from './report/json.ts';
export { sarifOf } from './report/sarif.ts';
export { auditText, missingText } from './report/text.ts';
export { sbom } from './sbom/sbom.ts';
