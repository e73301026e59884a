// The output of a Python package: a folder that holds its wheel.
import { join } from 'node:path';
import { writeFile } from '../files.ts';
import { wheelOf } from '../release/wheel.ts';
import { readPlan } from './plan.ts';

const { out, source } = readPlan<{ readonly source: string }>();
const { name, bytes } = wheelOf(source);
writeFile(join(out, name), bytes);
