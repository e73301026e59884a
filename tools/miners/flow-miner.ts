import { mineFlow } from './flow/mine-flow.ts';
import { serve } from './serve.ts';

await serve(mineFlow);
