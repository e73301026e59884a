// Writes docs/diagnostics.md from the source of `poly explain`.
import { renderManual } from '@poly-lang/report/manual';
import { writeFile } from './files.ts';

writeFile('docs/diagnostics.md', renderManual());
