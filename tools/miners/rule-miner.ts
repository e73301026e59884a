import { mineRules } from './rules/mine-rules.ts';
import { serve } from './serve.ts';

await serve(mineRules);
