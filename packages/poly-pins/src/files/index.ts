export { namesIn, sha256Of, sha256OfFile, targetOf } from './disk.ts';
export {
  decodeText,
  type Fields,
  fieldsAt,
  fieldsOrNone,
  formatOne,
  formatRecord,
  isFields,
  jsonOrNothing,
  listAt,
  parseJson,
  type Reading,
  readJson,
  textAt,
} from './json.ts';
export { escapeIn } from './paths.ts';
