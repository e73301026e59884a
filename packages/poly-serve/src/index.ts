export { type Authenticated, refuseUnlessPuts, refuseUnlessReads, refuseUnlessReadsAll } from './access.ts';
export { parseJson } from './json.ts';
export { entryOfEvent, entryOfNotice, type Log, type LogEntry, logLine, stamped } from './log.ts';
export { createMetrics } from './metrics.ts';
export { closed, type Schema, schemaOfPlaces } from './openapi/schema.ts';
export { Refused, refusalOf } from './refused.ts';
export { createService } from './service.ts';
